// The debugger, forwards and backwards.

import assert from "node:assert/strict";
import { test } from "node:test";

import { attempt, root, run, scratch, write } from "./common.js";
import { debugging } from "./debugging.js";

const SCRIPT = "duel/scripts/duel.spell";
write("duel/game.toml", `start = ["knight", "troll", "troll"]`);
write("duel/breeds/all.toml", "knight = { Health = {}, Knight = {} }\ntroll = { Health = { points = 5 }, Troll = {} }");
write(
  SCRIPT,
  `event hurt(amount: int)
struct Blow { force: int, tags: [string] }
var blows: [Blow] = first_blows()
private const BONUS = 2

fn first_blows() -> [Blow] {
    [Blow { force: 0, tags: ["none"] }]
}

fn force_of(round: int) -> int {
    let doubled = round * 2
    doubled + BONUS
}

component Health {
    points: int = 30

    on hurt(amount: int) {
        let before = points
        points -= amount
        print("{before} to {points}")
    }

    on draw {
        let shown = points
        draw_text("{shown}", actor.pos)
    }
}

component Troll {
    on start {
        var rounds = 0
        loop {
            rounds += 1
            wait(7)
            let rested = rounds
            if rested > 100 { return }
        }
    }
}

component Knight {
    on start {
        for round in 1..4 {
            let force = force_of(round)
            print("round {round}")
            wait(40)
            actor.send(hurt(force))
            blows.push(Blow { force, tags: [] })
        }
        wait(60)
        let caught = try force_of(4611686018427387904)
        let last = blows.len()
        print(blows[last], caught)
    }
}`,
);
const DUEL = { game: "duel", headless: true, args: ["--ticks=200"] };

/** The code at which each of some commands stops. */
async function walk(debug, commands) {
  const stops = [];
  for (const command of commands.split(" ")) stops.push((await debug.go(command)).code);
  return stops;
}

test("the client's own way to hit a breakpoint works", async (t) => {
  const { client } = await debugging(t);
  const path = `${scratch}/${SCRIPT}`;
  await client.hitBreakpoint(DUEL, { path, line: 11 });
});

test("a stop has its calls, its locals first, the fields, the globals and the waiting scripts", async (t) => {
  const debug = await debugging(t);
  const stop = await debug.start(DUEL, () => debug.breakAt(SCRIPT, ["points -= amount", "amount > 4 and points < 30"]));
  assert.deepEqual([stop.reason, stop.calls], ["breakpoint", ["Health.on hurt", "Knight.on start", "tick 81: update"]]);
  assert.equal((await debug.client.scopesRequest({ frameId: stop.id })).body.scopes[0].name, "Locals");
  assert.deepEqual(await debug.variables("Locals"), { self: "Health(knight #0.1)", amount: "6", before: "26" });
  assert.deepEqual(await debug.variables("Fields"), { points: "26" });
  assert.deepEqual(await debug.variables("Globals", "blows", "[0]", "tags"), { "[0]": '"none"' });
  assert.equal((await debug.variables("Waiting scripts"))["troll #2.1"], "Troll.on start, line 35, until tick 85");
  assert.equal((await debug.variables("Waiting scripts", "troll #2.1")).rounds, "12");
  // What the tick prints after the stop is held back.
  assert.deepEqual(debug.output, ["round 1", "30 to 26", "round 2"]);

  assert.equal(await debug.evaluate(`"{before - amount} of {force_of(BONUS)}, new text"`), '"20 of 6, new text"');
  assert.equal(await debug.evaluate("blows.map(|it| (it.force, round))", 1), "[(0, 2), (4, 2)]");
  await assert.rejects(debug.evaluate("befor"), /no name `befor`; did you mean `before`/);
  await assert.rejects(debug.evaluate("points = 1"), /only looks/);
  await assert.rejects(debug.evaluate("blows.clear()"), /only looks|cannot change/);
  await assert.rejects(debug.evaluate("loop { }"), /out of fuel/);
  assert.equal(await debug.evaluate("blows.len()"), "2");
});

