//! `was`, which follows a name and tells saves what that used to be.

use super::{Parsed, Parser};
use crate::ast::{Former, Name};
use crate::lex::Kind;

/// Where a name stands, which decides what a comma after its old name means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NameContext {
    /// The name stands alone, so commas separate several old names.
    Alone,
    /// The name is in a list, where a comma starts the next item, so each old name takes a `was`.
    Listed,
    /// A component's field: commas separate several old names, and an old name may be `Component.field`.
    ComponentField,
}

impl Parser<'_> {
    /// `was` and the names after it, if they follow.
    pub(super) fn former_names(&mut self, standing: NameContext) -> Parsed<Vec<Name>> {
        let mut names = Vec::new();
        while self.is_on_line("was")
            || (standing != NameContext::Listed && self.is(if names.is_empty() { "was" } else { "," }))
        {
            self.next();
            let mut name = self.name("the old name")?;
            if standing == NameContext::ComponentField && self.eat(".") {
                let field = self.name("the old field")?;
                name = Name { text: format!("{}.{}", name.text, field.text), span: name.span.to(field.span) };
            }
            if self.is_on_line("@") {
                let file = (self.next(), self.next()).1;
                name = Name { text: format!("{}@{}", name.text, file.text), span: name.span.to(file.span) };
            }
            names.push(name);
        }
        Ok(names)
    }

    /// Notes each `was` that follows the name of a local or a parameter.
    pub(super) fn former_locals(&mut self, local: &Name) -> Parsed<()> {
        while self.is_on_line("was") {
            let start = self.at;
            self.next();
            let former = match self.peek().kind == Kind::Name && !["(", "."].contains(&self.ahead(1).text) {
                true => Former::Name(self.name("the old name")?),
                false => Former::Value(self.nested(Self::postfix)?),
            };
            self.former_locals.push((local.clone(), former));
            self.rename_tokens.push(start..self.at);
        }
        Ok(())
    }
}
