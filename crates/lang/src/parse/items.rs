//! Declarations and types.

use runewheel_vm::Span;

use super::renames::Standing;
use super::{Parsed, Parser, Trouble, name_of};
use crate::Diagnostic;
use crate::ast::{Enum, Event, Field, Function, Global, Item, Name, Param, RecordDeclaration, Type, TypeKind, Variant};
use crate::habits::help_for;
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn items(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        while self.peek().kind != Kind::End {
            let (start, name) = (self.at, self.ahead(1));
            self.start = start;
            self.trouble = Trouble::default();
            self.former_locals.clear();
            match self.item().and_then(|item| self.end_of_declaration().map(|()| item)) {
                Ok(item) => items.push(item),
                Err(_) => {
                    if name.kind == Kind::Name {
                        items.push(Item::Broken(name_of(name)));
                    }
                    self.recover(start);
                }
            }
        }
        items
    }

    fn item(&mut self) -> Parsed<Item> {
        let keyword = self.peek().text;
        let help = match keyword {
            "const" | "var" | "fn" | "event" | "struct" | "component" | "enum" | "test" | "migration" => None,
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
        let former = self.former_names(Standing::Alone)?;
        Ok(match keyword {
            "fn" => Item::Function(self.function(name, former)?),
            "event" => Item::Event(Event { name, former, params: self.optional_params()? }),
            "struct" => Item::Struct(self.record(name, former, false)?),
            "component" => Item::Component(self.record(name, former, true)?),
            "enum" => Item::Enum(self.enumeration(name, former)?),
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
        self.former_names(Standing::Alone).and_then(|former| self.function(name, former))
    }

    fn body(&mut self, name: Name, former: Vec<Name>, params: Vec<Param>, result: Option<Type>) -> Parsed<Function> {
        self.trouble.is_broken = false;
        let body = self.block()?;
        let former_locals = std::mem::take(&mut self.former_locals);
        Ok(Function { name, former, former_locals, params, result, body: (!self.trouble.is_broken).then_some(body) })
    }

    fn optional_params(&mut self) -> Parsed<Vec<Param>> {
        if self.eat("(") { self.list(")", Self::param) } else { Ok(Vec::new()) }
    }

    fn param(&mut self) -> Parsed<Param> {
        let name = self.name("a name")?;
        self.former_locals(&name)?;
        self.typed(name)
    }

    fn field(&mut self, standing: Standing, constant: bool) -> Parsed<Field> {
        let name = self.name("a name")?;
        let former = self.former_names(standing)?;
        let Param { name, ty } = self.typed(name)?;
        Ok(Field { name, former, constant, ty, default: self.eat("=").then(|| self.expression()).transpose()? })
    }

    /// The colon and the type that follow the name of a parameter or a field.
    fn typed(&mut self, name: Name) -> Parsed<Param> {
        if name.text == "self" {
            let error = Diagnostic::new(name.span, "`self` is not written as a parameter");
            return Err(self.error(error.help("leave it out: a method sees `self` and its fields by itself")));
        }
        if !self.eat(":") {
            return Err(self.unexpected("`:` and a type", Some(&format!("write it like `{}: int`", name.text))));
        }
        Ok(Param { name, ty: self.ty()? })
    }

    /// Calls `member` until the closing brace. Commas between members are optional.
    fn members(&mut self, mut member: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.peek().span;
        self.expect("{")?;
        let mut result = Ok(());
        while !self.eat("}") {
            if self.is_at_item() && (!self.is("fn") || self.trouble.misaligned.is_some()) {
                return Err(self.unclosed(open));
            }
            let start = self.at;
            self.start = start;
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
        result
    }

    /// Checks that a declaration ends here. After a closing brace, the next may follow on the same line.
    fn end_of_declaration(&mut self) -> Parsed<()> {
        if self.tokens[self.at - 1].text == "}" && !self.is(";") { Ok(()) } else { self.end_of_line() }
    }

    fn record(&mut self, name: Name, former: Vec<Name>, is_component: bool) -> Parsed<RecordDeclaration> {
        let standing = if is_component { Standing::ComponentField } else { Standing::Alone };
        let mut record =
            RecordDeclaration { name, former, fields: vec![], needs: vec![], methods: vec![], handlers: vec![] };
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
                "needs" => record.needs.push(this.param()?),
                "on" => {
                    let name = this.name("an event")?;
                    let former = this.former_names(Standing::Alone)?;
                    let params = this.optional_params()?;
                    record.handlers.push(this.body(name, former, params, None)?);
                }
                _ => record.fields.push(this.field(standing, keyword == "const")?),
            }
            Ok(())
        })?;
        Ok(record)
    }

    fn enumeration(&mut self, name: Name, former: Vec<Name>) -> Parsed<Enum> {
        let mut declaration = Enum { name, former, variants: Vec::new(), methods: Vec::new() };
        self.members(|this| {
            if this.eat("fn") {
                declaration.methods.push(this.method()?);
                return Ok(());
            }
            let name = this.name("a variant")?;
            let former = this.former_names(Standing::Listed)?;
            let values = if this.eat("(") { this.list(")", Self::variant_value)? } else { Vec::new() };
            declaration.variants.push(Variant { name, former, values });
            Ok(())
        })?;
        Ok(declaration)
    }

    /// Parses one of a variant's values: a field, or a bare type.
    fn variant_value(&mut self) -> Parsed<Field> {
        if [":", "was"].contains(&self.ahead(1).text) && self.peek().kind == Kind::Name {
            return self.field(Standing::Listed, false);
        }
        let ty = self.ty()?;
        let name = Name { text: String::new(), span: Span { len: 0, ..ty.span } };
        let default = self.eat("=").then(|| self.expression()).transpose()?;
        Ok(Field { name, former: Vec::new(), constant: false, ty, default })
    }

    /// A colon and a type, if they follow.
    pub(super) fn annotation(&mut self) -> Parsed<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    fn ty(&mut self) -> Parsed<Type> {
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
            let key = self.ty()?;
            self.expect(":")?;
            let value = self.ty()?;
            self.expect("}").map(|()| TypeKind::Map(Box::new(key), Box::new(value)))
        } else if self.eat("(") {
            Ok(<[Type; 1]>::try_from(self.list(")", Self::ty)?).map_or_else(TypeKind::Tuple, |[only]| only.kind))
        } else if self.eat("fn") {
            self.expect("(")?;
            let params = self.list(")", Self::ty)?;
            Ok(TypeKind::Function(params, self.eat("->").then(|| self.ty().map(Box::new)).transpose()?))
        } else {
            let name = self.name("a type")?;
            if self.is("<") || self.is_on_line("[") {
                let help = help_for(&name.text).unwrap_or("a list of ints is `[int]`");
                return Err(self.unexpected("the end of the type", Some(help)));
            }
            Ok(TypeKind::Named(name))
        }
    }
}
