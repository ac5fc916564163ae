//! Checks everything in a module but its instructions, so that the rest of the crate can index its tables freely.

use hashbrown::HashSet;

use crate::{FunctionId, Module, Type, TypeId, Types};

/// The most fields in a struct or a component, and the most parameters of a function or a native.
pub const MAX_FIELDS: usize = 250;
/// The most slots that one list of fields or parameters takes.
const MAX_SLOTS: usize = 4096;
/// The most types in a module, and the most slots that all of its structs take. Linking keeps tables of both.
const MAX_TYPES: usize = 1 << 14;
const MAX_DECLARED_SLOTS: usize = 1 << 22;
/// The most variants of an enum.
pub const MAX_VARIANTS: usize = 4000;
const LONGEST_TYPE_NAME: usize = 1000;

/// The result of validating a module's tables. An error says what is wrong with them.
type Valid = Result<(), &'static str>;

fn ensure(condition: bool, problem: &'static str) -> Valid {
    if condition { Ok(()) } else { Err(problem) }
}

fn check_row(types: &Types, members: impl ExactSizeIterator<Item = TypeId>) -> Valid {
    ensure(members.len() <= MAX_FIELDS, "a list of fields or parameters is too long")?;
    let mut slots = 0;
    for ty in members {
        exists(types, ty)?;
        slots += types.width(ty);
    }
    ensure(slots <= MAX_SLOTS, "a list of fields or parameters is too wide")
}

fn exists(types: &Types, ty: TypeId) -> Valid {
    ensure(types.contains(ty), "a type does not exist")
}

/// Checks that every id in a declaration names a type and the other way round, and that nothing is too large.
pub(crate) fn types(types: &Types) -> Valid {
    ensure(types.iter().len() <= MAX_TYPES, "there are too many types")?;
    for (id, ty) in types.iter() {
        ensure(!types.is_oversized(id), "a type is too large")?;
        let declared = match *ty {
            Type::Struct(id) => id.index() < types.structs.len(),
            Type::Enum(id) => id.index() < types.enums.len(),
            Type::Component(id) | Type::Settings(id, _) => id.index() < types.components.len(),
            _ => true,
        };
        ensure(declared, "a type has no declaration")?;
    }
    let records = types.structs.iter().chain(&types.components);
    let words =
        types.iter().filter_map(|(_, ty)| if let Type::Name(it) | Type::Event(it, _) = ty { Some(it) } else { None });
    let mut names = records.clone().map(|it| &it.name).chain(types.enums.iter().map(|it| &it.name)).chain(words);
    ensure(names.all(|name| name.len() <= LONGEST_TYPE_NAME), "the name of a type is longer than 1,000 bytes")?;
    for record in records {
        check_row(types, record.fields.iter().map(|field| field.ty))?;
    }
    let fields = types.structs.iter().flat_map(|record| &record.fields);
    ensure(fields.map(|field| types.width(field.ty)).sum::<usize>() <= MAX_DECLARED_SLOTS, "the structs are too wide")?;
    ensure(types.structs.iter().flat_map(|it| &it.fields).all(|field| !field.constant), "a struct has a const field")?;
    for declaration in &types.enums {
        ensure(!declaration.variants.is_empty(), "an enum has no variants")?;
        ensure(declaration.variants.len() <= MAX_VARIANTS, "an enum has too many variants")?;
        for &(_, payload) in &declaration.variants {
            exists(types, payload)?;
            ensure(matches!(types[payload], Type::Tuple(_)), "a payload is not a tuple")?;
        }
    }
    Ok(())
}

/// Checks a module's types, imports, functions and globals: their ids name something, and nothing is too large.
pub(crate) fn tables(module: &Module) -> Valid {
    let types = &module.types;
    self::types(types)?;
    for import in &module.imports {
        check_row(types, import.params.iter().copied())?;
        exists(types, import.result)?;
    }
    for function in &module.functions {
        check_row(types, function.params.iter().map(|&(_, ty)| ty))?;
        exists(types, function.result)?;
        ensure(function.params.iter().all(|(name, _)| name.index() < module.strings.len()), "a name does not exist")?;
        ensure(function.code.iter().all(|(_, span)| span.file.index() < module.files.len()), "a file does not exist")?;
    }
    module.globals.iter().try_for_each(|global| exists(types, global.ty))
}

/// Checks that everything that the host will call has the signature that it expects.
pub(crate) fn declarations(module: &mut Module) -> Valid {
    for at in 0..module.types.components.len() {
        module.types.intern(Type::Component(crate::ComponentId::at(at)));
    }
    let types = &module.types;
    let signed = |function: FunctionId, params: &[TypeId], result: TypeId| {
        let function = module.functions.get(function.index());
        let fits = function.is_some_and(|it| it.result == result && it.params.iter().map(|(_, ty)| ty).eq(params));
        ensure(fits, "a handler, test or initialiser has the wrong signature")
    };

    for (_, ty) in types.iter() {
        match ty {
            Type::Map(key, _) => ensure(types.is_key(*key), "a map's key can change")?,
            Type::Settings(id, fields) => {
                let declared = &types.components[id.index()].fields;
                let fits =
                    |&(at, ty): &(u32, _)| declared.get(at as usize).is_some_and(|it| it.ty == ty && !it.constant);
                ensure(fields.iter().all(fits), "settings do not fit their component")?;
            }
            _ => {}
        }
    }
    for field in types.structs.iter().chain(&types.components).flat_map(|record| &record.fields) {
        field.default.map_or(Ok(()), |default| signed(default, &[], field.ty))?;
    }
    let mut behaving = HashSet::new();
    for behaviour in &module.behaviours {
        let scripted = types.components.get(behaviour.component.index()).is_some_and(|record| !record.hosted);
        ensure(scripted && behaving.insert(behaviour.component), "a behaviour has no component of its own")?;
        ensure(behaviour.needs.iter().all(|id| id.index() < types.components.len()), "a sibling does not exist")?;
        for &(event, handler) in &behaviour.handlers {
            let Some(Type::Event(_, params)) = types.contains(event).then(|| &types[event]) else {
                return ensure(false, "a handler has no event");
            };
            let this = types.find(&Type::Component(behaviour.component));
            signed(handler, &this.into_iter().chain(params.iter().copied()).collect::<Vec<_>>(), TypeId::UNIT)?;
        }
    }
    module.globals.iter().try_for_each(|global| signed(global.init, &[], global.ty))?;
    module.tests.iter().try_for_each(|&(_, body)| signed(body, &[], TypeId::UNIT))
}
