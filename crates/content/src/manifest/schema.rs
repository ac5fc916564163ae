//! Every key of `game.toml`, described as a JSON Schema for editors.

use runewheel_draw::MAX_SIDE;
use serde_json::{Map, Value, json};
use strum::VariantNames;

use super::{ARTS, EDITION, FASTEST, Limits, Manifest, SCALINGS, VIEWS};
use crate::{Key, Topic};

/// The schema of a value that is either `one` or a list of such.
fn several(one: Value) -> Value {
    json!({ "anyOf": [one, { "type": "array", "items": one }] })
}

fn within(least: u64, most: u64) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

fn table(properties: Map<String, Value>) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn described(rows: impl IntoIterator<Item = (&'static str, &'static str, Value)>) -> Map<String, Value> {
    let describe = |(key, doc, mut schema): (&str, &str, Value)| {
        schema["description"] = doc.trim().into();
        (key.into(), schema)
    };
    rows.into_iter().map(describe).collect()
}

pub(super) fn keys() -> Map<String, Value> {
    let text = || json!({ "type": "string" });
    let names = || several(json!({ "type": "string" }));
    let size = || json!({ "type": "array", "items": within(1, MAX_SIDE.into()), "minItems": 2, "maxItems": 2 });
    let color = json!({ "type": "string", "pattern": "^#([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$" });
    let input =
        json!({ "type": "object", "additionalProperties": several(json!({ "$ref": "#/definitions/binding" })) });
    let limits = Limits::DESCRIBED.iter().map(|&(key, doc)| (key, doc, json!({ "type": "integer", "minimum": 1 })));
    let version =
        json!({ "anyOf": [{ "type": "integer", "minimum": 0 }, { "type": "string", "pattern": r"^\d+(\.\d+)*$" }] });
    let topics = |has: fn(Topic) -> bool| {
        table(
            Topic::ALL.iter().filter(|it| has(**it)).map(|it| (it.key().into(), json!({ "type": "object" }))).collect(),
        )
    };
    let online = described([
        ("values", "The keys of the persistent values that follow a player into a match.", names()),
        ("bind", "The IP address on which the game listens when it hosts a match itself.", text()),
        (
            "port",
            "The port on which matches are hosted. With 0, the system picks a free one.",
            within(0, u16::MAX.into()),
        ),
    ]);
    described([
        ("title", "The title of the window or the page.", text()),
        ("id", "What saves and the player's data know the game by. This id never changes.", text()),
        ("version", "The game's version. A save of an earlier one runs its migrations.", version),
        ("icon", "The PNG image that is the icon of the window, the program and the page.", text()),
        ("was", "Old names, as `new = \"old\"`.", topics(Topic::is_renamed_in_manifest)),
        ("gone", "What saves may hold that is gone, as `old = false` or `old = \"replacement\"`.", topics(|_| true)),
        ("size", "The screen's width and height, in logical pixels.", size()),
        (
            "art",
            "Whether the game is drawn in sharp logical pixels, or smoothly at the window's resolution.",
            json!({ "enum": ARTS }),
        ),
        (
            "scaling",
            "Whether a window shows the screen as large as fits, or at a whole multiple of its size.",
            json!({ "enum": SCALINGS }),
        ),
        ("terminal_cell", "The pixels per character, in a terminal that shows glyphs.", size()),
        ("edition", "The edition of the simulation's rules.", within(1, EDITION)),
        ("tick_rate", "The number of ticks in a second.", within(1, FASTEST)),
        ("background", "The colour that the screen is cleared to.", color),
        ("view", "How the game is seen.", json!({ "enum": VIEWS })),
        ("tile_size", "The size in pixels of the tile that movers count in.", size()),
        (
            "sort_by_depth",
            "The draw orders that are sorted by depth, so that what is nearer is drawn on top.",
            json!({ "type": "array", "items": { "type": "integer" } }),
        ),
        ("groups", "All groups, in the order in which they are updated.", names()),
        ("start", "The breeds that are spawned at (0, 0) before tick 1, in this order.", names()),
        ("input", "Each action with its keys and buttons.", input.clone()),
        ("players", "The most players that can play.", within(1, runewheel_world::PlayerId::MOST.into())),
        (
            "split_screen",
            "Whether players at one machine each have a pane of the screen.",
            json!({ "type": "boolean" }),
        ),
        ("keyboard", "Further parts of the keyboard, each with one more player's keys.", several(input)),
        ("online", "How the game is played online.", table(online)),
        ("touch_buttons", "The actions that have buttons on a touch screen.", names()),
        ("fallback_fonts", "The fonts that are tried, in order, for a letter that a font lacks.", names()),
        ("limits", "How much scripts may do.", table(described(limits))),
    ])
}

impl Manifest {
    /// The JSON Schema of `game.toml`, as text.
    pub fn schema() -> String {
        let plain = [Key::VARIANTS, &["Any"]].concat();
        let combined = format!(r"^\s*((Ctrl|Shift|Alt)\s*\+\s*)*({})\s*$", plain.join("|"));
        let mut schema = table(keys());
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = "The manifest of a Runewheel game".into();
        // Editors offer the values of an `enum`, which a pattern alone would not give them.
        schema["definitions"]["binding"] =
            json!({ "anyOf": [{ "enum": plain }, { "type": "string", "pattern": combined }] });
        format!("{schema:#}\n")
    }
}
