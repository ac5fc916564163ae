//! The parts of a value: `value.name` and `value[index]`.

use runewheel_vm::{CompactSort, ComponentId, Op, Span, Style, Type, TypeId, TypePattern};

use super::{Checked, Checker, Member};
use crate::habits::{help_for, help_for_member};
use crate::tree::Expr;
use crate::{Diagnostic, Reported, ast};

/// The host's first component, which stands for the owner of all the others.
pub(super) const ACTOR: ComponentId = ComponentId(0);

impl<'a> Checker<'a> {
    pub(super) fn member(
        &mut self,
        owner: &'a ast::Expr,
        name: &ast::Name,
        hint: Option<TypeId>,
        span: Span,
    ) -> Checked {
        if let Some(ty) = self.type_named_by(owner) {
            return self.variant(ty, name, &[], span);
        } else if let Some((template, owner)) = self.template_named_by(owner) {
            return self.generic_variant(template, [owner, name], &[], hint, span);
        }
        let owner = self.infer(owner, None)?;
        let ty = owner.ty;
        let owner = match self.field(owner, &name.text, span) {
            Ok(field) => {
                self.index_member(ty, name);
                return Ok(field);
            }
            Err(owner) => owner,
        };
        match self.methods_of(owner.ty, &name.text, Style::Property) {
            properties if properties.is_empty() => Err(self.unknown_member(owner.ty, name, "field")),
            properties => self.native(properties, Some(*owner), &[], name, None, span),
        }
    }

    pub(super) fn declared_member(&self, ty: TypeId, name: &str) -> Option<Member> {
        self.members.get(&ty)?.get(name).copied()
    }

    pub(super) fn has_method(&self, ty: TypeId, name: &str) -> bool {
        matches!(self.declared_member(ty, name), Some(Member::Method(_) | Member::GenericMethod(_)))
    }

    /// Whether a struct or a component has a field or a needed sibling of this name.
    pub(super) fn has_field(&self, ty: TypeId, name: &str) -> bool {
        self.declaration(ty).is_some_and(|record| record.position(name).is_some())
            || matches!(self.declared_member(ty, name), Some(Member::Needs(_)))
            || (name == "actor" && matches!(self.kind(ty), Type::Component(_)))
    }

    /// A field, a needed sibling or a member of a tuple or vector. If there is none, `owner` is given back.
    pub(super) fn field(&mut self, owner: Expr, name: &str, span: Span) -> Result<Expr, Box<Expr>> {
        let record = self.declaration(owner.ty);
        if let Some((at, field)) = record.and_then(|record| record.position(name).map(|at| (at, &record.fields[at]))) {
            return Ok(Expr::op(Op::GetField(at as u32), [owner], field.ty, span));
        }
        let position = match (self.kind(owner.ty), self.declared_member(owner.ty, name)) {
            (_, Some(Member::Needs(ty))) => {
                let op = if let &Type::Component(id) = self.kind(ty) { Op::Sibling(id) } else { Op::Trap };
                return Ok(Expr::op(op, [owner], ty, span));
            }
            (&Type::Component(id), _) if name == "actor" && id != ACTOR => {
                return Ok(Expr::op(Op::Sibling(ACTOR), [owner], self.intern(Type::Component(ACTOR)), span));
            }
            _ => self.inline_members(owner.ty).position(|member| member == name),
        };
        match position.zip(self.module.types.members(owner.ty)) {
            Some((at, members)) => Ok(Expr::op(Op::Member(at as u32), [owner], members[at], span)),
            None => Err(Box::new(owner)),
        }
    }

    fn inline_members(&self, ty: TypeId) -> impl Iterator<Item = String> {
        let (named, count): (&[&str], _) = match self.kind(ty) {
            Type::Vec2 => (&["x", "y"], 0),
            Type::Vec3 => (&["x", "y", "z"], 0),
            Type::Range(_) => (&["start", "end"], 0),
            Type::Tuple(members) => (&[], members.len()),
            _ => (&[], 0),
        };
        named.iter().map(|&name| name.into()).chain((0..count).map(|at| at.to_string()))
    }

    /// What scripts have declared, or the language has, that can follow a dot after a value of `ty`.
    pub(super) fn member_names(&self, ty: TypeId) -> Vec<String> {
        let fields =
            self.declaration(ty).into_iter().flat_map(|record| record.open_fields()).map(|(_, it)| it.name.clone());
        let declared = self.members.get(&ty).into_iter().flatten().filter(|it| !matches!(it.1, Member::Variant(..)));
        let mut declared: Vec<_> = declared.map(|(&name, _)| name.to_owned()).collect();
        declared.compact_sort();
        let actor = matches!(*self.kind(ty), Type::Component(id) if id != ACTOR).then(|| "actor".into());
        fields.chain(declared).chain(self.inline_members(ty)).chain(actor).collect()
    }

