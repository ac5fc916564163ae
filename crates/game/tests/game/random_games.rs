//! Random games, saved at every tick. They are made from the engine's own table of components, so a new component or
//! field joins in by itself. A new native joins by a line in [`DEEDS`].

use runewheel_draw::rasterize;
use runewheel_session::{SessionOptions, Start};
use runewheel_vm::compiled::Timing;
use runewheel_vm::{RecordType, Type, TypeId, Types};
use runewheel_world::builtin::COLLIDER_SHAPES;
use runewheel_world::{InputEvent, LocalTime, PlayerId, Rng};

use crate::session::Disk;
use crate::{Files, random_use, shipped};

/// What an actor may do. `other` is some actor, and `§` a small number.
const DEEDS: &[&str] = &[
    "actor.pos += vec2(§ - 3, § - 3)",
    "actor.pos = other.pos",
    "actor.z = §; actor.rotation += 1; actor.scale = vec2(§, 1)",
    "other.active = not other.active",
    r#"spawn(KINDS.pick().unwrap(), other.pos + vec2(§, 0))"#,
    r#"spawn(KINDS.pick().unwrap(), actor.pos).attach(actor)"#,
    "other.detach()",
    "if chance(0.3) { other.destroy() }",
    "if chance(0.2) { other.unload() }",
    "other.send(poke(§))",
    "broadcast(poke(§))",
    "fork linger(§)",
    r#"if paused("second") { resume("second") } else { pause("second") }"#,
    "if actor.has(Mover) { actor.jump(§) }",
    "if actor.has(Collider) { print(actor.slide(vec2(§, §))) }",
    r#"print(overlapping("first", actor.pos, 20.0), raycast(actor.pos, other.pos + vec2(1, 1)))"#,
    r#"print(actor.nearest("second"), actor.touching("first"), shape_cast(2.0, actor.pos, other.pos, "second"))"#,
    "if actor.has(FlowField) { print(actor.flow_from(other.pos)) }",
    "level.pos.x += §",
    r#"level.set_tile("floor", (§, 0), § % 3)"#,
    r#"level.show_layer("back", chance(0.5))"#,
    "level.pos.x += 1",
    r#"load_map("ground.tmx", vec2(0, § * 20))"#,
    "follow(other, 0.§)",
    "set_camera(other.pos); set_zoom(1.§)",
    "set_camera_bounds((vec2(-§, -§), vec2(300, 200)))",
    "shake(§, 20)",
    r##"set_camera_rotation(0.§); set_ambient("#33§")"##,
    r#"spawn_particles("sparks", actor.pos, §)"#,
    r#"play_sound("gulp.wav", 0.§)"#,
    r#"if chance(0.7) { play_music("gulp.wav", 0.§, §) } else { stop_music(§) }"#,
    r#"set_music_layer("gulp.wav", 0.§, §); seek_music(§); if chance(0.5) { pause_music() } else { set_music_loop(§, 99) }"#,
    r#"let it = other.loop_sound("gulp.wav"); print(it); set_sound_pitch(it - 1, 1.§); stop_sound(it - §, §)"#,
    r#"set_sound_bus(start_sound("gulp.wav"), "voice"); set_ducking("music", "voice", 0.§); set_low_pass("music", §00, §)"#,
    r#"if not actor.has(AudioSource) { actor.add(AudioSource { sound: "gulp.wav", range: §0.0 }) }"#,
    r#"print(held("right"), pressed("down"), released("confirm"), strength("right"), mouse())"#,
    r#"remember("log", recall("log", [0]) + [§]); print(remembered_keys())"#,
    r#"forget("log")"#,
    r#"save_game("§", "a note"); print(saved_games(), save_note("§"))"#,
    r#"if has_save("§") and chance(0.2) { load_game("§") } else { delete_save("§") }"#,
    "print(try ratio(§, tick() % 2))",
    "ratio(§, tick() % 3)",
    "if chance(0.2) { loop {} }",
    "let from = actor.pos; fork { tween(§, |t| actor.pos = lerp(from, vec2(§, 9), t), ease_out) }",
    "let seen = {(§, tick())}; after(§, || print(seen, other.alive()))",
    "let n = tick(); chores.push(|| n * §, random(0..3)); if chance(0.5) and let chore = chores.pop() { print(chore()) }",
    "print(stream.random(0..§), KINDS.pick_weighted(|_| §), find_breed(\"a\"))",
    "hand.push(LOOT[§ % 2]); print(hand)",
    "if chance(0.3) { freeze(§) }; set_time_scale(0.§); print(date(), time_of_day())",
    "if chance(0.1) { restart_game() } else { reseed(tick() * §) }",
    r#"new_map("frog.png", (9, 9)).set_tile("walls", (§, 1), 1)"#,
    "if chance(0.5) { add_bot() } else { player(§ % 3 + 1).leave() }; print(players())",
    r#"for it in players().filter(|it| it.is_bot()) { it.hold("right", 0.§); it.move_mouse(vec2(§, 1)) }"#,
    "let it = player(§ % 3 + 1); it.follow(other, 0.§); it.shake(§, 9); print(it.name, it.to_world(it.mouse()))",
    r#"let it = player(§ % 3 + 1); it.remember("n", it.recall("n", 0) + 1); print(it.strength("right"))"#,
    r#"set_sound_audience(loop_sound("gulp.wav"), player(§ % 3 + 1))"#,
    r#"print(typed(), tr("coins", n: §), is_ui_modal(), is_over_ui(), player_volume(), bindings("right"))"#,
    r#"set_language(languages()[§ % 2]); set_player_volume(0.§); set_bindings("right", ["§"]); print(captured_key())"#,
    "if chance(0.5) { open_options() } else { open_save_slots(§) }",
    "fork show_form(§)",
    "open_load_slots(§); reset_bindings(); set_fullscreen(chance(0.5))",
    "let it = player(§ % 3 + 1); it.set_zoom(1.§); it.set_camera_rotation(0.§); it.set_camera_bounds(rect(0, 0, 99, 99))",
    r#"let it = player(§ % 3 + 1); if it.is_present() { it.set_bot(chance(0.5)) }; it.forget("n"); it.set_language("ar")"#,
    r#"play_music_with_intro("gulp.wav", "gulp.wav", 0.§, §); set_bus_volume("voice", 0.§, §); set_reverb("music", 0.§, §)"#,
    r#"let it = other.start_sound("gulp.wav"); set_sound_volume(it, 0.§, §); set_sound_pan(it, -0.§); resume_music()"#,
    r#"if actor.has(Animation) { actor.play("hop") }; actor.teleport(other.pos)"#,
    r#"print(actor.path(other.pos), solid_at(other.pos), ground_at(mouse()), actor_at("first", mouse()), actor.overlap_with(other))"#,
    r#"if chance(0.2) { save_game("§"); restart_game() }"#,
    r#"if chance(0.1) { print("z".repeat(9000)) }"#,
];

