//! `game.toml`. Every key in it has a default.

mod multiplayer;
mod schema;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use runewheel_draw::{Art, MAX_SIDE, Pixmap, Scaling};
use runewheel_lang::{Diagnostic, Namespace, Sources, find_anywhere};
use runewheel_vm::{Color, CompactSort, Span, plain_name};
use runewheel_world::builtin::DEFAULT_ORDER;
use runewheel_world::{Perspective, PlayerId, Projection};

pub use self::multiplayer::OnlineSettings;

use crate::image_file::ImageFile;
use crate::tree::{Data, Entry, Read, check_name};
use crate::updates::read_version;
use crate::{Binding, BreedFiles, Declaration, Mod, Reader, Topic};

/// The newest set of rules for the simulation.
const EDITION: u64 = 1;
/// The most ticks in a second.
const FASTEST: u64 = 1000;
const VIEWS: [&str; 3] = ["top_down", "side", "isometric"];
const ARTS: [&str; 2] = ["pixel", "smooth"];
pub(crate) const SCALINGS: [&str; 2] = ["fit", "whole"];

/// Actions with their keys.
pub type Bindings = IndexMap<String, Vec<Binding>>;

/// A game's settings.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// The window's title.
    pub title: String,
    /// What saves and the player's data know the game by, if that is not the game's title.
    pub id: Option<String>,
    /// The game's version: numbers with points between them, or `""`. It decides which migrations a save needs.
    pub version: String,
    /// The icon of the window, the program and the page.
    pub icon: Option<Arc<Pixmap>>,
    /// What the game and its mods declare under `[was]` and `[gone]`.
    pub declarations: Vec<Declaration>,
    /// The screen's width and height, in logical pixels.
    pub size: [u32; 2],
    /// Whether the art is pixel art or smooth.
    pub art: Art,
    /// How large a window shows the screen.
    pub scaling: Scaling,
    /// The pixels that a character stands for in a terminal that shows glyphs, if the game is laid out for that.
    pub terminal_cell: Option<[u32; 2]>,
    /// The number of ticks in a second.
    pub tick_rate: u32,
    /// The colour that the screen is cleared to.
    pub background: Color,
    /// The direction from which the game is seen: the key `view`.
    pub perspective: Perspective,
    /// The size of the box around a tile on the screen, if it is stated.
    pub tile_size: Option<[u32; 2]>,
    /// The draw orders that are sorted by depth, if they are stated. See [`deep_orders`](Self::deep_orders).
    pub sort_by_depth: Option<Vec<i64>>,
    /// The groups in the order of updating, if they are stated.
    pub groups: Option<IndexSet<String>>,
    /// The breeds that are spawned before tick 1.
    pub start: Vec<(String, Span)>,
    /// Each action with its keys.
    pub input: Bindings,
    /// The most players, from 1 to 16.
    pub players: u32,
    /// Whether players at one machine each have a pane of the screen.
    pub split_screen: bool,
    /// The further parts of the keyboard, each of which is for one more player: its actions with their keys.
    pub keyboard_parts: Vec<Bindings>,
    /// How the game is played online.
    pub online: OnlineSettings,
    /// The actions that have buttons on a touch screen, if the game lists them.
    pub touch_buttons: Option<Vec<(String, Span)>>,
    /// The fonts that are tried, in order, for a letter that a font lacks. The mods' follow the game's.
    pub fallback_fonts: Vec<(String, Span)>,
    /// How much scripts may do.
    pub limits: Limits,
    /// The mods that have been added to the game, in the order in which they load.
    pub mods: Vec<Mod>,
    /// The groups that the mods list.
    pub mods_groups: Vec<(Namespace, String)>,
}

