//! `const CARDS: [Card] = table("cards.csv")`. The checker makes that an empty list, and the host puts the rows in its place.

use indexmap::IndexSet;
use runewheel_vm::{FunctionId, Type, TypeId};

use super::arguments::Callable;
use super::{Checked, Checker, Symbol};
use crate::ast::{self, ExprKind};
use crate::tree::Expr;
use crate::{Table, composed};

pub(super) const USAGE: &str = "a table is the whole value of a constant: `const CARDS: [Card] = table(\"cards.csv\")`";

impl<'a> Checker<'a> {
    /// The arguments of a call of `table`, unless a script or the host has another use for that name.
    pub(super) fn table_arguments(&self, value: &'a ast::Expr) -> Option<&'a [ast::Expr]> {
        let ExprKind::Call(callee, arguments) = &value.kind else { return None };
        let is_free =
            |name| matches!(self.symbol(name), None | Some(Symbol::Global(_))) && !self.natives.contains_key("table");
        let is_table = matches!(&callee.kind, ExprKind::Name(name) if name.text == "table" && is_free(name));
        (is_table && self.interface.has_tables).then_some(arguments)
    }

    pub(super) fn table(&mut self, init: FunctionId, global: &ast::Global, arguments: &[ast::Expr]) -> Checked {
        let (ty, span) = (self.module.functions[init.index()].result, global.value.span);
        let ([ast::Expr { kind: ExprKind::String(file), span: place }], true) = (arguments, global.constant) else {
            return Err(self.error_with(span, "`table` cannot be used like this", USAGE));
        };
        match *self.kind(ty) {
            Type::List(element) if let Type::Struct(row) = *self.kind(element) => {
                self.notes.tables.push(Table {
                    file: composed(file).into(),
                    span: *place,
                    init,
                    row,
                    defaults: Vec::new(),
                });
                Ok(self.new_list(element, Expr::int(0, span), span))
            }
            _ if self.is_unknown(ty) => Err(crate::Reported),
            _ => Err(self.error_with(global.name.span, "a table's type must be stated, as a list of structs", USAGE)),
        }
    }

    /// Every type that a value of type `ty` can hold, itself included.
    fn held_types(&self, ty: TypeId) -> IndexSet<TypeId> {
        let (types, mut held, mut next) = (&self.module.types, IndexSet::from([ty]), 0);
        while let Some(&ty) = held.get_index(next) {
            match types[ty] {
                Type::List(inside) | Type::Optional(inside) => held.extend([inside]),
                Type::Map(key, value) => held.extend([key, value]),
                Type::Struct(id) => held.extend(types.structs[id.index()].fields.iter().map(|field| field.ty)),
                Type::Enum(id) => held.extend(types.enums[id.index()].variants.iter().map(|&(_, payload)| payload)),
                _ => held.extend(types.members(ty).unwrap_or_default()),
            }
            next += 1;
        }
        held
    }

    /// Notes the defaults that each table's rows may need, and the functions that their cells may name.
    pub(super) fn note_table_needs(&mut self) {
        for at in 0..self.notes.tables.len() {
            let init = self.notes.tables[at].init;
            let (held, mut defaults) = (self.held_types(self.module.functions[init.index()].result), Vec::new());
            for &ty in &held {
                defaults
                    .extend(self.declaration(ty).iter().flat_map(|it| &it.fields).filter_map(|field| field.default));
                let Type::Enum(id) = *self.kind(ty) else { continue };
                for tag in 0..self.module.types.enums[id.index()].variants.len() as u32 {
                    defaults.extend(self.parameters_of(Callable::Variant(ty, tag)).iter().filter_map(|it| it.default));
                }
            }
            self.facts[init.index()].constants.extend(&defaults);
            self.notes.tables[at].defaults = defaults;
            for &(symbol, _) in self.symbols.values() {
                let Symbol::Function(id) = symbol else { continue };
                let function = &self.module.functions[id.index()];
                let ty = Type::Function(function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
                if let Some(ty) = self.module.types.find(&ty).filter(|ty| held.contains(ty)) {
                    self.facts[id.index()].values.push((id, ty));
                    self.named_by_tables.insert(id);
                }
            }
        }
    }
}
