//! LDtk's projects: their layers, their entities and their worlds.

use runewheel_draw::Pixmap;
use runewheel_session::Viewer;
use serde_json::{Value as Json, json};

use crate::{Files, files};

fn tile(x: i32, number: u32, flips: u32) -> Json {
    json!({ "px": [x, 0], "t": number, "f": flips })
}

fn field(name: &str, kind: &str, value: Json) -> Json {
    json!({ "__identifier": name, "__type": kind, "__value": value })
}

fn entity(class: &str, iid: &str, x: i32, fields: &[Json]) -> Json {
    json!({ "__identifier": class, "iid": iid, "px": [x, 2], "__pivot": [0.5, 1], "width": 2, "height": 2, "fieldInstances": fields })
}

fn entities(all: &[Json]) -> Json {
    json!({ "__identifier": "Things", "__type": "Entities", "__gridSize": 2, "entityInstances": all })
}

fn tiles(all: &[Json]) -> Json {
    json!({ "__identifier": "Art", "__type": "Tiles", "__gridSize": 2, "__tilesetDefUid": 1, "gridTiles": all })
}

fn values(all: &[u32]) -> Json {
    json!({ "__identifier": "Collisions", "__type": "IntGrid", "layerDefUid": 2, "__gridSize": 2, "__cWid": 4, "intGridCsv": all })
}

fn with(mut json: Json, more: Json) -> Json {
    json.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json
}

/// A level of four cells in a row. Its layers are from the front.
fn level(name: &str, x: i32, layers: &[Json]) -> Json {
    json!({ "identifier": name, "iid": name, "worldX": x, "worldY": 0, "pxWid": 8, "pxHei": 2, "layerInstances": layers })
}

/// A game that loads the project as `level` and then runs `start`. Its tiles are red, green, and one with a blue corner.
fn game(levels: &[Json], declarations: &str, start: &str) -> Files {
    let value =
        |value, name, color, group| json!({ "value": value, "identifier": name, "color": color, "groupUid": group });
    let project = json!({
        "worldLayout": "Free",
        "defs": {
            "tilesets": [
                { "uid": 1, "identifier": "Tiles", "relPath": "art/t.png", "tileGridSize": 2, "__cWid": 3,
                  "enumTags": [{ "enumValueId": "Solid", "tileIds": [1] }], "customData": [{ "tileId": 1, "data": "{\"cost\": 3}" }] },
                { "uid": 9, "identifier": "Icons", "relPath": null, "embedAtlas": "LdtkIcons", "tileGridSize": 16 },
            ],
            "layers": [{ "uid": 2, "identifier": "Collisions", "intGridValuesGroups": [{ "uid": 1, "identifier": "Passable" }],
                "intGridValues": [value(1, "dirt", "#ff0000", 0), value(2, "ladder", "#00ff00", 0),
                    value(3, "OneWay", "#0000ff", 0), value(4, "grass", "#ffffff", 1)] }],
        },
        "levels": levels,
    });
    let script =
        format!("{declarations}\ncomponent Main {{ on start {{ let level = load_map(\"w.ldtk\")\n{start} }} }}");
    let breeds = if declarations.is_empty() { "[gate_keeper]" } else { "gate_keeper.Keeper = {}" };
    files("size = [8, 2]\nbackground = '#00000000'\nstart = ['main']", &format!("main.Main = {{}}\n{breeds}"), &script)
        .with("maps/w.ldtk", serde_json::to_string_pretty(&project).unwrap())
        .with("maps/art/t.png", Pixmap::from_ascii("rrggb.\nrrgg..").to_png())
}

fn one_level(layers: &[Json], start: &str) -> Files {
    game(&[level("A", 0, layers)], "", start)
}

