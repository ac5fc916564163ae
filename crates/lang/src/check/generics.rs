//! Generic functions and types. Each is a template, which is checked anew for every list of types that it is used with.

use std::rc::Rc;

use hashbrown::HashMap;
use runewheel_vm::{Enum, EnumId, FunctionId, RecordType, Span, StructId, Type, TypeId};

use super::{Checked, Checker, Symbol};
use crate::ast::{self, Item};
use crate::effects::Role;
use crate::{Diagnostic, Reported};

/// The most instances that lead one to another, the most in all, and the most bytes in the name of one.
const DEEPEST: u32 = 32;
const MOST_INSTANCES: usize = 5000;
const LONGEST_NAME: usize = 900;
/// The most expressions of all instances together.
const MOST_WORK: usize = 2_000_000;

/// A template with types for its parameters.
pub(super) struct Instance<'a> {
    pub(super) arguments: Vec<(&'a str, TypeId)>,
    /// The instance as a script would write it, such as `Stack<int>`.
    name: String,
    /// The use, outside any template, that has led to this instance. Its errors are reported there.
    used_at: Span,
    depth: u32,
}

#[derive(Clone)]
pub(super) struct FunctionTemplate<'a> {
    pub(super) function: &'a ast::Function,
    /// The function's full name, without its own type arguments.
    pub(super) path: String,
    /// The type of `self`.
    pub(super) this: Option<TypeId>,
    /// For a method of a generic type, the instance of that.
    pub(super) outer: Option<Rc<Instance<'a>>>,
}

#[derive(Default)]
pub(super) struct Generics<'a> {
    pub(super) functions: Vec<FunctionTemplate<'a>>,
    /// The generic structs and enums, and the aliases.
    pub(super) types: Vec<&'a Item>,
    function_instances: HashMap<(usize, Vec<TypeId>), FunctionId>,
    type_instances: HashMap<(usize, Vec<TypeId>), TypeId>,
    /// The template and the arguments of each instance of a type.
    pub(super) origins: HashMap<TypeId, (usize, Vec<TypeId>)>,
    /// The instances of types whose fields or variants have yet to be read, while another's are being read.
    undefined: Option<Vec<(&'a Item, TypeId, Rc<Instance<'a>>)>>,
    /// The aliases that are being resolved.
    aliases: Vec<usize>,
    /// The expressions that have been checked in instances.
    pub(super) work: usize,
    is_exhausted: bool,
}

