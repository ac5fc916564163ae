//! Lists, structs, maps and strings. The first two are read, changed and made in place, and helpers do the others.

use std::mem::offset_of;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use runewheel_vm::TypeId;
use runewheel_vm::code::{Instr, Pc, Reg};
use runewheel_vm::compiled::{EntryOp, ROOMS, SLACK, first_size_class, layout};

use super::{SLOT, Translator};
use crate::runtime::Runtime;

/// The most elements that a list which is made here may expect. The interpreter knows the real limit.
const LONGEST_EXPECTED: i64 = 1 << 24;

/// The addresses of an object. They hold until anything may have moved slots.
#[derive(Clone, Copy)]
pub(super) struct View {
    header: Value,
    slots: Value,
    /// Whether a change is known to be allowed, and to need no noting.
    is_writable: bool,
}

impl View {
    /// What holds on both of two paths.
    pub(super) fn common(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (a, b) = a.zip(b).filter(|(a, b)| a.slots == b.slots)?;
        Some(Self { is_writable: a.is_writable && b.is_writable, ..a })
    }
}

impl Translator<'_, '_> {
    fn load_u32(&mut self, address: Value, offset: usize) -> Value {
        self.ins().uload32(MemFlagsData::trusted(), address, offset as i32)
    }

    fn store_u32(&mut self, value: Value, address: Value, offset: usize) {
        self.ins().istore32(MemFlagsData::trusted(), value, address, offset as i32);
    }

    fn machine(&mut self) -> Value {
        self.load_runtime(offset_of!(Runtime, addresses.machine))
    }

    /// The address of the header at a position, if there is one.
    fn header(&mut self, position: Value) -> Value {
        let count = self.load_runtime(offset_of!(Runtime, addresses.header_count));
        self.exit_if_ints(IntCC::UnsignedGreaterThanOrEqual, position, count);
        let offset = self.ins().ishl_imm_s(position, i64::from(layout::HEADER_SIZE.ilog2()));
        let headers = self.load_runtime(offset_of!(Runtime, addresses.headers));
        self.ins().iadd(offset, headers)
    }

    fn arena_at(&mut self, start: Value) -> Value {
        let arena = self.load_runtime(offset_of!(Runtime, addresses.arena));
        self.slot_at(arena, start)
    }

    /// The object that one of the unit's registers refers to.
    pub(super) fn view_at(&mut self, index: usize) -> View {
        if let Some(view) = self.state.cache[index].view {
            return view;
        }
        let reference = self.fetch(index, I64);
        let reference = self.cast(reference, I64);
        // The high half has a variant's tag or a closure's function.
        let position = self.ins().ireduce(I32, reference);
        let position = self.ins().uextend(I64, position);
        let header = self.header(position);
        let start = self.load_u32(header, layout::START);
        let view = View { header, slots: self.arena_at(start), is_writable: false };
        *self.state.cache[index].view.insert(view)
    }

    fn view(&mut self, object: Reg) -> View {
        self.view_at(self.index(object))
    }

    /// An object that is about to change. The interpreter deals with one that is frozen, untouched or watched.
    fn writable(&mut self, object: Reg) -> View {
        let (view, index) = (self.view(object), self.index(object));
        if !view.is_writable {
            let machine = self.machine();
            let wanted = self.ins().uload8(I32, MemFlagsData::trusted(), machine, layout::NEW_ACCESS as i32);
            let access_and_watch = self.load(I16, view.header, layout::ACCESS);
            let found = self.ins().uextend(I32, access_and_watch);
            self.exit_if_ints(IntCC::NotEqual, found, wanted);
        }
        *self.state.cache[index].view.insert(View { is_writable: true, ..view })
    }

    fn len(&mut self, view: View) -> Value {
        self.load_u32(view.header, layout::LEN)
    }

    /// The address of a struct's slots, of which those up to `end` are to be used.
    fn fields(&mut self, view: View, end: u16) -> Value {
        if usize::from(end) > SLACK {
            let len = self.len(view);
            self.exit_if_imm(IntCC::UnsignedLessThan, len, end.into());
        }
        view.slots
    }

