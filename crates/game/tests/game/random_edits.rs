//! Random edits to random games. If the lock accepts one, every stored value is the same after loading and no handler
//! has started again, unless a declaration said so.
//!
//! Each declaration of a game has a number that no edit changes, and the game prints its values by those numbers.

use std::collections::BTreeSet;

use runewheel_game::Lock;
use runewheel_world::Rng;

use crate::{Files, files};

const TYPES: [&str; 9] = ["int", "float", "string", "Kind", "Item", "[Kind]", "{Kind: int}", "Item?", "fn() -> int"];
/// How many of [`TYPES`] a struct's fields and a variant's values may have, so that nothing holds itself.
const INNER_TYPES: [u64; 2] = [4, 3];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Breed,
    Component,
    /// A field of the component with this number.
    Field(usize),
    ItemField,
    Variant,
    /// A value of the variant with this number.
    Value(usize),
    Variable,
    Function,
    Waiter,
    Local,
}

#[derive(Clone)]
struct Declaration {
    id: usize,
    role: Role,
    name: String,
    was: Option<String>,
    ty: usize,
    /// The number that decides the declaration's default.
    default: usize,
    /// Whether a script gives the declaration a value.
    is_set: bool,
}

#[derive(Clone, Default)]
struct Model {
    all: Vec<Declaration>,
    /// Each breed with a component that it lacks.
    lacks: BTreeSet<(usize, usize)>,
    gone: Vec<String>,
    /// The numbers of what has been declared gone.
    excused: BTreeSet<usize>,
    next: usize,
    extra_waits: usize,
}

impl Declaration {
    fn head(&self) -> String {
        self.was.as_ref().map_or(self.name.clone(), |was| format!("{} was {was}", self.name))
    }
}

impl Model {
    fn random(rng: &mut Rng) -> Self {
        let mut model = Self::default();
        let counts =
            [(Role::Breed, 2), (Role::Component, 3), (Role::Variant, 3), (Role::Function, 2), (Role::Waiter, 1)];
        for (role, count) in counts.into_iter().chain([(Role::ItemField, 2), (Role::Variable, 2), (Role::Local, 2)]) {
            for _ in 0..count {
                let id = model.add(role, rng);
                let inner = [(Role::Component, Role::Field(id)), (Role::Variant, Role::Value(id))];
                for (_, inner) in inner.into_iter().filter(|it| it.0 == role) {
                    (0..rng.below(4)).for_each(|_| _ = model.add(inner, rng));
                }
            }
        }
        model.lacks.insert((1, model.of(Role::Component).last().unwrap().id));
        model
    }

    fn add(&mut self, role: Role, rng: &mut Rng) -> usize {
        let id = self.next;
        let name = format!("{}{id}", if matches!(role, Role::Component | Role::Variant) { "N" } else { "n" });
        let (ty, default) = (Self::any_type(role, rng), rng.below(90) as usize);
        self.all.push(Declaration { id, role, name, was: None, ty, default, is_set: rng.below(4) > 0 });
        self.next += 1;
        id
    }

    fn any_type(role: Role, rng: &mut Rng) -> usize {
        rng.below(match role {
            Role::ItemField => INNER_TYPES[0],
            Role::Value(_) => INNER_TYPES[1],
            _ => TYPES.len() as u64,
        }) as usize
    }

    fn of(&self, role: Role) -> Vec<&Declaration> {
        self.all.iter().filter(|it| it.role == role).collect()
    }

    fn each(&self, role: Role, between: &str, text: impl Fn(&Declaration) -> String) -> String {
        Vec::from_iter(self.of(role).into_iter().map(text)).join(between)
    }

    fn literal(&self, ty: usize, seed: usize) -> String {
        let choose = |role| self.of(role)[seed % self.of(role).len()];
        match TYPES[ty] {
            "int" => seed.to_string(),
            "float" => format!("{seed}.5"),
            "string" => format!("\"s{seed}\""),
            "Kind" => {
                let variant = choose(Role::Variant);
                let values = self.each(Role::Value(variant.id), ", ", |it| self.literal(it.ty, seed + it.id));
                format!("Kind.{}{}", variant.name, if values.is_empty() { values } else { format!("({values})") })
            }
            "Item" | "Item?" => {
                format!(
                    "Item {{ {} }}",
                    self.each(Role::ItemField, ", ", |it| format!(
                        "{}: {}",
                        it.name,
                        self.literal(it.ty, seed + it.id)
                    ))
                )
            }
            "[Kind]" => format!("[{}]", [0, 1, 2].map(|at| self.literal(3, seed + at)).join(", ")),
            "{Kind: int}" => format!("{{{}: 1, {}: 2}}", self.literal(3, seed), self.literal(3, seed + 1)),
            _ => choose(Role::Function).name.clone(),
        }
    }

    /// A statement that prints each part of a value after `path` and the value's own number.
    fn show(path: &str, it: &Declaration) -> String {
        format!("show{}(\"{path}/{}\", {})\n", it.ty, it.id, it.name)
    }