impl Item {
    /// The name and the type parameters of a struct, an enum or an alias.
    pub(super) fn head(&self) -> (&ast::Name, &[ast::Name]) {
        match self {
            Self::Struct(record) => (&record.name, &record.generics),
            Self::Enum(declaration) => (&declaration.name, &declaration.generics),
            Self::Alias(name, _) => (name, &[]),
            _ => unreachable!("no other item is a template of a type"),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn add_template(&mut self, function: &'a ast::Function, path: String, this: Option<TypeId>) -> usize {
        self.check_unique(function.generics.iter());
        self.generics.functions.push(FunctionTemplate { function, path, this, outer: self.instance.clone() });
        self.generics.functions.len() - 1
    }

    /// Runs `check` on code of an instance, if there is one. Its errors are moved to where that is used.
    pub(super) fn within<T>(&mut self, instance: Option<Rc<Instance<'a>>>, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, count) = (std::mem::replace(&mut self.instance, instance), self.errors.count());
        let checked = check(self);
        if let Some(instance) = std::mem::replace(&mut self.instance, outer) {
            for error in self.errors.split_off(count) {
                self.errors.push(match error.span.filter(|&span| span != instance.used_at) {
                    None => error,
                    Some(span) => {
                        let message = format!("`{}` does not work: {}", instance.name, error.message);
                        Diagnostic { span: Some(instance.used_at), message, ..error }
                            .note(format!("that is at {}", self.sources.place(span)))
                    }
                });
            }
        }
        checked
    }

    /// An instance that only gives type parameters their meanings.
    pub(super) fn sketch(&self, arguments: Vec<(&'a str, TypeId)>, name: String, span: Span) -> Rc<Instance<'a>> {
        let (used_at, depth) = self.instance.as_ref().map_or((span, 0), |it| (it.used_at, it.depth + 1));
        Rc::new(Instance { arguments, name, used_at, depth })
    }

    /// A new instance, unless there are too many. `outer` has the arguments of a method's type.
    fn new_instance(
        &mut self,
        path: &str,
        outer: Option<&Instance<'a>>,
        params: &'a [ast::Name],
        types: &[TypeId],
        span: Span,
    ) -> Checked<Rc<Instance<'a>>> {
        if self.generics.is_exhausted || (types.iter().any(|&ty| self.is_unknown(ty)) && !self.is_indexing()) {
            return Err(Reported);
        }
        let listed = Vec::from_iter(types.iter().map(|&ty| self.describe(ty))).join(", ");
        let name = if types.is_empty() { path.into() } else { format!("{path}<{listed}>") };
        let own = params.iter().map(|it| &*it.text).zip(types.iter().copied());
        let instance = self.sketch(own.chain(outer.iter().flat_map(|it| it.arguments.clone())).collect(), name, span);
        let count = self.generics.function_instances.len() + self.generics.type_instances.len();
        let problem = if instance.depth >= DEEPEST || instance.name.len() > LONGEST_NAME {
            "its types grow without end"
        } else if count >= MOST_INSTANCES || self.generics.work > MOST_WORK {
            "there are too many instances of generic functions and types"
        } else {
            return Ok(instance);
        };
        self.generics.is_exhausted = true;
        let bare = runewheel_vm::plain_name(path).split('<').next().unwrap_or(path);
        let error = Diagnostic::new(instance.used_at, format!("`{bare}` cannot be expanded: {problem}"));
        Err(self.errors.push(error.help("where a generic declaration uses itself, give it the same types")))
    }

    pub(super) fn function_instance(&mut self, template: usize, types: Vec<TypeId>, span: Span) -> Checked<FunctionId> {
        let key = (template, types);
        if let Some(&id) = self.generics.function_instances.get(&key) {
            return Ok(id);
        }
        let FunctionTemplate { function, path, this, outer } = self.generics.functions[template].clone();
        let instance = self.new_instance(&path, outer.as_deref(), &function.generics, &key.1, span)?;
        let name = instance.name.clone();
        let id = self.within(Some(instance), |checker| checker.add_function(name, function, this, Role::Function));
        self.generics.function_instances.insert(key, id);
        Ok(id)
    }

    /// The type that a generic struct or enum is with these arguments, or that an alias stands for.
    pub(super) fn type_instance(&mut self, template: usize, types: Vec<TypeId>, span: Span) -> Checked<TypeId> {
        let (item, key) = (self.generics.types[template], (template, types));
        let (name, params) = item.head();
        if let Some(&ty) = self.generics.type_instances.get(&key) {
            return Ok(ty);
        } else if params.len() != key.1.len() {
            let usage = Vec::from_iter(params.iter().map(|it| &*it.text)).join(", ");
            let error = Diagnostic::new(
                span,
                format!(
                    "`{}` takes {} type argument{}, not {}",
                    name.text,
                    params.len(),
                    if params.len() == 1 { "" } else { "s" },
                    key.1.len()
                ),
            );
            return Err(self
                .errors
                .push(error.or_help((!params.is_empty()).then(|| format!("it is `{}<{usage}>`", name.text)))));
        } else if let Item::Alias(name, ty) = item {
            return self.resolve_alias(template, name, ty);
        }
        let instance = self.new_instance(&self.qualified(name), None, params, &key.1, span)?;
        let (types, name) = (&mut self.module.types, instance.name.clone());
        let ty = if let Item::Struct(_) = item {
            types.structs.push(RecordType { name, ..RecordType::default() });
            Type::Struct(StructId::at(types.structs.len() - 1))
        } else {
            types.enums.push(Enum { name, ..Enum::default() });
            Type::Enum(EnumId::at(types.enums.len() - 1))
        };
        let ty = self.intern(ty);
        self.generics.origins.insert(ty, key.clone());
        self.generics.type_instances.insert(key, ty);
        self.define_instance(item, ty, instance);
        self.sized(ty, span)
    }

    /// Reads the fields or the variants of an instance, and of all that those lead to. A queue keeps the stack small.
    fn define_instance(&mut self, item: &'a Item, ty: TypeId, instance: Rc<Instance<'a>>) {
        if let Some(queue) = &mut self.generics.undefined {
            return queue.push((item, ty, instance));
        }
        self.generics.undefined = Some(vec![(item, ty, instance)]);
        while let Some((item, ty, instance)) = self.generics.undefined.as_mut().and_then(Vec::pop) {
            self.within(Some(instance), |this| match item {
                Item::Enum(declaration) => this.define_enum(declaration, ty),
                Item::Struct(record) => this.define_record(record, ty),
                _ => {}
            });
        }
        self.generics.undefined = None;
    }

    /// Resolves an alias, whose name then stands for the type itself.
    fn resolve_alias(&mut self, template: usize, name: &ast::Name, ty: &ast::Type) -> Checked<TypeId> {
        const MOST_NESTED: usize = 8;
        let resolved = if self.generics.aliases.contains(&template) {
            Err(self.error_with(
                name.span,
                format!("the type `{}` is made of itself", name.text),
                "only a struct or an enum can be",
            ))
        } else if self.generics.aliases.len() == MOST_NESTED {
            Err(self.error_with(
                name.span,
                format!("the type `{}` is needed through too many others", name.text),
                "move it above them",
            ))
        } else {
            self.generics.aliases.push(template);
            let resolved = self.within(None, |this| this.resolve(ty));
            self.generics.aliases.pop();
            resolved
        };
        let full = self.qualified(name);
        self.symbols[&full].0 = resolved.map_or(Symbol::Unreadable, Symbol::Type);
        resolved
    }
}
