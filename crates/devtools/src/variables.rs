//! A game's state as a tree of named values, which the debugger and the panels open level by level.

use std::fmt;

use runewheel_game::Inspection;
use runewheel_lang::PRELUDE_NAME;
use runewheel_vm::{ComponentId, Scalar, Type, TypeId, WaitingCall};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{ActorId, FiberOwner, Life};

/// A value with its type. What it refers to is in some game's heap.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedValue {
    pub(crate) ty: TypeId,
    pub(crate) slots: Vec<u64>,
}

/// The actor and the component that a fiber belongs to, unless that is the game.
pub(crate) type Owner = Option<(ActorId, ComponentId)>;

/// Something that has variables in it.
#[derive(Clone)]
pub(crate) enum Node {
    /// A value, and where it is kept if that has a name.
    Value(TypedValue, Option<Place>),
    /// An actor's own fields, and then its components.
    Actor(ActorId),
    Component(ActorId, ComponentId),
    Actors,
    Globals,
    /// The waiting scripts of one actor, or all. The first that is due of the owner `resumed` is running, and so left out.
    Waiting {
        only: Option<ActorId>,
        resumed: Option<Owner>,
    },
    Listed(Vec<Variable>),
}

/// One line of the tree.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) type_name: String,
    pub(crate) node: Node,
    /// How many variables the node has.
    pub(crate) len: usize,
    pub(crate) is_constant: bool,
}

/// Where a value is kept. It goes by names, so it means the same at any time and after an edit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    /// The actor and the component whose field this is. Without them it is a global.
    pub(crate) owner: Option<(ActorId, String)>,
    pub(crate) name: String,
    /// The names of the parts that lead from there to the value, such as `[2]` and `x`.
    pub(crate) path: Vec<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.iter().try_for_each(|(_, component)| write!(f, "{component}."))?;
        f.write_str(&self.name)?;
        self.path.iter().try_for_each(|part| write!(f, "{}{part}", if part.starts_with('[') { "" } else { "." }))
    }
}

impl Place {
    /// The value that is there, unless the place is gone or yet to come.
    pub(crate) fn read<'g>(&self, game: &'g Inspection<'_>) -> Option<(TypeId, &'g [u64])> {
        let root = match &self.owner {
            Some((actor, component)) => {
                let id = game.program().types().components.iter().position(|it| it.name == *component)?;
                let (field, slots) = game.fields(*actor, ComponentId::at(id)).find(|it| it.0.name == self.name)?;
                (field.ty, slots)
            }
            None => game.globals().find(|it| it.0.name == self.name).map(|(global, slots)| (global.ty, slots))?,
        };
        let part = |(ty, slots), name: &String| parts(game, ty, slots).find(|it| it.0 == *name).map(|it| (it.1, it.2));
        self.path.iter().try_fold(root, part)
    }
}

type Parts<'g> = Box<dyn Iterator<Item = (String, TypeId, &'g [u64])> + 'g>;

