//! What to write in Spell, for what people bring from Lua, C, Python, JavaScript and Rust.

/// The help for a symbol or a word that is not Spell.
pub(crate) fn help_for(foreign: &str) -> Option<&'static str> {
    Some(match foreign {
        "&&" => "write `and`",
        "||" => "write `or`",
        "!" => "write `not`",
        "~=" | "!==" => "write `!=`",
        "===" => "write `==`",
        "++" => "write `+= 1`",
        "--" => "write `-= 1` to count down, and `//` to start a comment",
        "#" => "a comment starts with `//`, and a length is `list.len()`",
        "::" => "write `.`",
        ":=" => "declare a variable with `var name = value`",
        "**" | "^" => "write `pow(a, b)` for a power, and `bit_xor(a, b)` for exclusive or",
        "&" | "|" => "write `and` or `or` for bools, and `bit_and(a, b)` or `bit_or(a, b)` for ints",
        "<<" | ">>" => "write `shift_left(i, bits)` or `shift_right(i, bits)`",
        "?" => "write `if condition { a } else { b }`, or `optional ?? default`",
        "nil" | "null" | "None" | "NULL" | "nullptr" | "undefined" => "write `none`",
        "True" => "write `true`",
        "False" => "write `false`",
        "Some" | "some" => "a value becomes an optional by itself; `if let value = optional` takes it out again",
        "this" => "write `self`, or just the field's name",
        "as" => "convert with `float(i)`, `int(f)` or `string(value)`",
        "new" => "a struct is made with `Name { field: value }`",
        "range" => "write `0..count`",
        "pairs" | "ipairs" | "enumerate" => "write `for key, value in collection`",
        "println" | "printf" | "puts" | "console" => "write `print(\"text {value}\")`",
        "str" | "tostring" | "to_string" | "toString" | "String" => {
            "the type is `string`, and `string(value)` converts"
        }
        "math" | "Math" => "the maths functions stand alone: `sqrt(x)`",
        "log" => "write `ln(x)`",
        "atan" => "write `atan2(y, x)`",
        "rand" | "randint" | "randi" | "randf" => "write `random(1..7)` or `random(0.0..1.0)`",
        "tonumber" | "parseInt" | "parseFloat" | "parse" => "write `text.to_int()` or `text.to_float()`",
        "format" | "sprintf" => "put values into text like this: \"score: {score}\"",
        "sorted" => "`.sort()` and `.sort_by(…)` change the list itself; sort a `.copy()` to keep it",
        "length" | "size" => "write `.len()`",
        "has" | "contains_key" | "includes" => "write `.contains(…)`",
        "append" | "push_back" => "write `.push(item)`",
        "rev" => "write `.reversed()`",
        "iter" | "collect" => "leave it out: `for` and the methods work on the list itself",
        "clone" => "write `.copy()`",
        "double" | "f32" | "f64" | "number" => "write `float`",
        "i32" | "i64" | "u32" | "u64" | "usize" | "long" | "integer" => "write `int`",
        "boolean" => "write `bool`",
        "list" | "List" | "Vec" | "Array" | "array" => "a list of ints is `[int]`",
        "table" => "a list is `[1, 2]` and a map `{\"a\": 1}`, and both have methods, such as `list.push(3)`",
        "dict" | "Map" | "HashMap" => "a map from strings to ints is `{string: int}`",
        "Option" | "Optional" => "an optional int is `int?`",
        _ => return help_for_keyword(foreign),
    })
}

/// The help for a method or a field that a value of a built-in type does not have. It has those that are `known`.
pub(crate) fn help_for_member(foreign: &str, known: &[String]) -> Option<&'static str> {
    let (needed, help) = match foreign {
        "add" | "Add" => ("push", "write `.push(item)`"),
        "each" | "for_each" | "forEach" | "reduce" | "fold" => ("push", "write a loop: `for item in list { … }`"),
        "splice" | "erase" | "delete" => ("remove_at", "write `.remove_at(index)` or `.remove(item)`"),
        "items" => ("entries", "write `for key, value in map`, or `.entries()`"),
        "substring" | "substr" | "sub" => ("slice", "write `.slice(a..b)`"),
        "strip" => ("trim", "write `.trim()`"),
        "toUpperCase" | "toLowerCase" | "to_upper" | "to_lower" | "to_uppercase" | "to_lowercase" => {
            ("upper", "write `.upper()` or `.lower()`")
        }
        "join" => ("chars", "the list comes first: `list.join(\", \")`"),
        "len" | "magnitude" | "norm" => ("length", "write `.length()`"),
        "distance_to" | "dist" => ("length", "write `distance(a, b)`"),
        _ => return help_for(foreign),
    };
    known.iter().any(|name| name == needed).then_some(help)
}

/// The engine's event for a name that other engines use.
pub(crate) fn event_for(foreign: &str) -> Option<&'static str> {
    Some(match foreign.trim_start_matches('_').to_lowercase().as_str() {
        "ready" | "init" | "load" | "create" | "awake" => "start",
        "update" | "process" | "step" | "frame" => "tick",
        "collide" | "collision" | "overlap" => "touch",
        "render" | "paint" => "draw",
        _ => return None,
    })
}

/// The help for a word that starts a statement or a declaration in another language.
pub(crate) fn help_for_keyword(foreign: &str) -> Option<&'static str> {
    Some(match foreign {
        "then" | "do" | "end" | "begin" => "a block starts with `{` and ends with `}`",
        "elif" | "elseif" | "elsif" => "write `else if`",
        "function" | "def" | "func" | "void" => "a function is written `fn name(a: int) -> int { … }`",
        "local" | "mut" | "auto" => "declare with `var`, or with `let` if it is set only once",
        "class" | "impl" => "write `component` or `struct`, with the methods inside it",
        "import" | "require" | "use" | "include" | "mod" => "all of a game's scripts see each other without importing",
        "pub" | "public" | "static" => "leave it out: a declaration is visible to all scripts unless it is `private`",
        "private" => "only a declaration outside any type or function can be private",
        "switch" | "case" => "write `match value { pattern => result }`",
        "repeat" | "until" => "write `loop { … if condition { break } }`",
        "pass" => "an empty block is `{}`",
        "yield" | "sleep" | "await" => "write `wait(ticks)` or `wait_until(condition)`",
        "foreach" => "write `for item in list`",
        "try" => "write `try` before one call, as in `let result = try risky()`, which gives `none` if that faults",
        "throw" | "raise" => "give `none` for what can go wrong, or stop the script with `fail(message)`",
        _ => return None,
    })
}
