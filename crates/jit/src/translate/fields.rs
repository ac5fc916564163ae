//! The fields of components. Those in the host's focus are used in place, and helpers reach any other.

use std::mem::offset_of;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use runewheel_vm::ComponentId;
use runewheel_vm::code::{Instr, Reg};

use super::{SLOT, Translator};
use crate::runtime::{Runtime, Window};

/// Some slots of a component's fields.
#[derive(Clone, Copy)]
struct Field {
    owner: Reg,
    component: ComponentId,
    at: u16,
    width: u16,
}

impl Field {
    fn is_of_first(self) -> bool {
        self.component == ComponentId(0)
    }
}

impl Translator<'_, '_> {
    /// The address of a component's fields, if the window at some offset in the runtime has them. Else it goes to `far`.
    fn near(&mut self, field: Field, window: usize, far: Block) -> Value {
        let (owner, focus) = (self.read_int(field.owner), self.load_runtime(offset_of!(Runtime, focus.owner)));
        let other_owner = self.ins().bxor(owner, focus);
        let shown = self.load_runtime(window + offset_of!(Window, component));
        let other_component =
            if field.is_of_first() { shown } else { self.ins().bxor_imm_s(shown, i64::from(field.component.0)) };
        let is_far = self.ins().bor(other_owner, other_component);
        self.branch(is_far, far);
        self.load_runtime(window + offset_of!(Window, fields))
    }

    /// Calls a helper with a field's component and owner, and more. The interpreter says why there is no such field.
    fn far(&mut self, helper: usize, field: Field, more: &[Value]) -> Value {
        let arguments = [&[self.int(field.component.0.into()), self.read_int(field.owner)], more].concat();
        let result = self.call_helper(helper, &arguments);
        self.exit_if_refused(result);
        result
    }

    /// The address that a helper gives for the fields or the constants among which a field is.
    fn far_fields(&mut self, helper: usize, field: Field) -> Value {
        let end = self.int(i64::from(field.at) + i64::from(field.width));
        self.far(helper, field, &[end])
    }

    fn get_field(&mut self, dst: Reg, field: Field) {
        let window =
            if field.is_of_first() { offset_of!(Runtime, focus.first) } else { offset_of!(Runtime, focus.readable) };
        let (far, found) = (self.cold_block(), self.block());
        let fields = self.near(field, window, far);
        self.ins().jump(found, &[fields.into()]);
        self.cursor.goto_bottom(far);
        let fields = self.far_fields(self.links.helpers.get_fields, field);
        self.ins().jump(found, &[fields.into()]);
        self.cursor.goto_bottom(found);
        let fields = self.param(found, I64);
        self.load_registers(dst, field.width, fields, field.at.into());
    }

    fn set_field(&mut self, src: Reg, field: Field) {
        let set_far = |this: &mut Self| {
            (src..src + field.width).for_each(|register| this.write_back(this.index(register)));
            let more = [this.int(field.at.into()), this.int(field.width.into()), this.home(src)];
            this.far(this.links.helpers.set_fields, field, &more);
        };
        let (window, can_be_near) = match field.is_of_first() {
            true => (offset_of!(Runtime, focus.first), self.links.guarded_slot != Some(field.at.into())),
            false => (offset_of!(Runtime, focus.writable), u32::from(field.at) < u64::BITS),
        };
        if !can_be_near {
            return set_far(self);
        }
        let (far, done) = (self.cold_block(), self.block());
        let fields = self.near(field, window, far);
        self.aside(|this| this.store_registers(src, field.width, fields, field.at.into()));
        if !field.is_of_first() {
            let address = self.ins().iadd_imm_s(fields, -(SLOT as i64));
            let marks = self.load(I64, address, 0);
            let marks = self.ins().bor_imm_s(marks, 1_i64 << field.at);
            self.store(marks, address, 0);
        }
        self.ins().jump(done, &[]);
        self.cursor.goto_bottom(far);
        self.aside(set_far);
        self.ins().jump(done, &[]);
        self.cursor.goto_bottom(done);
    }

    /// Translates a use of a component's field, and tells whether the instruction is one.
    pub(super) fn field(&mut self, instr: Instr) -> bool {
        use Instr::*;
        match instr {
            GetField { dst, owner, component, at } => self.get_field(dst, Field { owner, component, at, width: 1 }),
            GetFieldPair { dst, owner, component, at } => self.get_field(dst, Field { owner, component, at, width: 2 }),
            GetFieldWide { dst, owner, component, at, width } => {
                self.get_field(dst, Field { owner, component, at, width })
            }
            SetField { src, owner, component, at } => self.set_field(src, Field { owner, component, at, width: 1 }),
            SetFieldPair { src, owner, component, at } => self.set_field(src, Field { owner, component, at, width: 2 }),
            SetFieldWide { src, owner, component, at, width } => {
                self.set_field(src, Field { owner, component, at, width })
            }
            GetConstant { dst, owner, component, at, width } => {
                let constants =
                    self.far_fields(self.links.helpers.get_constants, Field { owner, component, at, width });
                self.load_registers(dst, width, constants, at.into());
            }
            _ => return false,
        }
        true
    }
}
