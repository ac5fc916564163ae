//! Where probes are put.

use super::Lowering;
use crate::code::Instr;
use crate::{Probe, Probes};

impl Lowering<'_, '_> {
    /// Emits a probe, if the program is to have those of its kind.
    pub(super) fn probe(&mut self, probe: Probe) {
        match (self.links.probes, probe) {
            (Probes::None, _) | (Probes::Calls, Probe::Statement | Probe::Returned) => {}
            _ => self.emit_extra(Instr::Probe { probe }),
        }
    }

    /// Emits the probe of the statement that starts with the next instruction, if one does.
    pub(super) fn probe_statement(&mut self) {
        let Probes::Statements(all) = self.links.probes else { return };
        let statements = all.get(self.id.index()).map_or(&[][..], Vec::as_slice);
        let next = (self.functions[self.id.index()].code.len() - self.rest.len()) as u32;
        if let Ok(at) = statements.binary_search_by_key(&next, |it| it.0)
            && self.reachable
        {
            self.span = statements[at].1;
            self.probe(Probe::Statement);
        }
    }

    /// Emits an instruction that leaves the interpreter, and so may run other scripts.
    pub(super) fn emit_outside(&mut self, instr: Instr) {
        self.note_position();
        self.emit(instr);
        self.probe(Probe::Returned);
    }

    pub(super) fn note_position(&mut self) {
        if let Probes::Statements(_) = self.links.probes {
            self.emit_extra(Instr::NotePosition);
        }
    }

    /// Emits an instruction that does not count as effort, so that whatever links without probes does with them.
    fn emit_extra(&mut self, instr: Instr) {
        self.emit(instr);
        self.out.effort += 4;
    }
}
