//! Declarations.

use runewheel_vm::Span;

use super::renames::NameContext;
use super::{Parsed, Parser, Spacing, Trouble, name_of};
use crate::Diagnostic;
use crate::ast::{
    Block, Enum, Event, Field, Function, Global, Item, Name, Param, RecordDeclaration, Scripts, Type, Variant,
};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn items(&mut self, Scripts { items, private }: &mut Scripts) {
        while self.peek().kind != Kind::End {
            let is_private = self.is("private") && self.ahead(2).kind == Kind::Name && !self.ahead(1).starts_line;
            self.at += usize::from(is_private);
            let (start, name) = (self.at, self.ahead(1));
            (self.start, self.lambdas) = (start, 0);
            self.trouble = Trouble::default();
            self.former_locals.clear();
            if is_private && self.is("component") {
                let error = Diagnostic::new(name.span, "a component cannot be private");
                self.error(error.help("breeds name it; leave out `private`"));
            } else if is_private {
                private.push(name_of(name));
            }
            match self.item().and_then(|item| self.end_of_declaration().map(|()| item)) {
                Ok(item) => items.push(item),
                Err(_) => {
                    if name.kind == Kind::Name {
                        items.push(Item::Broken(name_of(name)));
                    }
                    self.recover(start - usize::from(is_private));
                }
            }
        }
    }

    fn item(&mut self) -> Parsed<Item> {
        let keyword = self.peek().text;
        let help = match keyword {
            "const" | "var" | "fn" | "event" | "struct" | "component" | "enum" | "type" | "test" | "migration" => None,
            "let" => Some("outside a function, write `const` or `var`"),
            "on" => Some("a handler stands inside a `component`"),
            "}" => Some("there is no `{` for it to close"),
            _ => Some("statements stand inside a function, such as `fn main() { … }`"),
        };
        if help.is_some() {
            return Err(self.unexpected("a declaration", help));
        }
        self.next();
        if keyword == "test" {
            let name = self.plain_string("the test's title")?;
            let save = self.eat("from").then(|| self.plain_string("the path of a save")).transpose()?;
            return self.body(name, Vec::new(), Vec::new(), None).map(|test| Item::Test(test, save));
        } else if keyword == "migration" {
            let version = match self.peek().kind {
                Kind::Int | Kind::Float => name_of(self.next()),
                _ => self.plain_string("a version, such as `2` or `\"1.4.0\"`")?,
            };
            return self.body(version, Vec::new(), Vec::new(), None).map(Item::Migration);
        }
        let name = self.name("a name")?;
        if keyword == "type" {
            return self.expect("=").and_then(|()| self.ty()).map(|ty| Item::Alias(name, ty));
        }
        let generics = if ["fn", "struct", "enum"].contains(&keyword) { self.generics()? } else { Vec::new() };
        let former = self.former_names(NameContext::Alone)?;
        Ok(match keyword {
            "fn" => Item::Function(Function { generics, ..self.function(name, former)? }),
            "event" => Item::Event(Event { name, former, params: self.optional_params()? }),
            "struct" => Item::Struct(RecordDeclaration { generics, ..self.record(name, former, false)? }),
            "component" => Item::Component(self.record(name, former, true)?),
            "enum" => Item::Enum(Enum { generics, ..self.enumeration(name, former)? }),
            _ => {
                let ty = self.annotation()?;
                self.expect_value()?;
                Item::Global(Global { name, former, constant: keyword == "const", ty, value: self.expression()? })
            }
        })
    }

    pub(super) fn expect_value(&mut self) -> Parsed<()> {
        if self.eat("=") { Ok(()) } else { Err(self.unexpected("`=`", Some("every variable starts with a value"))) }
    }

    fn function(&mut self, name: Name, former: Vec<Name>) -> Parsed<Function> {
        self.expect("(")?;
        let params = self.list(")", Self::param)?;
        let result = self.eat("->").then(|| self.ty()).transpose()?;
        self.body(name, former, params, result)
    }

    fn method(&mut self) -> Parsed<Function> {
        let name = self.name("a name")?;
        let (generics, former) = (self.generics()?, self.former_names(NameContext::Alone)?);
        Ok(Function { generics, ..self.function(name, former)? })
    }

    fn body(&mut self, name: Name, former: Vec<Name>, params: Vec<Param>, result: Option<Type>) -> Parsed<Function> {
        self.trouble.is_broken = false;
        let skipped = self.skips_bodies.then(|| self.skip_block()).flatten();
        let is_whole = skipped.is_none();
        let body = skipped.map_or_else(|| self.block(), Ok)?;
        let former_locals = std::mem::take(&mut self.former_locals);
        Ok(Function {
            name,
            former,
            generics: Vec::new(),
            former_locals,
            params,
            result,
            body: (self.is_tolerant || (is_whole && !self.trouble.is_broken)).then_some(body),
        })
    }

    /// Passes over the block that starts here, if one does and is closed, and gives it without its statements.
    fn skip_block(&mut self) -> Option<Block> {
        let mut depth = 0;
        let length = self.tokens[self.at..].iter().position(|token| {
            depth += match (token.kind, token.text) {
                (Kind::Symbol, "{") => 1,
                (Kind::Symbol, "}") => -1,
                _ => 0,
            };
            depth <= 0
        });
        let (start, length) = (self.peek().span, length.filter(|&it| it > 0)?);
        self.at += length;
        Some(Block { statements: Vec::new(), start, end: self.next().span })
    }

    fn optional_params(&mut self) -> Parsed<Vec<Param>> {
        if self.eat("(") { self.list(")", Self::param) } else { Ok(Vec::new()) }
    }

    fn param(&mut self) -> Parsed<Param> {
        let name = self.name("a name")?;
        self.former_locals(&name)?;
        self.typed(name)
    }

    fn without_default(&mut self, param: Param) -> Parsed<Param> {
        match &param.default {
            Some(default) => {
                Err(self.error(Diagnostic::new(default.span, "this is always given, so it has no default")))
            }
            None => Ok(param),
        }
    }

    fn field(&mut self, standing: NameContext, constant: bool) -> Parsed<Field> {
        let name = self.name("a name")?;
        let former = self.former_names(standing)?;
        let Param { name, ty, default } = self.typed(name)?;
        Ok(Field { name, former, constant, ty, default })
    }

    /// The colon, the type and any default that follow the name of a parameter or a field.
    fn typed(&mut self, name: Name) -> Parsed<Param> {
        if name.text == "self" {
            let error = Diagnostic::new(name.span, "`self` is not written as a parameter");
            return Err(self.error(error.help("leave it out: a method sees `self` and its fields by itself")));
        }
        if !self.eat(":") {
            return Err(self.unexpected("`:` and a type", Some(&format!("write it like `{}: int`", name.text))));
        }
        Ok(Param { name, ty: self.ty()?, default: self.eat("=").then(|| self.expression()).transpose()? })
    }

    /// Calls `member` until the closing brace. Commas between members are optional.
    fn members(&mut self, mut member: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.peek().span;
        self.expect("{")?;
        self.space(Spacing::Body);
        let mut result = Ok(());
        while !self.eat("}") {
            if self.is_at_item() && (!self.is("fn") || self.trouble.misaligned.is_some()) {
                result = Err(self.unclosed(open));
                break;
            }
            let start = self.at;
            (self.start, self.lambdas) = (start, 0);
            if let Err(error) =
                member(self).and_then(|()| if self.eat(",") { Ok(()) } else { self.end_of_declaration() })
            {
                result = Err(error);
                self.recover(start);
                if self.is_at_item() {
                    break;
                }
            }
        }
        if self.is_tolerant { Ok(()) } else { result }
    }

    /// Checks that a declaration ends here. After a closing brace, the next may follow on the same line.
    fn end_of_declaration(&mut self) -> Parsed<()> {
        if self.tokens[self.at - 1].text == "}" && !self.is(";") { Ok(()) } else { self.end_of_line() }
    }

    fn record(&mut self, name: Name, former: Vec<Name>, is_component: bool) -> Parsed<RecordDeclaration> {
        let standing = if is_component { NameContext::ComponentField } else { NameContext::Alone };
        let mut record = RecordDeclaration {
            end: name.span,
            name,
            former,
            generics: vec![],
            fields: vec![],
            needs: vec![],
            methods: vec![],
            handlers: vec![],
        };
        self.members(|this| {
            // `on` and `needs` are only keywords before a name, so they can name fields too.
            let word = this.peek();
            let is_renamed = word.kind == Kind::Name && this.ahead(1).text == "was" && this.ahead(2).kind == Kind::Name;
            let keyword = if this.ahead(1).kind == Kind::Name && !is_renamed { word.text } else { "" };
            match keyword {
                "on" | "needs" | "const" if !is_component => {
                    let error = Diagnostic::new(word.span, format!("a struct cannot have `{keyword}`"));
                    return Err(this.error(error.help("only a `component` can")));
                }
                "var" | "let" => return Err(this.unexpected("a field", Some("a field is written `name: int = 0`"))),
                "on" | "needs" | "const" | "fn" => _ = this.next(),
                _ => {}
            }
            match keyword {
                "fn" => record.methods.push(this.method()?),
                "needs" => record.needs.push(this.param().and_then(|it| this.without_default(it))?),
                "on" => {
                    let name = this.name("an event")?;
                    let former = this.former_names(NameContext::Alone)?;
                    let params = this
                        .optional_params()?
                        .into_iter()
                        .map(|it| this.without_default(it))
                        .collect::<Parsed<_>>()?;
                    record.handlers.push(this.body(name, former, params, None)?);
                }
                _ => record.fields.push(this.field(standing, keyword == "const")?),
            }
            Ok(())
        })?;
        Ok(RecordDeclaration { end: self.tokens[self.at - 1].span, ..record })
    }

    fn enumeration(&mut self, name: Name, former: Vec<Name>) -> Parsed<Enum> {
        let mut declaration =
            Enum { end: name.span, name, former, generics: Vec::new(), variants: Vec::new(), methods: Vec::new() };
        self.members(|this| {
            if this.eat("fn") {
                declaration.methods.push(this.method()?);
                return Ok(());
            }
            let name = this.name("a variant")?;
            let former = this.former_names(NameContext::Listed)?;
            let values = if this.eat("(") { this.list(")", Self::variant_value)? } else { Vec::new() };
            declaration.variants.push(Variant { name, former, values });
            Ok(())
        })?;
        Ok(Enum { end: self.tokens[self.at - 1].span, ..declaration })
    }

    /// Parses one of a variant's values: a field, or a bare type.
    fn variant_value(&mut self) -> Parsed<Field> {
        if [":", "was"].contains(&self.ahead(1).text) && self.peek().kind == Kind::Name {
            return self.field(NameContext::Listed, false);
        }
        let ty = self.ty()?;
        let name = Name { text: String::new(), span: Span { len: 0, ..ty.span } };
        let default = self.eat("=").then(|| self.expression()).transpose()?;
        Ok(Field { name, former: Vec::new(), constant: false, ty, default })
    }
}
