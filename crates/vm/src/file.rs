//! Bytecode files: a magic, a format version, the module in postcard's encoding, and a checksum of all that.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Behaviour, Enum, Function, FunctionId, Global, Import, Module, Record, Refusal, Type, TypeId, Types};

/// No source file starts like this, because the first byte is not text.
const MAGIC: &[u8; 8] = b"\x89SPELL\r\n";
const VERSION: u32 = 1;

/// A module as it is stored.
#[derive(Serialize, Deserialize)]
struct Stored {
    files: Vec<String>,
    strings: Vec<String>,
    types: Vec<Type>,
    structs: Vec<Record>,
    components: Vec<Record>,
    enums: Vec<Enum>,
    imports: Vec<Import>,
    globals: Vec<Global>,
    functions: Vec<Function>,
    behaviours: Vec<Behaviour>,
    tests: Vec<(String, FunctionId)>,
}

impl Module {
    /// Whether `bytes` are meant as bytecode and not as source. They may still be damaged.
    pub fn is_bytecode(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..6])
    }

    /// The contents of a bytecode file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { files, strings, types, imports, globals, functions, behaviours, tests } = self.clone();
        let table = types.iter().map(|(_, ty)| ty.clone()).collect();
        let Types { structs, components, enums, .. } = types;
        let stored = Stored {
            files,
            strings,
            types: table,
            structs,
            components,
            enums,
            imports,
            globals,
            functions,
            behaviours,
            tests,
        };
        let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&stored, header).expect("a vector takes any number of bytes");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a bytecode file. What it says is only verified when the module is linked.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Refusal> {
        const DAMAGED: &str = "the bytecode is damaged or cut short; compile it again";
        if !Self::is_bytecode(bytes) {
            return Err("this is not Spell bytecode".into());
        }
        let (checked, checksum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
        let (version, body) = checked.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(DAMAGED)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(checked) {
            return Err(DAMAGED.into());
        }
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(
                format!("the bytecode is of format {version}, and this Runewheel reads format {VERSION}").into()
            );
        }
        let Ok((stored, [])) = postcard::take_from_bytes::<Stored>(body) else {
            return Err("the bytecode is invalid: it cannot be decoded".into());
        };

        let Stored {
            files, strings, structs, components, enums, imports, globals, functions, behaviours, tests, ..
        } = stored;
        let mut types = Types::default();
        (types.structs, types.components, types.enums) = (structs, components, enums);
        for (at, ty) in stored.types.into_iter().enumerate() {
            if ty.parts().iter().any(|part| part.index() >= at) || types.intern(ty) != TypeId::at(at) {
                return Err("the bytecode is invalid: its types are out of order".into());
            }
        }
        Ok(Self { files, strings, types, imports, globals, functions, behaviours, tests })
    }
}