/// The elements, entries, fields or members of a value.
fn parts<'g>(game: &'g Inspection<'_>, ty: TypeId, slots: &'g [u64]) -> Parts<'g> {
    let (types, heap) = (game.program().types(), game.heap());
    let members = |ty, slots: &'g [u64], name: &dyn Fn(usize) -> Option<&'g str>| -> Parts<'g> {
        let members = types.side_by_side(types.members(ty).unwrap_or_default().iter().copied()).enumerate();
        let name = |at: usize| name(at).filter(|it| !it.is_empty()).map_or_else(|| at.to_string(), String::from);
        Box::new(Vec::from_iter(members.map(|(position, (ty, at))| (name(position), ty, &slots[at]))).into_iter())
    };
    match types[ty] {
        Type::Optional(payload) if slots[types.width(payload)] != 0 => parts(game, payload, slots),
        Type::List(element) => {
            let elements = heap.slots(slots[0]).chunks_exact(types.stride(element)).enumerate();
            Box::new(elements.map(move |(at, slots)| (format!("[{at}]"), element, slots)))
        }
        Type::Map(key, TypeId::UNIT) => {
            Box::new(heap.entries(slots[0]).enumerate().map(move |(at, entry)| (at.to_string(), key, entry.0)))
        }
        Type::Map(key, value) => {
            Box::new(heap.entries(slots[0]).map(move |it| (format!("[{}]", game.glimpse(key, it.0)), value, it.1)))
        }
        Type::Struct(id) => {
            let (fields, slots) = (types.fields(&types.structs[id.index()], false), heap.slots(slots[0]));
            Box::new(fields.map(|(field, at)| (field.name.clone(), field.ty, &slots[at])))
        }
        Type::Enum(id) => {
            let (declaration, tag) = (&types.enums[id.index()], (slots[0] >> 32) as usize);
            members(declaration.variants[tag].1, heap.slots(slots[0]), &|at| Some(declaration.label(tag, at)))
        }
        Type::Vec2 | Type::Vec3 => members(ty, slots, &|at| Some(["x", "y", "z"][at])),
        Type::Tuple(_) | Type::Event(..) => members(ty, slots, &|_| None),
        _ => Box::new(std::iter::empty()),
    }
}

/// Each waiting script of one actor, or of the whole game: its owner, the tick in which it is due, and its calls.
pub(crate) fn waiting<'g>(
    game: &'g Inspection<'_>,
    only: Option<ActorId>,
) -> impl Iterator<Item = (Owner, u64, Vec<WaitingCall<'g>>)> {
    let world = game.world();
    let rows = world.rows().filter(move |&row| world[row].is_alive() && only.is_none_or(|it| it == world[row].id));
    let owners = rows.flat_map(move |row| {
        let instances = world.at(row).instances().iter().enumerate();
        instances.map(move |(at, it)| (FiberOwner::Component(row, at), Some((world[row].id, it.component))))
    });
    owners.chain(only.is_none().then_some((FiberOwner::Game, None))).flat_map(move |(fiber_owner, owner)| {
        let tasks =
            world.tasks(fiber_owner).map(move |it| (owner, it.due, Vec::from_iter(it.fiber.calls(game.program()))));
        tasks.filter(|it| !it.2.is_empty())
    })
}

impl Variable {
    pub(crate) fn new(game: &Inspection<'_>, name: &str, ty: TypeId, slots: &[u64], place: Option<Place>) -> Self {
        let types = game.program().types();
        let present = match types[ty] {
            Type::Optional(payload) if slots[types.width(payload)] != 0 => payload,
            _ => ty,
        };
        let value = Node::Value(TypedValue { ty, slots: slots.to_vec() }, place.clone());
        let len = match types[present] {
            Type::List(element) => game.heap().slots(slots[0]).len() / types.stride(element),
            Type::Map(..) => game.heap().entries(slots[0]).count(),
            _ => value.variables(game).count(),
        };
        Self { type_name: types.name(ty), len, ..Self::of(name.into(), game.glimpse(ty, slots), value) }
    }

    fn of(name: String, text: String, node: Node) -> Self {
        Self { name, text, type_name: String::new(), node, len: 1, is_constant: false }
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        if let Node::Value(_, place) = &self.node { place.as_ref() } else { None }
    }
}

