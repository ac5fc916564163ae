//! Declarations. All are entered before any body is checked, so their order in the files does not matter.

use hashbrown::HashMap;
use runewheel_vm::{
    Behaviour, ComponentId, Enum, EnumId, Field, FunctionId, Global, GlobalId, Kind, MAX_FIELDS, MAX_VARIANTS, PRIVATE,
    RecordType, Rights, Span, StructId, Type, TypeId, plain_name,
};

use super::arguments::{Callable, Parameter};
use super::units::Code;
use super::{Checked, Checker, Member, Symbol, host_event};
use crate::ast::{self, Item};
use crate::effects::Role;
use crate::habits::event_for;
use crate::{Diagnostic, Migration, Reported};

/// The most parameters of a function or an event, and the most arguments of a native.
pub(super) const MAX_PARAMS: usize = 100;

impl<'a> Checker<'a> {
    pub(super) fn declare(&mut self, items: &'a [Item]) {
        self.declare_host();
        let types: Vec<_> = items.iter().map(|item| self.declare_type(item)).collect();
        for (template, item) in self.generics.types.clone().into_iter().enumerate() {
            if let Item::Alias(name, _) = item
                && name.span.file != self.prelude
                && matches!(self.symbol(name), Some(Symbol::GenericType(it)) if it == template)
            {
                _ = self.type_instance(template, Vec::new(), name.span);
            }
        }
        // Whether a type can be a map's key depends on the enums in it.
        for (item, &ty) in items.iter().zip(&types) {
            if let (Item::Enum(declaration), Some(ty)) = (item, ty) {
                self.define_enum(declaration, ty);
            }
        }
        for item in items {
            if let Item::Event(ast::Event { name, params, .. }) = item {
                if self.interface.events.iter().any(|event| event.is_reserved && event.name == name.text) {
                    self.error_with(
                        name.span,
                        format!("this event would hide the engine's `on {}`", name.text),
                        "rename it",
                    );
                }
                let params = self.declare_params(&self.qualified(name), params);
                let ty = self.intern(Type::Event(self.qualified(name), params.iter().map(|it| it.ty).collect()));
                self.parameters.insert(Callable::Event(ty), params.into());
                let symbol = self.sized(ty, name.span).map_or(Symbol::Unreadable, Symbol::Event);
                self.define(name, symbol);
            }
        }
        for (item, ty) in items.iter().zip(types) {
            match (item, ty) {
                (Item::Struct(record) | Item::Component(record), Some(ty)) => self.define_record(record, ty),
                (Item::Global(global), _) => self.define_global(global),
                (Item::Function(function), _) if self.is_template(&function.name, &function.generics) => {
                    let template = self.add_template(function, self.qualified(&function.name), None);
                    self.define(&function.name, Symbol::GenericFunction(template));
                }
                (Item::Function(function), _) => {
                    let id = self.add_function(self.qualified(&function.name), function, None, Role::Function);
                    self.define(&function.name, Symbol::Function(id));
                }
                (Item::Migration(body), _) => {
                    let ast::Name { text, span } = &body.name;
                    let name = self.namespace(*span).qualify(&format!("migration {text}"));
                    let function = self.add_function(name, body, None, Role::Migration);
                    self.notes.migrations.push(Migration { version: text.clone(), span: *span, function });
                }
                (Item::Test(test, save), _) => {
                    let title = self.qualified(&test.name);
                    let id = self.add_function(format!("test \"{title}\""), test, None, Role::Test);
                    self.module.tests.push((title, id));
                    self.notes.test_saves.extend(save.as_ref().map(|path| (id, path.text.clone(), path.span)));
                }
                _ => {}
            }
        }
        self.check_unique(
            items.iter().filter_map(|it| if let Item::Test(test, _) = it { Some(&test.name) } else { None }),
        );
        self.check_unique(
            items.iter().filter_map(|it| if let Item::Migration(body) = it { Some(&body.name) } else { None }),
        );
        self.check_private_names();
    }

    /// Whether a declaration is only checked and compiled where it is used.
    fn is_template(&self, name: &ast::Name, generics: &[ast::Name]) -> bool {
        !generics.is_empty() || name.span.file == self.prelude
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
        self.host_types.extend(basics.clone().chain(hosted.iter().copied()));
        self.symbols.extend(basics.chain(hosted).map(|(name, ty)| (name.into(), (Symbol::Type(ty), None))));
    }