    /// Whether an index is outside a list, and else the address of that element.
    fn locate(&mut self, view: View, index: Value, width: u16) -> (Value, Value) {
        let len = self.len(view);
        let count = self.divide_natural(len, width.into());
        let start = if width == 1 { index } else { self.ins().imul_imm_s(index, i64::from(width)) };
        (self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, count), self.slot_at(view.slots, start))
    }

    fn element(&mut self, view: View, index: Reg, width: u16) -> Value {
        let index = self.read_int(index);
        let (is_outside, address) = self.locate(view, index, width);
        self.exit_if(is_outside);
        address
    }

    fn get_slots(&mut self, dst: Reg, object: Reg, at: u16, width: u16) {
        let view = self.view(object);
        let slots = self.fields(view, at + width);
        self.load_registers(dst, width, slots, at.into());
    }

    fn set_slots(&mut self, src: Reg, object: Reg, at: u16, width: u16) {
        let view = self.writable(object);
        let slots = self.fields(view, at + width);
        self.store_registers(src, width, slots, at.into());
    }

    fn get_element(&mut self, dst: Reg, list: Reg, index: Reg, width: u16) {
        let view = self.view(list);
        let element = self.element(view, index, width);
        self.load_registers(dst, width, element, 0);
    }

    fn set_element(&mut self, src: Reg, list: Reg, index: Reg, width: u16) {
        let view = self.writable(list);
        let element = self.element(view, index, width);
        self.store_registers(src, width, element, 0);
    }

    fn each(&mut self, list: Reg, width: u16, to: Pc) {
        let (view, index) = (self.view(list), self.read_int(list + 1));
        let (is_outside, element) = self.locate(view, index, width);
        self.jump_if(is_outside, to);
        let next = self.offset(index, 1);
        self.write(list + 1, next);
        self.load_registers(list + 2, width, element, 0);
    }

    /// Counts logical bytes as allocated, or exits if they are not allowed. No other exit of the instruction may follow.
    fn charge(&mut self, machine: Value, bytes: usize, may_collect: bool) {
        let allowance = self.load(I64, machine, layout::ALLOWANCE);
        self.exit_if_imm(IntCC::UnsignedLessThan, allowance, bytes as i64);
        let fresh = self.load(I64, machine, layout::FRESH);
        let fresh = self.offset(fresh, bytes);
        if may_collect {
            let interval = self.load(I64, machine, layout::INTERVAL);
            self.exit_if_ints(IntCC::UnsignedGreaterThanOrEqual, fresh, interval);
        }
        let allowance = self.ins().iadd_imm_s(allowance, -(bytes as i64));
        self.store(allowance, machine, layout::ALLOWANCE);
        self.store(fresh, machine, layout::FRESH);
    }

    /// Makes an object whose slots are yet to be set. The interpreter collects, and enlarges the heap.
    fn allocate(&mut self, ty: TypeId, len: u16, size_class: u8) -> (Value, View) {
        let machine = self.machine();
        let position = self.load_u32(machine, layout::FREE);
        let header = self.header(position);
        let start = self.load(I64, machine, layout::TOP);
        let room = usize::from(len).max(ROOMS[usize::from(size_class)] as usize);
        let (end, arena_len) =
            (self.offset(start, room + SLACK), self.load_runtime(offset_of!(Runtime, addresses.arena_len)));
        self.exit_if_ints(IntCC::UnsignedGreaterThan, end, arena_len);
        self.charge(machine, layout::LOGICAL_HEADER + usize::from(len) * SLOT, true);

        let (next_free, top) = (self.load(I32, header, layout::LAYOUT), self.offset(start, room));
        self.store(next_free, machine, layout::FREE);
        self.store(top, machine, layout::TOP);
        let access = self.ins().uload8(I64, MemFlagsData::trusted(), machine, layout::NEW_ACCESS as i32);
        let flags = self.offset(access, usize::from(size_class) << (8 * (layout::SIZE_CLASS - layout::ACCESS)));
        let (len, ty) = (self.int(len.into()), self.int(ty.0.into()));
        for (value, offset) in
            [(start, layout::START), (len, layout::LEN), (ty, layout::LAYOUT), (flags, layout::ACCESS)]
        {
            self.store_u32(value, header, offset);
        }
        (position, View { header, slots: self.arena_at(start), is_writable: true })
    }

    fn new_list(&mut self, dst: Reg, len: Reg, width: u16, ty: TypeId) {
        let len = self.read_int(len);
        self.exit_if_imm(IntCC::UnsignedGreaterThan, len, LONGEST_EXPECTED);
        let (machine, bytes) = (self.machine(), self.ins().imul_imm_s(len, SLOT as i64));
        let allowance = self.load(I64, machine, layout::ALLOWANCE);
        self.exit_if_ints(IntCC::UnsignedGreaterThan, bytes, allowance);
        let expected = self.constant(len).map_or(u64::MAX, |len| (len as u64).saturating_mul(width.into()));
        let (list, view) = self.allocate(ty, 0, first_size_class(expected));
        self.write_viewed(dst, list, Some(view));
    }

    fn append(&mut self, src: Reg, list: Reg, width: u16) {
        let view = self.writable(list);
        let size_class = self.ins().uload8(I64, MemFlagsData::trusted(), view.header, layout::SIZE_CLASS as i32);
        let (offset, rooms) =
            (self.ins().ishl_imm_s(size_class, 2), self.int(ROOMS.as_ptr().expose_provenance() as i64));
        let (address, len) = (self.ins().iadd(rooms, offset), self.len(view));
        let (longer, room) = (self.offset(len, width.into()), self.load_u32(address, 0));
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, longer, room);
        let (grow, has_room) = (self.cold_block(), self.block());
        self.ins().brif(is_full, grow, &[], has_room, &[]);
        self.cursor.goto_bottom(grow);
        self.aside(|this| {
            let arguments = [this.read_int(list), this.int(width.into())];
            let result = this.call_helper(this.links.helpers.reserve, &arguments);
            this.exit_if_refused(result);
            this.ins().jump(has_room, &[]);
        });

        self.cursor.goto_bottom(has_room);
        let machine = self.machine();
        self.charge(machine, usize::from(width) * SLOT, false);
        self.store_u32(longer, view.header, layout::LEN);
        let start = self.load_u32(view.header, layout::START);
        let slots = self.arena_at(start);
        let element = self.slot_at(slots, len);
        self.store_registers(src, width, element, 0);
        self.state.cache.iter_mut().for_each(|cached| cached.view = None);
        let index = self.index(list);
        self.state.cache[index].view = Some(View { slots, ..view });
    }

    fn pop(&mut self, dst: Reg, list: Reg) {
        let view = self.writable(list);
        let len = self.len(view);
        let has_any = self.ins().icmp_imm_s(IntCC::NotEqual, len, 0);
        let tag = self.bool(has_any);
        let shorter = self.ins().isub(len, tag);
        self.store_u32(shorter, view.header, layout::LEN);
        // Even an empty list's first slot is inside the arena.
        let element = self.slot_at(view.slots, shorter);
        let (last, zero) = (self.load(I64, element, 0), self.int(0));
        let payload = self.ins().select(has_any, last, zero);
        self.write(dst, payload);
        self.write(dst + 1, tag);
    }

    fn entry(&mut self, op: EntryOp, value: Reg, map: Reg, [first, second]: [Reg; 2]) {
        let [map, first, second] = [map, first, second].map(|it| self.read_int(it));
        let new = if op == EntryOp::Set { self.read_int(value) } else { self.int(0) };
        let fuel = self.call_helper(self.links.helpers.entry[op as usize], &[map, first, second, new, self.state.fuel]);
        self.exit_if_refused(fuel);
        self.state.fuel = fuel;
        let found = offset_of!(Runtime, found) / SLOT;
        match op {
            EntryOp::Index => self.load_registers(value, 1, self.runtime, found),
            EntryOp::Get | EntryOp::Remove => self.load_registers(value, 2, self.runtime, found),
            EntryOp::Contains => self.load_registers(value, 1, self.runtime, found + 1),
            EntryOp::Set => {}
        }
    }

    /// Translates an operation on a value of the heap, and tells whether the instruction is one.
    pub(super) fn object(&mut self, instr: Instr) -> bool {
        use Instr::*;
        match instr {
            GetSlot { dst, object, at } => self.get_slots(dst, object, at, 1),
            GetSlotWide { dst, object, at, width } => self.get_slots(dst, object, at, width),
            SetSlot { src, object, at } => self.set_slots(src, object, at, 1),
            SetSlotWide { src, object, at, width } => self.set_slots(src, object, at, width),
            GetIndex { dst, list, index } => self.get_element(dst, list, index, 1),
            GetIndexWide { dst, list, index, width } => self.get_element(dst, list, index, width),
            SetIndex { src, list, index } => self.set_element(src, list, index, 1),
            SetIndexWide { src, list, index, width } => self.set_element(src, list, index, width),
            SetIndexImm { bits, list, index } => {
                let view = self.writable(list);
                let (element, value) = (self.element(view, index, 1), self.int(bits as i64));
                self.store(value, element, 0);
            }
            Each { list, to } => self.each(list, 1, to),
            EachWide { list, width, to } => self.each(list, width, to),
            Append { src, list } => self.append(src, list, 1),
            AppendWide { src, list, width } => self.append(src, list, width),
            Pop { dst, list } => self.pop(dst, list),
            Len { dst, list } => {
                let view = self.view(list);
                let len = self.len(view);
                self.write(dst, len);
            }
            IsEmpty { dst, list } => {
                let view = self.view(list);
                let len = self.len(view);
                let is_empty = self.ins().icmp_imm_s(IntCC::Equal, len, 0);
                let is_empty = self.bool(is_empty);
                self.write(dst, is_empty);
            }
            NewList { dst, len, width, layout } => self.new_list(dst, len, width, layout),
            NewObject { base, width, layout, tag } => {
                let (object, view) = self.allocate(layout, width, 0);
                self.store_registers(base, width, view.slots, 0);
                let tagged = self.offset(object, (tag as usize) << 32);
                self.write_viewed(base, tagged, Some(view));
            }
            ExpectTag { src, tag } => {
                let value = self.read_int(src);
                let found = self.ins().ushr_imm_s(value, 32);
                self.exit_if_imm(IntCC::NotEqual, found, tag.into());
            }
            Unwrap { tag } => {
                let tag = self.read_int(tag);
                self.exit_if_imm(IntCC::Equal, tag, 0);
            }
            Entry { op, value, map, key, .. } => self.entry(op, value, map, key),
            EqualString { dst, lhs, rhs } => {
                let strings = [lhs, rhs].map(|it| self.read_int(it));
                let result = self.call_helper(self.links.helpers.equal_strings, &strings);
                self.exit_if_refused(result);
                let (cost, are_equal) = (self.ins().ushr_imm_s(result, 1), self.ins().band_imm_s(result, 1));
                self.burn(cost);
                self.write(dst, are_equal);
            }
            _ => return false,
        }
        true
    }
}
