//! Times the language server and the debugger in a game of 20,000 lines, as an editor sees them, and prints a table in Markdown.
//!
//! Its argument is the program `runewheel`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::{Value, json};
use workloads::Result;

const FILES: usize = 100;
const METHODS: usize = 15;
const ACTORS_OF_A_BREED: usize = 10;
const RUNS: usize = 21;

/// One file's component, which calls a function of the file before.
fn script(number: usize) -> String {
    let method = |at| {
        format!(
            "    /// Weighs the way ahead.
    fn weigh_{at}(goal: vec2, bias: int) -> int {{
        let near = marks.filter(|mark| distance(mark.place, goal) < {at}.5)
        var sum = rank_{before}(bias)
        for mark in near {{
            if mark.age > bias {{ sum += mark.age }} else {{ sum -= 1 }}
        }}
        label = \"{{sum}} of {{near.len()}}\"
        actor.pos.x += float(sum % 3)
        sum
    }}

",
            before = number.saturating_sub(1)
        )
    };
    format!(
        "struct Mark{number} {{ place: vec2, age: int }}
fn rank_{number}(bias: int) -> int {{ bias * 2 + {number} }}

component Unit{number} {{
    marks: [Mark{number}] = [Mark{number} {{ place: vec2(1, 2), age: 3 }}]
    label: string
    steps: int

{}    on start {{
        loop {{
            let before = tick()
            wait(25)
            steps += weigh_1(actor.pos, before)
        }}
    }}

    on tick {{
        actor.pos.y += 0.5
    }}
}}
",
        String::from_iter((0..METHODS).map(method))
    )
}

/// Writes the game, and gives the number of its scripts' lines.
fn write_game(folder: &Path) -> Result<usize> {
    ["scripts", "breeds"].iter().try_for_each(|part| fs::create_dir_all(folder.join(part)))?;
    let start = Vec::from_iter((0..FILES * ACTORS_OF_A_BREED).map(|at| format!("unit{}", at % FILES)));
    fs::write(folder.join("game.toml"), format!("start = {start:?}"))?;
    fs::write(
        folder.join("breeds/all.toml"),
        String::from_iter((0..FILES).map(|at| format!("unit{at}.Unit{at}.steps = 1\n"))),
    )?;
    (0..FILES).try_for_each(|at| fs::write(folder.join(format!("scripts/{at}.spell")), script(at)))?;
    Ok((0..FILES).map(|at| script(at).lines().count()).sum())
}

/// A server behind the framing that both protocols have.
struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(program: &str, command: &str) -> Result<Self> {
        let mut child = Command::new(program).arg(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { output: BufReader::new(child.stdout.take().ok_or("there is no pipe")?), child })
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let (text, input) = (message.to_string(), self.child.stdin.as_mut().ok_or("there is no pipe")?);
        Ok(input.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())?)
    }

    fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let mut head = String::new();
            (0..2).try_for_each(|_| self.output.read_line(&mut head).map(drop))?;
            let mut body = vec![0; head.trim_start_matches("Content-Length:").trim().parse()?];
            self.output.read_exact(&mut body)?;
            let message = serde_json::from_slice(&body)?;
            if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }))
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))?;
        self.until(|it| it["id"] == 1)
    }

    fn command(&mut self, command: &str, arguments: Value) -> Result<Value> {
        self.send(json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments }))?;
        self.until(|it| it["command"] == command)
    }

    /// Runs up to the next stop, and gives the line of that.
    fn go(&mut self, command: &str) -> Result<Value> {
        self.command(command, json!({ "threadId": 1 }))?;
        self.until(|it| it["event"] == "stopped")?;
        Ok(self.command("stackTrace", json!({ "threadId": 1 }))?["body"]["stackFrames"][0]["line"].take())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, most] = [times.len() / 2, times.len() - 1].map(|at| times[at].as_secs_f64() * 1000.0);
    println!("| {name} | {median:.0} | {most:.0} |");
}

