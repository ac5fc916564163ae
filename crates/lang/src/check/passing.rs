//! Calls of the natives whose arguments are not [passed](runewheel_vm::Passing) as they are written.

use runewheel_vm::{Signature, Span, TypeId};

use super::arguments::split_name;
use super::declare::MAX_PARAMS;
use super::{Checked, Checker, all};
use crate::ast::{self, BLOCK_ARGUMENT, ExprKind};
use crate::tree::Expr;

impl<'a> Checker<'a> {
    /// `tr("coins", n: 4)`: a string, and then values with any names.
    pub(super) fn native_with_names(
        &mut self,
        native: &Signature,
        receiver: Option<Expr>,
        given: &'a [ast::Expr],
        span: Span,
    ) -> Checked {
        let help = format!("write it like `{}(\"coins\", n: 4)`", native.name);
        let Some((first, values)) = given.split_first().filter(|(first, _)| split_name(first).0.is_none()) else {
            return Err(self.error_with(span, "this call lacks its key", help));
        };
        let mut arguments = Vec::from_iter(receiver.into_iter().chain([self.expect(first, TypeId::STRING)?]));
        if arguments.len() + 2 * values.len() > MAX_PARAMS {
            return Err(self.error(span, format!("there cannot be more than {} values", MAX_PARAMS / 2 - 1)));
        }
        for (at, (name, value)) in values.iter().map(split_name).enumerate() {
            let Some(name) = name.filter(|it| it.text != BLOCK_ARGUMENT) else {
                return Err(self.error_with(value.span, "this value needs a name", help));
            };
            if values[..at].iter().any(|it| split_name(it).0.is_some_and(|it| it.text == name.text)) {
                return Err(self.error(name.span, format!("`{}` is given twice", name.text)));
            }
            arguments.extend([self.string(&name.text, name.span), self.interpolated_part(value, None)?]);
        }
        self.check_width(arguments.iter().map(|it| it.ty), "arguments", span);
        self.call_native(native, arguments, Vec::new(), span)
    }

    /// `rich("[wave]{name}[/wave]")`: the native only gets the text that is written out.
    pub(super) fn native_of_template(&mut self, native: &Signature, given: &'a [ast::Expr], span: Span) -> Checked {
        let mut piece = |part: &'a ast::Expr, format| match &part.kind {
            ExprKind::String(text) if Option::is_none(&format) => {
                let text = self.string(text, part.span);
                self.call_native(native, vec![text], Vec::new(), part.span)
            }
            _ => self.interpolated_part(part, format),
        };
        match given {
            [only @ ast::Expr { kind: ExprKind::String(_), .. }] => piece(only, None),
            [ast::Expr { kind: ExprKind::Interpolated(parts), .. }] => {
                let parts = all(parts.iter().map(|(part, format)| piece(part, *format)))?;
                Ok(self.text(parts, span))
            }
            _ => {
                let help = format!(
                    "put values inside it, as in `\"{{name}}\"`, so that they stay text; `parse_{}` reads any string",
                    native.name
                );
                Err(self.error_with(span, format!("`{}` takes one string that is written out", native.name), help))
            }
        }
    }
}
