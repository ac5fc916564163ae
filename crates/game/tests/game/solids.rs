//! Solids of every shape, and what movers do on them, with them and off them.

use runewheel_draw::Pixmap;

use crate::mover::world;
use crate::{Files, pictured};

const BREEDS: &str = "
    wall = { group = 'walls', Solid = {}, Collider = {} }
    lift = { Solid = {}, Collider.rect = [48, 8] }
    crate = { Solid.pushable = true, Mover.gravity = -60, Collider.rect = [16, 16] }
    hero = { Mover = { gravity = -50, speed = 3.75 }, Collider.rect = [8, 8] }";

/// A game of a view that runs `start`, with `hero` at (0, -4) and, from the side, ground at y = 0.
fn game(view: &str, start: &str) -> Files {
    let ground = if view == "side" { r#"spawn("wall", vec2(0, 8), Collider { rect: vec2(999, 16) })"# } else { "" };
    let handlers = format!(
        r#"fn tell(it: Actor) {{ print("{{it.pos.x + 0.001:.1}} {{it.pos.y + 0.001:.1}}") }}
        on start {{ {ground}
            let hero = spawn("hero", vec2(0, -4)); let mover = hero[Mover]
            {start}
        }}"#
    );
    pictured([64, 64], BREEDS, &handlers).and_manifest(&format!("view = '{view}'"))
}

#[track_caller]
fn check(view: &str, start: &str, expected: &str) {
    assert_eq!(game(view, start).prints(400), expected, "{view}: {start}");
}

/// The solid points of a map, four pixels apart, in four rows. Its one tile is `size` pixels square, and has `tile` in it.
fn solid_points(view: &str, layout: &str, (size, tile): (u32, &str), layers: &str, columns: u32) -> String {
    let start = format!(
        r##"for it in group("walls") {{ it.destroy() }}; load_map("a.tmx")
        let row = |y: int| (0..{columns}).list().map(|x| if solid_at(vec2(x * 4 + 2, y * 4 + 2)) != none {{ "#" }} else {{ "." }})
        print((0..4).list().map(|y| row(y).join("")).join(" "))"##
    );
    let map = format!(
        "<map {layout} width='2' height='2' tilewidth='16' tileheight='16'><tileset firstgid='1' tilewidth='{size}' tileheight='{size}'>
        <image source='a.png'/><tile id='0'>{tile}</tile></tileset>{layers}</map>"
    );
    game(view, &start).with("maps/a.tmx", map).with("maps/a.png", Pixmap::filled([size; 2], [0; 4]).to_png()).prints(1)
}

fn cells(cells: &str) -> String {
    format!("<layer name='all' width='2' height='2'><data encoding='csv'>{cells}</data></layer>")
}

fn shapes(objects: &str) -> String {
    format!("<objectgroup>{objects}</objectgroup>")
}

const SQUARE: &str = "orientation='orthogonal'";
const SOLID: &str = "<properties><property name='solid' value='true'/></properties>";

#[test]
fn a_tile_is_solid_as_it_is_drawn_under_every_flip() {
    let hook = shapes("<object x='0' y='0'><polygon points='0,0 4,0 4,12 12,12 12,16 0,16'/></object>");
    let wedge = shapes("<object x='0' y='0'><polygon points='0,16 16,16 16,8'/></object>");
    let slope = "<properties><property name='slope' value='right'/><property name='height' value='0.5'/></properties>";
    for (view, tile, upright) in [
        ("top_down", &*hook, "#... #... #... ###."),
        ("side", &hook, "#... #... #... ###."),
        ("side", &wedge, ".... .... ...# .###"),
        ("top_down", &wedge, ".... .... ...# .###"),
        ("side", slope, ".... .... ...# .###"),
    ] {
        let rows = Vec::from_iter(upright.split(' ').map(str::as_bytes));
        for flips in 0..8u32 {
            let at = |x: usize, y: usize| {
                let [x, y] = [(x, 4), (y, 2)].map(|(it, bit)| if flips & bit != 0 { 3 - it } else { it });
                char::from(if flips & 1 != 0 { rows[x][y] } else { rows[y][x] })
            };
            let expected = Vec::from_iter((0..4).map(|y| String::from_iter((0..4).map(|x| at(x, y))))).join(" ");
            let layer = cells(&format!("{},0,0,0", flips << 29 | 1));
            assert_eq!(solid_points(view, SQUARE, (16, tile), &layer, 4), expected, "{view} {tile} {flips}");
        }
    }
}

#[test]
fn round_shapes_large_tiles_tile_objects_and_other_grids_are_solid_as_drawn() {
    let ball = shapes("<object x='0' y='0' width='16' height='16'><ellipse/></object>");
    let pill = shapes("<object x='0' y='0' width='16' height='8'><capsule/></object>");
    let trunk = shapes("<object x='20' y='8' width='4' height='24'/>");
    let object = |more: &str| shapes(&format!("<object id='1' gid='1' y='16' {more}/>"));
    let staggered = "orientation='staggered' staggeraxis='y' staggerindex='odd'";
    let hexagonal = "orientation='hexagonal' staggeraxis='x' staggerindex='odd' hexsidelength='6'";
    for (layout, tile, layers, expected) in [
        (SQUARE, (16, &*ball), cells("1,0,0,0"), ".##..... ####.... ####.... .##....."),
        (SQUARE, (16, &pill), cells("0,1,0,0"), "....#### ....#### ........ ........"),
        (SQUARE, (32, &trunk), cells("0,0,1,0"), "........ ........ .....#.. .....#.."),
        (SQUARE, (32, &trunk), cells("0,0,2147483649,0"), "........ ........ ..#..... ..#....."),
        (SQUARE, (16, &ball), object("width='32' height='16'"), ".######. ######## ######## .######."),
        (SQUARE, (16, SOLID), object("width='8' height='8'"), "........ ........ ##...... ##......"),
        (
            SQUARE,
            (16, SOLID),
            object("x='8' width='12' height='4' rotation='-90'"),
            "........ .#...... .#...... .#......",
        ),
        (staggered, (16, SOLID), cells("0,0,1,0"), "........ ........ ...##... ..####.."),
        (hexagonal, (16, SOLID), cells("1,0,0,0"), ".##..... ####.... ####.... .##....."),
    ] {
        assert_eq!(solid_points("top_down", layout, tile, &layers, 8), expected, "{layout} {tile:?} {layers}");
    }
}

#[test]
fn a_solid_object_has_the_shape_that_was_drawn() {
    for (object, expected) in [
        ("x='0' y='0'><polygon points='0,0 4,0 4,12 12,12 12,0 16,0 16,16 0,16'/>", "#..# #..# #..# ####"),
        ("x='0' y='0' width='16' height='16'><ellipse/>", ".##. #### #### .##."),
        ("x='1' y='-1' width='23' height='2' rotation='45'>", "#... .#.. ..#. ...#"),
        ("x='16' y='0' rotation='90'><polygon points='0,0 16,0 16,4 4,4 4,16 0,16'/>", "#### ...# ...# ...#"),
    ] {
        let layer = shapes(&format!("<object id='1' type='wall' {object}</object>"));
        assert_eq!(solid_points("side", SQUARE, (16, ""), &layer, 4), expected, "{object}");
    }
}

#[test]
fn it_keeps_to_the_ground_over_hills_of_any_shape_at_its_walking_speed() {
    let hill = "[vec2(20, 0), vec2(40, -20), vec2(50, -12), vec2(70, -24), vec2(100, 0)]";
    for shape in [format!("polygon: {hill}"), format!("polyline: {hill}"), "circle: 60.0, offset: vec2(60, 45)".into()]
    {
        for (round, one_way) in [(false, false), (true, false), (false, true)] {
            let start = format!(
                r#"spawn("wall", vec2(0, 0), Collider {{ {shape} }}, Solid {{ one_way: {one_way} }}); mover.round = {round}; wait(2)
                mover.direction.x = 1; var top = 0.0
                for _ in 0..120 {{ wait(1); assert(mover.is_grounded and mover.bump.x == 0); top = min(top, hero.pos.y) }}
                tell(hero); print(top < -18)"#
            );
            check("side", &start, "120.0 -4.0, true");
        }
    }
}

#[test]
fn it_stops_at_and_slides_down_what_is_steeper_than_its_limit() {
    let ramp = r#"spawn("wall", vec2(0, 0), Collider { polygon: [vec2(20, 0), vec2(60, -40), vec2(60, 0)] }); wait(1)"#;
    for (start, expected) in [
        (
            "mover.max_slope = 44.0; mover.direction.x = 1; wait(50); tell(hero); print(mover.bump.x < 0)",
            "16.0 -4.0, true",
        ),
        ("mover.max_slope = 45.0; mover.direction.x = 1; wait(36); tell(hero)", "36.0 -24.0"),
        (
            "mover.max_slope = 30.0; hero.pos = vec2(40, -50); wait(1); wait_until(mover.is_grounded); print(hero.pos.y, abs(hero.pos.x - 15) <= 1)",
            "-4.0 true",
        ),
    ] {
        check("side", &format!("{ramp}; {start}"), expected);
    }
    for view in ["side", "top_down"] {
        let start =
            "mover.max_slope = 40.0; mover.step_height = 0; mover.direction.x = 1; wait(90); print(round(actor.pos.x))";
        assert_eq!(world(view, "@/1 ###", start).prints(99), "12.0", "{view}");
    }
    let start = r#"spawn("wall", vec2(0, 0), Collider { polyline: [vec2(-20, -90), vec2(0, -20), vec2(20, -90)] })
        hero.pos = vec2(5, -99); wait(99); tell(hero); print(mover.is_grounded)"#;
    check("side", start, "0.0 -38.0, true");
}

#[test]
fn a_round_body_slides_round_corners_and_any_body_along_slanted_walls() {
    let corner = r#"spawn("wall", vec2(20, 6), Collider { rect: vec2(16, 16) }); mover.direction.x = 1"#;
    check("top_down", &format!("{corner}; wait(60); tell(hero)"), "8.0 -4.0");
    check(
        "top_down",
        &format!("{corner}; mover.round = true; wait(60); print(hero.pos.x > 50, round(hero.pos.y))"),
        "true -6.0",
    );
    let slant =
        r#"spawn("wall", vec2(0, 0), Collider { polyline: [vec2(-96, 100), vec2(104, -100)] }); mover.direction.x = 1"#;
    check("top_down", &format!("{slant}; wait(21); tell(hero)"), "10.0 -14.0");
    check("side", &format!("{slant}; mover.gravity = 0; wait(21); tell(hero)"), "10.0 -14.0");
    let step = r#"spawn("wall", vec2(70, 0), Collider { rect: vec2(100, 8) }); mover.round = true; mover.speed = 1"#;
    check(
        "side",
        &format!("{step}; mover.direction.x = 1; wait(150); print(hero.pos.x > 30, round(hero.pos.y))"),
        "true -8.0",
    );
}

#[test]
fn a_collider_turns_and_scales_with_its_actor_only_if_asked() {
    let start = r#"let it = spawn("wall", vec2(50, 0), Collider { rect: vec2(20, 2), offset: vec2(10, 0) })
        (it.rotation, it.scale) = (PI / 2, vec2(2, 1))
        for (rotates, scales) in [(false, false), (true, false), (false, true), (true, true)] {
            (it[Collider].rotates, it[Collider].scales) = (rotates, scales)
            print([vec2(65, 0), vec2(85, 0), vec2(50, 15), vec2(50, 35)].map(|at| int(solid_at(at) == it)))
        }"#;
    check("top_down", start, "[1, 0, 0, 0], [0, 0, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]");
}

#[test]
fn it_pushes_a_row_of_crates_with_what_is_on_them_up_to_a_wall() {
    let start = r#"let all = [vec2(20, -8), vec2(40, -8), vec2(20, -24)].map(|at| spawn("crate", at))
        spawn("wall", vec2(108, -8), Collider { rect: vec2(16, 16) }); wait(2); mover.direction.x = 1
        wait(30); tell(hero); wait(90); for it in [hero] + all { tell(it) }"#;
    check("side", start, "30.0 -4.0, 64.0 -4.0, 76.0 -8.0, 92.0 -8.0, 76.0 -24.0");
    check("top_down", r#"let it = spawn("crate", vec2(0, 20)); mover.direction.y = 1; wait(31); tell(it)"#, "0.0 38.0");
}

#[test]
fn pushes_do_not_add_up_and_go_on_up_a_slope_and_on_a_lift() {
    let pushed = |other: &str| {
        format!(
            r#"let it = spawn("crate", vec2(12, -8), Mover {{ speed: 1.875 }}); let other = spawn("hero", {other}); wait(2)
            mover.direction.x = 1; other[Mover].direction.x = sign(12 - other.pos.x); wait(40); tell(it)"#
        )
    };
    check("side", &pushed("vec2(0, -4)"), "32.0 -8.0");
    check("side", &pushed("vec2(24, -4)"), "12.0 -8.0");
    let start = r#"let lift = spawn("lift", vec2(10, -100), Collider { rect: vec2(200, 8) }); hero.pos.y = -108
        let it = spawn("crate", vec2(12, -112)); wait(2); mover.direction.x = 1
        for _ in 0..30 { lift.pos += vec2(2, -1); wait(1) }; tell(it)"#;
    check("side", start, "102.0 -142.0");
    let start = r#"spawn("wall", vec2(0, 0), Collider { polygon: [vec2(30, 0), vec2(230, -200), vec2(230, 0)] })
        hero.add(Collider { rect: vec2(10, 14) }); hero.pos.y = -7
        let it = spawn("crate", vec2(14, -8)); mover.direction.x = 1; wait(150); print(it.pos.x > 90)"#;
    check("side", start, "true");
}

#[test]
fn a_round_body_stops_at_a_step_that_is_too_high() {
    let start = r#"spawn("wall", vec2(70, 0), Collider { rect: vec2(100, 11) }); mover.round = true; mover.direction.x = 1; wait(60); tell(hero)"#;
    check("side", start, "16.0 -4.0");
}

#[test]
fn a_path_finds_a_door_of_one_hexagon() {
    let game = world(
        "top_down",
        "@.... ##.## ..... .....",
        "actor.pos = level.cell_center((0, 0)); print(actor.path(level.cell_center((0, 3))) != none)",
    );
    let hexagonal = "orientation='hexagonal' staggeraxis='y' staggerindex='odd' hexsidelength='8'";
    assert_eq!(game.edited("orientation='orthogonal'", hexagonal).prints(1), "true");
}

#[test]
fn a_stack_rides_a_lift_of_any_shape_up_down_and_across() {
    for shape in ["rect: vec2(48, 8)", "capsule: vec2(48, 8)"] {
        let start = format!(
            r#"let lift = spawn("lift", vec2(100, -100), Collider {{ {shape} }}); hero.pos = vec2(100, -156)
            let stack = [-144.0, -112.0, -128.0].map(|y| spawn("crate", vec2(100, y))); wait(3)
            for step in [vec2(0, -3), vec2(1, 2), vec2(-2, -1)] {{ for _ in 0..20 {{ lift.pos += step; wait(1) }} }}
            for it in stack + [hero] {{ tell(it) }}"#
        );
        check("side", &start, "80.0 -184.0, 80.0 -152.0, 80.0 -168.0, 80.0 -196.0");
    }
}

#[test]
fn a_level_that_moves_carries_what_is_on_it_once() {
    for setting in ["", "actor.attach(level)"] {
        let start = format!(
            "wait(30); {setting}\nfor _ in 0..10 {{ level.pos += vec2(3, -2); wait(1); assert(mover.is_grounded) }}; tell()"
        );
        assert_eq!(world("side", "@. ##", &start).prints(99), "38.0 -8.0 0.0", "{setting}");
    }
}

#[test]
fn a_jump_adds_to_the_speed_of_its_ground_and_works_from_a_ladder() {
    for (step, keeps, expected) in
        [("0, -4", false, "32 0"), ("0, 0", false, "32 0"), ("2, -1", true, "32 0"), ("0.5, 0", false, "32 -17")]
    {
        let start = format!(
            r#"let lift = spawn("lift", vec2(0, -100)); hero.pos.y = -108; mover.keeps_momentum = {keeps}; wait(3)
            for _ in 0..5 {{ lift.pos += vec2({step}); wait(1) }}
            hero.jump(2); var top = 0.0
            for _ in 0..60 {{ lift.pos += vec2({step}); wait(1); top = max(top, lift.pos.y - hero.pos.y - 8) }}
            print(int(round(top)), int(round(hero.pos.x - lift.pos.x - 0.1)))"#
        );
        check("side", &start, expected);
    }
    let start = "wait(2); mover.gravity = 0; hero.jump(2); mover.gravity = -50; wait_until(mover.velocity.y >= 0); print(round(hero.pos.y))";
    check("side", start, "-36.0");
}

#[test]
fn a_body_that_is_wholly_over_a_pit_falls_in_and_cannot_walk_out() {
    let game =
        |start| world("top_down", "@11. ....", start).edited("name='height' value='1'", "name='pit_depth' value='3'");
    let start =
        "mover.speed = 1; mover.direction.x = 1; wait_until(actor.z < 0); print(round(actor.pos.x)); wait(200); tell()
        print(ground_height(vec2(24, 8)), ground_height(vec2(8, 8)))";
    assert_eq!(game(start).prints(300), "20.0, 44.0 8.0 -48.0, -48.0 0.0");
    assert_eq!(game("print(actor.path(vec2(56, 8)).unwrap().any(|it| it.y == 24))").prints(2), "true");
}

#[test]
fn a_flow_field_leads_a_crowd_round_walls_from_everywhere() {
    let start = r#"actor.add(FlowField { range: 9 }); let crowd = [vec2(88, 72), vec2(56, 24), vec2(24, 70)].map(|at| spawn("idol", at))
        for it in crowd { it.add(Collider { rect: vec2(8, 8) }); it.add(Mover { yaw: 0.0 }) }
        for _ in 0..150 { for it in crowd { it[Mover].direction = actor.flow_from(it.pos) }; wait(1) }
        print(crowd.map(|it| distance(it.pos, actor.pos) < 3), actor.flow_from(vec2(24, 999)))"#;
    for view in ["top_down", "isometric"] {
        let printed = world(view, "######## #@#...## #.#.#.## #.#.#.## #...#.## ########", start).prints(200);
        assert_eq!(printed, "[true, true, true] vec2(0.0, -1.0)", "{view}");
    }
}

#[test]
fn bounds_and_paths_see_the_tiles_that_scripts_set_on_an_infinite_map() {
    let start = r#"for y in -50..50 { level.set_tile("all", (1, y), 1) }; for y in [-51, 50] { level.set_tile("all", (2, y), 8) }
        print(level.map_cells(), level.map_bounds(), actor.path(vec2(40, 8)).unwrap().len() > 99)"#;
    let game = world("top_down", "@", start).edited("<map ", "<map infinite='1' ");
    assert_eq!(game.prints(1), "((0, -51), (16, 102)) (vec2(0.0, -816.0), vec2(256.0, 1632.0)) true");
}

#[test]
fn a_shape_cast_stops_where_the_shape_first_meets_a_solid_or_a_collider() {
    let start = r#"let ball = spawn("wall", vec2(50, -30), Collider { circle: 6.0 })
        let show = |hit: (vec2, vec2, Actor)?| if let (at, normal, it) = hit { "{at.x:.2} {normal.x:.2} {normal.y + 0.001:.2} {it == ball}" } else { "none" }
        print(show(shape_cast(4.0, vec2(0, -36), vec2(99, -36))), show(shape_cast(vec2(8, 8), vec2(0, -30), vec2(999, -30))))
        print(show(shape_cast(4.0, vec2(0, -40), vec2(99, -40))), show(shape_cast(4.0, vec2(50, -30), vec2(99, -30))))
        ball.remove(Solid); wait(1)
        print(show(shape_cast(4.0, vec2(0, -36), vec2(99, -36))), show(shape_cast(4.0, vec2(0, -36), vec2(99, -36), "walls")))"#;
    for view in ["side", "top_down"] {
        check(view, start, "42.00 -0.80 -0.60 true 40.00 -1.00 0.00 true, none none, none 42.00 -0.80 -0.60 true");
    }
}
