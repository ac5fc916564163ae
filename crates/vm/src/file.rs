//! Bytecode files.

use serde::{Deserialize, Serialize};

use crate::type_table::TypeTable;
use crate::{Behaviour, Format, Function, FunctionId, Global, Import, Module, Refusal};

pub(crate) const BYTECODE: Format = Format { magic: b"\x89SPELL\r\n", version: 1, noun: "bytecode" };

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
        BYTECODE.has_magic(bytes)
    }

    /// The contents of a bytecode file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { files, strings, types, imports, globals, functions, behaviours, tests, effects: _ } = self.clone();
        let types = TypeTable::new(&types);
        BYTECODE.encode_file(&Stored { files, strings, types, imports, globals, functions, behaviours, tests })
    }

    /// Reads a bytecode file. What it says is only verified when the module is linked.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Refusal> {
        if !Self::is_bytecode(bytes) {
            return Err("this is not Spell bytecode".into());
        }
        let Stored { files, strings, types, imports, globals, functions, behaviours, tests } =
            BYTECODE.decode_file(bytes)?;
        let types = types.to_types().map_err(|problem| BYTECODE.invalid(problem))?;
        Ok(Self { files, strings, types, imports, globals, functions, behaviours, tests, effects: Vec::new() })
    }
}
