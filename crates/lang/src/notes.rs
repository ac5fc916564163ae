//! What the compiler knows of the source that bytecode does not hold, and that a save needs to outlive an edit.

use hashbrown::HashMap;
use runewheel_vm::{ComponentId, FunctionId, Span};

use crate::{Outline, Sources};

/// By owner, and then by present name.
pub(crate) type FormerNames = HashMap<String, HashMap<String, Vec<String>>>;

/// Where each function's source is, and what has been renamed. The default knows nothing, as befits a bytecode file.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The braces around each function's body, by [`FunctionId`].
    pub(crate) bodies: Vec<Option<(Span, Span)>>,
    pub(crate) former_names: FormerNames,
    /// Those that are not methods or handlers, by their full names.
    pub(crate) functions: HashMap<String, FunctionId>,
    pub(crate) components: HashMap<ComponentId, Span>,
}

impl Notes {
    /// The outline of a function, which is read again from the `sources` that were compiled.
    ///
    /// `sites` are the places of its waits and its waiting calls, in the order in which the caller numbers them.
    pub fn outline(&self, sources: &Sources, function: FunctionId, sites: &[Span]) -> Outline {
        let braces = self.bodies.get(function.index()).copied().flatten();
        let body = braces.and_then(|(open, close)| Some((open, sources.between(open, close)?)));
        Outline::new(body, sites)
    }

    /// The function that `fn` declares with this full name, outside any type.
    pub fn function(&self, name: &str) -> Option<FunctionId> {
        self.functions.get(name).copied()
    }

    /// Where a component is declared, unless it is the host's.
    pub fn declaration(&self, component: ComponentId) -> Option<Span> {
        self.components.get(&component).copied()
    }

    /// The names that follow `was` in a field of the component or struct `owner`, or in a global if that is `""`.
    pub fn former_names(&self, owner: &str, name: &str) -> &[String] {
        self.former_names.get(owner).and_then(|fields| fields.get(name)).map_or(&[], |names| names)
    }
}