    /// Gives a name its meaning. A script's name shadows the host's.
    fn define(&mut self, name: &'a ast::Name, symbol: Symbol) {
        let full = self.qualified(name);
        match self.symbols.get(&full) {
            // A declaration that could not be read may not have been one.
            Some(&(Symbol::Unreadable, _)) => {}
            Some(&(_, Some(_))) if matches!(symbol, Symbol::Unreadable) => {}
            Some(&(_, Some(first))) => self.duplicate(name, first),
            _ => _ = self.symbols.insert(full, (symbol, Some(name.span))),
        }
    }

    fn duplicate(&mut self, name: &ast::Name, other: Span) {
        let first = other.min(name.span);
        let second = other.max(name.span);
        let note = format!("the other is at {}", self.sources.place(first));
        self.errors.push(
            Diagnostic::new(second, format!("`{}` is declared twice", name.text)).note(note).help("rename one of them"),
        );
    }

    pub(super) fn check_unique<'n>(&mut self, names: impl Iterator<Item = &'n ast::Name>) {
        let mut seen = HashMap::new();
        for name in names.filter(|name| name.text != "_") {
            if let Some(first) = seen.insert((self.namespace(name.span).owner(), &name.text), name.span) {
                self.duplicate(name, first);
            }
        }
    }

    /// The first `most` of `items`. Any more are an error.
    fn limited<T>(&mut self, items: &'a [T], most: usize, what: &str, span: fn(&T) -> Span) -> &'a [T] {
        if let Some(extra) = items.get(most) {
            self.error(span(extra), format!("there cannot be more than {most} {what}"));
        }
        &items[..items.len().min(most)]
    }

    fn declare_type(&mut self, item: &'a Item) -> Option<TypeId> {
        if matches!(item, Item::Alias(..))
            || (matches!(item, Item::Struct(_) | Item::Enum(_)) && self.is_template(item.head().0, item.head().1))
        {
            self.check_unique(item.head().1.iter());
            self.generics.types.push(item);
            self.define(item.head().0, Symbol::GenericType(self.generics.types.len() - 1));
            return None;
        }
        let full =
            if let Item::Struct(_) | Item::Enum(_) = item { self.qualified(item.head().0) } else { String::new() };
        let types = &mut self.module.types;
        let record = |name| RecordType { name, ..RecordType::default() };
        let (name, ty) = match item {
            Item::Component(ast::RecordDeclaration { name, .. }) if self.interface.components.is_empty() => {
                self.error_with(name.span, "there are no components outside a game", "use a `struct`");
                (name, None)
            }
            Item::Broken(name) => (name, None),
            Item::Component(ast::RecordDeclaration { name, .. }) => {
                types.components.push(record(name.text.clone()));
                (name, Some(Type::Component(ComponentId::at(types.components.len() - 1))))
            }
            Item::Struct(ast::RecordDeclaration { name, .. }) => {
                types.structs.push(record(full));
                (name, Some(Type::Struct(StructId::at(types.structs.len() - 1))))
            }
            Item::Enum(ast::Enum { name, .. }) => {
                types.enums.push(Enum { name: full, ..Enum::default() });
                (name, Some(Type::Enum(EnumId::at(types.enums.len() - 1))))
            }
            _ => return None,
        };
        let ty = ty.map(|ty| self.intern(ty)).and_then(|ty| self.sized(ty, name.span).ok());
        let symbol = ty.map_or(Symbol::Unreadable, Symbol::Type);
        self.define(name, symbol);
        if let Item::Component(_) = item {
            if name.text.starts_with(char::is_lowercase) {
                let help = "start it with a capital; in a breed, small letters are for keys such as `parent`";
                self.error_with(name.span, "a component's name cannot start with a small letter", help);
            }
            // A component's name is global, as those of the game's own types are.
            let games = self.symbols.get(&name.text).filter(|it| matches!(it.0, Symbol::Type(_))).and_then(|it| it.1);
            let other = self.components.insert(&name.text, (symbol, name.span)).map(|(_, span)| span).or(games);
            if let Some(other) = other.filter(|&other| other != name.span) {
                self.duplicate(name, other);
            }
        }
        ty
    }

    pub(super) fn define_enum(&mut self, declaration: &'a ast::Enum, ty: TypeId) {
        let Type::Enum(id) = *self.kind(ty) else { unreachable!("declared as an enum") };
        let names = declaration.variants.iter().map(|it| &it.name).chain(declaration.methods.iter().map(|it| &it.name));
        self.index_members(ty, names.clone());
        self.check_unique(names);
        if declaration.variants.is_empty() {
            self.error(declaration.name.span, "an enum needs at least one variant");
        }
        for (tag, ast::Variant { name, values, .. }) in
            (0..).zip(self.limited(&declaration.variants, MAX_VARIANTS, "variants", |it| it.name.span))
        {
            let parts: Vec<_> = values.iter().map(|value| self.ty(&value.ty)).collect();
            let owner = format!("{}.{}", self.describe(ty), name.text);
            let defaults = values.iter().zip(&parts).enumerate().map(|(at, (value, &ty))| {
                value.default.as_ref()?;
                let label = if value.name.text.is_empty() { at.to_string() } else { value.name.text.clone() };
                Some(self.add_default(Kind::Field.inside(&owner, &label), ty, Code::Default(value)))
            });
            let params = Vec::from_iter(defaults).into_iter().zip(values).zip(&parts);
            let params = params.map(|((default, value), &ty)| Parameter {
                name: &value.name.text,
                span: value.name.span,
                ty,
                default,
            });
            self.parameters.insert(Callable::Variant(ty, tag), params.collect());
            self.check_unique(values.iter().map(|it| &it.name).filter(|it| !it.text.is_empty()));
            self.module.types.enums[id.index()]
                .labels
                .push(values.iter().take(MAX_FIELDS).map(|it| it.name.text.clone()).collect());
            let payload = self.intern(Type::Tuple(parts));
            let payload = self.sized(payload, name.span).unwrap_or(TypeId::UNIT);
            self.module.types.enums[id.index()].variants.push((name.text.clone(), payload));
            self.members.entry(ty).or_default().insert(&name.text, Member::Variant(tag, payload));
            self.enums.entry(&name.text).or_insert(ty);
        }
        self.add_methods(&declaration.methods, ty);
    }

    /// Checks that no file gives one name to both a private declaration and another.
    fn check_private_names(&mut self) {
        let clashes = self.symbols.iter().filter_map(|(full, &(_, span))| {
            let ((public, _), span) = full.rsplit_once(PRIVATE).zip(span)?;
            let other = self.symbols.get(public)?.1.filter(|other| other.file == span.file)?;
            Some((ast::Name { text: plain_name(public).into(), span }, other))
        });
        Vec::from_iter(clashes).into_iter().for_each(|(name, other)| self.duplicate(&name, other));
    }

    pub(super) fn define_record(&mut self, record: &'a ast::RecordDeclaration, ty: TypeId) {
        let others = record.needs.iter().map(|it| &it.name).chain(record.methods.iter().map(|it| &it.name));
        let names = record.fields.iter().map(|it| &it.name).chain(others);
        self.index_members(ty, names.clone());
        self.check_unique(names);
        let is_component = matches!(self.kind(ty), Type::Component(_));
        let (owner, mut fields) = (self.describe(ty), Vec::new());
        for field in self.limited(&record.fields, MAX_FIELDS, "fields", |it| it.name.span) {
            let ast::Field { name, constant, ty, default, .. } = field;
            let ty = self.ty(ty);
            let may_be_empty = is_component || matches!(self.kind(ty), Type::Optional(_));
            let has_default = default.is_some() || (may_be_empty && self.empty_value(ty, name.span).is_some());
            let default = has_default.then(|| {
                let function = format!("default {owner}.{}", name.text);
                self.add_unit(function, Vec::new(), ty, Code::Default(field), Role::Constant)
            });
            fields.push(Field { name: name.text.clone(), ty, constant: *constant, default });
        }
        self.check_width(fields.iter().map(|field| field.ty), "fields", record.name.span);
        self.add_methods(&record.methods, ty);
        match *self.kind(ty) {
            Type::Struct(id) => self.module.types.structs[id.index()].fields = fields,
            Type::Component(id) => {
                self.module.types.components[id.index()].fields = fields;
                self.define_behaviour(record, id, ty);
            }
            _ => unreachable!("declared as a struct or a component"),
        }
    }

    fn add_methods(&mut self, methods: &'a [ast::Function], ty: TypeId) {
        for method in methods {
            let path = format!("{}.{}", self.describe(ty), method.name.text);
            // A generic type's method is only checked if it is used, since not every one need suit every type.
            let member = match self.instance.is_none() && method.generics.is_empty() {
                true => Member::Method(self.add_function(path, method, Some(ty), Role::Function)),
                false => Member::GenericMethod(self.add_template(method, path, Some(ty))),
            };
            self.members.entry(ty).or_default().insert(&method.name.text, member);
        }
    }

    fn define_behaviour(&mut self, record: &'a ast::RecordDeclaration, component: ComponentId, ty: TypeId) {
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
        if !matches!(self.look_up(name), Some((Symbol::Event(_), _))) {
            self.index_handler(name);
        }
        match (self.symbol(name), hosted) {
            (Some(Symbol::Event(ty)), _) => Ok((ty, Role::Fiber)),
            (_, Some(event)) => {
                let params =
                    event.params.iter().filter_map(|(_, pattern)| pattern.resolve(&mut self.module.types, &[None; 2]));
                let ty = Type::Event(host_event(event.name), params.collect());
                let role = match event.rights {
                    Rights::Waits => Role::Fiber,
                    Rights::Acts => Role::Immediate,
                    Rights::Draws => Role::Draw,
                };
                Ok((self.intern(ty), role))
            }
            (Some(Symbol::Unreadable), _) => Err(Reported),
            _ => Err(self.report(|this| {
                let declared = this.symbol_names(name.span, |symbol| matches!(symbol, Symbol::Event(_)));
                let hosted: Vec<_> = this.interface.events.iter().map(|event| event.name).collect();
                let help = format!("declare it with `event {}`, or handle one of: {}", name.text, hosted.join(", "));
                let usual = event_for(&name.text).filter(|event| hosted.contains(event));
                Diagnostic::new(name.span, format!("there is no event `{}`", name.text))
                    .or_help(this.elsewhere(name))
                    .or_help(usual.map(|event| format!("write `on {event}`")))
                    .suggest(&name.text, declared.chain(hosted))
                    .or_help(Some(help))
            })),
        }
    }

    /// Checks a handler's parameters against its event's. The handler may leave out those at the end.
    fn fit_handler(&mut self, id: FunctionId, handler: &ast::Function, event: TypeId) {
        let expected = self.module.types.members(event).unwrap_or_default().to_vec();
        let found: Vec<_> = self.module.functions[id.index()].params[1..].iter().map(|&(_, ty)| ty).collect();
        if !expected.starts_with(&found) && !found.iter().chain(&expected).any(|&ty| self.is_unknown(ty)) {
            let listed = expected.iter().map(|&ty| self.describe(ty)).collect::<Vec<_>>().join(", ");
            let message = format!("the parameters do not fit the event `{}({listed})`", handler.name.text);
            let mut pairs = found.iter().zip(&expected).filter(|(own, wanted)| own != wanted);
            let hidden =
                pairs.find_map(|(&own, &wanted)| Some(self.describe(own)).filter(|it| *it == self.describe(wanted)));
            let help = hidden.map_or("a handler takes the event's parameters, or the first of them".into(), |name| {
                format!(
                    "this game's own `{name}` hides the engine's `{name}`; rename it, and keep saves with `was {name}`"
                )
            });
            self.error_with(handler.name.span, message, &help);
        }
        let unused = self.string_id("_");
        self.module.functions[id.index()].params.extend(expected.iter().skip(found.len()).map(|&ty| (unused, ty)));
    }

    fn define_global(&mut self, global: &'a ast::Global) {
        let id = GlobalId::at(self.module.globals.len());
        let name = &global.name;
        let constant = global.constant;
        // Unless it is stated, the type is known once the value has been checked.
        let ty = global.ty.as_ref().map_or(TypeId::UNIT, |ty| self.ty(ty));
        let (keyword, role) = if constant { ("const", Role::Constant) } else { ("var", Role::Variable) };
        let full = self.qualified(name);
        let init = self.add_unit(format!("{keyword} {full}"), Vec::new(), ty, Code::Global(id, global), role);
        self.module.globals.push(Global { name: full, ty, constant, init });
        self.define(name, Symbol::Global(id));
    }

    fn declare_params(&mut self, owner: &str, params: &'a [ast::Param]) -> Vec<Parameter<'a>> {
        self.check_unique(params.iter().map(|it| &it.name));
        let params = self.limited(params, MAX_PARAMS, "parameters", |it| it.name.span);
        let declare = |ast::Param { name, ty, default }: &'a ast::Param| {
            let ty = self.ty(ty);
            let default = default.as_ref().map(|value| {
                self.add_unit(
                    format!("default {owner}.{}", name.text),
                    Vec::new(),
                    ty,
                    Code::Local(name, value),
                    Role::Constant,
                )
            });
            Parameter { name: &name.text, span: name.span, ty, default }
        };
        params.iter().map(declare).collect()
    }

    pub(super) fn add_function(
        &mut self,
        name: String,
        function: &'a ast::Function,
        this: Option<TypeId>,
        role: Role,
    ) -> FunctionId {
        let declared = self.declare_params(&name, &function.params);
        let mut params = Vec::from_iter(declared.iter().map(|it| (it.name, it.ty)));
        self.check_width(params.iter().map(|&(_, ty)| ty), "parameters", function.name.span);
        params.splice(..0, this.map(|ty| ("self", ty)));
        let result = function.result.as_ref().map_or(TypeId::UNIT, |ty| self.ty(ty));
        let id = self.add_unit(name, params, result, Code::Function(function, this), role);
        self.parameters.insert(Callable::Function(id), declared.into());
        id
    }
}