    fn script(&self) -> String {
        let declare =
            |it: &Declaration| format!("{}: {} = {}", it.head(), TYPES[it.ty], self.literal(it.ty, it.default));
        let set = |it: &Declaration| {
            if it.is_set { format!("{} = {}\n", it.name, self.literal(it.ty, 100 + it.id)) } else { String::new() }
        };
        let enclose = |text: String| if text.is_empty() { text } else { format!("({text})") };
        let variants =
            self.each(Role::Variant, "\n", |it| it.head() + &enclose(self.each(Role::Value(it.id), ", ", declare)));
        let arms = self.each(Role::Variant, "\n", |it| {
            let (values, path) = (Role::Value(it.id), format!("{{path}}/{}", it.id));
            let names = enclose(self.each(values, ", ", |it| it.name.clone()));
            format!(
                "{}{names} => {{ print(\"{path}/\")\n{} }}",
                it.name,
                self.each(values, "", |it| Self::show(&path, it))
            )
        });
        let components = self.each(Role::Component, "\n", |it| {
            let (fields, path) = (Role::Field(it.id), "actor {actor.pos.x}");
            let own = |it: &Declaration| if it.is_set { Self::show(path, it) } else { String::new() };
            let [declared, set, shown] =
                [self.each(fields, "\n", declare), self.each(fields, "", set), self.each(fields, "", own)];
            format!(
                "component {} {{\n{declared}\non start {{ if tick() < 3 {{ {set} }} }}\non tick {{ {shown} }} }}",
                it.head()
            )
        });
        let waiter = self.of(Role::Waiter)[0];
        let locals = self
            .each(Role::Local, "", |it| format!("let {}: {} = value{}({})\n", it.head(), TYPES[it.ty], it.ty, it.id));
        let values = (0..TYPES.len()).map(|ty| {
            format!(
                "fn value{ty}(n: int) -> {} {{ if n % 2 == 0 {{ {} }} else {{ {} }} }}\n",
                TYPES[ty],
                self.literal(ty, 7),
                self.literal(ty, 8)
            )
        });
        let functions = self.each(Role::Function, "\n", |it| format!("fn {}() -> int {{ {} }}", it.head(), it.id));
        let item =
            self.each(Role::ItemField, "", |it| format!("show{}(\"{{path}}/{}\", it.{})\n", it.ty, it.id, it.name));
        format!(
            r#"enum Kind {{ {variants} }}
            struct Item {{ {} }}
            {}
            const ALL = [{}]
            {functions}
            {components}
            {}
            fn show0(path: string, it: int) {{ show1(path, float(it)) }}
            fn show1(path: string, it: float) {{ print("{{path}}/ {{it}}") }}
            fn show2(path: string, it: string) {{ print("{{path}}/ {{it}}") }}
            fn show3(path: string, it: Kind) {{ match it {{ {arms} }} }}
            fn show4(path: string, it: Item) {{ {item} }}
            fn show5(path: string, it: [Kind]) {{ for at, kind in it {{ show3("{{path}}/at {{at}}", kind) }} }}
            fn show6(path: string, it: {{Kind: int}}) {{ for kind, count in it {{ show3("{{path}}/count {{count}}", kind) }} }}
            fn show7(path: string, it: Item?) {{ if let item = it {{ show4(path, item) }} }}
            fn show8(path: string, it: fn() -> int) {{ print("{{path}}/{{it()}}/") }}
            fn set_up() {{ {}{} }}
            fn {}() {{ {locals}{}wait(4)
                {} }}
            component Main {{
                on start {{ print("started"); set_up(); {}(); print("ended") }}
                on tick {{ {} }}
            }}"#,
            self.each(Role::ItemField, "\n", declare),
            self.each(Role::Variable, "\n", |it| format!("var {}", declare(it))),
            self.each(Role::Function, ", ", |it| it.name.clone()),
            String::from_iter(values),
            self.each(Role::Variable, "", set),
            self.each(Role::Breed, "", |it| format!("spawn({:?}, vec2({}, 0))\n", it.name, it.id)),
            waiter.head(),
            "wait(1)\n".repeat(self.extra_waits),
            self.each(Role::Local, "", |it| Self::show("local", it)),
            waiter.name,
            self.each(Role::Variable, "", |it| Self::show("variable", it)),
        )
    }

    fn files(&self) -> Files {
        let breeds = self.each(Role::Breed, "\n", |breed| {
            let was = breed.was.iter().map(|was| format!("was = {was:?}\n"));
            let components = self.of(Role::Component).into_iter().filter(|it| !self.lacks.contains(&(breed.id, it.id)));
            format!(
                "[{}]\n{}",
                breed.name,
                String::from_iter(was.chain(components.map(|it| format!("{} = {{}}\n", it.name))))
            )
        });
        files(
            &format!("start = ['main']\n{}", self.gone.join("\n")),
            &format!("main.Main = {{}}\n{breeds}"),
            &self.script(),
        )
    }

    fn name_of(&self, id: usize) -> &str {
        &self.all.iter().find(|it| it.id == id).unwrap().name
    }

