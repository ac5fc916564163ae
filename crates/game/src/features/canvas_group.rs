//! The `CanvasGroup` component, which draws an actor and all that is attached to it as one picture.

use std::collections::BTreeMap;

use runewheel_derive::Data;
use runewheel_draw::{Blend, CanvasGroupId, DrawnImage, Primitive, Style};
use runewheel_vm::inserted;
use runewheel_world::Row;
use runewheel_world::builtin::DEFAULT_ORDER;

use super::sprite::Sprite;
use crate::bind::{Component, Declaration, Image, Registry};
use crate::sim::{DrawContext, GameHost, ViewTransform, single};

/// The most owners through which an actor belongs to a group.
const LONGEST_CHAIN: usize = 64;

/// Draws its actor and all that is attached to it off screen, and lays them on as one picture.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct CanvasGroup {
    /// The opacity of the whole, from 0 to 1.
    pub opacity: f64,
    /// An image that is placed, turned and scaled with the actor. The group shows only where that does.
    pub mask: Option<Image>,
    /// How the whole is combined with what lies under it.
    pub blend: Blend,
    /// The draw order of the whole. Its parts keep their own orders among themselves.
    pub order: i64,
}

impl Default for CanvasGroup {
    fn default() -> Self {
        Self { opacity: 1.0, mask: None, blend: Blend::Normal, order: DEFAULT_ORDER }
    }
}

impl Component for CanvasGroup {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// For each actor that is drawn in a group, the actor that has the group. One that has a group is in its own.
pub(crate) struct Members(BTreeMap<Row, Row>);

impl Members {
    pub(crate) fn new(GameHost { world, cartridge, .. }: &GameHost) -> Self {
        let heads = world.instances_of(cartridge.id::<CanvasGroup>()).filter(|&(row, _)| world.is_present(row));
        let mut members = inserted::<_, BTreeMap<_, _>>(heads.map(|(row, _)| (row, row)));
        if !members.is_empty() {
            for (row, _) in world.attachments() {
                let chain = std::iter::successors(Some(row), |&it| world.row(world[it].owner()?));
                let head = chain.take(LONGEST_CHAIN).find_map(|it| members.get(&it).copied());
                members.extend(head.map(|head| (row, head)));
            }
        }
        Self(members)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row> {
        self.0.keys().copied()
    }

    /// Makes an actor's group the draw list's current one, and lays it on if it is the actor's own. `made` has the
    /// groups of this shot so far.
    pub(crate) fn enter(&self, host: &mut GameHost, row: Row, made: &mut BTreeMap<Row, CanvasGroupId>) -> Option<()> {
        let GameHost { world, cartridge, draw_context, .. } = host;
        let context = draw_context.as_mut()?;
        let mut group_of = |row: Row| {
            let head = *self.0.get(&row)?;
            let opacity = CanvasGroup::OPACITY.get(world.fields(head, cartridge.id::<CanvasGroup>())?);
            Some(*made.entry(head).or_insert_with(|| context.frame.new_group((opacity * 255.0).round() as u8)))
        };
        let group = group_of(row)?;
        if let Some(slots) = world.fields(row, cartridge.id::<CanvasGroup>()) {
            let (actor, outer) = (world.at(row), world[row].owner().and_then(|id| group_of(world.row(id)?)));
            context.frame.group = outer.unwrap_or(context.frame.group);
            context.frame.set_style(Style { blend: CanvasGroup::BLEND.get(slots), ..Style::default() });
            context.frame.push(CanvasGroup::ORDER.get(slots), Primitive::Group(group));
            if let Some(image) = CanvasGroup::MASK.get(slots).and_then(|it| cartridge.assets.first_frame(it)) {
                let is_on_screen =
                    world.fields(row, cartridge.id::<Sprite>()).is_some_and(|it| Sprite::ON_SCREEN.get(it));
                let transform = if is_on_screen { ViewTransform::SCREEN } else { context.shot.transform };
                let (scale, rotation) = (single(actor.scale() * transform.zoom.factor()), actor.rotation() as f32);
                let (style, DrawContext { frame, .. }) = (context.style(is_on_screen), &mut *context);
                frame.group = frame.new_group(u8::MAX);
                frame[group].mask = Some(frame.group);
                frame.set_style(style);
                frame
                    .sprite(0, DrawnImage { scale, rotation, ..DrawnImage::new(image, transform.show(actor.place())) });
            }
        }
        context.frame.group = group;
        Some(())
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<CanvasGroup>();
}
