//! Indices into the tables of a module. Each table has its own type, so that they cannot be mixed up.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the entry at `index`.
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in the table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A type. Types are interned, so two are the same exactly when their ids are.
    TypeId;
    /// A struct's declaration.
    StructId;
    /// A component's declaration.
    ComponentId;
    /// An enum's declaration.
    EnumId;
    /// A function, handler, test or initialiser.
    FunctionId;
    /// A global variable or constant.
    GlobalId;
    /// A native, with the types at which the module calls it.
    ImportId;
    /// A string literal or the name of a local.
    StringId;
    /// A jump target, numbered within its function.
    Label;
    /// A source file.
    FileId;
}

impl FunctionId {
    /// The slot of the function as a value that has captured nothing.
    pub const fn to_value(self) -> u64 {
        (self.0 as u64) << 32
    }

    /// The function in the slot of a function value.
    #[inline]
    pub const fn of_value(slot: u64) -> Self {
        Self((slot >> 32) as u32)
    }
}