test("steps go into, over and out of calls, across waits, and back the same way", async (t) => {
  const debug = await debugging(t);
  await debug.start(DUEL, () => debug.breakAt(SCRIPT, ["let force =", "round == 1"]));
  assert.deepEqual(await walk(debug, "stepIn next stepOut next next stepIn stepOut next"), [
    "let doubled = round * 2",
    "doubled + BONUS",
    'print("round {round}")',
    "wait(40)",
    "actor.send(hurt(force))",
    "let before = points",
    "blows.push(Blow { force, tags: [] })",
    "let force = force_of(round)",
  ]);
  assert.deepEqual([await debug.evaluate("(tick(), round)"), debug.output], ["(41, 2)", ["round 1", "30 to 26"]]);
  assert.deepEqual(await walk(debug, "stepBack stepBack stepBack stepBack"), [
    "blows.push(Blow { force, tags: [] })",
    "actor.send(hurt(force))",
    "wait(40)",
    'print("round {round}")',
  ]);
  assert.equal(await debug.evaluate("(tick(), actor[Health].points)"), "(1, 30)");
});

test("a step stays with its own actor's script", async (t) => {
  const debug = await debugging(t);
  await debug.start(DUEL, () => debug.breakAt(SCRIPT, "wait(7)"));
  await debug.go("continue");
  await debug.breakAt(SCRIPT);
  assert.deepEqual(await walk(debug, "next next"), ["let rested = rounds", "if rested > 100 { return }"]);
  assert.equal(await debug.evaluate("(tick(), actor)"), "(8, Actor(troll #2.1))");
});

test("from a fault, a data breakpoint in reverse finds each write to a field, and then the start", async (t) => {
  const debug = await debugging(t);
  const fault = await debug.start(DUEL);
  assert.deepEqual([fault.reason, fault.code], ["exception", "print(blows[last], caught)"]);
  assert.match((await debug.client.exceptionInfoRequest({ threadId: 1 })).body.description, /index 4 is out of range/);
  assert.equal((await debug.variables("Locals")).last, "4");
  await debug.watch("Actor", "Health", "points");
  for (const [from, to] of [
    [20, 12],
    [26, 20],
    [30, 26],
  ]) {
    const { reason, code, description } = await debug.go("reverseContinue");
    assert.deepEqual(
      [reason, code, description],
      ["data breakpoint", "points -= amount", `Health.points goes from ${from} to ${to}`],
    );
    assert.equal(await debug.evaluate("points"), `${from}`);
  }
  assert.equal((await debug.go("continue")).code, 'print("{before} to {points}")');
  await debug.client.setDataBreakpointsRequest({ breakpoints: [] });
  const start = await debug.go("reverseContinue");
  assert.deepEqual([start.reason, start.name], ["entry", "first_blows"]);
  assert.equal((await debug.go("continue")).reason, "exception");
  assert.deepEqual(await debug.go("continue"), { exitCode: 1 });
});

test("a fault that is caught, and drawing, stop the game if that is asked for", async (t) => {
  const debug = await debugging(t);
  const caught = await debug.start(DUEL, () => debug.client.setExceptionBreakpointsRequest({ filters: ["caught"] }));
  assert.deepEqual([caught.reason, caught.code], ["exception", "let doubled = round * 2"]);
  await debug.breakAt(SCRIPT, ["draw_text", "shown == 26"]);
  assert.deepEqual((await debug.go("reverseContinue")).calls, ["Health.on draw", "tick 80: draw list"]);
});

