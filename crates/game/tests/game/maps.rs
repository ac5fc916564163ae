//! Tiled's maps: how they look, what they spawn, and how scripts change them.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use runewheel_draw::Pixmap;
use runewheel_session::Viewer;

use crate::{Files, pictured};

/// Tiles of 2x2. 1 is red, 2 is green and 3 is blue; 4 shows which way round it is; 5 is 1 and then 2, for 50 ms each.
const TILESET: &str = r#"<tileset tilewidth="2" tileheight="2"><image source="tiles.png"/>
    <tile id="1" type="grass"><properties><property name="cost" type="int" value="3"/></properties></tile>
    <tile id="4"><animation><frame tileid="0" duration="50"/><frame tileid="1" duration="50"/></animation></tile>
</tileset>"#;
const PLAIN: &str = r#"orientation="orthogonal" width="3" height="1""#;

fn layer(attributes: &str, cells: &str) -> String {
    format!(r#"<layer name="ground" width="3" height="1" {attributes}><data encoding="csv">{cells}</data></layer>"#)
}

/// A game of one map. `start` runs after the map has been loaded as `level`.
fn game(attributes: &str, layers: &str, start: &str) -> Files {
    let map = format!(
        "<map {attributes} tilewidth='2' tileheight='2'>\n<tileset firstgid='1' source='tiles.tsx'/>\n{layers}</map>"
    );
    pictured([6, 2], "", &format!("on start {{ let level = load_map(\"a.tmx\")\n{start} }}"))
        .with("maps/a.tmx", map)
        .with("maps/tiles.tsx", TILESET)
        .with("maps/tiles.png", Pixmap::from_ascii("rrggbb#r..\nrrggbbg...").to_png())
}

/// An image as text, with a space between the rows.
fn rows(picture: &Pixmap) -> String {
    picture.to_ascii().trim().replace('\n', " ")
}

#[track_caller]
fn viewed(game: &Files, path: &str) -> String {
    rows(&Pixmap::from_png(&Viewer::open(&game.0, path).unwrap().screenshot(0).unwrap()).unwrap())
}

#[track_caller]
fn played(game: &Files, ticks: u64) -> String {
    let mut run = game.run(ticks);
    assert_eq!(run.faults(), [""; 0]);
    rows(&run.picture())
}

#[test]
fn every_encoding_in_xml_and_in_json_gives_the_same() {
    let raw = [1u32, 0, 3].map(u32::to_le_bytes).concat();
    let mut zlib = flate2::write::ZlibEncoder::new(vec![], Default::default());
    let mut gzip = flate2::write::GzEncoder::new(vec![], Default::default());
    zlib.write_all(&raw).and(gzip.write_all(&raw)).unwrap();
    // One block that is stored as it is.
    let zstd = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 12, 12 << 3 | 1, 0, 0], &raw[..]].concat();
    let packed = [("", raw), ("zlib", zlib.finish().unwrap()), ("gzip", gzip.finish().unwrap()), ("zstd", zstd)];
    let packed = packed.map(|(method, bytes)| (method, BASE64_STANDARD.encode(bytes))).map(|(method, text)| {
        let xml = format!("<data encoding='base64' compression='{method}'>\n {text}\n</data>");
        (xml, format!(r#""encoding": "base64", "compression": "{method}", "data": "{text}""#))
    });
    let plain = ["<data encoding='csv'>1,\r\n0,3</data>", "<data><tile gid='1'/><tile/><tile gid='3'/></data>"];
    for (xml, json) in packed.into_iter().chain(plain.map(|xml| (xml.into(), r#""data": [1, 0, 3]"#.into()))) {
        let json = format!(
            r#"{{"orientation": "orthogonal", "width": 3, "height": 1, "tilewidth": 2, "tileheight": 2,
            "tilesets": [{{"firstgid": 1, "image": "tiles.png", "tilewidth": 2, "tileheight": 2}}],
            "layers": [{{"type": "tilelayer", "width": 3, "height": 1, {json}}}]}}"#
        );
        let game = game(PLAIN, &format!("<layer width='3' height='1'>{xml}</layer>"), "").with("maps/b.tmj", json);
        assert_eq!(
            [viewed(&game, "maps/a.tmx"), viewed(&game, "maps/b.tmj"), played(&game, 1)],
            ["rr..bb rr..bb"; 3],
            "{xml}"
        );
    }
}

#[test]
fn each_layout_has_the_canvas_and_the_order_that_tiled_gives_it() {
    let square = "<layer width='2' height='2'><data encoding='csv'>1,2,3,0</data></layer>";
    for (layout, expected) in [
        ("orientation='isometric'", ".rr. bbgg bbgg ...."),
        ("orientation='staggered' staggeraxis='y' staggerindex='odd'", "rrgg. rbbg. .bb.."),
        ("orientation='staggered' staggeraxis='x' staggerindex='even'", ".gg rrg rr. bb. bb."),
        ("orientation='hexagonal' hexsidelength='2' staggeraxis='y' staggerindex='even'", ".rrgg .rrgg bb... bb..."),
    ] {
        assert_eq!(
            viewed(&game(&format!("{layout} width='2' height='2'"), square, ""), "maps/a.tmx"),
            expected,
            "{layout}"
        );
    }
}

#[test]
fn an_infinite_map_has_tiles_on_every_side_and_takes_more() {
    let chunk =
        "<layer name='a'><data encoding='csv'><chunk x='-2' y='-1' width='2' height='1'>1,2</chunk></data></layer>";
    let start = r#"level.set_tile("a", (0, -1), 3); set_camera(vec2(-4, -2))"#;
    assert_eq!(played(&game("orientation='orthogonal' infinite='1'", chunk, start), 1), "rrggbb rrggbb");
}

#[test]
fn flips_groups_tints_images_and_animated_tiles() {
    let flipped = [4 | 1 << 31, 4 | 1 << 30, 4 | 1u32 << 29].map(|it| it.to_string()).join(",");
    assert_eq!(played(&game(PLAIN, &layer("", &flipped), ""), 1), "r#g.#g .g#rr.");
    let group = format!(
        "<group offsetx='1' tintcolor='#ff00ff'>{}{}</group>",
        layer("offsetx='1'", "4,0,0"),
        layer("visible='0'", "1,1,1")
    );
    assert_eq!(played(&game(PLAIN, &group, ""), 1), "..+r.. ......");
    assert_eq!(game(PLAIN, &layer("opacity='0.5'", "1,0,0"), "").run(1).picture().pixels()[0], [255, 0, 0, 128]);
    let image =
        "<imagelayer offsetx='3' offsety='1' repeatx='1'><image source='tiles.png' trans='ff0000'/></imagelayer>";
    assert_eq!(played(&game(PLAIN, image, ""), 1), "...... .....g");
    assert_eq!(
        [1, 4, 7].map(|ticks| played(&game(PLAIN, &layer("", "5,0,0"), ""), ticks)[..1].to_owned()),
        ["r", "g", "r"]
    );
}

#[test]
fn a_layer_with_parallax_lags_behind_the_camera() {
    let at = |x: i32| {
        played(
            &game(
                &format!("{PLAIN} parallaxoriginx='3'"),
                &layer("parallaxx='0.5'", "0,2,0"),
                &format!("set_camera(vec2({x}, 0))"),
            ),
            1,
        )
    };
    assert_eq!([at(0), at(2), at(-4)], ["..gg.. ..gg..", ".gg... .gg...", "....gg ....gg"]);
}

#[test]
fn a_template_gives_its_tile_and_its_size_from_its_own_tileset() {
    let objects = "<objectgroup><object template='t/a.tx' x='0' y='2'/><object template='t/a.tx' x='2' y='2' width='4' height='1'/></objectgroup>";
    let template =
        "<template><tileset firstgid='7' source='../tiles.tsx'/><object gid='9' width='2' height='2'/></template>";
    assert_eq!(viewed(&game(PLAIN, objects, "").with("maps/t/a.tx", template), "maps/a.tmx"), "bb.... bbbbbb");
}

#[test]
fn an_image_collection_has_tiles_of_any_size_and_number() {
    let tileset = "<tileset><tile id='8'><image source='../sprites/post.png'/></tile></tileset>";
    let game = game(PLAIN, &layer("", "0,9,0"), "").with("maps/tiles.tsx", tileset);
    assert_eq!(
        played(&game.with("sprites/post.png", Pixmap::from_ascii("r..\ng..\nbbb").to_png()), 1),
        "..g... ..bbb."
    );
}

#[test]
fn scripts_read_and_change_tiles_and_a_save_keeps_that() {
    let start = r#"let tile = level.tile("ground", level.cell_at(vec2(3.9, 0)))
        print((tile, level.tile_class(tile), level.tile_property(tile, "cost"), level.tile("ground", (-1, 9))))
        print((level.map_cells(), level.map_bounds(), level.cell_center((2, 0))))
        level.set_tile("ground", (0, 0), level.tile_of_class("grass")); level.set_tile("ground", (1, 0), 0)
        wait(2); level.show_layer("ground", false)"#;
    let game = game(PLAIN, &layer("", "1,2,3"), start);
    let run = game.run(1);
    let expected = r#"(2, "grass", "3", 0), (((0, 0), (3, 1)), (vec2(0.0, 0.0), vec2(6.0, 2.0)), vec2(5.0, 1.0))"#;
    assert_eq!(run.printed(), expected);
    assert_ne!(run.game.hash(), game.edited("(1, 0), 0", "(1, 0), 1").run(1).game.hash());

    // What a script has not changed follows the file.
    let mut resumed = game.edited("1,2,3", "1,2,1").resume(&run.saved()).unwrap();
    assert_eq!(rows(&resumed.picture()), "gg..rr gg..rr");
    assert_eq!(rows(&resumed.ticks(2).picture()), "...... ......");
}

#[test]
fn a_changed_cell_outlasts_edits_to_other_tilesets_and_its_loss_is_told() {
    let game = game(PLAIN, &layer("", "0,0,0"), r#"level.set_tile("ground", (0, 0), 3)"#);
    let saved = game.run(1).saved();
    let other = "<tileset firstgid='1' name='new' tilewidth='1' tileheight='1'><image source='tiles.png'/></tileset>";
    let mut moved =
        game.edited("<tileset firstgid='1' ", &format!("{other}<tileset firstgid='21' ")).resume(&saved).unwrap();
    assert_eq!((rows(&moved.picture()), moved.reports.warnings()), ("bb.... bb....".into(), vec![]));
    let loaded =
        |game: Files| game.resume(&saved).map(|mut it| (rows(&it.picture()), it.reports.warnings().len())).unwrap();
    let (kept, soil) = (("bb.... bb....".to_owned(), 0), game.edited(r#"name="ground""#, "name='soil'"));
    assert_eq!(loaded(game.edited("<tileset tilewidth", "<tileset name='a' tilewidth")), kept);
    assert_eq!(loaded(soil.clone()), ("...... ......".into(), 1));
    assert_eq!(loaded(soil.and_manifest("[was.layers]\nsoil = 'ground'")), kept);
}

#[test]
fn layers_of_one_name_are_told_apart_by_their_groups() {
    let layers =
        format!("<group name='low'>{}</group><group name='high'>{}</group>", layer("", "1,1,1"), layer("", "0,0,2"));
    let with = |start: &str| game(PLAIN, &layers, start);
    assert_eq!(
        played(&with(r#"level.set_tile("low/ground", (2, 0), 3); level.show_layer("high", false)"#), 1),
        "rrrrbb rrrrbb"
    );
    with(r#"level.tile("ground", (0, 0))"#).run(1).assert_fault(&["`low/ground`", "`high/ground`"]);
}

#[test]
fn a_tile_that_spawns_keeps_its_flips_and_its_size_and_files_are_named_as_tiled_has_them() {
    let properties = "<property name='image' type='file' value='../sprites/a.png'/><property name='Guard.tint' type='color' value=''/>";
    let object = format!(
        "<object class='guard' gid='{}' width='4' height='2'><properties>{properties}</properties></object>",
        1 | 1u32 << 31
    );
    let start = "let it = every(Sprite)[0]; print((it.image, it.flip_x, it.flip_y, it.actor.scale))";
    let game = populated(&object, start)
        .edited("Collider = {}", "Sprite = {}")
        .with("sprites/a.png", Pixmap::from_ascii("#").to_png());
    assert_eq!(game.prints(1), r#"("a.png", true, false, vec2(2.0, 1.0))"#);
}

fn populated(objects: &str, start: &str) -> Files {
    let breeds = "main.Main = {}\nguard = { group = 'foes', Guard.health = 1, Collider = {} }";
    let guard = "component Guard { health: int; tint: color?; route: [int]; boss: Actor?; const cry: string }";
    game(PLAIN, &format!("<objectgroup offsetx='10'>{objects}</objectgroup>"), start)
        .with("breeds/all.toml", breeds)
        .with("scripts/guard.spell", guard)
}

#[test]
fn an_object_spawns_its_breed_with_its_properties_and_goes_with_its_level() {
    let objects = "<object id='2' class='guard' x='4' y='6' width='8' height='2'><properties>
            <property name='health' type='int' value='7'/><property name='Guard.route' value='[1, 2]'/>
            <property name='tint' type='color' value='#80ff0000'/><property name='boss' type='object' value='1'/>
        </properties></object>
        <object id='1' type='guard' x='1' y='1'/><object id='3' name='door' x='0' y='0' width='4' height='2'/>";
    let start = r#"let (first, second) = (every(Guard)[0], every(Guard)[1])
        print((first.health, first.actor.pos, second.actor.pos, second.actor.get(Collider).unwrap().rect))
        print((second.health, second.route, second.tint, second.boss == first.actor, level.map_object("door")))
        level.unload(); print(group("foes").len())"#;
    let expected = "(1, vec2(11.0, 1.0), vec2(18.0, 7.0), vec2(8.0, 2.0)), \
        (7, [1, 2], #ff000080, true, (vec2(12.0, 1.0), vec2(4.0, 2.0))), 0";
    assert_eq!(populated(objects, start).prints(1), expected);
}

#[test]
fn a_turned_object_gives_the_box_around_it() {
    let start = "let it = every(Guard)[0].actor; print(it.get(Collider).unwrap().rect)";
    assert_eq!(
        populated("<object class='guard' width='8' height='2' rotation='90'/>", start).prints(1),
        "vec2(2.0, 8.0)"
    );
}

#[test]
fn a_colour_property_is_as_scripts_write_colours() {
    let property = "<properties><property name='sky' type='color' value='#800000ff'/></properties>";
    assert_eq!(game(PLAIN, property, r#"print(color(level.map_property("sky").unwrap()))"#).prints(1), "#0000ff80");
}

#[test]
fn mistakes_in_objects_are_found_before_the_game_runs() {
    let with = |name: &str, value: &str| {
        populated(
            &format!(
                "<object id='5' class='guard'><properties><property name='{name}' value='{value}'/></properties></object>"
            ),
            "",
        )
    };
    with("health", "lots").is_refused(&["maps/a.tmx:3:", "expected an int", "object 5"]);
    with("Guard.helth", "1").is_refused(&["did you mean `Guard.health`?"]);
    with("helth", "1").warns(&["did you mean `health`?"]);
    with("cry", "Halt").is_refused(&["`cry` is `const`"]);
    with("boss", "9").edited("value='9'", "type='object' value='9'").warns(&["object 9, which spawns nothing"]);
    let template = format!(
        "<template><object><properties><property name='a' value='{}'/></properties></object></template>",
        "a".repeat(1 << 20)
    );
    populated(&"<object template='a.tx'/>".repeat(70), "")
        .with("maps/a.tx", template)
        .is_refused(&["64 MB of names and properties"]);
    populated("<object class='gaurd'/>", "").warns(&["did you mean `guard`?"]);
}

#[test]
fn a_layer_has_a_blend_and_may_be_unlit() {
    let with = |property: &str| {
        layer("", "2,1,0").replace("<data", &format!("<properties><property {property}/></properties><data"))
    };
    let over_magenta = |layer: &str, start| played(&game(PLAIN, layer, start).edited("#00000000", "#f0f"), 1);
    assert_eq!(over_magenta(&layer("mode='add'", "2,1,0"), ""), "##++++ ##++++");
    assert_eq!(over_magenta(&with("name='blend' value='multiply'"), ""), "..rr++ ..rr++");
    assert_eq!(
        over_magenta(&with("name='lit' type='bool' value='false'"), r##"set_ambient("#00f")"##),
        "ggrrbb ggrrbb"
    );
    game(PLAIN, &with("name='blend' value='glow'"), "").is_refused(&["maps/a.tmx:3:", "`add`"]);
}

#[test]
fn a_missing_or_damaged_file_is_an_error_in_the_file_that_asks_for_it() {
    let game = game(PLAIN, &layer("", "1,2,3"), "");
    game.edited("tiles.tsx", "tyles.tsx").is_refused(&["maps/a.tmx:2:", "the tileset `tyles.tsx` is not there"]);
    game.edited("tiles.png", "Tiles.png").is_refused(&["maps/tiles.tsx:1:", "only in case"]);
    game.edited("tiles.png", "../../tiles.png").is_refused(&["maps/tiles.tsx:1:", "outside its game"]);
    game.clone().with("maps/tiles.png", "?").is_refused(&["maps/tiles.tsx:1:", "tiles.png"]);
    game.edited("1,2,3", "1,2").is_refused(&["maps/a.tmx:3:", "`ground` is damaged"]);
    game.edited("1,2,3", "1,2,9").is_refused(&["maps/a.tmx:3:", "the tile 9"]);
    game.clone().with("breeds/level.toml", "['(map)']").is_refused(&["breeds/level.toml:1:", "the breed of levels"]);
    game.edited("</map>", "").is_refused(&["maps/a.tmx:"]);
    game.edited(r#""ground" width="3""#, r#""ground" width="999999999""#).is_refused(&["past 33554432 cells"]);
    game.edited("<layer ", "<layer mode='overlay' ").warns(&["without the blend mode `overlay`"]);
    game.edited("</map>", "<objectgroup><object><text>Hi</text></object></objectgroup></map>").warns(&["text objects"]);
}

#[test]
fn a_small_map_cannot_take_endless_stack_or_memory() {
    let nested = |depth| "<group name='/>'>".repeat(depth) + &"</group>".repeat(depth);
    assert!(game(PLAIN, &nested(99), "").load().is_ok());
    for depth in [100, 100_000] {
        game(PLAIN, &nested(depth), "").is_refused(&["maps/a.tmx:3:", "nested too deeply"]);
    }

    let long = "n".repeat(1 << 20);
    let limit = ["64 MB of names and properties"];
    game(PLAIN, &format!("<group name='{long}'>{}</group>", "<objectgroup/>".repeat(65)), "").is_refused(&limit);
    game(PLAIN, &format!("<objectgroup>{}</objectgroup>", "<object template='a.tx'/>".repeat(65)), "")
        .with("maps/a.tx", format!("<template><object name='{long}'/></template>"))
        .is_refused(&limit);

    // Each 16 of these cells take a square of 256.
    let column =
        format!("<layer width='1' height='2100000'><data encoding='csv'>{}</data></layer>", "1,".repeat(2_100_000));
    game(PLAIN, &column, "").is_refused(&["past 33554432 cells"]);
}

#[test]
fn no_two_layers_get_one_path() {
    let layers = ["a", "a", "a#2"].map(|name| layer("", "0,0,0").replace("ground", name)).concat();
    let paths: Vec<_> =
        game(PLAIN, &layers, "").load().unwrap().assets.maps.items[0].layers.iter().map(|it| it.path.clone()).collect();
    assert_eq!(paths, ["a", "a#2", "a#2#2"]);
}

#[test]
fn a_script_that_names_no_layer_tile_or_cell_has_a_fault() {
    let run = |start: &str| game(PLAIN, &layer("", "1,2,3"), start).run(1);
    run(r#"level.tile("gruond", (0, 0))"#).assert_fault(&["no tile layer `gruond`", "ground"]);
    run(r#"level.set_tile("ground", (3, 0), 1)"#).assert_fault(&["(3, 0) is outside the map"]);
    run(r#"level.set_tile("ground", (0, 0), 77)"#).assert_fault(&["no tile 77"]);
    run(r#"actor.tile("ground", (0, 0))"#).assert_fault(&["has no map"]);
}

#[test]
fn only_what_is_in_view_is_drawn_and_it_has_no_seams() {
    let cells =
        format!("<layer width='300' height='300'><data encoding='csv'>{}</data></layer>", ["2"; 90_000].join(","));
    let start =
        "loop { set_zoom(random(0.4..3.0)); set_camera(vec2(random(9.0..500.0), random(9.0..500.0))); wait(1) }";
    let plain = game("orientation='orthogonal' width='300' height='300'", &cells, start).edited("[6, 2]", "[24, 16]");
    let with_tile = |side| {
        let tileset = "<tileset tilerendersize='grid'><tile id='1'><image source='a.png'/></tile></tileset>";
        plain
            .clone()
            .with("maps/tiles.tsx", tileset)
            .with("maps/a.png", Pixmap::filled([side; 2], [0, 255, 0, 255]).to_png())
    };
    for mut run in [&plain, &with_tile(1), &with_tile(3)].map(|game| game.start(0)) {
        for _ in 0..100 {
            run = run.ticks(1);
            assert!(run.game.draw(1.0).primitives().len() <= 33 * 23);
            assert_eq!(run.picture().pixels(), [[0, 255, 0, 255]; 24 * 16]);
        }
    }
}
