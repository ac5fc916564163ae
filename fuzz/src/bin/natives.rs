//! Valid scripts that call every native, and set every built-in field, with the most awkward values of each type.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use runewheel_content::Contents;
use runewheel_fuzz::{gather, load, play};
use runewheel_session::Start;

const FLOATS: [&str; 16] = [
    "0.0",
    "1.0",
    "-1.0",
    "0.3",
    "16.0",
    "40.0",
    "184.0",
    "-0.0",
    "5e-324",
    "1e-9",
    "70000.0",
    "3e9",
    "-1e19",
    "1e308",
    "(1e308 * 10.0)",
    "sqrt(-1.0)",
];
const INTS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "2",
    "5",
    "64",
    "256",
    "65536",
    "2147483648",
    "4294967297",
    "9223372036854775807",
    "(-9223372036854775807 - 1)",
];
const STRINGS: [&str; 9] = ["", "a", "ground", "hero", "stand", "solid", "é글\\n\\u{1b} x", "#fff", "1e999"];

/// What a script can set, written as the natives are.
const FIELDS: &str = "actor pos:vec2 z:float rotation:float scale:vec2 active:bool
    Sprite image:Image order:int glyph:string frame:int offset:vec2 on_screen:bool facings:int shadow:float
    Collider rect:vec2 circle:float polygon:[vec2] offset:vec2 height:float fast:bool
    Mover direction:vec2 speed:float yaw:float gravity:float velocity:vec3 drag:float step_height:float facing:float
    Animation tag:string speed:float looping:bool
    Particles count:int rate:float life:vec2 speed:vec2 spread:float area:vec2 gravity:vec2 drag:float size:vec2
    Menu items:[string] selected:int width:float
    Dialogue text:string width:float lines:int speed:float
    Solid one_way:bool";

/// Code with a hole for a value of each type between `«` and `»`, and whether it draws.
type Template = (String, bool);

