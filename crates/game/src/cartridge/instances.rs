//! Finds what belongs to an instance of a generic declaration, or to a closure, by what the game says of its source.

use runewheel_lang::CLOSURE;
use runewheel_vm::{Edits, Kind, Loss, Subject, Successor};

use super::declarations::Fate;
use super::edits::Changes;

/// A path without its type arguments, and each list of those with how many points follow it.
fn without_arguments(path: &str) -> (String, Vec<(usize, String)>) {
    let (mut bare, mut lists, mut depth, mut last) = (String::new(), Vec::<(usize, String)>::new(), 0_usize, ' ');
    for letter in path.chars() {
        if letter == '<' && depth == 0 {
            lists.push((0, String::new()));
        }
        depth += usize::from(letter == '<');
        match lists.last_mut().filter(|_| depth > 0) {
            Some((_, list)) => list.push(letter),
            None => {
                bare.push(letter);
                lists.iter_mut().for_each(|(points, _)| *points += usize::from(letter == '.'));
            }
        }
        // The `>` of `->` closes nothing.
        depth = depth.saturating_sub(usize::from(letter == '>' && last != '-'));
        last = letter;
    }
    (bare, lists)
}

fn with_arguments(bare: &str, lists: &[(usize, String)]) -> String {
    let mut parts = Vec::from_iter(bare.rsplit('.').map(String::from));
    lists.iter().for_each(|(points, list)| parts.get_mut(*points).into_iter().for_each(|part| *part += list));
    parts.reverse();
    parts.join(".")
}

impl Changes<'_> {
    /// What has become of a subject with type arguments in its path, or of a closure's local. It is `None` for any other.
    pub(super) fn find_by_source(
        &self,
        Subject { kind, path }: &Subject,
        exists: &dyn Fn(&str) -> bool,
    ) -> Option<Result<Successor, Loss>> {
        let find = |source: String, rebuild: &dyn Fn(&str) -> String| {
            let found = self.find(&kind.clone().named(source), &|path| exists(&rebuild(path)));
            Some(found.map(|it| Successor { path: rebuild(&it.path), ..it }))
        };
        if *kind == Kind::Local
            && let Some((owner, rest)) = path.rsplit_once(CLOSURE)
            && !owner.contains(CLOSURE)
        {
            let (number, local) = rest.split_once('.')?;
            return find(format!("{owner}.{local}"), &|it| {
                format!("{owner}{CLOSURE}{number}.{}", it.rsplit('.').next().unwrap_or(it))
            });
        }
        (!matches!(kind, Kind::Name(_)) && path.contains('<')).then_some(())?;
        let (bare, mut lists) = without_arguments(path);
        lists.iter_mut().for_each(|(_, list)| *list = self.with_present_types(list));
        find(bare, &|bare| with_arguments(bare, &lists))
    }

    /// The one instance that a function has, if it has been made generic.
    pub(super) fn only_instance(&self, saved: &Subject, exists: &dyn Fn(&str) -> bool) -> Option<&str> {
        let names = self
            .cartridge
            .program
            .module()
            .functions
            .iter()
            .map(|it| &*it.name)
            .filter(|_| saved.kind == Kind::Function);
        let mut instances = names.filter(|it| it.ends_with('>') && without_arguments(it).0 == saved.path && exists(it));
        instances.next().filter(|_| instances.next().is_none())
    }

    /// A list of type arguments, with each type by the name that it has now.
    fn with_present_types(&self, list: &str) -> String {
        let is_mark = |it: char| "<>()[]{}?, ".contains(it);
        let present = |piece: &str| {
            let name = piece.trim_end_matches(is_mark).trim_end_matches(':');
            let renamed = [Kind::Type, Kind::Component].into_iter().find_map(|kind| {
                match self.cartridge.declarations.fates.get(&kind.named(name))? {
                    Fate::Renamed(new) => Some(new.as_str()),
                    _ => None,
                }
            });
            [renamed.unwrap_or(name), &piece[name.len()..]].concat()
        };
        list.split_inclusive(is_mark).map(present).collect()
    }
}