test("a breakpoint that cannot work says why, and one on a blank line moves on", async (t) => {
  const debug = await debugging(t);
  await debug.client.launchRequest(DUEL);
  const set = await debug.breakAt(SCRIPT, "fn force_of", ["let before", "amout > 1"], ["let shown", "points"]);
  assert.deepEqual(
    set.map((it) => it.line ?? it.message),
    [11, "there is no name `amout`; did you mean `amount`?", "a condition is a bool, and this is int"],
  );
  await assert.rejects(
    (await debugging(t)).client.launchRequest({ game: "nowhere", headless: true }),
    /nowhere` does not exist/,
  );
});

test("a game that runs on can be paused", async (t) => {
  const debug = await debugging(t);
  await debug.start({ game: "duel", headless: true });
  await debug.client.continueRequest({ threadId: 1 });
  assert.equal((await debug.go("pause")).reason, "pause");
});

test("debugging a replay of each game changes no hash", async (t) => {
  for (const [game, script, code] of [
    ["squadron", "scripts/ship.spell", "on tick"],
    ["arena", "scripts/wizard.spell", "on tick"],
  ]) {
    write("input.txt", "5 press fire\n9 release fire\n20 press fire\n30 press left\n200 release left");
    const end = run(
      `runewheel run ${root}/games/${game} --headless --ticks 400 --input input.txt --record ${game}.replay`,
    );
    const debug = await debugging(t);
    attempt(`ln -s ${root}/games/${game} ${game}`);
    const launch = { game, replay: `${game}.replay`, headless: true };
    assert.equal(
      (await debug.start(launch, () => debug.breakAt(`${game}/${script}`, [code, "tick() % 100 == 99"]))).reason,
      "breakpoint",
    );
    await walk(debug, "stepIn stepIn next stepBack continue reverseContinue");
    await debug.breakAt(`${game}/${script}`, [code, '[tick()].map(|it| "{it} never").is_empty()']);
    assert.deepEqual([await debug.go("continue"), debug.output.at(-1)], [{ exitCode: 0 }, end]);
  }
});

test("a script that runs is not among the waiting, and the debugger only looks", async (t) => {
  const debug = await debugging(t);
  await debug.start(DUEL, () => debug.breakAt(SCRIPT, "actor.send(hurt"));
  assert.ok(Object.keys(await debug.variables("Waiting scripts")).every((it) => it.startsWith("troll")));
  assert.equal(await debug.evaluate('recall("best", 3)'), "3");
  await assert.rejects(debug.evaluate("blows.pop()"), /only looks/);
});

test("a change that the engine makes is blamed on its phase, both ways", async (t) => {
  write("roll/game.toml", `start = ["ball"]`);
  write("roll/breeds/a.toml", "ball = { Ball = {}, Mover = { velocity = [60, 0, 0] } }");
  write("roll/scripts/a.spell", "component Ball {\n    on start {\n        wait(3)\n        print(1)\n    }\n}");
  const debug = await debugging(t);
  await debug.start({ game: "roll", headless: true }, () => debug.breakAt("roll/scripts/a.spell", "print"));
  await debug.watch("Actor", "pos");
  assert.deepEqual((await debug.go("continue")).calls, ["tick 4: movement"]);
  assert.deepEqual((await debug.go("reverseContinue")).calls, ["tick 4: movement"]);
});

test("a failed test's replay is debugged from its first line, and stops where a screen differed", async (t) => {
  write("duel/tests/a.spell", 'test "looks" {\n    let n = 3\n    wait(n)\n    assert_screen("none.png")\n}');
  const replay = attempt("runewheel test duel").stderr.match(/^replay: (.*)/m)[1];
  const debug = await debugging(t);
  const launch = { game: "duel", headless: true, replay };
  assert.equal((await debug.start(launch, () => debug.breakAt("duel/tests/a.spell", "wait"))).code, "wait(n)");
  assert.deepEqual(await debug.variables("Locals"), { n: "3" });
  assert.match((await debug.go("continue")).description, /a screen differs/);
  assert.equal((await debug.go("reverseContinue")).code, "wait(n)");
});

test("a replay that diverges stops there", async (t) => {
  write("count/game.toml", `start = ["clock"]`);
  write("count/breeds/a.toml", "clock.Clock = {}");
  write("count/scripts/a.spell", "var n = 0\ncomponent Clock { on tick { n += 1 } }");
  run("runewheel run count --headless --ticks 10 --record count.replay");
  write("count/scripts/a.spell", "var n = 0\ncomponent Clock { on tick { n += 2 } }");
  const debug = await debugging(t);
  assert.match((await debug.start({ game: "count", headless: true, replay: "count.replay" })).description, /`n`/);
  assert.deepEqual(await debug.variables("Globals"), { n: "20" });
  assert.deepEqual(await debug.go("continue"), { exitCode: 1 });
});
