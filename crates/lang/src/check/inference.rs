//! Infers the type arguments of a generic function, struct or variant from what it is given and where it stands.

use runewheel_vm::{CompactSort, Span, Type, TypeId};

use super::arguments::{Callable, Given};
use super::closures::Wanted;
use super::generics::FunctionTemplate;
use super::{Checked, Checker, Symbol, all};
use crate::ast::{self, ExprKind, Item, TypeKind};
use crate::tree::Expr;
use crate::{Diagnostic, Reported};

/// The type parameters of one use of a template, and what is known of each.
struct Inference<'a> {
    /// The template's name.
    name: &'a str,
    params: &'a [ast::Name],
    /// The arguments of the type that a method belongs to.
    outer: Vec<(&'a str, TypeId)>,
    found: Vec<Option<TypeId>>,
    /// What the place of the use suggests.
    hinted: Vec<Option<TypeId>>,
    span: Span,
}

impl<'a> Inference<'a> {
    fn new(name: &'a ast::Name, params: &'a [ast::Name], span: Span) -> Self {
        Self {
            name: &name.text,
            params,
            outer: Vec::new(),
            found: vec![None; params.len()],
            hinted: vec![None; params.len()],
            span,
        }
    }

    fn position(&self, ty: &ast::Type) -> Option<usize> {
        let TypeKind::Named(name, arguments) = &ty.kind else { return None };
        self.params.iter().position(|it| it.text == name.text && arguments.is_empty())
    }

    fn known(&self, at: usize) -> Option<TypeId> {
        self.found[at].or(self.hinted[at])
    }

    /// Whether every type parameter in a type is known.
    fn is_settled(&self, ty: &ast::Type) -> bool {
        self.position(ty)
            .map_or_else(|| parts(ty).into_iter().all(|it| self.is_settled(it)), |at| self.known(at).is_some())
    }
}

fn parts(ty: &ast::Type) -> Vec<&ast::Type> {
    match &ty.kind {
        TypeKind::Named(_, parts) | TypeKind::Tuple(parts) => parts.iter().collect(),
        TypeKind::Optional(only) | TypeKind::List(only) | TypeKind::Set(only) => vec![only],
        TypeKind::Range(first, second) | TypeKind::Map(first, second) => vec![first, second],
        TypeKind::Function(params, result) => params.iter().chain(result.as_deref()).collect(),
    }
}

impl<'a> Checker<'a> {
    /// Finds in `actual` what the type parameters of a `written` type stand for.
    fn unify(&self, inference: &mut Inference<'a>, written: &ast::Type, actual: TypeId) {
        let found = match (&written.kind, self.kind(actual)) {
            _ if let Some(at) = inference.position(written) => {
                let is_wider = (inference.found[at], actual) == (Some(TypeId::INT), TypeId::FLOAT);
                if (inference.found[at].is_none() || is_wider) && !self.has_bare_none(actual) {
                    inference.found[at] = Some(actual);
                }
                return;
            }
            (TypeKind::Optional(_), Type::Optional(TypeId::UNIT)) => return,
            (TypeKind::Optional(_), &Type::Optional(only))
            | (TypeKind::List(_), &Type::List(only))
            | (TypeKind::Range(..), &Type::Range(only)) => vec![only],
            (TypeKind::Optional(_), _) => vec![actual],
            (TypeKind::Map(..) | TypeKind::Set(_), &Type::Map(key, value)) => vec![key, value],
            (TypeKind::Tuple(_), Type::Tuple(members)) => members.clone(),
            (TypeKind::Function(written, _), Type::Function(params, result)) if written.len() == params.len() => {
                [&params[..], &[*result]].concat()
            }
            (TypeKind::Named(name, _), _) if self.is_instance_of(name, actual) => {
                self.generics.origins[&actual].1.clone()
            }
            _ => return,
        };
        parts(written).into_iter().zip(found).for_each(|(written, actual)| self.unify(inference, written, actual));
    }

    /// Whether `name` is a generic struct or enum of which `ty` is an instance.
    pub(super) fn is_instance_of(&self, name: &ast::Name, ty: TypeId) -> bool {
        matches!((self.symbol(name), self.generics.origins.get(&ty)), (Some(Symbol::GenericType(template)), Some(origin)) if origin.0 == template)
    }

    /// The type that is written, if all of its type parameters are known.
    fn settled(&mut self, inference: &Inference<'a>, ty: &ast::Type) -> Option<TypeId> {
        let known =
            inference.params.iter().enumerate().filter_map(|(at, name)| Some((&*name.text, inference.known(at)?)));
        let sketch = self.sketch(known.chain(inference.outer.clone()).collect(), inference.name.into(), inference.span);
        inference.is_settled(ty).then(|| self.within(Some(sketch), |this| this.ty(ty)))
    }

