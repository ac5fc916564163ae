//! The types of values, and how each lies in 64-bit slots. Slots carry no tags: only a type says what they mean.

use indexmap::IndexSet;

use crate::{ComponentId, EnumId, FunctionId, StructId, TypeId};

/// The most slots that one value takes.
const MAX_WIDTH: usize = 256;
/// The most parts that a type has when written out. It bounds every recursion over a type.
const MAX_PARTS: usize = 512;

/// What a value is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A signed 64-bit integer.
    Int,
    /// A 64-bit float.
    Float,
    /// A bool, as 0 or 1.
    Bool,
    /// A reference to text that never changes.
    String,
    /// Two floats.
    Vec2,
    /// Three floats.
    Vec3,
    /// A color, as `0xRRGGBBAA`.
    Color,
    /// The host's number for a forked fiber.
    Fiber,
    /// A tuple's members, side by side. The empty tuple is the result of a function that gives nothing.
    Tuple(Vec<TypeId>),
    /// A start and an excluded end.
    Range(TypeId),
    /// The payload and then 1, or all zeros for `none`.
    Optional(TypeId),
    /// A reference to a list's elements.
    List(TypeId),
    /// A reference to a map's keys and values, in insertion order. A set is a map whose values are empty tuples.
    Map(TypeId, TypeId),
    /// A reference to a struct's fields.
    Struct(StructId),
    /// The variant in the high half, and a reference to its payload, if any, in the low half.
    Enum(EnumId),
    /// A [`FunctionId`] in the high half, and a reference to its captures, if any, in the low half. Two are equal when
    /// their bits are.
    Function(Vec<TypeId>, TypeId),
    /// A position in the host's [`Vocabulary`](crate::Vocabulary) of this name, such as `Breed`.
    Name(String),
    /// The host's number for the owner of this component. The host holds the fields.
    Component(ComponentId),
    /// An event's arguments, side by side.
    Event(String, Vec<TypeId>),
    /// Values for some of a component's fields, side by side: `Shot { speed: 3.0 }`, or just `Shot`.
    Settings(ComponentId, Vec<(u32, TypeId)>),
}

impl Type {
    /// The types that this one is written with.
    pub(crate) fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Optional(inner) | Self::List(inner) => vec![*inner],
            Self::Map(key, value) => vec![*key, *value],
            Self::Function(params, result) => params.iter().chain([result]).copied().collect(),
            Self::Vec2 | Self::Vec3 => Vec::new(),
            other => other.members().unwrap_or_default(),
        }
    }

    /// This type with each of its [parts](Self::parts) replaced.
    pub(crate) fn map_parts(&self, mut map: impl FnMut(TypeId) -> TypeId) -> Self {
        let mut all = |parts: &[TypeId]| parts.iter().map(|&part| map(part)).collect();
        match self {
            Self::Tuple(members) => Self::Tuple(all(members)),
            Self::Event(name, members) => Self::Event(name.clone(), all(members)),
            Self::Function(params, result) => Self::Function(all(params), map(*result)),
            Self::Range(bound) => Self::Range(map(*bound)),
            Self::Optional(payload) => Self::Optional(map(*payload)),
            Self::List(element) => Self::List(map(*element)),
            Self::Map(key, value) => Self::Map(map(*key), map(*value)),
            Self::Settings(id, fields) => Self::Settings(*id, fields.iter().map(|&(at, ty)| (at, map(ty))).collect()),
            other => other.clone(),
        }
    }

    /// The members of a type that is nothing but its members, side by side.
    fn members(&self) -> Option<Vec<TypeId>> {
        Some(match self {
            Self::Vec2 => vec![TypeId::FLOAT; 2],
            Self::Vec3 => vec![TypeId::FLOAT; 3],
            Self::Range(bound) => vec![*bound; 2],
            Self::Tuple(members) | Self::Event(_, members) => members.clone(),
            Self::Settings(_, fields) => fields.iter().map(|&(_, ty)| ty).collect(),
            _ => return None,
        })
    }
}

#[expect(missing_docs, reason = "each constant is the id of the type with its name")]
impl TypeId {
    pub const INT: Self = Self(0);
    pub const FLOAT: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const VEC2: Self = Self(4);
    pub const VEC3: Self = Self(5);
    pub const COLOR: Self = Self(6);
    pub const FIBER: Self = Self(7);
    pub const UNIT: Self = Self(8);
}