    /// Makes one edit to something that no other has touched. Tells whether no save could come to harm by it.
    fn edit(&mut self, rng: &mut Rng, touched: &mut BTreeSet<usize>) -> bool {
        let (at, is_declared) = (rng.below(self.all.len() as u64) as usize, rng.below(3) > 0);
        let Declaration { id, role, name, .. } = self.all[at].clone();
        let owner = if let Role::Field(owner) | Role::Value(owner) = role { owner } else { id };
        if !touched.insert(owner) {
            return true;
        }
        match (rng.below(9), role) {
            (0..=2, _) => {
                (self.all[at].was, self.all[at].name) = (is_declared.then(|| name.clone()), name + "x");
                return is_declared;
            }
            (3, _) => self.all[at..].rotate_left(1),
            (4, Role::Waiter) => self.extra_waits += 1,
            (4, _) => _ = self.add(role, rng),
            (5, _) => self.all[at].default += 1,
            (6, _) => self.all[at].ty = Self::any_type(role, rng),
            (7, Role::Field(from)) => {
                let to = self.of(Role::Component)[rng.below(2) as usize].id;
                if touched.insert(to) {
                    let was = is_declared.then(|| format!("{}.{name}", self.name_of(from)));
                    (self.all[at].role, self.all[at].was) = (Role::Field(to), was);
                }
            }
            (7, Role::Component) if touched.insert(0) => {
                self.lacks.insert((0, id));
                self.excuse(is_declared, id, format!("gone.components.'n0.{name}' = false"));
            }
            _ if self.of(role).len() > 2
                || matches!(role, Role::Field(_) | Role::Value(_) | Role::Variable | Role::Local) =>
            {
                let path = match role {
                    Role::Breed => format!("breeds.{name}"),
                    Role::Component => format!("components.{name}"),
                    Role::Field(owner) => format!("fields.{}.{name}", self.name_of(owner)),
                    Role::ItemField => format!("fields.Item.{name}"),
                    Role::Variant => format!("variants.Kind.{name}"),
                    Role::Value(owner) => format!("fields.Kind.{}.{name}", self.name_of(owner)),
                    Role::Function => format!("functions.{name}"),
                    _ => format!("variables.{name}"),
                };
                self.excuse(is_declared, id, format!("gone.{path} = false"));
                // A local that nothing reads any more is no loss.
                self.excused.extend((role == Role::Local).then_some(id));
                self.all.retain(|it| it.id != id && it.role != Role::Field(id) && it.role != Role::Value(id));
            }
            _ => {}
        }
        false
    }

    fn excuse(&mut self, is_declared: bool, id: usize, line: String) {
        if is_declared {
            self.gone.push(line);
            self.excused
                .extend([id].into_iter().chain(self.of(Role::Field(id)).iter().map(|it| it.id)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn what_the_lock_accepts_changes_no_stored_value_and_starts_nothing_again() {
    let (rounds, mut accepted) = (std::env::var("GAMES").map_or(400, |count| count.parse().unwrap()), 0);
    for seed in 0..rounds {
        let mut rng = Rng::new(seed);
        let old = Model::random(&mut rng);
        let (mut new, mut touched, mut lock) = (old.clone(), BTreeSet::new(), Lock::default());
        let harmless = Vec::from_iter((0..=rng.below(3)).map(|_| new.edit(&mut rng, &mut touched)));
        let [before, after] = [&old, &new].map(Model::files);
        lock.record(&before.load().unwrap_or_else(|errors| panic!("seed {seed}: {errors}")));
        let edited = after.load().unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
        let errors = Lock::from_text(&lock.to_text()).unwrap().check(&edited);
        if !errors.is_empty() {
            assert!(harmless.contains(&false), "seed {seed}: {errors:?}");
            assert!(errors.iter().all(|it| it.span.is_some() && it.help.is_some()), "seed {seed}: {errors:?}");
            continue;
        }
        accepted += 1;
        let save = before.run(3).saved();
        let [expected, found] = [before, after].map(|files| files.resume(&save).unwrap().ticks(2));
        let is_excused =
            |line: &str| line.split('/').any(|part| part.parse().is_ok_and(|id| new.excused.contains(&id)));
        let [lines, printed] =
            [&expected, &found].map(|run| Vec::from_iter(run.printed().split(", ").map(String::from)));
        // What holds a variant or a function that is declared gone does without it, and so may change as a whole.
        let root = |line: &str| Vec::from_iter(line.split('/').take(2)).join("/");
        let changed = BTreeSet::from_iter(lines.iter().filter(|line| is_excused(line)).map(|line| root(line)));
        let is_dropped = |line: &str| new.excused.iter().any(|id| line.starts_with(&format!("actor {id}.0")));
        let may_restart = changed.iter().any(|root| root.starts_with("local")) && !new.gone.is_empty();
        for line in lines.iter().filter(|line| !changed.contains(&root(line)) && !is_dropped(line)) {
            assert!(printed.contains(line) || may_restart, "seed {seed}: no `{line}` in {printed:?}");
        }
        assert!(
            may_restart || (!printed.contains(&"started".into()) && found.reports.warnings().is_empty()),
            "seed {seed}"
        );
    }
    assert!((rounds / 3..rounds * 9 / 10).contains(&accepted), "{accepted} were accepted");
}
