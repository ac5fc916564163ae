//! How fast source becomes code that can run: parsing, checking, generating, verifying and lowering.

use runewheel::spell::Host;
use runewheel_benchmarks::Result;
use workloads::{WORKLOADS, source, timed};

/// What the workloads declare outside their functions. Each copy of them needs names of its own.
const NAMES: [&str; 9] = ["main", "fib", "advance", "grow", "count", "Body", "Node", "Spark", "NAMES"];

/// At least this many lines of copies of the workloads, without blank lines or comments.
pub fn program(lines: usize) -> Result<String> {
    let (mut program, mut count) = (String::new(), 0);
    for (copy, (name, _)) in WORKLOADS[2..].iter().cycle().enumerate() {
        if count >= lines {
            break;
        }
        let rename = |text: String, old: &&str| text.replace(old, &format!("{old}{copy}"));
        let renamed = NAMES.iter().fold(source(name, "spell")?, rename);
        for line in renamed.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            program.extend([line, "\n"]);
            count += 1;
        }
    }
    Ok(program)
}

pub fn lines_a_second(program: &str) -> Result<f64> {
    let host = Host::<()>::new();
    let (compiled, time) = timed(|| host.compile("large.spell", program));
    compiled?;
    Ok(program.lines().count() as f64 / time.as_secs_f64())
}
