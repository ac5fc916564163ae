//! Playing an image's frames, and asking about those.

use glam::DVec2;
use indexmap::IndexSet;
use runewheel_content::{Assets, Clip, Sheet};
use runewheel_derive::Data;
use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::{Fault, Heap};
use runewheel_world::BreedId;
use runewheel_world::builtin::ImageId;

use crate::bind::{Actor, AsName, Component, Context, Declaration, Id, Image, Registry, View, unknown};
use crate::cartridge::Cartridge;
use crate::features::sprite::Sprite;

/// Plays the frames of its actor's [`Sprite`].
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
pub struct Animation {
    /// The tag to play, or `""` for all frames. A new tag starts from its beginning.
    pub tag: String,
    /// The playback speed: 1 is as the file has it, and 0 holds the frame.
    pub speed: f64,
    /// Whether the animation loops for ever. Without a value, it does unless its tag has a number of repeats.
    pub looping: Option<bool>,
    _has_ended: bool,
    /// The ticks for which the animation has played, at its speed.
    _time: f64,
    /// The tag that `_has_ended` and `_time` are about.
    _playing: String,
}

impl Default for Animation {
    fn default() -> Self {
        Self { tag: String::new(), speed: 1.0, looping: None, _has_ended: false, _time: 0.0, _playing: String::new() }
    }
}

/// Sent to an actor whose [`Animation`] has come to its end.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct AnimationEnd {
    /// The tag that has ended.
    pub tag: String,
}

impl Component for Animation {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.needs::<Sprite>();
    }

    fn tick(&mut self, cx: &mut Context<'_>) {
        if self.tag != self._playing {
            self.restart();
        }
        let Some(has_ended) = self.show(cx, cx.me()) else { return };
        if has_ended && !self._has_ended {
            cx.send(cx.me(), AnimationEnd { tag: self.tag.clone() });
        }
        self._has_ended = has_ended;
        self._time += if has_ended { 0.0 } else { self.speed.max(0.0) };
    }
}

fn clip<'a>(assets: &'a Assets, image: ImageId, tag: &str) -> Option<Result<&'a Clip, Fault>> {
    let clips = &assets.images.items.get(image.index())?.clips;
    let name = &assets.images.names[image.index()];
    let missing = || Fault::new(format_args!("in `{name}`, {}", unknown("tag", tag, clips.keys().skip(1))));
    Some(clips.get(&*composed(tag)).ok_or_else(missing))
}

impl Animation {
    fn restart(&mut self) {
        self._playing = self.tag.clone();
        self._time = 0.0;
        self._has_ended = false;
    }

    /// Sets the sprite's frame, and tells whether the clip has ended. It goes by slots, as it runs for whole crowds.
    fn show(&self, cx: &mut Context<'_>, actor: Actor) -> Option<bool> {
        let row = cx.row(actor)?;
        let id = cx.cartridge().id::<Sprite>();
        let rate = cx.tick_rate();
        let image = Sprite::IMAGE.get(cx.world().fields(row, id)?)?;
        let clip = cx.or_fault(clip(&cx.cartridge().assets, image, &self.tag)?)?;
        let ms = (self._time * 1000.0 / f64::from(rate)).min(1e12) as u64;
        let (frame, has_ended) = clip.at(ms, self.looping.unwrap_or(clip.loops));
        cx.world_mut().fields_mut(row, id)?.set_field(Sprite::FRAME, frame.into());
        Some(has_ended)
    }

    /// The frame that an animation with these slots starts on.
    pub(crate) fn first_frame(
        slots: &[u64],
        image: ImageId,
        assets: &Assets,
        heap: &Heap,
    ) -> Option<Result<u32, Fault>> {
        Some(clip(assets, image, heap.string(Self::TAG.get(slots)))?.map(|clip| clip.at(0, true).0))
    }

    /// An error for each breed whose tag is not its image's.
    fn check_breeds(cartridge: &Cartridge) -> Vec<Diagnostic> {
        let errors = (0..).zip(&cartridge.breeds).filter(|(_, breed)| !breed.is_abstract).filter_map(|(id, breed)| {
            let fields = |component| Some(&cartridge.templates.readable(BreedId(id), component)?.fields);
            let slots = fields(cartridge.id::<Animation>())?;
            let image = Sprite::IMAGE.get(fields(cartridge.id::<Sprite>())?)?;
            let fault = Self::first_frame(slots, image, &cartridge.assets, &cartridge.memory.heap)?.err()?;
            Some(Diagnostic::new(breed.span, format!("`{}` cannot be animated: {fault}", breed.name)))
        });
        errors.collect()
    }
}

