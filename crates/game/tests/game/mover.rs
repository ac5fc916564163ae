//! The mover, in each view. Tiles are 16 pixels on a side.

use runewheel_draw::Pixmap;
use runewheel_world::Rng;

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

/// A game whose `Main` is a mover of 8 by 8 that starts in the middle of the cell `@`. A `\` is a flipped `/`.
pub(crate) fn world(view: &str, options: &str, start: &str) -> Files {
    let rows: Vec<_> = options.split_whitespace().collect();
    let number =
        |mark| TILES.iter().position(|it| it.0 == mark).map_or(if mark == '\\' { 4 | 1 << 31 } else { 8 }, |at| at + 1);
    let cells = Vec::from_iter(rows.concat().chars().map(|mark| number(mark).to_string())).join(",");
    let size = format!("width='{}' height='{}'", rows[0].len(), rows.len());
    let at = rows.concat().find('@').unwrap();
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
        crate = { group = 'crates', Collider = { rect = [32, 4], height = 4 }, Solid = {} }
        idol = {}";
    pictured([64, 64], breeds, &handlers)
        .and_manifest(&format!("view = '{view}'"))
        .with("maps/a.tmx", map)
        .with("maps/a.png", Pixmap::filled([128, 16], [0; 4]).to_png())
}

#[track_caller]
fn check(view: &str, options: &str, start: &str, expected: &str) {
    assert_eq!(world(view, options, start).prints(400), expected, "{view}: {start}");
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
        let options = if view == "side" { "@ #" } else { "@" };
        let results = [30, 60, 120]
            .map(|rate| world(view, options, &start).and_manifest(&format!("tick_rate = {rate}")).prints(300));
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
    for speed in ["100", "1e4", "1e12", "1e300"] {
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
fn it_finds_a_narrow_door_at_every_tick_rate() {
    for (rate, x) in
        [30, 60, 120].into_iter().flat_map(|rate| (0..10).map(move |it| (rate, 8.0 + 0.37 * f64::from(it))))
    {
        let start = format!(
            "actor.add(Collider {{ rect: vec2(15.5, 15.5) }}); actor.pos.x = {x:?}; mover.direction = vec2(1, 1)
            wait(tick_rate()); print(actor.pos.y > 32)"
        );
        let game = world("top_down", "@....... ##.#####", &start).and_manifest(&format!("tick_rate = {rate}"));
        assert_eq!(game.prints(130), "true", "{rate} from {x}");
    }
}

#[test]
fn a_slope_wedges_it_under_a_ceiling_at_one_place() {
    for speed in [3, 8, 20] {
        check(
            "side",
            "..## @./1 ####",
            &format!("mover.speed = {speed}; mover.direction.x = 1; wait(99); tell()"),
            "36.0 20.0 0.0",
        );
    }
}

#[test]
fn a_wedge_is_a_wall_from_above_and_a_slope_from_the_side() {
    let game = |view, options, start| {
        world(view, options, start)
            .edited("<tile id='6'>", "<tile id='6'><properties><property name='height' value='1'/></properties>")
    };
    // It meets the slanted side at x = 16, and half of each step from there goes on to the right.
    assert_eq!(
        game("top_down", "@<", "mover.direction.x = 1; mover.speed = 3.75; wait(16); tell()").prints(40),
        "20.0 4.0 0.0"
    );
    let start =
        "let (_, normal, _) = actor.probe(vec2(0, 99)).unwrap(); print((round(normal.x * 100), round(normal.y * 100)))";
    assert_eq!(game("side", "@ <", start).prints(1), "(-71.0, -71.0)");
}

#[test]
fn a_solid_pushes_at_any_speed_and_crushes_nobody_through_a_wall() {
    let ram = |size: &str, speed: i32| {
        format!(
            r#"let ram = spawn("crate", vec2(-20, 8), Collider {{ rect: vec2({size}), height: 0.0 }}); wait(1)
            while not mover.is_crushed and ram.pos.x < 200 {{ ram.pos.x += {speed}; wait(1) }}; tell(); print(mover.is_crushed)"#
        )
    };
    check("top_down", "@", &ram("4, 64", 110), "206.0 8.0 0.0, false");
    check("top_down", "@.|", &ram("40, 32", 1), "35.0 28.0 0.0, true");
    check("top_down", "### @.| ###", &ram("40, 16", 1).replace("-20, 8", "-20, 24"), "-12.0 24.0 0.0, true");
    let start = r#"let lift = spawn("crate", vec2(8, 40)); wait_until(mover.is_grounded)
        while not mover.is_crushed { lift.pos.y -= 1; wait(1) }; print(actor.pos.y > 16)"#;
    check("side", "# @", start, "true");
}

#[test]
fn it_rides_on_several_solids_on_attached_ones_and_in_stacks_of_any_age() {
    let ride = "wait_until(mover.is_grounded); for _ in 0..20 { STEP; wait(1); assert(mover.is_grounded) }; tell()";
    for (setting, step, end) in [
        (
            r#"let both = [-8.0, 24.0].map(|x| spawn("crate", vec2(x, 20)))"#,
            "for it in both { it.pos.y -= 1 }",
            "8.0 -6.0 0.0",
        ),
        (
            r#"let owner = spawn("idol"); spawn("crate", vec2(8, 20)).attach(owner)"#,
            "owner.pos.y -= 3",
            "8.0 -46.0 0.0",
        ),
        (
            r#"let owner = spawn("idol"); spawn("crate", vec2(8, 20)).attach(owner); let boat = owner.add(Mover { gravity: 0.0, speed: 3.75 })"#,
            "boat.direction.x = 1",
            "28.0 14.0 0.0",
        ),
        (
            r#"let stack = [20.0, 24.0, 28.0].map(|y| spawn("crate", vec2(8, y)).add(Mover { speed: 3.75 })); stack[2].gravity = 0; wait(9)"#,
            "stack[2].direction.x = 1",
            "28.0 14.0 0.0",
        ),
    ] {
        check("side", "@", &format!("{setting}\n{}", ride.replace("STEP", step)), end);
    }
    let start = r#"let raft = spawn("crate", vec2(8, 20)); wait_until(mover.is_grounded); raft.pos.x += 100; wait(1)
        (raft.pos, actor.pos) = (vec2(8, 20), vec2(8, 14)); wait(1); tell()"#;
    check("side", "@", start, "8.0 14.0 0.0");
}

#[test]
fn it_boards_and_drops_through_a_one_way_platform_that_moves() {
    for speed in [-6, -1, 1, 2] {
        let start = format!(
            r#"let raft = spawn("crate", vec2(8, 20), Solid {{ one_way: true }}); wait(1); actor.pos.y = 14
            for step in 0..40 {{
                if step == 9 {{ assert(mover.ground == raft); actor.pos.y += 1 }}
                raft.pos.y += {speed}; wait(1)
            }}
            print(actor.pos.y > raft.pos.y)"#
        );
        check("side", "@", &start, "true");
    }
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
    world("side", "@", "actor.add(Collider { rect: vec2(5000, 8) })").run(2).assert_fault(&["over 256 tiles"]);
    check(
        "side",
        "@ #",
        "wait(30); actor.jump(1); actor.slide(vec2(1, 0)); print((mover.is_grounded, mover.ground))",
        "(false, none)",
    );
    world("side", "@", "mover.direction.x = sqrt(-1)").run(2).assert_fault(&["not a number", "in Mover on main"]);
}

#[test]
fn solid_tiles_that_cannot_work_and_mistakes_in_them_are_named() {
    world("isometric", "@#", "").edited("view = 'isometric'", "").warns(&["stop nothing", r#"view = "isometric""#]);
    world("side", "@#", "").edited("'right'", "'rihgt'").is_refused(&["maps/a.tmx:1:", "no such `slope`"]);
    world("side", "@#", "").edited("'side'", "'sid'").is_refused(&["did you mean `side`?"]);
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
        let mut rng = Rng::new(seed);
        let mut mark = |x, y| match (x, y) {
            (0 | 11, _) | (_, 0 | 11) => '#',
            (5, 5) => '@',
            _ => r"#1_/\=|<..........".as_bytes()[rng.below(18) as usize].into(),
        };
        let options = String::from_iter(
            (0..144).flat_map(|at| [mark(at % 12, at / 12)].into_iter().chain((at % 12 == 11).then_some(' '))),
        );
        assert_eq!(world(view, &options, start).start(seed).ticks(400).faults(), [""; 0], "seed {seed}");
    }
}