/// Parts of the signatures that no value here suits, and of those that are plain Spell.
const LEFT_OUT: &str =
    "fail( same( T.copy component event Fiber Font … T?. tween( RandomStream PriorityQueue Cell Rect a_star
    old( rich( restart( restart_if_lost(";

/// The parameters of a signature. Commas inside brackets part none.
fn parameters(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |it| {
        depth += i32::from(matches!(it, '(' | '[' | '{')) - i32::from(matches!(it, ')' | ']' | '}'));
        it == ',' && depth == 0
    })
}

/// A call of the native that a row of the manual's table describes.
fn call(row: &str) -> Option<String> {
    let signature = row.strip_prefix("| `")?.split('`').next()?;
    LEFT_OUT.split_whitespace().all(|it| !signature.contains(it)).then_some(())?;
    let (usage, gives) = signature
        .rsplit_once(" -> ")
        .filter(|(usage, _)| usage.matches('(').count() == usage.matches(')').count())
        .unzip();
    let usage = usage.unwrap_or(signature);
    // A receiver may be a tuple, which opens with a bracket too.
    let (name, list) = usage[1..].find('(').map(|at| (&usage[..=at], &usage[at + 2..usage.len() - 1])).unzip();
    let name = name.unwrap_or(usage);
    let mut call = name.rsplit_once('.').map_or(name.into(), |(receiver, name)| format!("«{receiver}».{name}"));
    if let Some(list) = list {
        let arguments = parameters(list)
            .filter_map(|it| it.split_once(": "))
            .map(|(name, ty)| ty.split_once(" = ").map_or(format!("«{ty}»"), |(ty, _)| format!("{name}: «{ty}»")));
        call += &format!("({})", Vec::from_iter(arguments).join(", "));
    }
    let call = if gives.is_some() { format!("let _ = {call}") } else { call };
    let is_widget = name.starts_with("ui_") && name != "ui_panel";
    Some(if is_widget { format!("ui_panel(«string», || {{ {call} }})") } else { call })
}

fn templates() -> Vec<Template> {
    let page = include_str!("../../../docs/natives.md").replace("\\|T\\|", "lambda");
    let natives = page.lines().filter_map(|row| Some((call(row)?, row.ends_with("draws |"))));
    let fields = FIELDS.lines().filter_map(|line| line.trim().split_once(' ')).flat_map(|(owner, fields)| {
        let owner = if owner == "actor" { "«Actor»".into() } else { format!("«Actor».add({owner} {{}})") };
        let fields = fields.split(' ').filter_map(|it| it.split_once(':'));
        fields.map(move |(name, ty)| (format!("{owner}.{name} = «{ty}»"), false))
    });
    natives.chain(fields).collect()
}

fn fill(template: &str, bytes: &mut Unstructured<'_>) -> Result<String> {
    let Some((before, rest)) = template.split_once('«') else { return Ok(template.into()) };
    let (ty, after) = rest.split_once('»').expect("holes are closed");
    Ok(format!("{before}{}{}", value(ty, bytes)?, fill(after, bytes)?))
}

fn value(ty: &str, bytes: &mut Unstructured<'_>) -> Result<String> {
    let choices: &[&str] = match ty {
        "float" => return bytes.choose(&FLOATS).map(|it| format!("({it})")),
        "int" | "T" | "U" => return bytes.choose(&INTS).map(|it| format!("({it})")),
        "string" => return bytes.choose(&STRINGS).map(|it| format!("string(\"{it}\")")),
        "bool" => &["true", "false"],
        "vec2" => &["vec2(«float», «float»)"],
        "vec3" => &["vec3(«float», «float», «float»)"],
        "color" => &["rgba(«int», 0, 0, «int»)"],
        "(int, int)" => &["(«int», «int»)"],
        "(int, int, int)" => &["(«int», «int», «int»)"],
        "(string, int)" => &["(«string», «int»)"],
        "(vec2, vec2)" => &["(«vec2», «vec2»)"],
        "int..int" => &["(«int»..«int»)"],
        "float..float" => &["(«float»..«float»)"],
        "[T]" | "[int]" => &["([0; «int»])", "([«int», «int», «int»])"],
        "[float]" => &["([«float», «float»])"],
        "[string]" => &["([«string»; «int»])", "([«string», «string»])"],
        "[vec2]" => &["([«vec2»; «int»])", "([«vec2», «vec2», «vec2», «vec2»])"],
        "{T: U}" => &["({1: «int», 2: «int»})"],
        "{T}" => &["([«int», «int»].to_set())"],
        "lambda float" => &["|_| «float»"],
        "fn()" | "(fn())" => &["|| {}", "|| ui_label(«string», width: «float», height: «float», grow: «float»)"],
        "fn(int)" => &["|it| ui_label(string(it), height: «float»)"],
        "(fn(string) -> string)" => &["|it| it"],
        "(fn(string, int))" => &["|_, _| {}"],
        "lambda bool" => &["|it| it > «int»"],
        "lambda U" => &["|it| it * «int»"],
        "Actor" => &["actor", "land", "who[0]", "who[1]", "who[2]"],
        "Breed" => &["dust_breed", "coin_breed"],
        "Group" => &["hero_group"],
        "Image" => &["\"hero.png\""],
        "Sound" => &["\"coin.wav\""],
        "Map" => &["\"cliffs.tmx\""],
        "Action" => &["\"left\""],
        "Blend" => &["\"add\"", "\"multiply\""],
        "Bus" => &["\"music\""],
        "Player" => &["player(1)", "player(2)", "player(3)"],
        "Align" => &["\"right\""],
        "UiAnchor" => &["\"center\"", "\"bottom_right\""],
        "UiKey" => &["\"down\""],
        "UiStyle" => &["\"button\""],
        _ if let Some(inner) = ty.strip_suffix('?') => {
            return if bytes.arbitrary()? { value(inner, bytes) } else { Ok("none".into()) };
        }
        _ => panic!("there are no values of `{ty}`"),
    };
    fill(bytes.choose(choices)?, bytes)
}

thread_local! {
    static TEMPLATES: Vec<Template> = templates();
    static CLIFFS: Contents = gather("examples/cliffs").game;
}

/// Each statement has a component to itself, so that its fault does not stop the others.
fn game(bytes: &mut Unstructured<'_>) -> Result<Contents> {
    let mut script =
        r#"const dust_breed: Breed = "dust"; const coin_breed: Breed = "coin"; const hero_group: Group = "hero"
        var land = load_map("cliffs.tmx")
        var who = [spawn("hero", vec2(40, 184)), spawn("raft", vec2(44, 190)), spawn("coin", vec2(40, 180))]
        var fuzzed = spawn("fuzzed")"#
            .to_owned();
    let mut files = CLIFFS.with(Clone::clone);
    let mut breed = String::from("[fuzzed]");
    let view = bytes.choose(&["side", "top_down", "isometric"])?;
    for at in 0..bytes.len().div_ceil(3).min(40) {
        let (template, draws) = TEMPLATES.with(|all| bytes.choose(all).cloned())?;
        let handler = if draws { "draw" } else { "tick" };
        script += &format!("\ncomponent C{at} {{ on {handler} {{ {} }} }}", fill(&template, bytes)?);
        breed += &format!("\nC{at} = {{}}");
    }
    let manifest = String::from_utf8_lossy(&files["game.toml"])
        .replace("side", view)
        .replace("start = [\"level\"]", "players = 3\nsplit_screen = true");
    let added = [("game.toml", manifest), ("breeds/z.toml", breed), ("scripts/z.spell", script)];
    files.extend(added.map(|(path, text)| (path.into(), text.into())));
    Ok(files)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(files) = game(&mut Unstructured::new(bytes)) {
        play(load(&files, &[]).expect("the script is valid"), Start::Seed(0));
    }
});