/// The real time that some work takes, which must give the right answer.
fn checked(work: impl FnOnce() -> Result<bool>) -> Result<Duration> {
    let start = Instant::now();
    if work()? { Ok(start.elapsed()) } else { Err("an answer is wrong".into()) }
}

fn line_of(text: &str, code: &str) -> usize {
    text.lines().take_while(|line| !line.contains(code)).count()
}

fn time_editing(program: &str, folder: &Path) -> Result<()> {
    let (mut server, text) = (Server::start(program, "lsp")?, script(50));
    let uri = format!("file://{}", folder.join("scripts/50.spell").display());
    server.ask("initialize", json!({ "capabilities": {} }))?;
    server.notify("initialized", json!({}))?;
    server.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "text": text } }))?;
    let edit = |server: &mut Server, code: &str| {
        let changes = [json!({ "text": text.replace("actor.pos.y += 0.5", code) })];
        server.notify("textDocument/didChange", json!({ "textDocument": { "uri": uri }, "contentChanges": changes }))
    };
    let (mut errors, mut completions, mut loads) = (Vec::new(), Vec::new(), Vec::new());
    for run in 0..RUNS {
        errors.push(checked(|| {
            edit(&mut server, &format!("steps += missing_{run}"))?;
            server
                .until(|it| it["params"]["diagnostics"].to_string().contains(&format!("`missing_{run}`")))
                .map(|_| true)
        })?);
        completions.push(checked(|| {
            edit(&mut server, "marks[0].")?;
            let position = json!({ "line": line_of(&text, "pos.y"), "character": 17 });
            let answer = server
                .ask("textDocument/completion", json!({ "textDocument": { "uri": uri }, "position": position }))?;
            Ok(answer["result"].to_string().contains("\"age\""))
        })?);
        // Only the whole game shows that a variable is not used.
        loads.push(checked(|| {
            edit(&mut server, &format!("let spare_{run} = 1"))?;
            server.until(|it| it["params"]["diagnostics"].to_string().contains(&format!("`spare_{run}`"))).map(|_| true)
        })?);
    }
    report("The errors of a script after an edit", errors);
    report("The whole game's errors and warnings after an edit", loads);
    report("Completion after an edit", completions);
    Ok(())
}

fn time_debugging(program: &str, folder: &Path) -> Result<()> {
    let (mut server, text) = (Server::start(program, "dap")?, script(50));
    let (source, line) = (json!({ "path": folder.join("scripts/50.spell") }), 1 + line_of(&text, "steps += "));
    server.command("initialize", json!({}))?;
    server.command("launch", json!({ "game": folder, "headless": true }))?;
    server.command(
        "setBreakpoints",
        json!({ "source": source, "breakpoints": [{ "line": line, "condition": "tick() > 1200" }] }),
    )?;
    server.go("configurationDone")?;
    server.command("setBreakpoints", json!({ "source": source, "breakpoints": [] }))?;
    let (mut across, mut within) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        across.push(checked(|| Ok(server.go("stepBack")? == line - 1))?);
        within.push(checked(|| Ok(server.go("stepBack")? == line - 2))?);
        while server.go("stepBack")? != line {}
    }
    report("A step back", within);
    report("A step back across a wait of 25 ticks", across);
    Ok(())
}

fn main() -> Result<()> {
    let program = env::args().nth(1).ok_or("give the path of the program `runewheel`")?;
    let folder = env::temp_dir().join(format!("runewheel-tools-{}", std::process::id()));
    println!("{} lines, {} actors\n", write_game(&folder)?, FILES * ACTORS_OF_A_BREED);
    println!("| Milliseconds for | Median | Most |\n|---|--:|--:|");
    let outcome = time_editing(&program, &folder).and_then(|()| time_debugging(&program, &folder));
    fs::remove_dir_all(folder)?;
    outcome
}