/// A struct's or a component's declaration.
#[derive(Clone, Debug, Default)]
pub struct RecordType {
    /// The record's full name. A mod's struct is `mod::Name`, but the names of components are global.
    pub name: String,
    /// The fields, in the order written.
    pub fields: Vec<Field>,
    /// Whether the host declared the record, as it does `Sprite`.
    pub hosted: bool,
}

impl RecordType {
    /// The fields that scripts can name, with their positions. The host's fields that start with `_` are private.
    pub fn open_fields(&self) -> impl Iterator<Item = (usize, &Field)> + Clone {
        self.fields.iter().enumerate().filter(|(_, field)| !(self.hosted && field.name.starts_with('_')))
    }

    /// The position of the [open field](Self::open_fields) that is called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.open_fields().find(|(_, field)| field.name == name).map(|(at, _)| at)
    }
}

/// One field of a [`RecordType`].
#[derive(Clone, Debug)]
pub struct Field {
    /// The field's name, as written.
    pub name: String,
    /// The field's type.
    pub ty: TypeId,
    /// Whether a breed's actors share one value, which lies apart from their own fields.
    pub constant: bool,
    /// The function that computes the field's value where none is given.
    pub default: Option<FunctionId>,
}

/// An enum's declaration.
#[derive(Clone, Debug, Default)]
pub struct Enum {
    /// The enum's full name. A mod's is `mod::Name`.
    pub name: String,
    /// Each variant's name, and its payload as a tuple.
    pub variants: Vec<(String, TypeId)>,
    /// For each variant, the names of its values, with `""` for one that has none. Bytecode files leave these out.
    pub labels: Vec<Vec<String>>,
}

impl Enum {
    /// The name of one of a variant's values, or `""`.
    pub fn label(&self, variant: usize, value: usize) -> &str {
        self.labels.get(variant).and_then(|labels| labels.get(value)).map_or("", |label| label)
    }
}

#[derive(Clone, Debug)]
struct Layout {
    width: usize,
    parts: usize,
    members: Option<Vec<TypeId>>,
    holds_references: bool,
    is_plain: bool,
}

/// Every type and declaration of a module.
#[derive(Clone, Debug)]
pub struct Types {
    types: IndexSet<Type>,
    layouts: Vec<Layout>,
    /// The structs' declarations, by [`StructId`].
    pub structs: Vec<RecordType>,
    /// The components' declarations, by [`ComponentId`].
    pub components: Vec<RecordType>,
    /// The enums' declarations, by [`EnumId`].
    pub enums: Vec<Enum>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types =
            Self { types: IndexSet::new(), layouts: vec![], structs: vec![], components: vec![], enums: vec![] };
        let scalars = [Type::Int, Type::Float, Type::Bool, Type::String];
        for ty in scalars.into_iter().chain([Type::Vec2, Type::Vec3, Type::Color, Type::Fiber, Type::Tuple(vec![])]) {
            types.intern(ty);
        }
        types
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}