macro_rules! limits {
    ($(#[doc = $doc:literal] $name:ident = $default:expr;)*) => {
        /// The `[limits]` of a manifest.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Limits {
            $(#[doc = $doc] pub $name: u64,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Limits {
            /// Limits so high that they are as good as none.
            pub const NONE: Self = Self { $($name: Self::MOST,)* };
            const MOST: u64 = 1 << 62;
            const DESCRIBED: &[(&str, &str)] = &[$((stringify!($name), $doc)),*];

            fn set(&mut self, entry: &Entry) -> Read<()> {
                let limit = match &*entry.key {
                    $(stringify!($name) => &mut self.$name,)*
                    _ => return Err(entry.unknown("there is no limit", [$(stringify!($name)),*])),
                };
                entry.value.within(1..=Self::MOST).map(|value| *limit = value)
            }
        }
    };
}

limits! {
    /// The fuel of one handler, from wait to wait, with all that it sends and forks.
    fuel = 50_000_000;
    /// The bytes that one handler may allocate, from wait to wait, with all that it sends and forks.
    allocation = 64 << 20;
    /// The fuel of all scripts in one tick.
    tick_fuel = 200_000_000;
    /// The bytes that all scripts may allocate in one tick.
    tick_allocation = 128 << 20;
    /// The actors that may be spawned in one tick.
    tick_spawns = 250_000;
    /// The bytes that may be printed in one tick.
    tick_output = 1 << 20;
    /// The pairs of colliders whose boxes may overlap in one tick.
    tick_touches = 1_000_000;
    /// The bytes that may be reachable at a tick's end.
    memory = 192 << 20;
    /// The actors that may exist at once.
    actors = 500_000;
    /// The fibers that may wait at once.
    fibers = 500_000;
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            title: "Runewheel".into(),
            id: None,
            version: String::new(),
            icon: None,
            declarations: Vec::new(),
            size: [320, 240],
            art: Art::default(),
            scaling: Scaling::default(),
            terminal_cell: None,
            tick_rate: 60,
            background: Color([0, 0, 0, 255]),
            perspective: Perspective::default(),
            tile_size: None,
            sort_by_depth: None,
            groups: None,
            start: Vec::new(),
            input: IndexMap::new(),
            players: 1,
            split_screen: false,
            keyboard_parts: Vec::new(),
            online: OnlineSettings::default(),
            touch_buttons: None,
            fallback_fonts: Vec::new(),
            limits: Limits::default(),
            mods: Vec::new(),
            mods_groups: Vec::new(),
        }
    }
}

impl Manifest {
    /// The file that makes a folder a game.
    pub const PATH: &str = "game.toml";