#[test]
fn tiles_are_stacked_flipped_and_placed_off_the_grid() {
    let art = tiles(&[tile(0, 0, 0), tile(0, 2, 0), tile(2, 2, 1), tile(2, 2, 2), tile(5, 1, 0)]);
    assert_eq!(one_level(std::slice::from_ref(&art), "").rows(), "br.b.gg. rrb..gg.");
    assert_eq!(one_level(std::slice::from_ref(&art), r#"level.show_layer("art", false)"#).rows(), "........ ........");
    let start = r#"level.set_tile("Art", (0, 0), level.tile_of_class("Solid")); print(level.tile_property(2, "cost"))"#;
    assert_eq!(
        (one_level(&[art], start).rows(), one_level(&[tiles(&[])], start).prints(1)),
        ("gg.b.gg. ggb..gg.".into(), "3".into())
    );

    let shrunk = one_level(&[tiles(&[])], "").edited("\"__cWid\": 3", "\"pxWid\": 8, \"__cWid\": 4");
    shrunk.warns(&["this image has shrunk to 6x2"]);

    let faint =
        with(tiles(&[with(tile(0, 0, 0), json!({ "a": 0.5 }))]), json!({ "__opacity": 0.5, "__pxTotalOffsetX": 2 }));
    assert_eq!(one_level(&[faint], "").picture().row(0)[1..3].iter().map(|it| it[3]).collect::<Vec<_>>(), [0, 64]);
}

#[test]
fn int_grid_values_are_solid_by_their_names_and_their_art_goes_with_them() {
    let solids = "wait(1); print([1, 3, 7].map(|x| solid_at(vec2(x, 1)) != none), level.tile_class(level.tile(\"Collisions\", (1, 0))))";
    let plain = one_level(&[values(&[1, 2, 3, 4])], solids);
    assert_eq!((plain.prints(3), plain.rows()), ("[true, false, false] ladder".into(), "rrggbb## rrggbb##".into()));
    let undecided = ["Collisions", "ladder", "OneWay", "Passable"]
        .into_iter()
        .fold(plain.clone(), |game, it| game.edited(it, "Some"));
    undecided.warns(&["nothing in this project is solid"]);
    assert!(plain.edited("Collisions", "Zones").prints(3).starts_with("[false, false, false]"));
    // With other tiles to show, values have no colours.
    assert_eq!(one_level(&[values(&[1, 2, 3, 4]), tiles(&[tile(6, 1, 0)])], "").rows(), "......gg ......gg");

    let auto = with(
        values(&[1, 1, 0, 0]),
        json!({ "__tilesetDefUid": 1, "autoLayerTiles": [tile(0, 1, 0), tile(2, 1, 0), tile(4, 2, 0)] }),
    );
    let dug = one_level(&[auto], &format!("level.set_tile(\"Collisions\", (1, 0), 0)\n{solids}"));
    assert_eq!((dug.prints(3), dug.rows()), ("[true, false, false] ".into(), "gg..b... gg......".into()));
    assert_eq!(dug.resume(&dug.run(1).saved()).unwrap().picture(), dug.picture());
}

#[test]
fn layers_may_have_grids_of_their_own() {
    let coarse = with(values(&[0, 1]), json!({ "__gridSize": 4, "__cWid": 2 }));
    let start = "wait(1); print([3, 5, 7].map(|x| solid_at(vec2(x, 1)) != none), level.map_cells().1)";
    assert_eq!(one_level(&[coarse, values(&[0; 4])], start).prints(3), "[false, true, true] (4, 1)");
}

#[test]
fn entities_spawn_breeds_with_their_fields_and_references() {
    let keeper = "enum Item { HeavySword, Bow }
        component Keeper {
            hit_points: int = 1
            loot: [Item] = []
            patrol: [vec2] = []
            home: (int, int)?
            friends: [Actor] = []
            exit: (Map, int)?
            look: Image?
            tint: color = \"#000\"
            on start { print(actor.pos, hit_points, loot, patrol, home, friends.map(|it| it.pos.x), look, tint)
                if let (map, id) = exit { print(map, load_map(map).map_object_by_id(id).unwrap().0) } }
        }";
    let link = |iid: &str, level: &str| json!({ "entityIid": iid, "levelIid": level });
    let fields = [
        field("hitPoints", "Int", json!(5)),
        field("Loot", "Array<LocalEnum.Item>", json!(["Heavy_sword", null, "Bow"])),
        field("patrol", "Array<Point>", json!([{ "cx": 3, "cy": 0 }])),
        field("home", "Point", json!({ "cx": 2, "cy": 1 })),
        field("friends", "Array<EntityRef>", json!([link("second", "A")])),
        field("exit", "EntityRef", link("door", "B")),
        field("look", "FilePath", json!("../sprites/dot.png")),
        field("tint", "Color", json!("#FF8000")),
    ];
    let things = entities(&[
        entity("GateKeeper", "first", 1, &fields),
        entity("Gate_keeper", "second", 5, &[field("hit_points", "Int", Json::Null)]),
    ]);
    let levels = [level("A", 0, &[things]), level("B", 8, &[entities(&[entity("Door", "door", 3, &[])])])];
    let game = game(&levels, keeper, "")
        .edited("\"w.ldtk\"", "\"w.ldtk#A\", vec2(100, 0)")
        .with("sprites/dot.png", Pixmap::from_ascii("#").to_png());
    let printed = "vec2(101.0, 1.0) 5 [HeavySword, Bow] [vec2(107.0, 1.0)] (2, 1) [105.0] dot.png #ff8000, \
        w.ldtk#B vec2(3.0, 1.0), vec2(105.0, 1.0) 1 [] [] none [] none #000000";
    assert_eq!(game.prints(2), printed);
    let run = game.run(3);
    assert_eq!(game.resume(&run.saved()).unwrap().game.hash(), run.game.hash());
    game.edited("\"Bow\"", "\"Axe\"").is_refused(&[
        "maps/w.ldtk:",
        "Item has no variant `Axe`",
        "in the property `Loot`",
    ]);
}

#[test]
fn an_entity_shows_its_tile_unless_that_is_one_of_the_editors_icons() {
    let shown = |class, uid| {
        with(
            entity(class, class, 1 + 2 * (uid % 9), &[]),
            json!({ "__tile": { "tilesetUid": uid, "x": 2, "y": 0, "w": 2, "h": 2 } }),
        )
    };
    let game = one_level(&[entities(&[shown("Gate_keeper", 1), shown("Sign", 9)])], "");
    let asks = game.edited(
        "\"w.ldtk\")",
        "\"w.ldtk\"); print(level.map_objects(\"gate_keeper\").len(), level.map_object(\"sign\") != none)",
    );
    assert_eq!(asks.prints(1), "1 true");
    assert_eq!((game.rows(), game.load().unwrap().warnings.len()), ("..gg.... ..gg....".into(), 0));
}

#[test]
fn levels_have_places_neighbours_and_files_of_their_own() {
    let outside = with(level("B", 8, &[]), json!({ "layerInstances": null, "externalRelPath": "w/B.ldtkl" }));
    let backdrop = json!({ "bgRelPath": "art/t.png", "__bgPos": { "topLeftPx": [4, 0], "scale": [2, 1], "cropRect": [2, 0, 2, 2] } });
    let own = with(
        with(level("B", 8, &[tiles(&[tile(0, 0, 0)])]), backdrop),
        json!({ "fieldInstances": [field("song", "String", json!("b"))] }),
    );
    let levels = [
        level("A", 0, &[tiles(&[tile(0, 1, 0)])]),
        outside,
        level("Far", 18, &[]),
        with(level("Loft", 1, &[]), json!({ "worldDepth": 1 })),
    ];
    let start = r#"print(world_maps("w.ldtk").len(), map_neighbors("w.ldtk#A"), world_position("w.ldtk#B"), map_at("w.ldtk#A", vec2(17, 0)))
        print(load_map("w.ldtk#B").map_property("Song"))"#;
    let game =
        game(&levels, "", start).with("maps/w/B.ldtkl", own.to_string()).with("maps/w/backups/w_1.ldtk", "damaged");
    assert_eq!(game.prints(1), r#"4 ["w.ldtk#B", "w.ldtk#Loft"] vec2(8.0, 0.0) none, b"#);
    let picture = Pixmap::from_png(&Viewer::open(&game.0, "maps/w.ldtk").unwrap().screenshot(0).unwrap()).unwrap();
    assert_eq!(picture.to_ascii().lines().next(), Some("gg......rr..gggg.........."));
    assert!(game.edited("\"Free\"", "\"LinearVertical\"").prints(1).contains("vec2(0.0, 2.0)"));
    game.edited("w/B.ldtkl", "w/C.ldtkl").is_refused(&["maps/w.ldtk:", "the level `w/C.ldtkl` is not there"]);
}

#[test]
fn a_small_file_cannot_ask_for_more_cells_than_the_limit() {
    let huge = with(values(&[1]), json!({ "__gridSize": 1_000_000_000 }));
    one_level(&[huge, values(&[0; 4])], "").is_refused(&["the layer `Collisions` takes the game's maps past"]);
}

#[test]
fn a_save_follows_a_level_that_grows_on_its_left_and_one_that_is_gone() {
    let hall = |x, cells: &[u32], layer| {
        let cells = with(values(cells), json!({ "__cWid": cells.len(), "__identifier": layer }));
        let layers = [entities(&[entity("GateKeeper", "a", 3 - x, &[])]), cells];
        with(level("Hall", x, &layers), json!({ "pxWid": 8 - x }))
    };
    let start = r#"level.set_tile("Collisions", (2, 0), 0)
        loop { wait(1); print(every(Keeper).map(|it| it.actor.pos.x), [-1, 3, 5, 7].map(|x| solid_at(vec2(x, 1)) != none)) }"#;
    let game = |levels: &[Json]| {
        game(levels, "component Keeper {}", start).edited("load_map(\"w.ldtk\")", "load_map(\"w.ldtk#Hall\")")
    };
    let saved = game(&[hall(0, &[0, 1, 1, 1], "Collisions")]).run(2).saved();

    let grown = game(&[hall(-4, &[1, 1, 0, 1, 1, 1], "collisions")]).resume(&saved).unwrap().ticks(2);
    assert_eq!(
        (grown.printed(), grown.reports.warnings()),
        (["[3.0] [true, true, false, true]"; 2].join(", "), vec![])
    );

    let without =
        game(&[level("Yard", 0, &[])]).edited("#Hall", "#Yard").and_manifest("[gone.maps]\n'w.ldtk#Hall' = false");
    assert_eq!(without.resume(&saved).unwrap().ticks(1).printed(), "[] [false, false, false, false]");

    let mut renamed = game(&[hall(0, &[0, 1, 1, 1], "Collisions")]).edited("w.ldtk", "v.ldtk");
    let project = renamed.0.remove("maps/w.ldtk").unwrap();
    let renamed = renamed.with("maps/v.ldtk", project).and_manifest("[was.maps]\n'v.ldtk' = 'w.ldtk'");
    assert_eq!(renamed.resume(&saved).unwrap().ticks(1).printed(), "[3.0] [false, true, false, true]");
}