const COMMON: &str = r#"const KINDS: [Breed] = ["a", "b", "c", "d"]
struct Loot { name: string, worth: [int] }
const LOOT: [Loot] = table("loot.csv")
var hand: [Loot] = []
var chores: PriorityQueue<fn() -> int> = PriorityQueue {}
var stream = RandomStream { seed: 1 }
event poke(strength: int)
var level = load_map("ground.tmx", vec2(0, 30))
fn ratio(a: int, b: int) -> int { a / b }
fn linger(ticks: int) { wait(ticks); print(tick()) }
var form = ("", 0.5, 0)
var switches = (false, 0)
var _own_fiber = repeat_every(7, || print("the game's own"))
fn show_form(size: int) {
    for _ in 0..size * 5 {
        ui_panel("form", modal: size == 2, back: || print("back")) {
            form = (ui_text_field(form.0), ui_slider("", form.1), ui_tabs(["a", "b"], form.2))
            ui_grid(2) { ui_button("b") { print(ui_player()) }; switches = (ui_toggle("", switches.0), ui_choice("", ["a", "b"], switches.1)) }
            ui_list(size * 9, |at| ui_slot(drag: ("row", at), drop: |_, from| print(from), tooltip: "tip") { ui_label("{at}") })
        }
        wait(1)
    }
}
component Main { on start { loop { spawn(KINDS.pick().unwrap(), vec2(random(0.0..40.0), 20)); wait(4) } } }
"#;

struct Maker<'a> {
    rng: Rng,
    types: &'a Types,
}