impl Types {
    /// The id of `ty`, which is added if it is new.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(id) = self.find(&ty) {
            return id;
        }
        self.layouts.push(self.lay_out(&ty));
        TypeId::at(self.types.insert_full(ty).0)
    }

    fn lay_out(&self, ty: &Type) -> Layout {
        let members = ty.members();
        let optional = if let Type::Optional(payload) = ty { Some(vec![*payload, TypeId::BOOL]) } else { None };
        let parts = ty.parts().iter().fold(1, |sum: usize, part| sum.saturating_add(self.layouts[part.index()].parts));
        let Some(inline) = members.as_ref().or(optional.as_ref()) else {
            let is_data = matches!(ty, Type::String | Type::List(_) | Type::Map(..) | Type::Struct(_) | Type::Enum(_));
            let holds_references = is_data || matches!(ty, Type::Function(..));
            return Layout { width: 1, parts, members, holds_references, is_plain: !is_data && *ty != Type::Float };
        };
        Layout {
            width: inline.iter().fold(0, |sum: usize, &member| sum.saturating_add(self.width(member))),
            holds_references: inline.iter().any(|&member| self.holds_references(member)),
            is_plain: inline.iter().all(|member| self.layouts[member.index()].is_plain),
            parts,
            members,
        }
    }

    /// The id of `ty`, if it has one.
    pub fn find(&self, ty: &Type) -> Option<TypeId> {
        self.types.get_index_of(ty).map(TypeId::at)
    }

    /// Every type, each after its parts.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (TypeId, &Type)> {
        self.types.iter().enumerate().map(|(index, ty)| (TypeId::at(index), ty))
    }

    /// Whether `id` is in the table.
    pub(crate) fn contains(&self, id: TypeId) -> bool {
        id.index() < self.types.len()
    }

    /// Whether `ty` is too wide or too intricate to be used.
    pub fn is_oversized(&self, ty: TypeId) -> bool {
        let layout = &self.layouts[ty.index()];
        layout.width > MAX_WIDTH || layout.parts > MAX_PARTS
    }

    /// How many slots a value takes.
    #[inline]
    pub fn width(&self, ty: TypeId) -> usize {
        self.layouts[ty.index()].width
    }

    /// How many slots a list's element takes. Never 0, so that the slots tell the length.
    #[inline]
    pub fn stride(&self, element: TypeId) -> usize {
        self.width(element).max(1)
    }

    /// The members of a tuple, vector, range, event or settings.
    #[inline]
    pub fn members(&self, ty: TypeId) -> Option<&[TypeId]> {
        self.layouts[ty.index()].members.as_deref()
    }

    /// Whether a value can refer to the heap.
    #[inline]
    pub fn holds_references(&self, ty: TypeId) -> bool {
        self.layouts[ty.index()].holds_references
    }

    /// The name and the payload of the variant in an enum's slot, whose upper half is its position.
    #[inline]
    pub(crate) fn variant(&self, id: EnumId, slot: u64) -> &(String, TypeId) {
        &self.enums[id.index()].variants[(slot >> 32) as usize]
    }

    /// Whether two values are equal exactly when their slots are.
    pub fn is_plain(&self, ty: TypeId) -> bool {
        match self[ty] {
            Type::Enum(id) => self.enums[id.index()].variants.iter().all(|&(_, payload)| payload == TypeId::UNIT),
            _ => self.layouts[ty.index()].is_plain,
        }
    }

    /// Whether `ty` can be a map's key: it is a value of bounded size, with no list or map in it.
    pub fn is_key(&self, ty: TypeId) -> bool {
        self.is_bounded(ty, true)
    }

    /// Whether `ty` is a value of bounded size, with nothing in it that can be changed in place.
    pub fn is_immutable(&self, ty: TypeId) -> bool {
        self.is_bounded(ty, false)
    }

    fn is_bounded(&self, ty: TypeId, with_structs: bool) -> bool {
        let (mut pending, mut budget) = (vec![ty], MAX_PARTS);
        while let Some(ty) = pending.pop() {
            match &self[ty] {
                Type::List(_) | Type::Map(..) => return false,
                _ if budget == 0 => return false,
                Type::Struct(_) if !with_structs => return false,
                Type::Struct(id) => pending.extend(self.structs[id.index()].fields.iter().map(|field| field.ty)),
                Type::Enum(id) => {
                    let payloads = self.enums[id.index()].variants.iter().map(|&(_, payload)| payload);
                    pending.extend(payloads.filter(|&payload| payload != TypeId::UNIT));
                }
                Type::Function(..) => {}
                other => pending.extend(other.parts()),
            }
            budget -= 1;
        }
        true
    }

    /// The `roots`, and the types of all that their values can hold, at any depth. The host holds a component's fields.
    pub fn reachable(&self, roots: impl IntoIterator<Item = TypeId>) -> IndexSet<TypeId> {
        let (mut found, mut next) = (IndexSet::from_iter(roots), 0);
        while let Some(&ty) = found.get_index(next) {
            match &self[ty] {
                Type::Struct(id) => found.extend(self.structs[id.index()].fields.iter().map(|field| field.ty)),
                Type::Enum(id) => found.extend(self.enums[id.index()].variants.iter().map(|&(_, payload)| payload)),
                other => found.extend(other.parts()),
            }
            next += 1;
        }
        found
    }

    /// Whether a value means the same in another run: it holds no component, fiber or function.
    pub fn is_data(&self, ty: TypeId) -> bool {
        self.reachable([ty]).iter().all(|&part| {
            let is_handle = matches!(self[part], Type::Component(_) | Type::Fiber | Type::Function(..));
            !is_handle && !matches!(self[part], Type::Event(..) | Type::Settings(..))
        })
    }

    /// Whether `<` orders values of `ty`: numbers, strings, bools, and tuples of those.
    pub fn is_ordered(&self, ty: TypeId) -> bool {
        match &self[ty] {
            Type::Int | Type::Float | Type::Bool | Type::String => true,
            Type::Tuple(members) => members.iter().all(|&member| self.is_ordered(member)),
            _ => false,
        }
    }

    /// Pairs each of `members`, which lie side by side, with its slots.
    pub fn side_by_side(
        &self,
        members: impl IntoIterator<Item = TypeId>,
    ) -> impl Iterator<Item = (TypeId, std::ops::Range<usize>)> {
        members.into_iter().scan(0, |at, ty| {
            let start = *at;
            *at += self.width(ty);
            Some((ty, start..*at))
        })
    }

    /// The fields of `record` that are constant, or those that are not, each with its slots.
    pub fn fields<'a>(
        &'a self,
        record: &'a RecordType,
        constant: bool,
    ) -> impl Iterator<Item = (&'a Field, std::ops::Range<usize>)> {
        let fields = record.fields.iter().filter(move |field| field.constant == constant);
        fields.clone().zip(self.side_by_side(fields.map(|field| field.ty)).map(|(_, slots)| slots))
    }

    /// The slots of one field: among the constant fields if it is constant, and among the others if not.
    pub fn slots(&self, record: &RecordType, field: usize) -> std::ops::Range<usize> {
        let Field { ty, constant, .. } = record.fields[field];
        let before = record.fields[..field].iter().filter(|other| other.constant == constant);
        let start = before.map(|other| self.width(other.ty)).sum();
        start..start + self.width(ty)
    }

    /// The component that the host declared as `name`.
    pub fn hosted(&self, name: &str) -> Option<ComponentId> {
        self.components.iter().position(|record| record.hosted && record.name == name).map(ComponentId::at)
    }

    /// The struct or the enum of this name.
    pub(crate) fn declared(&self, name: &str) -> Option<TypeId> {
        let record = self.structs.iter().position(|it| it.name == name).map(|at| Type::Struct(StructId::at(at)));
        self.find(
            &record
                .or_else(|| self.enums.iter().position(|it| it.name == name).map(|at| Type::Enum(EnumId::at(at))))?,
        )
    }

    /// The name of a struct without its namespace, its file and its type arguments.
    pub(crate) fn bare_name(&self, id: StructId) -> &str {
        crate::plain_name(&self.structs[id.index()].name).split([crate::PRIVATE, '<']).next().unwrap_or_default()
    }

    /// `ty` as a script writes it.
    pub fn name(&self, ty: TypeId) -> String {
        let list = |types: &[TypeId]| types.iter().map(|&ty| self.name(ty)).collect::<Vec<_>>().join(", ");
        match &self[ty] {
            Type::Int => "int".into(),
            Type::Float => "float".into(),
            Type::Bool => "bool".into(),
            Type::String => "string".into(),
            Type::Vec2 => "vec2".into(),
            Type::Vec3 => "vec3".into(),
            Type::Color => "color".into(),
            Type::Fiber => "Fiber".into(),
            Type::Tuple(members) if members.is_empty() => "nothing".into(),
            Type::Tuple(members) => format!("({})", list(members)),
            Type::Range(bound) => format!("{0}..{0}", self.name(*bound)),
            Type::Optional(payload) if matches!(self[*payload], Type::Function(..)) => {
                format!("({})?", self.name(*payload))
            }
            Type::Optional(payload) => format!("{}?", self.name(*payload)),
            Type::List(element) => format!("[{}]", self.name(*element)),
            Type::Map(key, TypeId::UNIT) => format!("{{{}}}", self.name(*key)),
            Type::Map(key, value) => format!("{{{}: {}}}", self.name(*key), self.name(*value)),
            Type::Struct(id) => self.structs[id.index()].name.clone(),
            Type::Enum(id) => self.enums[id.index()].name.clone(),
            Type::Function(params, TypeId::UNIT) => format!("fn({})", list(params)),
            Type::Function(params, result) => format!("fn({}) -> {}", list(params), self.name(*result)),
            Type::Name(kind) => kind.clone(),
            Type::Component(id) => self.components[id.index()].name.clone(),
            Type::Event(name, _) => format!("event {name}"),
            Type::Settings(id, _) => format!("settings for {}", self.components[id.index()].name),
        }
    }
}
