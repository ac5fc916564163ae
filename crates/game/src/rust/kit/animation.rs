//! Playing an image's frames, and asking about those.

use glam::DVec2;
use runewheel_content::Sheet;
use runewheel_derive::Data;
use runewheel_lang::composed;
use runewheel_vm::{Fault, Natives};
use runewheel_world::builtin::{self, ImageId};

use super::add;
use crate::rust::view::unknown;
use crate::rust::{Actor, Component, Context, Declaration, Image, Sprite, View};
use crate::stage::Stage;

/// Plays the frames of its actor's [`Sprite`].
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// The tag to play, or `""` for all frames. Another starts from its beginning.
    pub tag: String,
    /// 1 is as the file has it, and 0 holds it.
    pub speed: f64,
    /// Whether it goes round for ever. Without a value, it does unless its tag has a number of repeats.
    pub looping: Option<bool>,
    /// Whether it has ended, and stays on its last frame.
    pub is_done: bool,
    /// The ticks for which it has played, at its speed.
    pub time: f64,
    /// The tag that those are about.
    pub playing: String,
}

impl Default for Animation {
    fn default() -> Self {
        Self { tag: String::new(), speed: 1.0, looping: None, is_done: false, time: 0.0, playing: String::new() }
    }
}

/// Sent to an actor whose [`Animation`] has come to its end.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct AnimationEnd {
    /// The one that has ended.
    pub tag: String,
}

impl Component for Animation {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.needs::<Sprite>();
    }

    fn tick(&mut self, cx: &mut Context<'_>) {
        if self.tag != self.playing {
            (self.playing, self.time, self.is_done) = (self.tag.clone(), 0.0, false);
        }
        let Some(has_ended) = self.show(cx, cx.me()) else { return };
        if has_ended && !self.is_done {
            cx.send(cx.me(), AnimationEnd { tag: self.tag.clone() });
        }
        (self.is_done, self.time) = (has_ended, self.time + if has_ended { 0.0 } else { self.speed.max(0.0) });
    }
}

impl Animation {
    /// Gives the sprite its frame, and tells whether the clip has ended. It goes by slots, as it runs for whole crowds.
    fn show(&self, cx: &mut Context<'_>, actor: Actor) -> Option<bool> {
        let (row, id, rate) = (cx.row(actor)?, cx.cx.host.cartridge.sprite, cx.tick_rate());
        let image = builtin::Sprite::image(cx.cx.host.world.fields(row, id)?)?;
        let clips = &cx.cx.host.cartridge.assets.images.items.get(image.index())?.clips;
        let clip = clips.get(&*composed(&self.tag)).ok_or_else(|| unknown("tag", &self.tag, clips.keys().skip(1)));
        let clip = cx.keep(clip)?;
        let ms = (self.time * 1000.0 / f64::from(rate)).min(1e12) as u64;
        let (frame, has_ended) = clip.at(ms, self.looping.unwrap_or(clip.loops));
        cx.view.cx.host.world.fields_mut(row, id)?[builtin::Sprite::FRAME] = frame.into();
        Some(has_ended)
    }
}

impl Context<'_> {
    /// Starts a tag of an actor's [`Animation`] from its beginning, even if that is the one playing.
    #[track_caller]
    pub fn play(&mut self, actor: Actor, tag: &str) {
        let start = |it: &mut Animation| {
            (it.tag, it.playing, it.time, it.is_done) = (tag.into(), tag.into(), 0.0, false);
            it.clone()
        };
        let animation = self.edit(actor, start).ok_or_else(|| Fault::new("this actor has no Animation"));
        self.keep(animation).and_then(|animation| animation.show(self, actor));
    }
}

impl View<'_> {
    #[track_caller]
    fn sheet(&self, image: &str) -> Option<&Sheet> {
        self.cx.host.cartridge.assets.images.items.get(self.name(ImageId::KIND, image)? as usize)
    }

    /// The width and height of one of an image's frames.
    #[track_caller]
    pub fn image_size(&self, image: &str) -> DVec2 {
        let frame = self.sheet(image).and_then(|sheet| sheet.frame(0));
        frame.map_or(DVec2::ZERO, |it| self.cx.host.cartridge.atlas().size_of(it).map(f64::from).into())
    }

    /// How many it has.
    #[track_caller]
    pub fn frame_count(&self, image: &str) -> usize {
        self.sheet(image).map_or(0, |sheet| sheet.frames.len())
    }

    /// The top left of a slice in one frame, from the image's middle, and its size.
    #[track_caller]
    pub fn image_slice(&self, image: &str, name: &str, frame: i64) -> Option<(DVec2, DVec2)> {
        let sheet = self.sheet(image).inspect(|sheet| self.owe(sheet.slices.len()))?;
        sheet.slice(name, frame).map(|it| (DVec2::from(it.corner) - self.image_size(image) / 2.0, it.size.into()))
    }

    /// Its pivot, from the image's middle.
    #[track_caller]
    pub fn image_pivot(&self, image: &str, name: &str, frame: i64) -> Option<DVec2> {
        Some(self.image_slice(image, name, frame)?.0 + DVec2::from(self.sheet(image)?.slice(name, frame)?.pivot?))
    }
}

#[rustfmt::skip]
pub(super) fn add_to(all: &mut Natives<Stage>) {
    all.section("Images and animation");
    add(all, "actor.play(tag)", "Starts a tag of its `Animation` from the beginning, even if that is the one playing.",
        |cx: &mut Context, actor, tag: String| cx.play(actor, &tag));
    add(all, "image_size(image)", "The width and height of one frame.", |it: &View, image: Image| it.image_size(&image));
    add(all, "frame_count(image)", "How many frames it has.", |it: &View, image: Image| it.frame_count(&image));
    add(all, "image_slice(image, name, frame)", "The top left of an Aseprite slice, from the image's middle, and its size.",
        |it: &View, image: Image, name: String, frame| it.image_slice(&image, &name, frame));
    add(all, "image_pivot(image, name, frame)", "That slice's pivot, from the image's middle.",
        |it: &View, image: Image, name: String, frame| it.image_pivot(&image, &name, frame));
}
