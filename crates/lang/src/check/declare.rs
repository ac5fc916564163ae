//! Declarations. All are entered before any body is checked, so their order in the files does not matter.

use hashbrown::HashMap;
use runewheel_vm::{
    Behaviour, ComponentId, Enum, EnumId, Field, Function, FunctionId, Global, GlobalId, MAX_FIELDS, Op, Record,
    Rights, Span, StructId, Type, TypeId,
};

use super::{Checked, Checker, Code, Member, Progress, Symbol, Unit, all, host_event};
use crate::ast::{self, Item, TypeKind};
use crate::effects::{Facts, Role};
use crate::habits::help_for;
use crate::{Diagnostic, Reported};

impl<'a> Checker<'a> {
    pub(super) fn declare(&mut self, items: &'a [Item]) {
        self.declare_host();
        let types: Vec<_> = items.iter().map(|item| self.declare_type(item)).collect();
        // Whether a type can be a map's key depends on the enums in it.
        for (item, &ty) in items.iter().zip(&types) {
            if let (Item::Enum(declaration), Some(ty)) = (item, ty) {
                self.define_enum(declaration, ty);
            }
        }
        for item in items {
            if let Item::Event(name, params) = item {
                let params = self.param_types(params).into_iter().map(|(_, ty)| ty).collect();
                let ty = self.intern(Type::Event(name.text.clone(), params));
                let symbol = self.sized(ty, name.span).map_or(Symbol::Unreadable, Symbol::Event);
                self.define(name, symbol);
            }
        }
        for (item, ty) in items.iter().zip(types) {
            match (item, ty) {
                (Item::Struct(record) | Item::Component(record), Some(ty)) => self.define_record(record, ty),
                (Item::Global(global), _) => self.define_global(global),
                (Item::Function(function), _) => {
                    let id = self.add_function(function.name.text.clone(), function, None, Role::Function);
                    self.define(&function.name, Symbol::Function(id));
                }
                (Item::Test(test), _) => {
                    let id = self.add_function(format!("test \"{}\"", test.name.text), test, None, Role::Fiber);
                    self.module.tests.push((test.name.text.clone(), id));
                }
                _ => {}
            }
        }
        self.check_payload_keys(items);
    }

    fn declare_host(&mut self) {
        let interface = self.interface;
        interface.declare_components(&mut self.module.types).expect("the host's components fit a module that has none");
        for native in &interface.natives {
            self.natives.entry(&native.name).or_default().push(native);
        }
        let basics =
            ["int", "float", "bool", "string", "vec2", "vec3", "color", "Fiber"].into_iter().zip((0..).map(TypeId));
        let names = interface.vocabularies.keys().map(|&kind| (kind, Type::Name(kind.into())));
        let components =
            (0..).zip(&interface.components).map(|(id, (name, _))| (*name, Type::Component(ComponentId(id))));
        let hosted: Vec<_> = names.chain(components).map(|(name, ty)| (name, self.intern(ty))).collect();
        self.symbols.extend(basics.chain(hosted).map(|(name, ty)| (name, (Symbol::Type(ty), None))));
    }

    /// Gives a name its meaning. A script's name shadows the host's.
    fn define(&mut self, name: &'a ast::Name, symbol: Symbol) {
        match self.symbols.get(&*name.text) {
            Some(&(_, Some(first))) => self.duplicate(name, first),
            _ => _ = self.symbols.insert(&name.text, (symbol, Some(name.span))),
        }
    }

    fn duplicate(&mut self, name: &ast::Name, other: Span) {
        let (first, second) = (other.min(name.span), other.max(name.span));
        let note = format!("the other is at {}:{}:{}", self.module.files[first.file.index()], first.line, first.column);
        self.errors.push(
            Diagnostic::new(second, format!("`{}` is declared twice", name.text)).note(note).help("rename one of them"),
        );
    }

