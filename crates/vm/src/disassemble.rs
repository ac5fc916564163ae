//! Bytecode as text, for people to read.

use std::fmt::{self, Write};

use crate::{Function, Module, Op, Program, RecordType, TypeId};

impl Program {
    /// A listing of the bytecode, with the source line of each instruction.
    pub fn disassemble(&self) -> String {
        let mut out = String::new();
        // Writing to a string does not fail.
        _ = list(self.module(), &mut out);
        out.trim().to_owned() + "\n"
    }
}

fn list(module: &Module, out: &mut String) -> fmt::Result {
    let types = &module.types;
    let fields = |record: &RecordType| {
        let fields = record.fields.iter().map(|field| format!(" {}: {}", field.name, types.name(field.ty)));
        fields.collect::<Vec<_>>().join(",")
    };
    for record in &types.structs {
        writeln!(out, "struct {} {{{} }}", record.name, fields(record))?;
    }
    for record in types.components.iter().filter(|record| !record.hosted) {
        writeln!(out, "component {} {{{} }}", record.name, fields(record))?;
    }
    for declaration in &types.enums {
        let payload = |ty| if ty == TypeId::UNIT { String::new() } else { types.name(ty) };
        let variants: Vec<_> =
            declaration.variants.iter().map(|(name, ty)| format!("{name}{}", payload(*ty))).collect();
        writeln!(out, "enum {} {{ {} }}", declaration.name, variants.join(", "))?;
    }
    for global in &module.globals {
        writeln!(out, "{} {}: {}", if global.constant { "const" } else { "var" }, global.name, types.name(global.ty))?;
    }
    module.functions.iter().try_for_each(|function| list_function(module, function, out))
}

fn list_function(module: &Module, function: &Function, out: &mut String) -> fmt::Result {
    let param =
        |&(name, ty): &(crate::StringId, _)| format!("{}: {}", module.strings[name.index()], module.types.name(ty));
    write!(out, "\nfn {}({})", function.name, function.params.iter().map(param).collect::<Vec<_>>().join(", "))?;
    match function.result {
        TypeId::UNIT => writeln!(out)?,
        result => writeln!(out, " -> {}", module.types.name(result))?,
    }
    let mut last_line = None;
    for &(op, span) in &function.code {
        if let Op::Label(label) = op {
            writeln!(out, "     L{}:", label.0)?;
            continue;
        }
        let line = if last_line.replace(span.line) == Some(span.line) { String::new() } else { span.line.to_string() };
        let debug = format!("{op:?}");
        let name = debug.split('(').next().unwrap_or_default();
        // Unreachable code is not verified, so its operands may name nothing.
        let operands = operands(module, op).unwrap_or_else(|| "?".into());
        writeln!(out, "{}", format!("{line:>4}    {name} {operands}").trim_end())?;
    }
    Ok(())
}

fn operands(module: &Module, op: Op) -> Option<String> {
    let name = |ty| module.types.contains(ty).then(|| module.types.name(ty));
    Some(match op {
        Op::Int(value) => value.to_string(),
        Op::Float(value) => format!("{value:?}"),
        Op::Bool(value) => value.to_string(),
        Op::Color(value) => format!("#{value:08x}"),
        Op::String(id) => format!("{:?}", module.strings.get(id.index())?),
        Op::Declare(id) => module.strings.get(id.index())?.clone(),
        Op::Name(ty, id) => format!("{} {:?}", name(ty)?, module.strings.get(id.index())?),
        Op::Function(id) | Op::Closure(id, _) | Op::Call(id) | Op::CallWaiting(id) | Op::Fork(id) => {
            module.functions.get(id.index())?.name.clone()
        }
        Op::CallNative(id) => module.imports.get(id.index())?.name.clone(),
        Op::LoadGlobal(id) | Op::StoreGlobal(id) => module.globals.get(id.index())?.name.clone(),
        Op::Sibling(id) => module.types.components.get(id.index())?.name.clone(),
        Op::None(ty) | Op::Pack(ty) | Op::Struct(ty) | Op::List(ty) | Op::Map(ty) => name(ty)?,
        Op::Variant(ty, tag) => format!("{} {tag}", name(ty)?),
        Op::Load(n) | Op::Store(n) | Op::Pop(n) | Op::Slide(n) | Op::Member(n) | Op::With(n) => n.to_string(),
        Op::Payload(n) | Op::GetField(n) | Op::SetField(n) => n.to_string(),
        Op::SetFieldMember(field, member) => format!("{field} {member}"),
        Op::Jump(to) | Op::JumpIf(to) | Op::JumpUnless(to) | Op::JumpIfNone(to) => format!("L{}", to.0),
        Op::Step(to) | Op::Each(to) | Op::Try(to) => format!("L{}", to.0),
        _ => String::new(),
    })
}