impl Maker<'_> {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.below(choices.len() as u64) as usize]
    }

    /// A value as a breed writes it and as a script does, if both can.
    fn value(&mut self, field: &str, ty: TypeId) -> Option<[String; 2]> {
        let number = 1 + self.rng.below(7);
        let both = |text: String| Some([text.clone(), text]);
        match &self.types[ty] {
            _ if field == "polygon" || field == "polyline" => {
                Some(["[[0, 0], [6, 0], [0, 6]]".into(), "[vec2(0, 0), vec2(6, 0), vec2(0, 6)]".into()])
            }
            _ if field == "facings" || field == "frame" => both((number % 2).to_string()),
            Type::Int => both(number.to_string()),
            Type::Float => both(format!("{}.5", number - 1)),
            Type::Bool => both((number > 2).to_string()),
            Type::String => both(format!("{:?}", if field == "tag" { "hop" } else { "Some more words" })),
            Type::Color => Some([format!("'#{number}8f'"), format!("color(\"#{number}8f\")")]),
            Type::Vec2 => Some([format!("[{number}, 8]"), format!("vec2({number}, 8)")]),
            Type::Vec3 => Some([format!("[{number}, 0, 1]"), format!("vec3({number}, 0, 1)")]),
            &Type::Optional(payload) => self.value(field, payload),
            &Type::List(element) => self.value(field, element).map(|both| both.map(|it| format!("[{it}, {it}]"))),
            Type::Name(kind) if kind == "Player" => {
                Some([(number % 3 + 1).to_string(), format!("player({})", number % 3 + 1)])
            }
            Type::Name(kind) => both(format!(
                "{:?}",
                self.pick(match &**kind {
                    "Image" => &["frog.png"],
                    "Blend" => &["normal", "add", "multiply", "screen"],
                    "Bus" => &["music", "effects", "voice"],
                    "Sound" => &["gulp.wav"],
                    "Group" => &["first", "second"],
                    "Action" => &["right", "down", "confirm"],
                    "Map" => &["ground.tmx"],
                    other => panic!("no {other} is known here"),
                })
            )),
            Type::Component(_) => None,
            other => panic!("no {other:?} is known here"),
        }
    }

    fn deed(&mut self, components: &[&RecordType]) -> String {
        let record = components[self.rng.below(components.len() as u64) as usize];
        let fields = Vec::from_iter(record.open_fields().map(|(_, field)| field));
        let field = fields[self.rng.below(fields.len() as u64) as usize];
        let (name, value) = (&record.name, self.value(&field.name, field.ty));
        match (self.rng.below(8), value) {
            (0 | 1, Some([_, value])) => format!("if let it = other.get({name}) {{ it.{} = {value} }}", field.name),
            (2, _) => format!("if chance(0.5) {{ other.remove({name}) }} else {{ other.add({name} {{}}) }}"),
            _ => self.pick(DEEDS).replace('§', &(1 + self.rng.below(6)).to_string()),
        }
    }

    fn game(&mut self, assets: &Files) -> Files {
        let components = Vec::from_iter(self.types.components.iter().filter(|it| it.hosted && it.name != "Actor"));
        let (mut breeds, mut script) =
            ("main.Main = {}\nsparks.Particles.life = [9, 30]\n".to_owned(), COMMON.to_owned());
        let mut of_mod = String::new();
        for breed in ["a", "b", "c", "d"] {
            breeds += &format!("[{breed}]\ngroup = {:?}\n", self.pick(&["first", "second"]));
            breeds.extend((breed != "d").then(|| format!("Of_{breed} = {{}}\n")));
            for record in &components {
                let is_needed = matches!(&*record.name, "Sprite" | "Collider");
                if is_needed || self.rng.below(3) == 0 {
                    let (shape, mut fields) = (self.pick(&COLLIDER_SHAPES), Vec::new());
                    for (_, field) in record.open_fields() {
                        let is_shape = record.name == "Collider" && COLLIDER_SHAPES.contains(&&*field.name);
                        let is_given = if is_shape {
                            field.name == shape
                        } else {
                            field.name == "image" || self.rng.below(2) == 0
                        };
                        let value = self.value(&field.name, field.ty).filter(|_| is_given);
                        fields.extend(value.map(|[value, _]| format!("{} = {value}", field.name)));
                    }
                    breeds += &format!("{} = {{ {} }}\n", record.name, fields.join(", "));
                }
            }
            let [a, b, c, d, e, f] = [(); 6].map(|()| self.deed(&components));
            let other = "let other = every(Sprite).map(|it| it.actor).pick() else { return }";
            let component = format!(
                r#"component Of_{breed} {{
                    on start {{ loop {{ wait(random(1..5)); {other}; {a}; wait(2); if other.alive() {{ {b} }} }} }}
                    on tick {{ if chance(0.1) {{ {other}; {c} }} }}
                    on touch(other: Actor) {{ print(other); if chance(0.1) {{ {d} }} }}
                    on poke(strength: int) {{ wait(strength); if chance(0.2) {{ {other}; {e} }} }}
                    on fault(message: string) {{ print(message); {other}; {f} }}
                    on touch_start(other: Actor, point: vec2, normal: vec2) {{ print(other, point, normal) }}
                    on touch_end(other: Actor) {{ print(other) }}
                    on joined(player: Player) {{ print(player) }}
                    on left(player: Player) {{ print(player) }}
                    on loaded(slot: string, error: string?) {{ print(slot, error) }}
                    on draw {{ draw_text("{{viewer()}} {{form.0}}", actor.pos) }}
                    on destroy {{ print(actor.pos) }}
                    on chosen(index: int) {{ print(index) }}
                    on animation_end {{ print(tick()) }}
                    on saved(slot: string, error: string?) {{ print(slot, error) }}
                }}"#
            );
            // The last breed's code is a mod's, which has a budget of its own and is never native code.
            *if breed == "d" { &mut of_mod } else { &mut script } += &format!("{component}\n");
        }
        let view = self.pick(&["side", "top_down", "isometric"]);
        let manifest = format!(
            "size = [64, 48]\nview = '{view}'\ntile_size = [8, 8]\ngroups = ['first', 'second']\nstart = ['main']
            players = 3
            split_screen = true
            limits = {{ fuel = 200000, tick_output = 8000, actors = 40 }}
            input = {{ right = 'Right', down = 'Down', confirm = 'Enter' }}"
        );
        let game = assets.clone().with("game.toml", manifest).with("breeds/all.toml", breeds);
        game.with("scripts/all.spell", script).with_mod("guest", "", "d = { patch = true, Of_d = {} }", &of_mod)
    }
}

