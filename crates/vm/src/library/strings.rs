//! Strings. Lengths and positions count characters (Unicode scalar values), never bytes.

use std::ops::Range;

use super::{INT, STRING};
use crate::{BYTES_PER_FUEL, Call, Fault, Host, Natives, Scalar, VmContext, WIDEST_FORMAT};

/// The noncharacters that a tag of rich text stands between. A change of case leaves a tag as it is.
pub const TAG_MARKS: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];

fn slice(text: &str, range: Range<i64>) -> Result<String, String> {
    let mut boundaries = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let found = (|| {
        let start = boundaries.nth(range.start.try_into().ok()?)?;
        let len: usize = range.end.checked_sub(range.start)?.try_into().ok()?;
        Some(start..if len == 0 { start } else { boundaries.nth(len - 1)? })
    })();
    found
        .map(|bytes| text[bytes].into())
        .ok_or_else(|| format!("{range:?} is out of range: the length is {}", text.chars().count()))
}

fn pad(text: &str, width: i64, fill: &str, align: i64) -> String {
    let missing = (width.clamp(0, WIDEST_FORMAT) as usize).saturating_sub(text.chars().count());
    let fill = fill.chars().next().unwrap_or(' ');
    let before = missing * align.clamp(0, 2) as usize / 2;
    // Zeros go between a number's sign and its digits.
    let (sign, digits) = text.split_at(usize::from(fill == '0' && text.starts_with('-')));
    let fill = |count| std::iter::repeat_n(fill, count);
    sign.chars().chain(fill(before)).chain(digits.chars()).chain(fill(missing - before)).collect()
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    natives.section("Strings");
    natives.add("#pad(text, width, fill, align)", "`{x:>5}`. Aligns left at 0, centres at 1, aligns right at 2.", pad);
    natives.add_raw("#decimals(f, count)", "`{x:.2}`", [f64::PATTERN, INT], STRING, |cx, call| {
        let value = cx.get::<f64>(call, 0);
        let count = cx.get::<i64>(call, 1).clamp(0, WIDEST_FORMAT) as usize;
        let text = format!("{value:.count$}");
        cx.machine.fuel.burn(32 + 16 * text.len())?;
        give_text(cx, call, &text)
    });
    natives.add("#hex(i)", "`{x:x}`", |i: i64| format!("{}{:x}", if i < 0 { "-" } else { "" }, i.unsigned_abs()));

    natives.add("text.len()", "How many characters the text has.", |text: &str| text.chars().count() as i64);
    natives.add("text.is_empty()", "Whether the text has no characters.", |text: &str| text.is_empty());
    natives.add("text.contains(part)", "Whether `part` is in the text.", |text: &str, part: &str| text.contains(part));
    natives.add("text.starts_with(part)", "Whether the text starts with `part`.", |text: &str, part: &str| {
        text.starts_with(part)
    });
    natives.add("text.ends_with(part)", "Whether the text ends with `part`.", |text: &str, part: &str| {
        text.ends_with(part)
    });
    natives.add("text.index_of(part)", "Where in the text `part` first starts.", |text: &str, part: &str| {
        text.find(part).map(|at| text[..at].chars().count() as i64)
    });
    natives.add("text.slice(range)", "The characters in `range`. Faults outside the text.", slice);
    natives.add("text.trim()", "The text without white space at its ends.", |text: &str| text.trim().to_owned());
    let cased = |change: fn(&str) -> String| {
        move |cx: &mut VmContext<'_, H>, call: Call<'_>| {
            let text = argument(cx, call, 0)?;
            // A letter beyond ASCII is looked up in a table.
            cx.machine.fuel.burn(if text.is_ascii() { 0 } else { 6 * text.len() })?;
            let part = |part: &str| if part.ends_with(TAG_MARKS[1]) { part.into() } else { change(part) };
            let changed =
                if text.is_ascii() { change(&text) } else { text.split_inclusive(TAG_MARKS).map(part).collect() };
            give_text(cx, call, &changed)
        }
    };
    natives.add_raw("text.upper()", "The text in upper case.", [STRING], STRING, cased(str::to_uppercase));
    natives.add_raw("text.lower()", "The text in lower case.", [STRING], STRING, cased(str::to_lowercase));
    natives.add("text.to_int()", "The int that the text spells.", |text: &str| text.trim().parse::<i64>().ok());
    natives.add("text.to_float()", "The finite float that the text spells.", |text: &str| {
        text.trim().parse::<f64>().ok().filter(|value| value.is_finite())
    });
    natives.add("text.code()", "The Unicode number of the first character. Faults on empty text.", |text: &str| {
        text.chars().next().map(|first| i64::from(u32::from(first))).ok_or("an empty string has no first character")
    });
    natives.add("character(code)", "The character with this Unicode number.", |code: i64| {
        u32::try_from(code)
            .ok()
            .and_then(char::from_u32)
            .map(String::from)
            .ok_or_else(|| format!("{code} is no character"))
    });

    // These can make far more than they are given, so they ask for room first.
    natives.add_raw("text.repeat(times)", "The text, repeated `times` times.", [STRING, INT], STRING, |cx, call| {
        let text = argument(cx, call, 0)?;
        let times = cx.get::<i64>(call, 1).max(0) as u64;
        cx.machine.memory.heap.check_room(times, text.len())?;
        let times = if text.is_empty() { 0 } else { times as usize };
        cx.machine.fuel.burn(times * text.len() / BYTES_PER_FUEL)?;
        give_text(cx, call, &text.repeat(times))
    });
    natives.add_raw(
        "text.replace(old, new)",
        "The text with every `old` replaced by `new`.",
        [STRING, STRING, STRING],
        STRING,
        |cx, call| {
            let text = argument(cx, call, 0)?;
            let old = argument(cx, call, 1)?;
            let new = argument(cx, call, 2)?;
            let count = text.matches(&old).count();
            cx.machine.memory.heap.check_room(count as u64, new.len())?;
            cx.machine.fuel.burn(count * (8 + new.len() / BYTES_PER_FUEL))?;
            give_text(cx, call, &text.replace(&old, &new))
        },
    );
    natives.add_raw(
        "text.split(separator)",
        "The parts of the text between separators. Faults on an empty separator; use `chars` for that.",
        [STRING, STRING],
        STRING.list(),
        |cx, call| match (argument(cx, call, 0)?, argument(cx, call, 1)?) {
            (_, separator) if separator.is_empty() => Err(Fault::new("the separator is empty; use `.chars()`")),
            // Searching for one character is several times as quick as searching for a string.
            (text, separator) => match separator.parse::<char>() {
                Ok(separator) => give_list(cx, call, text.split(separator)),
                Err(_) => give_list(cx, call, text.split(&separator)),
            },
        },
    );
    natives.add_raw("text.chars()", "Each character of the text, as a string.", [STRING], STRING.list(), |cx, call| {
        let text = argument(cx, call, 0)?;
        give_list(cx, call, text.split_inclusive(|_| true))
    });
    let doc = "The strings joined, with `separator` between them.";
    natives.add_raw("parts.join(separator)", doc, [STRING.list(), STRING], STRING, |cx, call| {
        let heap = &cx.machine.memory.heap;
        let parts = heap.slots(cx.slot(call, 0));
        let separator = heap.string(cx.slot(call, 1));
        let len: u64 = parts.iter().map(|&part| (heap.string(part).len() + separator.len()) as u64).sum();
        heap.check_room(len, 1)?;
        cx.machine.fuel.burn(2 * parts.len() + len as usize / BYTES_PER_FUEL)?;
        let text = parts.iter().map(|&part| heap.string(part)).collect::<Vec<_>>().join(separator);
        give_text(cx, call, &text)
    });
}

fn argument<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>, offset: usize) -> Result<String, Fault> {
    let text = cx.machine.memory.heap.string(cx.slot(call, offset));
    cx.machine.fuel.burn(text.len() / BYTES_PER_FUEL)?;
    Ok(text.into())
}

fn give_text<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>, text: &str) -> Result<(), Fault> {
    let string = cx.machine.memory.heap.new_string(text)?;
    cx.give(call, &[string])
}

fn give_list<'a, H: Host>(
    cx: &mut VmContext<'_, H>,
    call: Call<'_>,
    parts: impl Iterator<Item = &'a str>,
) -> Result<(), Fault> {
    let list = cx.machine.memory.heap.new_object(call.import.result, &[])?;
    for part in parts {
        cx.machine.fuel.burn(16)?;
        let string = cx.machine.memory.heap.new_string(part)?;
        cx.machine.memory.heap.extend(list, &[string])?;
    }
    cx.give(call, &[list])
}
