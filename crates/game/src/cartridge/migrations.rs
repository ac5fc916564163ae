//! `migration` blocks, checked and put in order.

use runewheel_content::{is_version, version_order};
use runewheel_lang::{Diagnostic, Diagnostics, NotedCall};
use runewheel_vm::{CompactSort, FunctionId, Span};

use super::Cartridge;

pub(crate) struct Migration {
    /// The name of the migration's mod.
    pub(crate) owner: Option<String>,
    /// The numbers of the migration's version.
    pub(crate) order: Vec<u64>,
    pub(crate) function: FunctionId,
    /// The migration's calls of `old`.
    pub(crate) reads: Vec<NotedCall>,
    pub(crate) restarts: Vec<FunctionId>,
}

impl Migration {
    /// The natives that only a migration can call.
    pub(crate) const NATIVES: [&str; 4] = ["old", ".old", "restart", "restart_if_lost"];

    /// The migrations of a game and its mods, in the order in which they run.
    pub(crate) fn all(cartridge: &Cartridge, errors: &mut Diagnostics) -> Vec<Self> {
        let (notes, manifest) = (&cartridge.notes, &cartridge.manifest);
        let mut all = Vec::new();
        for &runewheel_lang::Migration { ref version, span, function } in &notes.migrations {
            let namespace = cartridge.sources.namespace(span.file);
            let position = manifest.position(namespace);
            let (present, file) = position
                .checked_sub(1)
                .map_or((&manifest.version, "game.toml"), |at| (&manifest.mods[at].version, "mod.toml"));
            if !is_version(version) || version_order(version).is_empty() {
                let help = "give the first version whose saves do not need it, such as `2` or `\"1.4.0\"`";
                errors.push(Diagnostic::new(span, "this is not a version above 0").help(help));
            } else if version_order(version) > version_order(present) {
                let error = Diagnostic::new(span, "this migration is for a later version, so every load would run it");
                errors.push(error.help(format!("set `version = \"{version}\"` in {file}")));
            }
            let owner = namespace.owner().map(String::from);
            all.push((
                position,
                Self { owner, order: version_order(version), function, reads: vec![], restarts: vec![] },
            ));
        }
        // A Rust game may have a native of its own with one of the names.
        let is_ours = |call: &NotedCall| {
            Self::NATIVES.contains(&&*call.native) && !cartridge.rust.registry.has_own_native(&call.native)
        };
        for (function, call) in notes.calls.iter().filter(|(_, call)| is_ours(call)) {
            let migration = all.iter_mut().map(|(_, it)| it).find(|it| it.function == *function);
            if let Err(error) = Self::add_call(migration, call, cartridge) {
                errors.push(*error);
            }
        }
        all.compact_sort_by(|(a, first), (b, second)| (a, &first.order).cmp(&(b, &second.order)));
        all.into_iter().map(|(_, migration)| migration).collect()
    }

    fn add_call(migration: Option<&mut Self>, call: &NotedCall, cartridge: &Cartridge) -> Result<(), Box<Diagnostic>> {
        let native = call.native.trim_start_matches('.');
        let error = |problem: &str| Diagnostic::new(call.span, format!("`{native}` {problem}"));
        let migration =
            migration.ok_or_else(|| error("can only stand in a migration").help("write `migration 2 { … }`"))?;
        let literal = call.literal.as_ref().ok_or_else(|| error("takes a name that is written out in quotes"))?;
        if native.starts_with("restart") {
            let function = cartridge.restarted_by(literal, call.span).ok_or_else(|| {
                let functions = (0..).map(FunctionId).zip(&cartridge.program.module().functions);
                let waiting = functions.filter(|(id, _)| cartridge.program.can_wait(*id)).map(|(_, it)| &it.name);
                Diagnostic::new(call.span, format!("there is no function `{literal}`"))
                    .suggest_or_list(literal, waiting)
            })?;
            migration.restarts.push(function);
        } else if call.native == ".old" && !literal.contains('.') {
            return Err(error("of an actor takes a component and its field")
                .help("write it like `\"Bag.gold\"`")
                .into());
        } else {
            migration.reads.push(call.clone());
        }
        Ok(())
    }
}

impl Cartridge {
    /// The function that a call of `restart` names.
    pub(crate) fn restarted_by(&self, name: &str, call: Span) -> Option<FunctionId> {
        self.sources.namespace(call.file).search(name, |full| self.program.module().function(full))
    }
}