    /// Checks the values that are given for some `written` types, and gives them with the type arguments.
    fn infer_from(
        &mut self,
        mut inference: Inference<'a>,
        written: &[&'a ast::Type],
        given: Given<&'a ast::Expr>,
    ) -> Checked<(Given<Expr>, Vec<TypeId>)> {
        // What takes its type from its place comes after what tells its own.
        let turn = |value: &ast::Expr| match &value.kind {
            ExprKind::List(parts) if parts.is_empty() => 1,
            ExprKind::Map(parts) if parts.is_empty() => 1,
            ExprKind::Name(name) if self.scope.find(&name.text).is_none() => 1,
            ExprKind::Lambda(_) => 2,
            _ => 0,
        };
        let mut order = Vec::from_iter(given.into_iter().enumerate());
        order.compact_sort_by_key(|(_, (_, value))| turn(value));
        let mut values = all(order.into_iter().map(|(place, (at, value))| {
            let value = self.generic_argument(&inference, written[at], value)?;
            // `let speeds: [float] = twice(1)` is of floats.
            let hinted = self.settled(&inference, written[at]).filter(|&ty| ty != value.ty && self.fits(&value, ty));
            self.unify(&mut inference, written[at], hinted.unwrap_or(value.ty));
            Ok((place, (at, value)))
        }))?;
        values.compact_sort_by_key(|it| it.0);
        let types = all(inference.params.iter().enumerate().map(|(at, param)| {
            inference.known(at).ok_or_else(|| {
                let message = format!("the type `{}` of this `{}` is not known", param.text, inference.name);
                self.error_with(inference.span, message, "state the type of the variable that it is given to")
            })
        }))?;
        Ok((values.into_iter().map(|it| it.1).collect(), types))
    }

    fn generic_argument(&mut self, inference: &Inference<'a>, written: &'a ast::Type, value: &'a ast::Expr) -> Checked {
        match (&value.kind, &written.kind) {
            (ExprKind::Lambda(lambda), TypeKind::Function(params, result)) if params.len() == lambda.params.len() => {
                let params = params.iter().map(|it| self.settled(inference, it)).collect();
                let result = result.as_ref().map_or(Some(TypeId::UNIT), |it| self.settled(inference, it));
                self.closure(lambda, &Wanted { params, result }, value.span)
            }
            (ExprKind::Name(name), TypeKind::Function(params, _))
                if !inference.is_settled(written) && self.nearby(name).is_none() =>
            {
                let params: Option<Vec<_>> = params.iter().map(|it| self.settled(inference, it)).collect();
                params.and_then(|params| self.function_taking(name, params)).unwrap_or_else(|| self.infer(value, None))
            }
            _ => {
                let hint = self.settled(inference, written);
                self.infer(value, hint)
            }
        }
    }

    /// The native or the generic function of this name, as a value that takes these types.
    pub(super) fn function_taking(&mut self, name: &ast::Name, params: Vec<TypeId>) -> Option<Checked> {
        match self.symbol(name) {
            Some(Symbol::GenericFunction(template)) => Some(self.generic_value(template, &params, None, name.span)),
            Some(_) => None,
            None => {
                let overloads = self.natives_named(name)?;
                let result = overloads.iter().find_map(|it| it.apply(&mut self.module.types, &params))?;
                let ty = self.intern(Type::Function(params, result));
                self.native_value(&overloads, Some(ty), name.span).map(Ok)
            }
        }
    }

    fn inference_for(&self, template: usize, span: Span) -> (&'a ast::Function, Inference<'a>) {
        let FunctionTemplate { function, ref outer, .. } = self.generics.functions[template];
        let outer = outer.iter().flat_map(|it| it.arguments.clone()).collect();
        (function, Inference { outer, ..Inference::new(&function.name, &function.generics, span) })
    }

    /// A generic function as a value that takes these types.
    pub(super) fn generic_value(
        &mut self,
        template: usize,
        params: &[TypeId],
        result: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let (function, mut inference) = self.inference_for(template, span);
        let pairs = function
            .params
            .iter()
            .map(|it| &it.ty)
            .zip(params.iter().copied())
            .chain(function.result.as_ref().zip(result));
        pairs.for_each(|(written, actual)| self.unify(&mut inference, written, actual));
        let (_, types) = self.infer_from(inference, &[], Vec::new())?;
        let id = self.function_instance(template, types, span)?;
        self.function_value(id, span)
    }

    pub(super) fn call_generic(
        &mut self,
        template: usize,
        this: Option<Expr>,
        given: &'a [ast::Expr],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let (function, mut inference) = self.inference_for(template, span);
        self.index_arguments(given, function.params.iter().map(|it| (&*it.name.text, Some(it.name.span), None)));
        if function.generics.is_empty() {
            let id = self.function_instance(template, Vec::new(), span)?;
            return self.call_function(id, this, given, span);
        }
        if let Some((result, hint)) = function.result.as_ref().zip(hint) {
            let hint = if let TypeKind::Optional(_) = result.kind {
                hint
            } else {
                self.plain_hint(Some(hint)).unwrap_or(hint)
            };
            // An int result converts by itself, and an int's arithmetic is not a float's.
            if inference.position(result).is_none() || hint != TypeId::FLOAT || given.is_empty() {
                self.unify(&mut inference, result, hint);
                inference.hinted = std::mem::replace(&mut inference.found, vec![None; function.generics.len()]);
            }
        }
        let names = Vec::from_iter(function.params.iter().map(|it| (&*it.name.text, it.default.is_some())));
        let usage =
            |_: &Self| format!("{}({})", function.name.text, Vec::from_iter(names.iter().map(|it| it.0)).join(", "));
        let given = self.arrange(&function.name.text, &names, given, usage, span)?;
        let (values, types) =
            self.infer_from(inference, &Vec::from_iter(function.params.iter().map(|it| &it.ty)), given)?;
        let id = self.function_instance(template, types, span)?;
        let values = self.coerce_given(Callable::Function(id), values)?;
        Ok(self.finish_call(id, this, values, span))
    }

    fn coerce_given(&mut self, callable: Callable, values: Given<Expr>) -> Checked<Given<Expr>> {
        let params = self.parameters_of(callable);
        all(values.into_iter().map(|(at, value)| Ok((at, self.coerce(value, params.get(at).ok_or(Reported)?.ty)?))))
    }

    /// The instance of a template that a hint asks for, if it does.
    fn hinted_instance(&self, name: &ast::Name, hint: Option<TypeId>) -> Option<TypeId> {
        self.plain_hint(hint).filter(|&ty| self.is_instance_of(name, ty))
    }

    /// `Name { field: value }`, where the name is of a generic struct.
    pub(super) fn generic_struct(
        &mut self,
        template: usize,
        name: &ast::Name,
        given: &'a [(ast::Name, ast::Expr)],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        let Item::Struct(record) = self.generics.types[template] else {
            return Err(self.error(name.span, format!("`{}` is not a struct or a component", name.text)));
        };
        if let Some(ty) = self.hinted_instance(name, hint) {
            return self.record_of(ty, given, span);
        }
        let (names, mut arranged) = (Vec::from_iter(record.fields.iter().map(|it| &*it.name.text)), Vec::new());
        for (field, value) in given {
            self.index_label(field, record.fields.iter().map(|it| (&*it.name.text, Some(it.name.span), None)));
            if !names.contains(&&*field.text) {
                let error = Diagnostic::new(field.span, format!("{} has no field `{}`", name.text, field.text));
                return Err(self.errors.push(error.suggest_or_list(&field.text, &names)));
            }
            arranged.push((self.position(Some(field), &names, &arranged, span)?, value));
        }
        let written = Vec::from_iter(record.fields.iter().map(|it| &it.ty));
        let (values, types) =
            self.infer_from(Inference::new(&record.name, &record.generics, span), &written, arranged)?;
        let ty = self.type_instance(template, types, span)?;
        let values = all(values
            .into_iter()
            .map(|(at, value)| Ok((at, self.coerce(value, self.fields(ty).get(at).ok_or(Reported)?.ty)?))))?;
        self.new_struct(ty, values, span)
    }