impl Cartridge {
    /// An error for each tag that a script plays by a literal and that no image has. The game can run despite those.
    pub fn unknown_tags(&self) -> impl Iterator<Item = Diagnostic> {
        let tags = IndexSet::<_>::from_iter(
            self.assets.images.items.iter().flat_map(|it| it.clips.keys()).map(String::as_str),
        );
        // A game in Rust may have a `play` of its own.
        let has_one_play = self.natives.signatures().iter().filter(|it| it.name == ".play").count() == 1;
        let plays = self
            .notes
            .calls
            .iter()
            .filter(move |(_, it)| it.native == "Animation.tag" || (it.native == ".play" && has_one_play));
        plays.filter_map(move |(_, call)| {
            let tag = call.literal.as_ref().filter(|tag| !tag.is_empty() && !tags.contains(&*composed(tag)))?;
            let error = Diagnostic::new(call.span, format!("no image has the tag `{tag}`"));
            Some(error.suggest_or_list(tag, tags.iter().filter(|it| !it.is_empty())))
        })
    }
}

impl Context<'_> {
    /// Starts a tag of an actor's [`Animation`] from its beginning, even if that is the one playing.
    #[track_caller]
    pub fn play(&mut self, actor: Actor, tag: &str) {
        let Some(mut animation) = self.animation(actor) else { return };
        animation.tag = tag.into();
        animation.restart();
        if self.get::<Sprite>(actor).is_none_or(|it| it.image.is_none()) || animation.show(self, actor).is_some() {
            self.edit(actor, |it| *it = animation);
        }
    }
}

impl View<'_> {
    #[track_caller]
    fn animation(&self, actor: Actor) -> Option<Animation> {
        self.or_fault(self.get(actor).ok_or_else(|| Fault::new("this actor has no Animation")))
    }

    /// Whether the tag of an actor's [`Animation`] has yet to end.
    #[track_caller]
    pub fn is_playing(&self, actor: Actor) -> bool {
        self.animation(actor).is_some_and(|it| !it._has_ended || it.tag != it._playing)
    }

    #[track_caller]
    fn sheet(&self, image: impl AsName<Image>) -> Option<&Sheet> {
        self.cartridge().assets.images.items.get(self.id(image)?.index())
    }

    /// The width and height of one of an image's frames.
    #[track_caller]
    pub fn image_size(&self, image: impl AsName<Image>) -> DVec2 {
        let frame = self.sheet(image).and_then(|sheet| sheet.frame(0));
        frame.map_or(DVec2::ZERO, |it| self.cartridge().atlas().size_of(it).map(f64::from).into())
    }

    /// How many frames an image has.
    #[track_caller]
    pub fn frame_count(&self, image: impl AsName<Image>) -> usize {
        self.sheet(image).map_or(0, |sheet| sheet.frames.len())
    }

    /// The top left of a slice in one frame, from the image's middle, and its size.
    #[track_caller]
    pub fn image_slice(&self, image: impl AsName<Image>, name: &str, frame: i64) -> Option<(DVec2, DVec2)> {
        let image = Id(self.id(image)?);
        let sheet = self.sheet(image).inspect(|sheet| self.charge_fuel(sheet.slices.len()))?;
        sheet.slice(name, frame).map(|it| (DVec2::from(it.corner) - self.image_size(image) / 2.0, it.size.into()))
    }

    /// The pivot of a slice in one frame, from the image's middle.
    #[track_caller]
    pub fn image_pivot(&self, image: impl AsName<Image>, name: &str, frame: i64) -> Option<DVec2> {
        let image = Id(self.id(image)?);
        Some(self.image_slice(image, name, frame)?.0 + DVec2::from(self.sheet(image)?.slice(name, frame)?.pivot?))
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<Animation>();
    registry.built_in_event::<AnimationEnd>("animation_end");
    registry.breed_checks.push(Animation::check_breeds);

    registry.section("Images and animation");
    registry.native("actor.play(tag)", "Starts a tag of the actor's `Animation` from the beginning, even if that is the one playing.",
        |cx: &mut Context, actor, tag: String| cx.play(actor, &tag));
    registry.native("actor.is_playing()", "Whether the tag of the actor's `Animation` has yet to end.", |it: &View, actor| it.is_playing(actor));
    registry.native("image_size(image)", "The width and height of one of the image's frames.", |it: &View, image: Id<Image>| it.image_size(image));
    registry.native("frame_count(image)", "How many frames the image has.", |it: &View, image: Id<Image>| it.frame_count(image));
    registry.native("image_slice(image, name, frame)", "The top left of an Aseprite slice, from the image's middle, and its size.",
        |it: &View, image: Id<Image>, name: String, frame| it.image_slice(image, &name, frame));
    registry.native("image_pivot(image, name, frame)", "The pivot of an Aseprite slice, from the image's middle.",
        |it: &View, image: Id<Image>, name: String, frame| it.image_pivot(image, &name, frame));
}
