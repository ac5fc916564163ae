//! Values as text, for `print` and for interpolation.

use std::fmt::Write;

use crate::{
    BYTES_PER_FUEL, Color, Fault, Fuel, FunctionId, Heap, Host, MAX_VALUE_DEPTH, Program, Scalar, Type, TypeId,
    VmContext, plain_name,
};

/// The fuel that writing a number or a bracket costs.
const FUEL_PER_PART: usize = 8;

struct Printer<'a, H> {
    program: &'a Program,
    heap: &'a Heap,
    host: &'a H,
    fuel: &'a mut Fuel,
    out: &'a mut String,
    depth: u32,
}

impl<H: Host> VmContext<'_, H> {
    /// Appends the text of a native's argument, which is of type `ty` and starts at `offset`, to `out`.
    pub fn display(&mut self, call: crate::Call<'_>, offset: usize, ty: TypeId, out: &mut String) -> Result<(), Fault> {
        let machine = &mut *self.machine;
        let heap = &machine.memory.heap;
        let fuel = &mut machine.fuel;
        Printer { program: self.program, heap, host: self.host, fuel, out, depth: 0 }
            .value(ty, &machine.stack[call.at + offset..])
    }

    /// The start of a value's text, as it would stand inside a list. It costs the scripts nothing.
    pub fn glimpse(&self, ty: TypeId, slots: &[u64]) -> String {
        let heap = &self.machine.memory.heap;
        let fuel = &mut Fuel(1000);
        let mut out = String::new();
        let printed =
            Printer { program: self.program, heap, host: self.host, fuel, out: &mut out, depth: 1 }.value(ty, slots);
        out + if printed.is_ok() { "" } else { "..." }
    }
}

impl<H: Host> Printer<'_, H> {
    fn value(&mut self, ty: TypeId, slots: &[u64]) -> Result<(), Fault> {
        let (types, heap) = (self.program.types(), self.heap);
        self.fuel.burn(FUEL_PER_PART)?;
        match &types[ty] {
            Type::Int => self.write(format_args!("{}", slots[0] as i64)),
            Type::Float => {
                self.fuel.burn(4 * FUEL_PER_PART)?;
                self.write(format_args!("{:?}", f64::from_bits(slots[0])))
            }
            Type::Bool => self.text(if slots[0] == 0 { "false" } else { "true" }),
            Type::Color => self.write(format_args!("{}", Color::from_slot(slots[0]))),
            Type::Fiber => self.text("Fiber"),
            Type::String => self.string(heap.string(slots[0])),
            Type::Name(kind) => self.string(plain_name(self.program.name(kind, slots[0]))),
            Type::Function(..) => {
                self.text(plain_name(&self.program.module().functions[FunctionId::of_value(slots[0]).index()].name))
            }
            Type::Component(id) => {
                let name = &types.components[id.index()].name;
                let owner = self.host.describe(self.program, slots[0]);
                self.text(&format!("{name}({owner})"))
            }
            &Type::Optional(payload) if slots[types.width(payload)] != 0 => self.value(payload, slots),
            Type::Optional(_) => self.text("none"),
            Type::Vec2 => self.members("vec2", ty, slots),
            Type::Vec3 => self.members("vec3", ty, slots),
            Type::Tuple(_) => self.members("", ty, slots),
            Type::Event(name, _) => self.members(plain_name(name), ty, slots),
            Type::Settings(id, _) => self.members(&types.components[id.index()].name, ty, slots),
            &Type::Range(bound) => {
                self.value(bound, slots)?;
                self.text("..")?;
                self.value(bound, &slots[types.width(bound)..])
            }
            &Type::List(element) => {
                let elements = heap.slots(slots[0]).chunks_exact(types.stride(element));
                self.container(["[", "]"], elements, |printer, slots| printer.value(element, slots))
            }
            &Type::Map(key, TypeId::UNIT) => {
                self.container(["{", "}"], heap.map(slots[0]).entries(), |printer, entry| printer.value(key, entry.0))
            }
            &Type::Map(key, value) => self.container(["{", "}"], heap.map(slots[0]).entries(), |printer, entry| {
                printer.value(key, entry.0)?;
                printer.text(": ")?;
                printer.value(value, entry.1)
            }),
            Type::Struct(id) => {
                let record = &types.structs[id.index()];
                self.text(types.bare_name(*id))?;
                let brackets = if record.fields.is_empty() { [" {", "}"] } else { [" { ", " }"] };
                self.container(brackets, types.fields(record, false), |printer, (field, at)| {
                    printer.text(&field.name)?;
                    printer.text(": ")?;
                    printer.value(field.ty, &heap.slots(slots[0])[at])
                })
            }
            Type::Enum(id) => match types.variant(*id, slots[0]) {
                (name, TypeId::UNIT) => self.text(name),
                (name, payload) => self.members(name, *payload, heap.slots(slots[0])),
            },
        }
    }

    fn members(&mut self, name: &str, ty: TypeId, slots: &[u64]) -> Result<(), Fault> {
        let types = self.program.types();
        self.text(name)?;
        let members = types.side_by_side(types.members(ty).unwrap_or_default().iter().copied());
        self.container(["(", ")"], members, |printer, (member, at)| printer.value(member, &slots[at]))
    }

    fn container<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.depth >= MAX_VALUE_DEPTH {
            return Err(Fault::endless_value());
        }
        self.depth += 1;
        self.text(open)?;
        for (position, item) in items.enumerate() {
            self.text(if position == 0 { "" } else { ", " })?;
            each(self, item)?;
        }
        self.depth -= 1;
        self.text(close)
    }

    /// Writes a string, which is quoted only inside containers.
    fn string(&mut self, text: &str) -> Result<(), Fault> {
        if self.depth == 0 {
            return self.text(text);
        }
        self.fuel.burn(text.len() / 64 * 32)?;
        // Not `{:?}`, whose escapes follow the version of Unicode that Rust was built with.
        self.text(&format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")))
    }

    fn text(&mut self, text: &str) -> Result<(), Fault> {
        // Long text is copied at once, which takes far less time for each byte.
        self.fuel.burn((text.len() / BYTES_PER_FUEL).min(16 + text.len() / 16))?;
        self.heap.check_room((self.out.len() + text.len()) as u64, 1)?;
        self.out.push_str(text);
        Ok(())
    }

    fn write(&mut self, number: std::fmt::Arguments<'_>) -> Result<(), Fault> {
        self.out.write_fmt(number).map_err(Fault::new)
    }
}