    /// `Owner.Variant(values)`, where the owner is a generic enum.
    pub(super) fn generic_variant(
        &mut self,
        template: usize,
        [owner, name]: [&ast::Name; 2],
        given: &'a [ast::Expr],
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        if let Some(ty) = self.hinted_instance(owner, hint) {
            return self.variant(ty, name, given, span);
        }
        let Item::Enum(declaration) = self.generics.types[template] else {
            return Err(self.error(name.span, format!("{} is a type, so it has no `{}`", owner.text, name.text)));
        };
        let Some(variant) = declaration.variants.iter().find(|it| it.name.text == name.text) else {
            let error = Diagnostic::new(name.span, format!("{} has no variant `{}`", owner.text, name.text));
            return Err(self
                .errors
                .push(error.suggest_or_list(&name.text, declaration.variants.iter().map(|it| &it.name.text))));
        };
        let names = Vec::from_iter(variant.values.iter().map(|it| (&*it.name.text, it.default.is_some())));
        let given = self.arrange(
            &name.text,
            &names,
            given,
            |_| format!("{}({})", name.text, vec!["…"; names.len()].join(", ")),
            span,
        )?;
        let written = Vec::from_iter(variant.values.iter().map(|it| &it.ty));
        let (values, types) =
            self.infer_from(Inference::new(&declaration.name, &declaration.generics, span), &written, given)?;
        let ty = self.type_instance(template, types, span)?;
        let (tag, _) = self.expect_variant(ty, name)?;
        let values = self.coerce_given(Callable::Variant(ty, tag), values)?;
        Ok(self.finish_variant(ty, tag, values, span))
    }
}
