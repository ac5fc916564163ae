//! Finds a widget's look in the theme: in its own style, then in that of its kind, and for a control in `[control]`.

use runewheel_content::{Skin, Theme, WidgetState, WidgetStyle};
use runewheel_draw::{Atlas, Font};
use runewheel_world::ui::UiFont;

use crate::Node;

runewheel_world::name_id! {
    /// A style of the theme.
    UiStyleId, "UiStyle"
}

/// The styles that the built-in theme has, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the table of its name in the theme")]
#[rustfmt::skip]
pub enum Kind {
    Text, Panel, Plain, Modal, Title, Row, Column, Grid, Scroll, Label,
    Control, Button, Toggle, Slider, Choice, Tab, TextField, Slot,
    Bar, Tooltip, Menu,
}

impl Kind {
    pub(crate) const COUNT: usize = Self::Menu as usize + 1;

    /// Whether a player works widgets of the kind.
    pub(crate) fn is_control(self) -> bool {
        (Self::Control as u8..=Self::Slot as u8).contains(&(self as u8))
    }

    /// The kind's style.
    pub fn style(self) -> UiStyleId {
        UiStyleId(self as u32)
    }
}

/// What decides how widgets look.
#[derive(Clone, Copy)]
pub struct Look<'a> {
    /// The game's theme.
    pub theme: &'a Theme,
    /// The game's fonts and images.
    pub atlas: &'a Atlas,
}

/// The font of a widget's text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lettering {
    pub(crate) font: Option<Font>,
    /// The style that names the font.
    style: Option<usize>,
    pub(crate) scale: f64,
}

impl<'a> Look<'a> {
    pub(crate) fn of(self, kind: Kind) -> &'a WidgetStyle {
        &self.theme.styles[kind as usize]
    }

    /// The positions of the styles that a widget has, from the strongest.
    fn cascade(node: &Node) -> impl Iterator<Item = usize> + Clone + use<> {
        let control = node.kind.filter(|it| it.is_control()).map(|_| Kind::Control as usize);
        node.options.style.map(UiStyleId::index).into_iter().chain(node.kind.map(|it| it as usize)).chain(control)
    }

    pub(crate) fn styles(self, node: &Node) -> impl Iterator<Item = &'a WidgetStyle> + Clone + use<'a> {
        Self::cascade(node).filter_map(move |at| Some(self.theme.styles.get_index(at)?.1))
    }

    /// The skins that a widget has in some states, from the strongest.
    pub(crate) fn skins(self, node: &Node, states: &[Option<WidgetState>]) -> Vec<&'a Skin> {
        let styles = self.styles(node);
        let special =
            states.iter().flatten().flat_map(|&state| styles.clone().map(move |it| &it.states[state as usize]));
        special.chain(styles.clone().map(|it| &it.skin)).collect()
    }

    /// The font of a widget in one that has some `outer` font.
    pub(crate) fn lettering(self, node: &Node, outer: Option<Lettering>) -> Lettering {
        let base = outer
            .unwrap_or_else(|| self.restyled(Lettering { scale: 1.0, ..Lettering::default() }, Kind::Text as usize));
        let cascade = [0, 1, 2].map(|at| Self::cascade(node).nth(at));
        cascade.into_iter().rev().flatten().fold(base, |lettering, at| self.restyled(lettering, at))
    }

    /// A font as a style changes it. A font file has a size, and only the built-in font has a scale.
    fn restyled(self, lettering: Lettering, at: usize) -> Lettering {
        let Some((_, style)) = self.theme.styles.get_index(at) else { return lettering };
        let named = if style.font.is_some() { Some(at) } else { lettering.style };
        match (named, style.size) {
            (Some(named), Some(size)) => {
                let font =
                    self.theme.styles[named].font.as_ref().and_then(|name| self.atlas.named_font(name, size.into()));
                Lettering { font, style: Some(named), scale: 1.0 }
            }
            (Some(_), None) => lettering,
            (None, _) => Lettering { scale: style.scale.map_or(lettering.scale, f64::from), ..lettering },
        }
    }

    /// A font as the state names it.
    pub(crate) fn name_of(self, Lettering { font, style, scale }: Lettering) -> UiFont {
        let name = style.and_then(|at| self.theme.styles[at].font.clone());
        (name.zip(font.map(Font::size)), scale as u16)
    }

    /// The room inside the edge of widgets of a kind.
    pub fn padding_of(self, kind: Kind) -> glam::DVec2 {
        self.styles(&Node::new(kind, crate::Content::Column)).find_map(|it| it.padding).unwrap_or_default().into()
    }

    /// The font of widgets of a kind, with the times that it is enlarged.
    pub fn font_of(self, kind: Kind) -> (Option<Font>, f64) {
        let Lettering { font, scale, .. } = self.lettering(&Node::new(kind, crate::Content::Column), None);
        (font, scale)
    }
}

impl Lettering {
    pub(crate) fn line_height(self) -> f64 {
        Font::line_height(self.font) * self.scale
    }
}

#[cfg(test)]
mod tests {
    use runewheel_content::{Assets, Contents, Manifest, Reader};

    use super::*;

    #[test]
    fn the_kinds_are_the_built_in_themes_styles_in_order() {
        let theme = Theme::read(&mut Reader::new(&Contents::new()), &[], &Manifest::default(), &Assets::default());
        assert_eq!(theme.styles.len(), Kind::COUNT);
        for kind in [Kind::Text, Kind::Title, Kind::Label, Kind::Control, Kind::TextField, Kind::Bar, Kind::Menu] {
            let name = theme.styles.get_index(kind as usize).unwrap().0.replace('_', "");
            assert_eq!(name, format!("{kind:?}").to_lowercase());
        }
    }
}
