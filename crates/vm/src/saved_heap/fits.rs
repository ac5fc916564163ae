//! Which saved types convert to which of a program's.

use super::{Cause, Change, HeapReader, Kind, Loss};
use crate::{Type, TypeId};

impl HeapReader<'_> {
    /// Fails unless values of a saved type are meant as values of type `to`. Some of them may still not fit.
    pub(super) fn check_fit(&self, from: TypeId, to: TypeId) -> Result<(), Loss> {
        if self.fits(from, to) {
            return Ok(());
        }
        let (old, new) = (self.saved.name(from), self.program.types().name(to));
        Err(Cause::new(None, Change::Retyped, format!("its type was {old} and is now {new}")).into())
    }

    fn is_called(&self, kind: Kind, saved: &str, name: &str) -> bool {
        saved == name || self.edits.find(&kind.named(saved), &|path| path == name).is_ok()
    }

    pub(super) fn fits(&self, from: TypeId, to: TypeId) -> bool {
        let (old, new) = (&*self.saved, self.program.types());
        match (&old[from], &new[to]) {
            (Type::Int, Type::Float) | (Type::Enum(_), Type::Enum(_)) | (Type::Function(..), Type::Function(..)) => {
                true
            }
            (&Type::Optional(from), &Type::Optional(to)) | (&Type::List(from), &Type::List(to)) => self.fits(from, to),
            (&Type::Optional(from), _) => self.fits(from, to),
            (_, &Type::Optional(to)) => self.fits(from, to),
            (&Type::Range(from), &Type::Range(to)) => self.fits(from, to),
            (&Type::Map(a, b), &Type::Map(key, value)) => self.fits(a, key) && self.fits(b, value),
            (Type::Tuple(from), Type::Tuple(to)) | (Type::Event(_, from), Type::Event(_, to)) => {
                from.len() == to.len() && from.iter().zip(to).all(|(&from, &to)| self.fits(from, to))
            }
            (Type::Struct(from), Type::Struct(to)) => {
                let (from, to) = (&old.structs[from.index()], &new.structs[to.index()]);
                let has_same_fields = || from.fields.iter().map(|it| &it.name).eq(to.fields.iter().map(|it| &it.name));
                self.is_lenient || self.is_called(Kind::Type, &from.name, &to.name) || has_same_fields()
            }
            (Type::Component(from), Type::Component(to)) => {
                let (from, to) = (&old.components[from.index()], &new.components[to.index()]);
                self.is_lenient || self.is_called(Kind::Component, &from.name, &to.name)
            }
            (Type::Settings(from, given), Type::Settings(to, wanted)) => {
                let (from, to) = (&old.components[from.index()], &new.components[to.index()]);
                let is_same = |(&(a, old), &(b, new)): (&(u32, _), &(u32, _))| {
                    let path = |field: &str| Kind::Field.inside(&to.name, field).path;
                    let name = path(&to.fields[b as usize].name);
                    from.fields.get(a as usize).is_some_and(|it| self.is_called(Kind::Field, &path(&it.name), &name))
                        && self.fits(old, new)
                };
                self.is_called(Kind::Component, &from.name, &to.name)
                    && given.len() == wanted.len()
                    && given.iter().zip(wanted).all(is_same)
            }
            (from, to) => from == to || (self.is_lenient && self.fits_plainly(from, to)),
        }
    }

    /// Whether a value of a declared type can be read as one that needs no declaration.
    pub(super) fn fits_plainly(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Enum(_) | Type::Name(_) | Type::Function(..), Type::String) => true,
            (Type::Enum(_), Type::Tuple(members)) => members.first() == Some(&TypeId::STRING),
            (Type::Struct(id), Type::Tuple(members)) => {
                let fields = &self.saved.structs[id.index()].fields;
                fields.len() == members.len() && fields.iter().zip(members).all(|(it, &to)| self.fits(it.ty, to))
            }
            _ => false,
        }
    }
}