impl Node {
    /// The variables in the node, which are only worked out as they are asked for.
    pub(crate) fn variables<'g>(&'g self, game: &'g Inspection<'_>) -> Variables<'g> {
        let (program, world) = (game.program(), game.world());
        match self {
            Self::Value(TypedValue { ty, slots }, place) => {
                let payload = if let Type::Optional(it) = program.types()[*ty] {
                    slots.last().filter(|&&tag| tag != 0).map(|_| it)
                } else {
                    Some(*ty)
                };
                match payload.map(|it| &program.types()[it]) {
                    Some(&Type::Component(ACTOR)) => of_actor(game, ActorId::from_slot(slots[0])),
                    Some(&Type::Component(id)) => of_component(game, ActorId::from_slot(slots[0]), id),
                    _ => lazily(parts(game, *ty, slots), move |(name, ty, slots)| {
                        let place =
                            place.clone().map(|it| Place { path: [it.path, vec![name.clone()]].concat(), ..it });
                        Variable::new(game, &name, ty, slots, place)
                    }),
                }
            }
            &Self::Actor(actor) => of_actor(game, actor),
            &Self::Component(actor, component) => of_component(game, actor, component),
            Self::Actors => lazily(world.rows().filter(|&row| world[row].life() != Life::Released), move |row| {
                let (id, pos) = (world[row].id, world.at(row).pos());
                Variable::of(game.describe(id), format!("at {:?}, {:?}", pos.x, pos.y), Self::Actor(id))
            }),
            Self::Globals => {
                let file = |init| &program.module().files[program.span(init).file.index()];
                let mut globals = Vec::from_iter(game.globals().filter(|it| file(it.0.init) != PRELUDE_NAME));
                globals.sort_by_key(|(global, _)| global.constant);
                lazily(globals.into_iter(), move |(global, slots)| {
                    let place = Place { owner: None, name: global.name.clone(), path: Vec::new() };
                    let variable = Variable::new(game, &global.name, global.ty, slots, Some(place));
                    Variable { is_constant: global.constant, ..variable }
                })
            }
            &Self::Waiting { only, mut resumed } => {
                let still = waiting(game, only)
                    .filter(move |it| resumed.take_if(|own| *own == it.0 && it.1 <= world.tick()).is_none());
                lazily(still, move |(owner, due, calls)| {
                    let mut calls = Vec::from_iter(calls.iter().rev().map(|call| waiting_call(game, call)));
                    let name = owner.map_or("the game".into(), |it| game.describe(it.0));
                    let text = format!("{}, until tick {due}", calls[0].name);
                    let node = if calls.len() == 1 { calls.remove(0).node } else { Self::Listed(calls) };
                    Variable::of(name, text, node)
                })
            }
            Self::Listed(variables) => lazily(variables.iter(), Variable::clone),
        }
    }
}

/// Variables that cost next to nothing to count or to skip.
pub(crate) type Variables<'g> = Box<dyn Iterator<Item = Box<dyn FnOnce() -> Variable + 'g>> + 'g>;

fn lazily<'g, T: 'g>(items: impl Iterator<Item = T> + 'g, make: impl Fn(T) -> Variable + Copy + 'g) -> Variables<'g> {
    Box::new(items.map(move |item| Box::new(move || make(item)) as _))
}

fn waiting_call(game: &Inspection<'_>, call: &WaitingCall<'_>) -> Variable {
    let named = call.locals.iter().filter(|(name, ..)| !name.starts_with('#') && *name != "_");
    let locals = named.map(|&(name, ty, slots)| Variable::new(game, name, ty, slots, None));
    let function = &game.program().module().functions[call.function.index()].name;
    Variable::of(format!("{function}, line {}", call.span.line), String::new(), Node::Listed(locals.collect()))
}

fn of_component<'g>(game: &'g Inspection<'_>, actor: ActorId, component: ComponentId) -> Variables<'g> {
    lazily(game.fields(actor, component), move |(field, slots)| {
        let owner = Some((actor, game.program().types().components[component.index()].name.clone()));
        let place = Place { owner, name: field.name.clone(), path: Vec::new() };
        Variable { is_constant: field.constant, ..Variable::new(game, &field.name, field.ty, slots, Some(place)) }
    })
}

fn of_actor<'g>(game: &'g Inspection<'_>, actor: ActorId) -> Variables<'g> {
    let instances = game.world().row(actor).into_iter().flat_map(|row| game.world().at(row).instances());
    let components = lazily(instances, move |it| {
        let name = game.program().types().components[it.component.index()].name.clone();
        Variable::of(name, if it.is_resting { "rests" } else { "" }.into(), Node::Component(actor, it.component))
    });
    Box::new(of_component(game, actor, ACTOR).chain(components))
}