    /// Whether `name` is a field or a method of actors.
    pub(super) fn is_actors(&self, name: &str) -> bool {
        let Some((actor, fields)) = self.interface.components.first() else { return false };
        let mut methods = self.natives.get(&*format!(".{name}")).into_iter().flatten();
        fields.iter().any(|(field, _)| *field == name)
            || methods.any(|it| it.params[0].1 == TypePattern::Component(actor))
    }

    pub(super) fn unknown_member(&mut self, ty: TypeId, name: &ast::Name, what: &str) -> Reported {
        self.offer_members(ty, name);
        let text = &*name.text;
        let mut known = self.member_names(ty);
        for native in &self.interface.natives {
            if let Some(name) = native.name.strip_prefix('.')
                && native.params[0].1.matches(&mut self.module.types, ty, &mut [None; 2])
                && !known.iter().any(|known| known == name)
            {
                known.push(name.into());
            }
        }
        let help = match self.kind(ty) {
            _ if known.contains(&name.text) && what == "field" => Some(format!("it is a method: `.{text}()`")),
            _ if self
                .declaration(ty)
                .and_then(|it| it.fields.iter().find(|it| it.name == text))
                .is_some_and(|it| matches!(*self.kind(it.ty), Type::Optional(it) if self.is_callable(it))) =>
            {
                Some(format!("it may be `none`: write `if let it = value.{text} {{ it() }}`"))
            }
            _ if known.contains(&name.text) => Some("it is a field: leave out the parentheses".into()),
            Type::Optional(_) if ["is_some", "is_none"].contains(&text) => {
                Some("compare with `none`, or write `if let value = optional`".into())
            }
            Type::Optional(_) => Some(
                "it may be `none`: write `?.`, or take the value out with `if let`, `?? default` or `.unwrap()`".into(),
            ),
            Type::Component(_) if self.is_actors(text) => Some(format!("that belongs to its actor: `.actor.{text}`")),
            &Type::Component(ACTOR) if ["x", "y", "position"].contains(&text) => {
                Some("its position is `.pos`, with `.pos.x` and `.pos.y`".into())
            }
            &Type::Component(ACTOR) if let Some(owner) = self.component_with(text) => Some(format!(
                "that belongs to a component: `actor[{owner}].{text}`, or `actor.get({owner})?.{text}` if it may have none"
            )),
            Type::List(_) if ["sort", "min", "max"].contains(&text) => {
                Some(format!("say what to compare: `.{text}_by(|item| item.price)`"))
            }
            Type::List(_) if ["sum", "join"].contains(&text) => Some(format!(
                "turn the elements into {} first, with `.map`",
                if text == "sum" { "numbers" } else { "strings" }
            )),
            Type::Map(_, TypeId::UNIT) if ["insert", "push"].contains(&text) => Some("write `.add(member)`".into()),
            Type::Map(..) if what == "field" && help_for(text).is_none() => {
                Some(format!("look a key up with `[\"{text}\"]`"))
            }
            Type::Map(..) if ["set", "insert", "put"].contains(&text) => Some("write `map[key] = value`".into()),
            _ if self.natives.contains_key(text) && what == "method" => Some(format!("it is a function: `{text}(…)`")),
            Type::Struct(_) | Type::Component(_) | Type::Enum(_) => None,
            _ => help_for_member(text, &known).map(Into::into),
        };
        let message = format!("{} has no {what} `{text}`", self.describe(ty));
        self.report(|_| Diagnostic::new(name.span, message).or_help(help).suggest_or_list(text, &known))
    }

    /// The first component that has this field.
    fn component_with(&self, field: &str) -> Option<&str> {
        self.module.types.components.iter().find(|it| it.position(field).is_some()).map(|it| &*it.name)
    }

    pub(super) fn index(&mut self, owner: &'a ast::Expr, index: &'a ast::Expr, span: Span) -> Checked {
        let owner = self.infer(owner, None)?;
        let help = match self.kind(owner.ty).clone() {
            Type::List(element) => {
                return Ok(Expr::op(Op::GetIndex, [owner, self.expect(index, TypeId::INT)?], element, span));
            }
            Type::Map(_, TypeId::UNIT) => Some("ask a set `.contains(member)`".into()),
            Type::Component(_) | Type::Name(_) if !self.methods_of(owner.ty, "get", Style::Method).is_empty() => {
                return self.required_component(owner, index, span);
            }
            Type::Map(key, _) => return self.expect(index, key).map(|key| self.operator("#get", [owner, key], span)),
            Type::String => Some("take characters with `.slice(i..i + 1)` or `.chars()`".into()),
            Type::Tuple(_) => Some("write `.0`, `.1` and so on".into()),
            Type::Optional(payload) => self.conversion(owner.ty, payload),
            _ => None,
        };
        let error = Diagnostic::new(owner.span, format!("{} cannot be indexed", self.describe(owner.ty)));
        Err(self.errors.push(error.or_help(help)))
    }
}
