//! How the interface looks: the engine's own `theme.toml`, with the game's and then its mods' over it, key by key.

use indexmap::IndexMap;
use runewheel_draw::Align;
use runewheel_lang::Diagnostic;
use runewheel_vm::Color;

use crate::tree::{Data, Entry, Read};
use crate::{Assets, Catalogue, Contents, Manifest, Package, Reader};

const BUILT_IN: &str = include_str!("theme.toml");
/// The shorter side of the screen that the built-in theme is written for.
const BUILT_IN_SCREEN: u32 = 240;
const LONGEST: u64 = 4096;

const SKIN_KEYS: [&str; 8] = ["background", "border", "color", "accent", "track", "image", "slice", "tint"];
const LAYOUT_KEYS: [&str; 8] = ["font", "size", "scale", "padding", "gap", "width", "height", "align"];
const STATES: [&str; 4] = ["focused", "pressed", "selected", "disabled"];

/// A state in which a widget can look different.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the key of its name in a style")]
pub enum WidgetState {
    Focused,
    Pressed,
    Selected,
    Disabled,
}

/// The colours and the image of a widget in one state. What is not set is taken from elsewhere.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// The colour of the widget's box.
    pub background: Option<Color>,
    /// The colour of a line just inside the box.
    pub border: Option<Color>,
    /// The colour of text, which the widgets inside inherit.
    pub color: Option<Color>,
    /// The colour of the filled part of a bar, a slider or a toggle, and of a scroll bar.
    pub accent: Option<Color>,
    /// The colour of the empty part of a bar, a slider or a toggle.
    pub track: Option<Color>,
    /// The full name of the nine-slice image that takes the place of the background and the border.
    pub image: Option<String>,
    /// The image's left, top, right and bottom borders, which keep their size.
    pub slice: Option<[u16; 4]>,
    /// The colour that multiplies the image.
    pub tint: Option<Color>,
}

/// One table of a theme.
#[derive(Clone, Debug, Default)]
pub struct WidgetStyle {
    /// How the widget looks at rest.
    pub skin: Skin,
    /// What is different in each [`WidgetState`].
    pub states: [Skin; 4],
    /// The full name of the font, which the widgets inside inherit.
    pub font: Option<String>,
    /// The font's size.
    pub size: Option<u16>,
    /// How many times the built-in font is enlarged.
    pub scale: Option<u16>,
    /// The room at the sides, and that above and below.
    pub padding: Option<[f64; 2]>,
    /// The room between the widgets inside.
    pub gap: Option<f64>,
    /// The least width.
    pub width: Option<f64>,
    /// The least height.
    pub height: Option<f64>,
    /// Where the content lies, if it is narrower than the widget.
    pub align: Option<Align>,
}

/// Every style of a game.
#[derive(Default)]
pub struct Theme {
    /// The styles, by their names. Those of the built-in theme come first, in its order.
    pub styles: IndexMap<String, WidgetStyle>,
    /// How many times the built-in theme's lengths are enlarged for the game's screen.
    pub unit: f64,
}

impl Theme {
    /// The name of the file, at the top of a game or a mod.
    pub const PATH: &str = "theme.toml";

    /// Reads the theme of a game and its mods. A key with an error is left as it was.
    pub fn read<'a>(reader: &mut Reader<'a>, packages: &[Package<'a>], manifest: &Manifest, assets: &Assets) -> Self {
        let unit = (manifest.size[0].min(manifest.size[1]) / BUILT_IN_SCREEN).max(1);
        let mut this = Self { styles: IndexMap::new(), unit: unit.into() };
        this.add(&mut Reader::new(&Contents::from([(Self::PATH.into(), BUILT_IN.into())])), assets, unit as u16);
        // A `Menu` has its lengths in its own fields, whatever the screen.
        this.styles["menu"].scale = Some(1);
        for package in packages.iter().filter(|it| it.files.top().iter().any(|name| name == Self::PATH)) {
            reader.package = package.clone();
            this.add(reader, assets, 1);
        }
        this
    }

    fn add(&mut self, reader: &mut Reader<'_>, assets: &Assets, unit: u16) {
        for table in reader.toml(Self::PATH).unwrap_or_default() {
            let style = self.styles.entry(table.key.clone()).or_default();
            for entry in reader.keep(table.value.table()).unwrap_or_default() {
                let read = style.set(entry, &Names { reader, assets }, unit);
                reader.keep(read);
            }
            if style.font.is_some() && style.size.is_none() {
                let error = Diagnostic::new(table.span, format!("`{}` has a font and no size", table.key));
                reader.errors.push(error.help("add one in pixels, such as `size = 16`"));
            }
        }
    }
}

/// What a theme's names of assets are looked up in.
struct Names<'a> {
    reader: &'a Reader<'a>,
    assets: &'a Assets,
}

impl Names<'_> {
    fn find<T>(&self, catalogue: &Catalogue<T>, noun: &str, value: &Data) -> Read<String> {
        let at = catalogue.find(self.reader, noun, value.string()?, value.span)?;
        Ok(catalogue.names[at].clone())
    }
}

/// One length for all of `N` sides, or one for each.
fn lengths<const N: usize>(value: &Data) -> Read<[u16; N]> {
    let all = value.list().unwrap_or(std::slice::from_ref(value));
    let all: Vec<_> = all.iter().map(|it| it.within(0..=LONGEST)).collect::<Read<_>>()?;
    match all.len() {
        count if count == 1 || count == N => Ok(std::array::from_fn(|at| all[at % count] as u16)),
        _ => Err(value.mismatch(&format!("a number, or a list of {N}"))),
    }
}

impl WidgetStyle {
    fn set(&mut self, entry: &Entry, names: &Names<'_>, unit: u16) -> Read<()> {
        let value = &entry.value;
        let length = || value.within(0..=LONGEST).map(|it| Some(it as f64 * f64::from(unit)));
        match &*entry.key {
            "font" => self.font = Some(names.find(&names.assets.fonts, "font", value)?),
            "size" => self.size = Some(value.within(1..=256)? as u16),
            "scale" => self.scale = Some(value.within(1..=64)? as u16 * unit),
            "padding" => self.padding = Some(lengths(value)?.map(|it| f64::from(it) * f64::from(unit))),
            "gap" => self.gap = length()?,
            "width" => self.width = length()?,
            "height" => self.height = length()?,
            "align" => {
                self.align = Some([Align::Left, Align::Center, Align::Right][value.choice("alignment", Align::NAMES)?])
            }
            key => match STATES.iter().position(|&it| it == key) {
                Some(state) => {
                    value.table()?.iter().try_for_each(|it| self.states[state].set(it, names, &SKIN_KEYS))?
                }
                None => self.skin.set(entry, names, &[&SKIN_KEYS[..], &LAYOUT_KEYS, &STATES].concat())?,
            },
        }
        Ok(())
    }
}

impl Skin {
    /// Sets one key. `keys` are all that could have stood in its place.
    fn set(&mut self, entry: &Entry, names: &Names<'_>, keys: &[&str]) -> Read<()> {
        let value = &entry.value;
        match &*entry.key {
            "background" => self.background = Some(value.color()?),
            "border" => self.border = Some(value.color()?),
            "color" => self.color = Some(value.color()?),
            "accent" => self.accent = Some(value.color()?),
            "track" => self.track = Some(value.color()?),
            "tint" => self.tint = Some(value.color()?),
            "image" => self.image = Some(names.find(&names.assets.images, "image", value)?),
            "slice" => self.slice = Some(lengths(value)?),
            _ => return Err(entry.unknown("a style has no key", keys)),
        }
        Ok(())
    }
}
