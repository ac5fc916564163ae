//! [`Types`] as bytecode files and saves store them. These are copies of the live types, so that those are free to
//! change. The order of their fields and variants is the format.

use serde::{Deserialize, Serialize};

use crate::{ComponentId, Enum, EnumId, Field, FunctionId, RecordType, StructId, Type, TypeId, Types};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct TypeTable {
    types: Vec<StoredType>,
    structs: Vec<StoredRecord>,
    components: Vec<StoredRecord>,
    enums: Vec<(String, Vec<(String, TypeId)>)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredRecord {
    name: String,
    /// Each field's name, its type, whether it is constant, and its default.
    fields: Vec<(String, TypeId, bool, Option<FunctionId>)>,
    hosted: bool,
}

/// Declares `StoredType` with the variants of [`Type`], and the conversions between the two.
macro_rules! stored_type {
    ($($variant:ident $(($($part:ident: $ty:ty),*))?,)*) => {
        #[derive(Clone, Serialize, Deserialize)]
        enum StoredType {
            $($variant $(($($ty),*))?,)*
        }

        impl StoredType {
            fn new(ty: &Type) -> Self {
                match ty.clone() {
                    $(Type::$variant $(($($part),*))? => Self::$variant $(($($part),*))?,)*
                }
            }

            fn to_type(&self) -> Type {
                match self.clone() {
                    $(Self::$variant $(($($part),*))? => Type::$variant $(($($part),*))?,)*
                }
            }
        }
    };
}

stored_type! {
    Int,
    Float,
    Bool,
    String,
    Vec2,
    Vec3,
    Color,
    Fiber,
    Tuple(members: Vec<TypeId>),
    Range(bound: TypeId),
    Optional(payload: TypeId),
    List(element: TypeId),
    Map(key: TypeId, value: TypeId),
    Struct(id: StructId),
    Enum(id: EnumId),
    Function(params: Vec<TypeId>, result: TypeId),
    Name(kind: String),
    Component(id: ComponentId),
    Event(name: String, params: Vec<TypeId>),
    Settings(id: ComponentId, fields: Vec<(u32, TypeId)>),
}

impl StoredRecord {
    fn new(RecordType { name, fields, hosted }: &RecordType) -> Self {
        let field = |Field { name, ty, constant, default }: &Field| (name.clone(), *ty, *constant, *default);
        Self { name: name.clone(), fields: fields.iter().map(field).collect(), hosted: *hosted }
    }

    fn to_record(&self) -> RecordType {
        let field = |(name, ty, constant, default)| Field { name, ty, constant, default };
        RecordType {
            name: self.name.clone(),
            fields: self.fields.iter().cloned().map(field).collect(),
            hosted: self.hosted,
        }
    }
}

impl TypeTable {
    pub(crate) fn new(types: &Types) -> Self {
        Self {
            types: types.iter().map(|(_, ty)| StoredType::new(ty)).collect(),
            structs: types.structs.iter().map(StoredRecord::new).collect(),
            components: types.components.iter().map(StoredRecord::new).collect(),
            enums: types.enums.iter().map(|it| (it.name.clone(), it.variants.clone())).collect(),
        }
    }

    /// Leaves out the numbers of the functions that give fields their defaults.
    pub(crate) fn without_defaults(mut self) -> Self {
        let records = self.structs.iter_mut().chain(&mut self.components);
        records.flat_map(|record| &mut record.fields).for_each(|(.., default)| *default = None);
        self
    }

    pub(crate) fn to_types(&self) -> Result<Types, &'static str> {
        let mut types = Types::default();
        types.structs = self.structs.iter().map(StoredRecord::to_record).collect();
        types.components = self.components.iter().map(StoredRecord::to_record).collect();
        types.enums =
            self.enums.iter().cloned().map(|(name, variants)| Enum { name, variants, labels: Vec::new() }).collect();
        for (at, ty) in self.types.iter().map(StoredType::to_type).enumerate() {
            if ty.parts().iter().any(|part| part.index() >= at) || types.intern(ty) != TypeId::at(at) {
                return Err("its types are out of order");
            }
        }
        Ok(types)
    }
}
