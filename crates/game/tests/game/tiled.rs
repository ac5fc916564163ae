//! What Tiled's newer and older versions write: typed properties, projects, worlds, and the finer points of drawing.

use base64::prelude::{BASE64_STANDARD, Engine};
use runewheel_draw::Pixmap;
use runewheel_session::Viewer;

use crate::{Files, files};

const TILES: &str = "<tileset firstgid='1' name='t' tilewidth='2' tileheight='2'><image source='t.png'/></tileset>";

fn map(inside: &str) -> String {
    format!("<map orientation='orthogonal' width='4' height='1' tilewidth='2' tileheight='2'>{inside}</map>")
}

fn objects(inside: &str) -> String {
    map(&format!("{TILES}<objectgroup>{inside}</objectgroup>"))
}

/// A map whose one object is a `thing` with these properties.
fn thing(properties: &str) -> String {
    objects(&format!(
        "<object id='1' type='thing'><properties>{properties}</properties></object><object id='2' type='other'/>"
    ))
}

/// A game that loads `a.tmx` as `level` and then runs `start`. A `thing` prints its fields.
fn game(map: &str, fields: &[&str], start: &str) -> Files {
    let names = Vec::from_iter(fields.iter().map(|it| it.split(':').next().unwrap()));
    let script = format!(
        "enum Mood {{ Calm, Angry, Sad }}\nstruct Loot {{ gold: int = 0, look: Image? = none }}
        component Thing {{\n{}\non start {{ print({}) }} }}
        component Main {{ on start {{ let level = load_map(\"a.tmx\")\n{start} }} }}",
        fields.join("\n"),
        if names.is_empty() { "actor.pos".into() } else { names.join(", ") }
    );
    files(
        "size = [8, 2]\nbackground = '#00000000'\nstart = ['main']",
        "main.Main = {}\nthing.Thing = {}\n[other]",
        &script,
    )
    .with("maps/a.tmx", map)
    .with("maps/t.png", Pixmap::from_ascii("rrgg\nrrgg\nbb##\nbb##").to_png())
    .with("sprites/dot.png", Pixmap::from_ascii("#").to_png())
}

#[track_caller]
fn viewed(game: &Files, path: &str, frame: u64) -> String {
    let png = Viewer::open(&game.0, path).unwrap().screenshot(frame).unwrap();
    Pixmap::from_png(&png).unwrap().to_ascii().trim().replace('\n', " ")
}

#[test]
fn a_file_property_is_a_path_from_the_file_that_holds_it() {
    let door = |path: &str| format!("<property name='to' type='file' value='{path}'/>");
    let fields = ["to: Map?", "look: Image? = \"dot.png\""];
    let inner = |map: &str| map.replace("'t.png'", "'../t.png'");
    let game = game(&objects("<object id='1' template='cave/door.tx'/>"), &fields, r#"load_map("cave/hall.tmx")"#)
        .with(
            "maps/cave/door.tx",
            format!("<template><object type='thing'><properties>{}</properties></object></template>", door("boss.tmx")),
        )
        .with(
            "maps/cave/hall.tmx",
            inner(&thing(&(door("../boss.tmx") + "<property name='look' type='file' value=''/>"))),
        )
        .with("maps/cave/boss.tmx", map(""))
        .with("maps/boss.tmx", map(""));
    assert_eq!(game.prints(2), "cave/boss.tmx dot.png, boss.tmx none");
}

const PROJECT: &str = r#"{"propertyTypes": [
    {"name": "Mood", "type": "enum", "values": ["Sad", "Angry"], "storageType": "int"},
    {"name": "Moods", "type": "enum", "values": ["Calm", "Angry", "Sad"], "valuesAsFlags": true},
    {"name": "Loot", "type": "class", "members": [
        {"name": "gold", "type": "int", "value": 7}, {"name": "look", "type": "file", "value": "sprites/dot.png"}]},
    {"name": "wall", "type": "class", "useAs": ["tile"], "members": [{"name": "solid", "type": "bool", "value": true}]},
    {"name": "thing", "type": "class", "useAs": ["object"], "members": [
        {"name": "points", "type": "int", "value": 50},
        {"name": "loot", "type": "class", "propertyType": "Loot", "value": {}}]}]}"#;

#[test]
fn classes_have_the_defaults_of_the_project() {
    let fields = ["points: int = 1", "loot: Loot = Loot {}"];
    let own = "<property name='loot' type='class' propertytype='Loot'><properties>
        <property name='gold' type='int' value='9'/></properties></property>";
    for (properties, gold) in [("", 7), (own, 9)] {
        let game = game(&thing(properties), &fields, "").with("my.tiled-project", PROJECT);
        assert_eq!(game.prints(2), format!("50 Loot {{ gold: {gold}, look: \"dot.png\" }}"));
    }
    let walls = map(&(TILES.replace("</tileset>", "<tile id='0' type='wall'/></tileset>")
        + "<layer width='1' height='1'><data encoding='csv'>1</data></layer>"));
    let game = game(&walls, &[], "wait(1); print(solid_at(vec2(1, 1)) != none)");
    assert_eq!([game.prints(3), game.with("maps/my.tiled-project", PROJECT).prints(3)], ["false", "true"]);
}

#[test]
fn an_enum_is_a_name_or_a_number_or_flags() {
    let fields = ["mood: Mood = Mood.Calm", "moods: [Mood] = []"];
    let numbers = "<property name='mood' type='int' propertytype='Mood' value='0'/>
        <property name='moods' type='int' propertytype='Moods' value='6'/>";
    let project = PROJECT.replace(r#""name": "thing""#, r#""name": "unused""#);
    assert_eq!(game(&thing(numbers), &fields, "").with("my.tiled-project", project).prints(2), "Sad [Angry, Sad]");
    let plain = "<property name='mood' type='int' value='1'/><property name='moods' value='Calm,Sad'/>";
    assert_eq!(game(&thing(plain), &fields, "").prints(2), "Angry [Calm, Sad]");
}

#[test]
fn lists_may_be_in_classes_and_of_objects() {
    let properties = "<property name='Thing' type='class'><properties>
            <property name='waits' type='list'><item type='int' value='3'/><item type='int' value='4'/></property>
        </properties></property>
        <property name='gates' type='list'><item type='object' value='2'/><item type='object' value='1'/></property>";
    let game = game(&thing(properties), &["waits: [int] = []", "gates: [Actor] = []"], "")
        .edited("waits, gates", "waits, gates.map(|it| it.breed)");
    assert_eq!(game.prints(2), r#"[3, 4] ["other", "thing"]"#);
}

#[test]
fn json_from_before_version_1_2_keeps_its_properties() {
    let json = r#"{"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 2, "tileheight": 2,
        "properties": {"next": "a.tmx"}, "propertytypes": {"next": "file"},
        "tilesets": [{"firstgid": 1, "image": "t.png", "tilewidth": 2, "tileheight": 2,
            "tileproperties": {"1": {"cost": 3}}, "tiles": {"0": {"type": "wall"}}}],
        "layers": [{"type": "objectgroup", "objects": [{"type": "thing", "properties": {"points": 4}}]}]}"#;
    let start = r#"let old = load_map("old.json"); print(old.map_property("next"), old.tile_class(1), old.tile_property(2, "cost"))"#;
    assert_eq!(game(&map(""), &["points: int = 0"], start).with("maps/old.json", json).prints(2), "a.tmx wall 3, 4");
}

#[test]
fn tiles_are_found_and_drawn_as_in_tiled() {
    let cells = |tileset: &str, cells: &str| {
        map(&format!("{tileset}<layer width='4' height='1'><data encoding='csv'>{cells}</data></layer>"))
    };
    let view = |map: &str, frame| viewed(&game(map, &[], ""), "maps/a.tmx", frame);
    // The sheet had one column when the map was made.
    assert_eq!(view(&cells(&TILES.replace("name=", "columns='1' name="), "1,2,0,0"), 0), "rrbb.... rrbb....");

    let frames =
        "<tile id='0'><animation><frame tileid='0' duration='100'/><frame tileid='1' duration='0'/></animation></tile>";
    let held = cells(&TILES.replace("</tileset>", &format!("{frames}</tileset>")), "1,0,0,0");
    assert_eq!([0, 7, 13, 6000].map(|frame| view(&held, frame).remove(0)), ['r', 'g', 'g', 'g']);

    let data = BASE64_STANDARD.encode(Pixmap::from_ascii("bg\n#r").to_png());
    let embedded =
        TILES.replace("<image source='t.png'/>", &format!("<image><data encoding='base64'>\n{data}</data></image>"));
    assert_eq!(view(&cells(&embedded, "0,1,0,0"), 0), "..bg.... ..#r....");
    assert_eq!(view(&cells("<tileset firstgid='1' source=':/automap-tiles.tsx'/>", "1,2,3,5"), 0), "........ ........");

    let fitted = objects("<object gid='1' y='2' width='8' height='2'/>")
        .replace("name=", "fillmode='preserve-aspect-fit' name=");
    assert_eq!(view(&fitted, 0), "...rr... ...rr...");
    let image = |place: &str| {
        view(&map(&format!("<imagelayer {place}><image source='../sprites/dot.png'/></imagelayer>")), 0).find('#')
    };
    assert_eq!([image("x='2'"), image("x='2' offsetx='3'")], [Some(2), Some(3)]);

    let oblique = format!(
        "<map orientation='oblique' skewx='1' width='1' height='2' tilewidth='2' tileheight='2'>{TILES}
        <layer width='1' height='2'><data encoding='csv'>1,2</data></layer></map>"
    );
    assert_eq!(view(&oblique, 0), ".rr. .rr. ..gg ..gg");
    assert_eq!(game(&oblique, &[], "print(level.cell_at(level.cell_center((3, 5))))").prints(1), "(3, 5)");
}

#[test]
fn hexagons_of_odd_sizes_lie_as_in_tiled() {
    let hexagons = "<map orientation='hexagonal' width='21' height='1' tilewidth='15' tileheight='14' hexsidelength='7' staggeraxis='x'/>";
    assert_eq!(game(hexagons, &[], "print(level.cell_center((20, 0)))").prints(1), "vec2(227.5, 7.0)");
}

#[test]
fn a_tile_object_spawns_where_it_is_drawn_and_keeps_its_tile() {
    let shifted = objects("<object id='1' gid='2' type='thing' x='2' y='2'/>")
        .replace("<image", "<tileoffset x='-1' y='0'/><image");
    let game = |start| game(&shifted, &[], &format!("let it = level.map_actor(1).unwrap()\n{start}"));
    assert_eq!((game("").prints(2), game("").rows()), ("vec2(2.0, 1.0)".into(), ".gg..... .gg.....".into()));
    assert_eq!(game("it.pos.x += 3; it.scale.x = -2").rows(), "...gggg. ...gggg.");
    assert_eq!(game("it.destroy()").rows(), "........ ........");
    assert_eq!(game("it.active = false").rows(), "........ ........");
    let with_sprite = |sprite: &str| {
        game("").with("breeds/more.toml", "").edited("[other]", &format!("thing.Sprite = {{ {sprite} }}\n[other]"))
    };
    assert_eq!(with_sprite("").rows(), ".gg..... .gg.....");
    assert_eq!(with_sprite("visible = false").rows(), "........ ........");
    assert_eq!(with_sprite("image = 'dot.png', offset = [0.5, 0.5]").rows(), "........ ..#.....");
}

#[test]
fn objects_are_found_by_id_and_the_empty_name_is_nobodys() {
    let stops = objects("<object id='7' type='stop' y='1'/>
        <object id='3' type='stop' x='4' y='9'><properties><property name='wait' type='int' value='5'/></properties></object>");
    let start = r#"print(level.map_object(""), level.map_object_ids("stop"), level.map_object_by_id(3).unwrap().0, level.object_property(3, "wait"), level.map_actor(3))"#;
    assert_eq!(game(&stops, &[], start).prints(1), "none [3, 7] vec2(4.0, 9.0) 5 none");
}

#[test]
fn a_slip_is_pointed_out_once_and_other_words_are_left_alone() {
    let tile =
        |id, name| format!("<tile id='{id}'><properties><property name='{name}' value='true'/></properties></tile>");
    let tiles = [tile(0, "Solid"), tile(1, "Solid"), tile(2, "oneway"), tile(3, "weight")].concat();
    let colour =
        "<object type='thing'><properties><property name='colour' value='red'/></properties></object>".repeat(50);
    let game = game(&objects(&colour).replace("</tileset>", &format!("{tiles}</tileset>")), &[], "");
    game.warns(&["did you mean `solid`?", "did you mean `one_way`?", "has no field `colour`", "holds in other places"]);
    assert_eq!(game.load().unwrap().warnings.len(), 3);
    game.edited("t.png", "#t.png")
        .with("maps/#t.png", "")
        .is_refused(&["`#t.png` is not read, because a name that starts"]);
}

#[test]
fn a_world_places_its_maps_by_a_list_or_by_a_pattern() {
    let world = r#"{"maps": [{"fileName": "a.tmx", "x": -8, "y": 0}],
        "patterns": [{"regexp": "p(\\d+)_(\\d+)\\.tmx", "multiplierX": 8, "multiplierY": 2}]}"#;
    let row =
        |tile| map(&format!("{TILES}<layer width='4' height='1'><data encoding='csv'>{tile},0,0,0</data></layer>"));
    let start = r#"print(world_maps("all.world"), world_position("p1_0.tmx"), map_neighbors("a.tmx"), map_at("a.tmx", vec2(9, 1)))"#;
    let game = game(&row(1), &[], start)
        .with("maps/all.world", world)
        .with("maps/p0_0.tmx", row(2))
        .with("maps/p1_0.tmx", row(3));
    assert_eq!(game.prints(1), r#"["a.tmx", "p0_0.tmx", "p1_0.tmx"] vec2(8.0, 0.0) ["p0_0.tmx"] p1_0.tmx"#);
    assert_eq!(viewed(&game, "maps/all.world", 0).split(' ').next(), Some("rr......gg......bb......"));
    game.edited(r#""a.tmx", "x""#, r#""b.tmx", "x""#).is_refused(&["maps/all.world:1", "the map `b.tmx` is not there"]);
}

#[test]
fn an_edit_during_play_moves_adds_and_deletes_actors_that_play_has_moved() {
    let first =
        "<object id='1' type='other' x='1'/><object id='2' type='other' x='2'/><object id='3' type='other' x='3'/>";
    let start = "for id in 1..=3 { level.map_actor(id).unwrap().pos.y = 9 }
        loop { wait(2); print([1, 2, 3, 4].map(|id| if let it = level.map_actor(id) { it.pos } else { vec2(-1, -1) })) }";
    let game = game(&objects(first), &[], start);
    let edited = game.edited("x='1'", "x='5'").edited("id='2'", "id='4'");
    let mut run = game.run(2);
    let saved = run.saved();
    run.game.reload(edited.load().unwrap()).unwrap();
    assert_eq!(run.ticks(1).printed(), "[vec2(5.0, 0.0), vec2(-1.0, -1.0), vec2(3.0, 9.0), vec2(2.0, 0.0)]");
    // A player's save keeps what play has touched.
    assert_eq!(
        edited.resume(&saved).unwrap().ticks(1).printed(),
        "[vec2(1.0, 9.0), vec2(2.0, 9.0), vec2(3.0, 9.0), vec2(2.0, 0.0)]"
    );
}
