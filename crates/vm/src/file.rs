//! Bytecode files, and the stored form of a table of types, which saves have too.

use serde::{Deserialize, Serialize};

use crate::{
    Behaviour, Enum, Format, Function, FunctionId, Global, Import, Module, Record, Refusal, Type, TypeId, Types,
};

pub(crate) const BYTECODE: Format = Format { magic: b"\x89SPELL\r\n", version: 1, noun: "bytecode" };

/// [`Types`] as they are stored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct TypeTable {
    types: Vec<Type>,
    structs: Vec<Record>,
    components: Vec<Record>,
    enums: Vec<Enum>,
}

impl TypeTable {
    pub(crate) fn new(types: &Types) -> Self {
        let structs = types.structs.clone();
        let components = types.components.clone();
        let enums = types.enums.clone();
        Self { types: types.iter().map(|(_, ty)| ty.clone()).collect(), structs, components, enums }
    }

    /// The same, without the numbers of the functions that give fields their defaults.
    pub(crate) fn without_defaults(mut self) -> Self {
        let records = self.structs.iter_mut().chain(&mut self.components);
        records.flat_map(|record| &mut record.fields).for_each(|field| field.default = None);
        self
    }

    pub(crate) fn into_types(self) -> Result<Types, &'static str> {
        let mut types = Types::default();
        types.structs = self.structs;
        types.components = self.components;
        types.enums = self.enums;
        for (at, ty) in self.types.into_iter().enumerate() {
            if ty.parts().iter().any(|part| part.index() >= at) || types.intern(ty) != TypeId::at(at) {
                return Err("its types are out of order");
            }
        }
        Ok(types)
    }
}

/// A module as it is stored.
#[derive(Serialize, Deserialize)]
struct Stored {
    files: Vec<String>,
    strings: Vec<String>,
    types: TypeTable,
    imports: Vec<Import>,
    globals: Vec<Global>,
    functions: Vec<Function>,
    behaviours: Vec<Behaviour>,
    tests: Vec<(String, FunctionId)>,
}

impl Module {
    /// Whether `bytes` are meant as bytecode and not as source. They may still be damaged.
    pub fn is_bytecode(bytes: &[u8]) -> bool {
        BYTECODE.is_meant(bytes)
    }

    /// The contents of a bytecode file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { files, strings, types, imports, globals, functions, behaviours, tests } = self.clone();
        let types = TypeTable::new(&types);
        BYTECODE.seal(&Stored { files, strings, types, imports, globals, functions, behaviours, tests })
    }

    /// Reads a bytecode file. What it says is only verified when the module is linked.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Refusal> {
        if !Self::is_bytecode(bytes) {
            return Err("this is not Spell bytecode".into());
        }
        let Stored { files, strings, types, imports, globals, functions, behaviours, tests } = BYTECODE.open(bytes)?;
        let types = types.into_types().map_err(|problem| BYTECODE.invalid(problem))?;
        Ok(Self { files, strings, types, imports, globals, functions, behaviours, tests })
    }
}