    fn check_unique<'n>(&mut self, names: impl Iterator<Item = &'n ast::Name>) {
        let mut seen = HashMap::new();
        for name in names.filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.duplicate(name, first);
            }
        }
    }

    /// The first of `items`, up to as many as there may be.
    fn limited<T>(&mut self, items: &'a [T], what: &str, span: impl Fn(&T) -> Span) -> &'a [T] {
        if let Some(extra) = items.get(MAX_FIELDS) {
            self.error(span(extra), format!("there cannot be more than {MAX_FIELDS} {what}"));
        }
        &items[..items.len().min(MAX_FIELDS)]
    }

    fn declare_type(&mut self, item: &'a Item) -> Option<TypeId> {
        let types = &mut self.module.types;
        let record = |name: &ast::Name| Record { name: name.text.clone(), ..Record::default() };
        let (name, ty) = match item {
            Item::Component(ast::Record { name, .. }) if self.interface.components.is_empty() => {
                self.error_with(name.span, "there are no components outside a game", "use a `struct`");
                (name, None)
            }
            Item::Broken(name) => (name, None),
            Item::Component(ast::Record { name, .. }) => {
                types.components.push(record(name));
                (name, Some(Type::Component(ComponentId::at(types.components.len() - 1))))
            }
            Item::Struct(ast::Record { name, .. }) => {
                types.structs.push(record(name));
                (name, Some(Type::Struct(StructId::at(types.structs.len() - 1))))
            }
            Item::Enum(ast::Enum { name, .. }) => {
                types.enums.push(Enum { name: name.text.clone(), variants: Vec::new() });
                (name, Some(Type::Enum(EnumId::at(types.enums.len() - 1))))
            }
            _ => return None,
        };
        let ty = ty.map(|ty| self.intern(ty));
        self.define(name, ty.map_or(Symbol::Unreadable, Symbol::Type));
        ty
    }

    fn define_enum(&mut self, declaration: &'a ast::Enum, ty: TypeId) {
        let Type::Enum(id) = *self.kind(ty) else { unreachable!("declared as an enum") };
        self.check_unique(
            declaration.variants.iter().map(|(name, _)| name).chain(declaration.methods.iter().map(|it| &it.name)),
        );
        if declaration.variants.is_empty() {
            self.error(declaration.name.span, "an enum needs at least one variant");
        }
        for (name, parts) in &declaration.variants {
            let parts = parts.iter().map(|part| self.ty(part)).collect();
            let payload = self.intern(Type::Tuple(parts));
            let payload = self.sized(payload, name.span).unwrap_or(TypeId::UNIT);
            self.module.types.enums[id.index()].variants.push((name.text.clone(), payload));
        }
        self.add_methods(&declaration.name, &declaration.methods, ty);
    }

    /// Checks again the maps that enums mention, now that every enum is complete.
    fn check_payload_keys(&mut self, items: &'a [Item]) {
        for item in items {
            let Item::Enum(ast::Enum { variants, methods, .. }) = item else { continue };
            let signatures = methods.iter().flat_map(|it| it.params.iter().map(|param| &param.ty).chain(&it.result));
            variants.iter().flat_map(|(_, parts)| parts).chain(signatures).for_each(|ty| _ = self.ty(ty));
        }
    }

    fn define_record(&mut self, record: &'a ast::Record, ty: TypeId) {
        let others = record.needs.iter().map(|it| &it.name).chain(record.methods.iter().map(|it| &it.name));
        self.check_unique(record.fields.iter().map(|it| &it.name).chain(others));
        let is_component = matches!(self.kind(ty), Type::Component(_));
        let mut fields = Vec::new();
        for ast::Field { name, constant, ty, default } in self.limited(&record.fields, "fields", |it| it.name.span) {
            let ty = self.ty(ty);
            let has_default = default.is_some() || (is_component && self.empty_value(ty, name.span).is_some());
            let default = has_default.then(|| {
                let function = format!("default {}.{}", record.name.text, name.text);
                self.add_unit(function, Vec::new(), ty, Code::Default(default.as_ref()), Role::Constant, name.span)
            });
            fields.push(Field { name: name.text.clone(), ty, constant: *constant, default });
        }
        self.add_methods(&record.name, &record.methods, ty);
        match *self.kind(ty) {
            Type::Struct(id) => self.module.types.structs[id.index()].fields = fields,
            Type::Component(id) => {
                self.module.types.components[id.index()].fields = fields;
                self.define_behaviour(record, id, ty);
            }
            _ => unreachable!("declared as a struct or a component"),
        }
    }

    fn add_methods(&mut self, owner: &ast::Name, methods: &'a [ast::Function], ty: TypeId) {
        for method in methods {
            let id =
                self.add_function(format!("{}.{}", owner.text, method.name.text), method, Some(ty), Role::Function);
            self.members.entry(ty).or_default().insert(&method.name.text, Member::Method(id));
        }
    }

    fn define_behaviour(&mut self, record: &'a ast::Record, component: ComponentId, ty: TypeId) {
        let mut behaviour = Behaviour { component, needs: Vec::new(), handlers: Vec::new() };
        for need in &record.needs {
            let sibling = match self.ty(&need.ty) {
                sibling if let &Type::Component(id) = self.kind(sibling) => {
                    behaviour.needs.push(id);
                    sibling
                }
                other => {
                    if !self.is_unknown(other) {
                        self.error(need.ty.span, format!("`needs` takes a component, not {}", self.describe(other)));
                    }
                    self.unknown()
                }
            };
            self.members.entry(ty).or_default().insert(&need.name.text, Member::Needs(sibling));
        }
        self.check_unique(record.handlers.iter().map(|it| &it.name));
        for handler in &record.handlers {
            let event = self.handled_event(&handler.name);
            let name = format!("{}.on {}", record.name.text, handler.name.text);
            let id = self.add_function(name, handler, Some(ty), event.map_or(Role::Function, |(_, role)| role));
            if let Ok((event, _)) = event {
                self.fit_handler(id, handler, event);
                behaviour.handlers.push((event, id));
            }
        }
        self.module.behaviours.push(behaviour);
    }

    fn handled_event(&mut self, name: &ast::Name) -> Checked<(TypeId, Role)> {
        let hosted = self.interface.events.iter().find(|event| event.name == name.text);
        match (self.symbols.get(&*name.text), hosted) {
            (Some(&(Symbol::Event(ty), _)), _) => Ok((ty, Role::Fiber)),
            (_, Some(event)) => {
                let params =
                    event.params.iter().filter_map(|(_, shape)| shape.resolve(&mut self.module.types, &[None; 2]));
                let ty = Type::Event(host_event(event.name), params.collect());
                let role = match event.rights {
                    Rights::Waits => Role::Fiber,
                    Rights::Acts => Role::Immediate,
                    Rights::Draws => Role::Draw,
                };
                Ok((self.intern(ty), role))
            }
            (Some((Symbol::Unreadable, _)), _) => Err(Reported),
            _ => Err(self.errors.report(|| {
                let declared =
                    self.symbols.iter().filter(|(_, it)| matches!(it.0, Symbol::Event(_))).map(|(name, _)| *name);
                let hosted = || self.interface.events.iter().map(|event| event.name);
                let help = format!(
                    "declare it with `event {}`, or handle one of: {}",
                    name.text,
                    hosted().collect::<Vec<_>>().join(", ")
                );
                Diagnostic::new(name.span, format!("there is no event `{}`", name.text))
                    .suggest(&name.text, declared.chain(hosted()))
                    .or_help(Some(help))
            })),
        }
    }

    /// Holds a handler's parameters to its event's. It may leave out those at the end.
    fn fit_handler(&mut self, id: FunctionId, handler: &ast::Function, event: TypeId) {
        let expected = self.module.types.members(event).unwrap_or_default().to_vec();
        let found: Vec<_> = self.module.functions[id.index()].params[1..].iter().map(|&(_, ty)| ty).collect();
        if !expected.starts_with(&found) && !found.iter().chain(&expected).any(|&ty| self.is_unknown(ty)) {
            let listed = expected.iter().map(|&ty| self.describe(ty)).collect::<Vec<_>>().join(", ");
            self.error(
                handler.name.span,
                format!("the parameters do not fit the event `{}({listed})`", handler.name.text),
            );
        }
        let unused = self.string_id("_");
        self.module.functions[id.index()].params.extend(expected.iter().skip(found.len()).map(|&ty| (unused, ty)));
    }

    fn define_global(&mut self, global: &'a ast::Global) {
        let (id, name, constant) = (GlobalId::at(self.module.globals.len()), &global.name, global.constant);
        let ty = global.ty.as_ref().map(|ty| self.ty(ty));
        let (code, ty) = (Code::Global(id, &global.value, ty.is_some()), ty.unwrap_or(TypeId::UNIT));
        let (keyword, role) = if constant { ("const", Role::Constant) } else { ("var", Role::Variable) };
        let init = self.add_unit(format!("{keyword} {}", name.text), Vec::new(), ty, code, role, name.span);
        self.module.globals.push(Global { name: name.text.clone(), ty, constant, init });
        self.define(name, Symbol::Global(id));
    }

    fn param_types(&mut self, params: &'a [ast::Param]) -> Vec<(&'a str, TypeId)> {
        self.check_unique(params.iter().map(|it| &it.name));
        self.limited(params, "parameters", |it| it.name.span)
            .iter()
            .map(|it| (&*it.name.text, self.ty(&it.ty)))
            .collect()
    }

    fn add_function(
        &mut self,
        name: String,
        function: &'a ast::Function,
        this: Option<TypeId>,
        role: Role,
    ) -> FunctionId {
        let params = this.map(|ty| ("self", ty)).into_iter().chain(self.param_types(&function.params)).collect();
        let result = function.result.as_ref().map_or(TypeId::UNIT, |ty| self.ty(ty));
        self.add_unit(name, params, result, Code::Function(function, this), role, function.name.span)
    }

    fn add_unit(
        &mut self,
        name: String,
        params: Vec<(&str, TypeId)>,
        result: TypeId,
        code: Code<'a>,
        role: Role,
        span: Span,
    ) -> FunctionId {
        let params = params.into_iter().map(|(name, ty)| (self.string_id(name), ty)).collect();
        self.module.functions.push(Function { name, params, result, code: vec![(Op::Trap, span)] });
        self.units.push(Unit { code, role, span, progress: Progress::Waiting });
        self.facts.push(Facts::default());
        FunctionId::at(self.units.len() - 1)
    }

    /// The type that is written, or the unknown type after an error.
    pub(super) fn ty(&mut self, ty: &ast::Type) -> TypeId {
        self.resolve(ty).unwrap_or_else(|_| self.unknown())
    }

    fn resolve(&mut self, ty: &ast::Type) -> Checked<TypeId> {
        let resolved = match &ty.kind {
            TypeKind::Named(name) => return self.named_type(name),
            TypeKind::Optional(payload) => Type::Optional(self.resolve(payload)?),
            TypeKind::Tuple(members) => Type::Tuple(all(members.iter().map(|it| self.resolve(it)))?),
            TypeKind::List(element) => Type::List(self.resolve(element)?),
            TypeKind::Map(key, value) => {
                let (found, value) = (self.resolve(key), self.resolve(value));
                Type::Map(self.key(found?, key.span)?, value?)
            }
            TypeKind::Function(params, result) => {
                let params = all(params.iter().map(|it| self.resolve(it)))?;
                Type::Function(params, result.as_ref().map_or(Ok(TypeId::UNIT), |result| self.resolve(result))?)
            }
        };
        let resolved = self.intern(resolved);
        self.sized(resolved, ty.span)
    }

    pub(super) fn key(&mut self, ty: TypeId, span: Span) -> Checked<TypeId> {
        if self.module.types.is_key(ty) {
            return Ok(ty);
        }
        let message = format!("{} cannot be a map's key", self.describe(ty));
        Err(self.error_with(span, message, "a key is a value that cannot change, such as an int, a string or a tuple"))
    }

    pub(super) fn named_type(&mut self, name: &ast::Name) -> Checked<TypeId> {
        match self.symbols.get(&*name.text) {
            Some(&(Symbol::Type(ty), _)) => Ok(ty),
            Some((Symbol::Unreadable, _)) => Err(Reported),
            _ => Err(self.errors.report(|| {
                let types =
                    self.symbols.iter().filter(|(_, it)| matches!(it.0, Symbol::Type(_))).map(|(name, _)| *name);
                Diagnostic::new(name.span, format!("there is no type `{}`", name.text))
                    .or_help(help_for(&name.text))
                    .suggest(&name.text, types)
            })),
        }
    }
}
