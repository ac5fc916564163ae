//! Types, and the type parameters of a declaration.

use super::{Parsed, Parser, Spacing};
use crate::ast::{Name, Type, TypeKind};
use crate::habits::help_for;

impl Parser<'_> {
    /// `<T, U>`, if that follows.
    pub(super) fn generics(&mut self) -> Parsed<Vec<Name>> {
        self.angled(|this| {
            let name = this.name("the name of a type parameter")?;
            if this.is(":") {
                return Err(this
                    .unexpected("`,` or `>`", Some("there are no traits; any type will do for which the body works")));
            }
            Ok(name)
        })
    }

    /// Items between `<` and `>`, if those follow.
    fn angled<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if !self.is_on_line("<") {
            return Ok(items);
        }
        while self.eat(if items.is_empty() { "<" } else { "," }) {
            self.space(if items.is_empty() { Spacing::Angle } else { Spacing::Usual });
            items.push(item(self)?);
        }
        self.spacings.get_mut(self.at).into_iter().for_each(|it| *it = Spacing::Closing);
        // In `Stack<Stack<int>>` and `let all: Stack<int>= …`, the lexer has joined the `>` to what follows.
        if self.is(">>") || self.is(">=") {
            let token = &mut self.tokens[self.at];
            (token.text, token.span.column, token.span.len) = (&token.text[1..], token.span.column + 1, 1);
            return Ok(items);
        }
        self.expect(">").map(|()| items)
    }

    /// A colon and a type, if they follow.
    pub(super) fn annotation(&mut self) -> Parsed<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested(|this| {
            let start = this.peek().span;
            let mut ty = Type { kind: this.bare_type()?, span: this.since(start) };
            if this.is_on_line("..") {
                let end = this.next().span;
                let end = Type { kind: this.bare_type()?, span: this.since(end) };
                ty = Type { kind: TypeKind::Range(Box::new(ty), Box::new(end)), span: this.since(start) };
            }
            while this.is_on_line("?") || this.is_on_line("??") {
                for _ in this.next().text.chars() {
                    this.space(Spacing::Closing);
                    this.deepen(1)?;
                    ty = Type { kind: TypeKind::Optional(Box::new(ty)), span: this.since(start) };
                }
            }
            Ok(ty)
        })
    }

    fn bare_type(&mut self) -> Parsed<TypeKind> {
        if self.eat("[") {
            let element = self.ty()?;
            self.expect("]").map(|()| TypeKind::List(Box::new(element)))
        } else if self.eat("{") {
            self.space(Spacing::Opening);
            let key = Box::new(self.ty()?);
            let kind = if self.is("}") {
                TypeKind::Set(key)
            } else {
                TypeKind::Map(key, self.expect(":").and_then(|()| self.ty())?.into())
            };
            self.expect("}")?;
            self.space(Spacing::Closing);
            Ok(kind)
        } else if self.eat("(") {
            Ok(<[Type; 1]>::try_from(self.list(")", Self::ty)?).map_or_else(TypeKind::Tuple, |[only]| only.kind))
        } else if self.eat("fn") {
            self.expect("(")?;
            let params = self.list(")", Self::ty)?;
            Ok(TypeKind::Function(params, self.eat("->").then(|| self.ty().map(Box::new)).transpose()?))
        } else {
            let name = self.name("a type")?;
            if self.is_on_line("[") {
                let help = help_for(&name.text).unwrap_or("a list of ints is `[int]`");
                return Err(self.unexpected("the end of the type", Some(help)));
            }
            Ok(TypeKind::Named(name, self.angled(Self::ty)?))
        }
    }
}