    /// What saves and the player's data know the game by.
    pub fn id(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.title)
    }

    /// What a desktop knows the game by: its id, in only the characters that Wayland and macOS allow.
    pub fn app_id(&self) -> String {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-".contains(&byte);
        let spell = |byte| if is_allowed(byte) { char::from(byte).into() } else { format!("-{byte:02x}") };
        self.id().replace([' ', '_'], "-").bytes().map(spell).take(80).collect()
    }

    /// The position of the action that a player's file calls `name`, which may be a name that it used to have.
    pub fn find_action(&self, name: &str) -> Option<usize> {
        find_anywhere(name, self.input.keys()).or_else(|| {
            let is_its = |it: &&Declaration| it.topic == Topic::Actions && it.old.0 == plain_name(name);
            find_anywhere(&self.declarations.iter().find(is_its)?.new.as_ref()?.0, self.input.keys())
        })
    }

    /// The game's projection, from its `view` and its `tile_size`.
    #[inline]
    pub fn projection(&self) -> Projection {
        let usual = if self.perspective == Perspective::Isometric { [32, 16] } else { [16, 16] };
        Projection { perspective: self.perspective, tile: self.tile_size.unwrap_or(usual).map(f64::from).into() }
    }

    /// The draw orders that are sorted by depth, so that what is nearer is drawn on top.
    pub fn deep_orders(&self) -> Vec<i64> {
        self.sort_by_depth
            .clone()
            .unwrap_or_else(|| Vec::from_iter(self.projection().is_isometric().then_some(DEFAULT_ORDER)))
    }

    /// The full name of every group, in update order. Unless the game lists its groups, breeds can name new ones.
    pub fn all_groups(&self, breeds: &BreedFiles, sources: &Sources) -> IndexSet<String> {
        let named = breeds.groups().filter(|_| self.groups.is_none());
        let named = named.map(|(name, span)| (sources.namespace(span.file), name));
        let listed = self.mods_groups.iter().map(|(namespace, name)| (namespace, name));
        let mut all: Vec<_> = listed.chain(named).collect();
        all.compact_sort_by_key(|(namespace, _)| self.position(namespace));
        let mut groups = self.groups.clone().unwrap_or_default();
        for (namespace, name) in all {
            if namespace.find(name, &groups).is_none() {
                groups.insert(namespace.qualify(name));
            }
        }
        groups
    }

    /// A namespace's position in the load order: 0 for the game, and from 1 for the mods.
    pub fn position(&self, namespace: &Namespace) -> usize {
        self.mods.iter().position(|it| Some(&*it.name) == namespace.owner()).map_or(0, |at| at + 1)
    }

    /// Reads the manifest. A key with an error keeps its default. `None` if it cannot be read at all.
    pub fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let mut manifest = Self::default();
        let mut entries = reader.toml(Self::PATH).ok()?;
        // These are checked against the actions and the number of players.
        entries.compact_sort_by_key(|entry| ["keyboard", "split_screen"].contains(&&*entry.key));
        for entry in entries {
            let read = manifest.set(&entry, reader);
            reader.keep(read);
        }
        for (name, span) in
            manifest.touch_buttons.iter().flatten().filter(|(name, _)| !manifest.input.contains_key(name))
        {
            let error = Diagnostic::new(*span, format!("there is no action `{name}`"));
            reader.errors.push(error.suggest_or_list(name, manifest.input.keys()));
        }
        Some(manifest)
    }

    pub(crate) fn set(&mut self, entry: &Entry, reader: &mut Reader<'_>) -> Read<()> {
        let value = &entry.value;
        match &*entry.key {
            "title" => self.title = value.string()?.into(),
            "id" => self.id = Some(value.string()?.into()),
            "version" => self.version = read_version(value)?,
            "icon" => self.icon = Some(read_icon(value, reader)?.into()),
            "was" | "gone" => Declaration::read_all(entry, reader, &mut self.declarations)?,
            "size" => self.size = value.size(MAX_SIDE)?,
            "art" => self.art = [Art::Pixel, Art::Smooth][value.choice("kind of art", &ARTS)?],
            "scaling" => self.scaling = [Scaling::Fit, Scaling::Whole][value.choice("scaling", &SCALINGS)?],
            "terminal_cell" => self.terminal_cell = Some(value.size(MAX_SIDE)?),
            "edition" if value.within(1..=u32::MAX.into())? > EDITION => {
                let error = Diagnostic::new(value.span, format!("this Runewheel knows no edition after {EDITION}"));
                return Err(error.help("the game needs a newer Runewheel").into());
            }
            "edition" => {}
            "tick_rate" => self.tick_rate = value.within(1..=FASTEST)? as u32,
            "background" => self.background = value.color()?,
            "groups" => {
                let names = value.names()?;
                let groups = self.groups.insert(IndexSet::new());
                for (name, span) in names {
                    reader.keep(check_name(&name, span));
                    if let Some(twice) = groups.replace(name) {
                        reader.errors.push(
                            Diagnostic::new(span, format!("the group `{twice}` is listed twice")).help("remove one"),
                        );
                    }
                }
            }
            "sort_by_depth" => self.sort_by_depth = Some(value.list()?.iter().map(Data::int).collect::<Read<_>>()?),
            "view" => {
                let views = [Perspective::TopDown, Perspective::Side, Perspective::Isometric];
                self.perspective = views[value.choice("view", &VIEWS)?];
            }
            "tile_size" => self.tile_size = Some(value.size(MAX_SIDE)?),
            "start" => self.start = value.names()?,
            "input" => {
                for action in value.table()? {
                    let keys = Binding::read_all(&action.value, reader);
                    self.input.extend(reader.keep(action.name()).map(|name| (name, keys)));
                }
            }
            "players" => self.players = value.within(1..=PlayerId::MOST.into())? as u32,
            "split_screen" => self.set_split_screen(value)?,
            "keyboard" => self.set_keyboard_parts(value, reader)?,
            "online" => value.table()?.iter().for_each(|entry| _ = reader.keep(self.online.set(entry))),
            "touch_buttons" => self.touch_buttons = Some(value.names()?),
            "fallback_fonts" => self.fallback_fonts.extend(value.names()?),
            "limits" => value.table()?.iter().for_each(|limit| _ = reader.keep(self.limits.set(limit))),
            _ => return Err(entry.unknown("game.toml has no key", schema::keys().keys().collect::<Vec<_>>())),
        }
        Ok(())
    }
}

/// Reads the PNG that `icon` names, by its path in the game's folder or, like any image, under `sprites/`.
fn read_icon(value: &Data, reader: &Reader<'_>) -> Read<Pixmap> {
    let (path, files) = (value.string()?.replace('\\', "/"), reader.package.files);
    let path = path.trim_start_matches("./");
    let bytes = if path.contains(':') || path.split('/').any(|part| ["", ".."].contains(&part)) {
        Err(std::io::Error::other("its path does not start in the game's folder"))
    } else {
        files.open(path).or_else(|error| files.open(&format!("sprites/{path}")).or(Err(error)))
    };
    let icon = bytes.map_err(|it| it.to_string()).and_then(ImageFile::open).and_then(|it| match it.size {
        [..=MAX_SIDE, ..=MAX_SIDE] => it.decode(),
        _ => Err(format!("an icon is at most {MAX_SIDE} pixels on a side")),
    });
    icon.map_err(|cause| {
        let error = Diagnostic::new(value.span, format!("cannot read the icon `{path}`: {cause}"));
        error.help("give the path of a PNG image in the game's folder, such as `icon.png`").into()
    })
}
