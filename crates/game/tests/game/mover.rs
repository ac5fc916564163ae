//! The mover, in each view. Tiles are 16 pixels on a side.

use runewheel_draw::Pixmap;
use runewheel_world::Chance;

use crate::{Files, pictured};

/// The character of each tile, and what its tileset says of it.
const TILES: [(char, &str); 8] = [
    ('#', "<properties><property name='solid' type='bool' value='true'/></properties>"),
    ('1', "<properties><property name='height' value='1'/></properties>"),
    ('_', "<properties><property name='height' value='0.25'/></properties>"),
    ('/', "<properties><property name='slope' value='right'/></properties>"),
    ('=', "<properties><property name='one_way' value='true'/></properties>"),
    ('|', "<objectgroup><object x='7' y='0' width='1' height='16'/></objectgroup>"),
    ('<', "<objectgroup><object x='0' y='16'><polygon points='0,0 16,0 16,-16'/></object></objectgroup>"),
    ('.', ""),
];

/// `Main` is a mover of 8 by 8 that starts in the middle of the cell `@`. A `\` is a `/` that is flipped.
pub(crate) fn world(view: &str, plan: &str, start: &str) -> Files {
    let rows: Vec<_> = plan.split_whitespace().collect();
    let number =
        |mark| TILES.iter().position(|it| it.0 == mark).map_or(if mark == '\\' { 4 | 1 << 31 } else { 8 }, |at| at + 1);
    let cells = Vec::from_iter(rows.concat().chars().map(|mark| number(mark).to_string())).join(",");
    let (size, at) = (format!("width='{}' height='{}'", rows[0].len(), rows.len()), rows.concat().find('@').unwrap());
    let layout = if view == "isometric" {
        "orientation='isometric' tilewidth='32'"
    } else {
        "orientation='orthogonal' tilewidth='16'"
    };
    let tiles = String::from_iter((0..).zip(TILES).map(|(id, (_, tile))| format!("<tile id='{id}'>{tile}</tile>")));
    let map = format!(
        "<map {layout} tileheight='16' {size}><tileset firstgid='1' tilewidth='16' tileheight='16'><image source='a.png'/>{tiles}</tileset>
        <layer name='all' {size}><data encoding='csv'>{cells}</data></layer></map>"
    );
    let [x, y] = [at % rows[0].len(), at / rows[0].len()].map(|cell| cell * 16 + 8);
    let handlers = format!(
        "needs mover: Mover
        fn tell() {{ print(\"{{actor.pos.x:.1}} {{actor.pos.y:.1}} {{actor.z:.1}}\") }}
        on start {{ let level = load_map(\"a.tmx\"); actor.pos = vec2({x}, {y})\n{start}\n}}"
    );
    let breeds = "main.Mover = {}\nmain.Collider.rect = [8, 8]
        crate = { group = 'crates', Collider = { rect = [32, 4], height = 4 }, Solid = {} }";
    pictured([64, 64], breeds, &handlers)
        .and_manifest(&format!("view = '{view}'"))
        .with("maps/a.tmx", map)
        .with("maps/a.png", Pixmap::filled([128, 16], [0; 4]).to_png())
}

#[track_caller]
fn check(view: &str, plan: &str, start: &str, expected: &str) {
    assert_eq!(world(view, plan, start).prints(400), expected, "{view}: {start}");
}

#[test]
fn it_has_the_usual_values_and_up_goes_up_the_screen() {
    let start = "print((mover.speed, mover.gravity, mover.turn_speed, mover.yaw))
        let from = to_screen(actor.pos); mover.direction = vec2(0, -1); wait(60)
        let way = to_screen(actor.pos) - from; print((abs(way.x) < 0.000001, round(way.y)))";
    check("top_down", "@", start, "(8.0, -9.8, 8.0, 0.0), (true, -128.0)");
    check("isometric", "@", start, "(8.0, -9.8, 8.0, -45.0), (true, -91.0)");
}

#[test]
fn a_diagonal_is_no_faster_and_half_a_push_is_half_as_fast() {
    check("top_down", "@", "mover.direction = vec2(3, 4); wait(60); tell()", "84.8 110.4 0.0");
    check("top_down", "@", "mover.direction = vec2(0.5, 0); wait(60); tell()", "72.0 8.0 0.0");
}

#[test]
fn distances_heights_and_turns_agree_at_every_tick_rate() {
    for (view, up) in [("top_down", "actor.z"), ("side", "12 - actor.pos.y")] {
        let start = format!(
            r#"wait(tick_rate()); mover.direction = vec2(1, 0); mover.facing = 2; mover.drag = 2; mover.velocity.x = 4; actor.jump(3)
            var top = 0.0
            for _ in 0..tick_rate() {{ wait(1); top = max(top, {up}) }}
            print("{{top:.1}} {{actor.pos.x:.6}} {{mover.facing:.6}}")"#
        );
        let plan = if view == "side" { "@ #" } else { "@" };
        let results = [30, 60, 120]
            .map(|rate| world(view, plan, &start).and_manifest(&format!("tick_rate = {rate}")).prints(300));
        assert_eq!(results, ["48.0 163.669271 0.000671"; 3], "{view}");
    }
}

#[test]
fn it_slides_along_walls_and_catches_on_no_join() {
    let start = "mover.direction = vec2(1, -1); wait(30); tell(); print(mover.bump); wait(200); tell()";
    check("top_down", "######## @......#", start, "53.3 20.0 0.0, vec3(0.0, 1.0, 0.0), 108.0 20.0 0.0");
    let start = "wait(30); mover.step_height = 0; mover.direction.x = 1; wait(30); tell(); print((mover.is_grounded, mover.ground == level))";
    check("side", "@....... ########", start, "72.0 12.0 0.0, (true, true)");
    let start = "mover.direction.x = 1; wait(2); let from = actor.pos.y; wait(48); print(round(actor.pos.y - from))";
    check("side", "@# .# .# .# .# .#", start, "54.0");
}

#[test]
fn it_keeps_to_the_ground_up_and_down_steps_and_slopes() {
    let walk = "wait(30); mover.direction.x = 1; var top = 0.0
        while actor.pos.x < 150 { wait(1); assert(mover.is_grounded and mover.bump.x == 0); top = max(top, UP) }; print(round(top)); print(round(UP))";
    for speed in [2, 8, 30] {
        let walk = format!("mover.speed = {speed}; {walk}");
        check("top_down", r"@_./1\......", &walk.replace("UP", "actor.z + 0"), "16.0, 0.0");
        check(
            "side",
            r"..../\...... @_.<##\..... ############",
            &walk.replace("UP", "28 - actor.pos.y + 0").replace("print(round(top)); ", ""),
            "0.0",
        );
    }
    check("top_down", "@1", "mover.direction.x = 1; wait(30); tell()", "12.0 8.0 0.0");
    let start = "mover.direction.x = 0.25; actor.jump(1.5); wait_until(mover.is_grounded); print(actor.z)";
    check("top_down", "@11", start, "16.0");
}

#[test]
fn a_ceiling_stops_a_jump_and_a_one_way_platform_only_a_fall() {
    let start =
        "wait(30); actor.jump(3); wait_until(mover.is_grounded or mover.bump.y != 0); tell(); print(mover.velocity.y)";
    check("side", "# . @ #", start, "8.0 20.0 0.0, 0.0");
    check("side", "= . @ #", start, "8.0 -4.0 0.0, 0.0");
    check("side", "@ = #", "wait(30); tell(); actor.pos.y += 1; wait(60); tell()", "8.0 12.0 0.0, 8.0 28.0 0.0");
}

#[test]
fn it_passes_through_nothing_at_any_speed() {
    for speed in ["100", "1e4", "1e12"] {
        check(
            "top_down",
            "@...|...",
            &format!("mover.velocity.x = {speed}; wait(9); tell(); print(mover.velocity.x)"),
            "67.0 8.0 0.0, 0.0",
        );
        check("side", "@ . . = .", &format!("mover.velocity.y = {speed}; wait(9); tell()"), "8.0 44.0 0.0");
    }
}

#[test]
fn a_moving_platform_carries_lifts_and_pushes() {
    for one_way in [false, true] {
        let start = format!(
            r#"let raft = spawn("crate", vec2(8, 20), Solid {{ one_way: {one_way} }})
            wait_until(mover.ground == raft)
            for step in [vec2(3, 0), vec2(0, -9), vec2(-2, 9)] {{
                for _ in 0..10 {{ raft.pos += step; wait(1); assert(mover.is_grounded) }}
                tell()
            }}
            actor.pos.y -= 40; wait(1)
            for _ in 0..10 {{ raft.pos.y -= 7; wait(1) }}
            tell()"#
        );
        check("side", "@", &start, "38.0 14.0 0.0, 38.0 -76.0 0.0, 18.0 14.0 0.0, 18.0 -56.0 0.0");
    }
    let start = r#"let ram = spawn("crate", vec2(-20, 8), Collider { rect: vec2(16, 64), height: 0.0 })
        for _ in 0..20 { ram.pos.x += 2; wait(1) }; tell()"#;
    check("top_down", "@", start, "32.0 8.0 0.0");
}

#[test]
fn a_script_probes_and_slides_at_once() {
    let start = "print(actor.probe(vec2(0, 5))); let (pos, normal, wall) = actor.probe(vec2(99, 0)).unwrap()
        print((pos, normal, wall == level)); tell()
        print(actor.slide(vec2(99, 2)) != none); tell()
        print((solid_at(vec2(40, 8)) == level, solid_at(vec2(8, 8)), ground_height(vec2(8, 24))))";
    let expected =
        "none, (vec2(28.0, 8.0), vec2(-1.0, 0.0), true), 8.0 8.0 0.0, true, 28.0 10.0 0.0, (true, none, 4.0)";
    check("top_down", "@.# _.#", &start.replace("vec2(0, 5)", "vec2(0, -5)"), expected);
}

#[test]
fn it_leaves_a_tile_that_is_put_on_it_and_stands_still_while_paused() {
    check("top_down", "@.", r#"actor.pos.x = 15; level.set_tile("all", (1, 0), 1); wait(1); tell()"#, "12.0 8.0 0.0");
    let start = r#"let box = spawn("crate"); box.add(Mover { direction: vec2(1, 0) }); box.pos.y = 99
        wait(1); print(box.pos.x); pause("crates"); wait(9); print(box.pos.x)"#;
    check("top_down", "@", start, "0.0, 0.0");
    world("side", "@", "mover.direction.x = sqrt(-1)").run(2).assert_fault(&["not a number", "Mover is switched off"]);
}

#[test]
fn solid_tiles_that_cannot_work_and_mistakes_in_them_are_named() {
    world("isometric", "@#", "").edited("view = 'isometric'", "").complains(&["stop nothing", r#"view = "isometric""#]);
    world("side", "@#", "").edited("'right'", "'rihgt'").complains(&["maps/a.tmx:1:", "no such `slope`"]);
    world("side", "@#", "").edited("'side'", "'sid'").complains(&["did you mean `side`?"]);
}

/// The script's own idea of what is solid is the map's letters.
#[test]
fn on_random_maps_at_random_speeds_it_is_never_in_a_wall() {
    let start = r#"mover.yaw = 0; mover.step_height = random(0.0..0.6)
        loop {
            mover.speed = pow(10.0, random(0.0..4.0)); mover.direction = direction(random(0.0..TAU))
            if chance(0.2) { actor.jump(random(0.0..40.0)) }
            for _ in 0..random(1..6) {
                wait(1)
                for corner in [vec2(1, 1), vec2(1, -1), vec2(-1, 1), vec2(-1, -1)] {
                    let tile = level.tile("all", level.cell_at(actor.pos + corner * 3.99))
                    assert(tile > 1 and (tile != 2 or actor.z > 15.99))
                }
            }
        }"#;
    for (seed, view) in (0..30).zip(["top_down", "side", "isometric"].into_iter().cycle()) {
        let mut chance = Chance::new(seed);
        let mut mark = |x, y| match (x, y) {
            (0 | 11, _) | (_, 0 | 11) => '#',
            (5, 5) => '@',
            _ => r"#1_/\=|<..........".as_bytes()[chance.below(18) as usize].into(),
        };
        let plan = String::from_iter(
            (0..144).flat_map(|at| [mark(at % 12, at / 12)].into_iter().chain((at % 12 == 11).then_some(' '))),
        );
        assert_eq!(world(view, &plan, start).start(seed).ticks(400).faults(), [""; 0], "seed {seed}");
    }
}