#[test]
fn a_save_at_every_tick_of_a_random_game_misses_nothing() {
    let mut assets = shipped("crates/game/tests/stored/1/fair/game");
    assets.0.retain(|path, _| !path.starts_with("mods/"));
    let fair = assets.load().unwrap();
    assets = assets.edited("\"raft\"", "\"a\"");
    assets = assets.with("data/loot.csv", "name,worth\nfly,1|2\nmoth,3");
    assets = assets.with("text/en.ftl", "coins = { $n } coins").with("text/ar.ftl", "coins = { $n } عملة");
    let mut faults = 0;
    for seed in 0..std::env::var("GAMES").map_or(40, |count| count.parse().unwrap()) {
        let mut maker = Maker { rng: Rng::new(seed), types: fair.program.types() };
        let files = maker.game(&assets);
        let (mut session, said) = files.session_with(
            // The game is then in native code, and its loaded copy in the interpreter.
            if seed % 8 < 2 { Timing::Eager } else { Timing::Background },
            Start::Seed(seed),
            SessionOptions { verifies: true, lag: 50 * (seed % 2) as u32, ..Disk::default().options() },
        );
        for tick in 0..80 {
            let pointer = (tick % 7 == 0).then_some([tick, 9]);
            let mut input = random_use(&mut maker.rng, 3);
            input.extend(pointer.map(InputEvent::Mouse));
            input.extend((tick % 9 == 0).then(|| InputEvent::Clock(LocalTime { time: tick.into(), offset: -60 })));
            input.extend((tick % 23 == 5).then(|| InputEvent::Join("Ada".into()).of(PlayerId(1))));
            input.extend(random_use(&mut maker.rng, 3).into_iter().map(|it| it.of(PlayerId(1))));
            session.tick(input).unwrap_or_else(|cause| panic!("seed {seed}: {cause}"));
        }
        let hash = session.game.hash();
        session.reload(files.load().unwrap()).unwrap();
        assert_eq!(session.game.hash(), hash, "a hot reload, with seed {seed}");
        let mut loaded = files.resume(&session.game.save().to_bytes()).unwrap().game;
        let atlas = session.cartridge().clone();
        let [ours, theirs] =
            [&*session.game.draw(1.0).frame, loaded.draw(1.0)].map(|frame| rasterize(frame, atlas.atlas()));
        assert!(ours.pixels() == theirs.pixels(), "seed {seed}");
        faults += said.faults().len();
    }
    assert!(faults > 0, "no game had a fault, so none was saved after one");
}
