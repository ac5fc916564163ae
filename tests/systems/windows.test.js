// Games for Windows, under Wine.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { attempt, eventually, read, run, scratch, target, write } from "../node/common.js";
import { lastLine, maker, start } from "./archive.js";

run("runewheel pack fleet -o fleet.zip --target windows && unzip fleet.zip", maker);
run("runewheel pack probe -o Probe --target windows", maker);
const COMMAND = `wine ${target}/cross/x86_64-pc-windows-gnu/debug/runewheel.exe`;

/** An X server and a sound server, as the environment that leads Wine to them. */
async function desktop(t) {
  attempt("wineserver --kill; wineserver --wait");
  t.after(() => attempt("wineserver --kill; wineserver --wait"));
  const [, number] = await start(t, "Xvfb -displayfd 1 -screen 0 800x600x24 -nolisten tcp").says(/^(\d+)\n/m);
  const socket = `${scratch}/sound`;
  const modules = `-L module-null-sink -L 'module-native-protocol-unix auth-anonymous=1 socket=${socket}'`;
  start(t, `pulseaudio -n --use-pid-file=no --exit-idle-time=-1 ${modules}`, {
    HOME: scratch,
    XDG_RUNTIME_DIR: scratch,
  });
  const more = { DISPLAY: `:${number}`, PULSE_SERVER: `unix:${socket}` };
  await eventually(() => run("pactl info", more));
  return more;
}

const press = (key, more) =>
  run(`xdotool search --sync --onlyvisible --name '^Probe$' windowfocus --sync key ${key}`, more);
const lastTick = (game) => Number([...game.said.matchAll(/^tick (\d+)/gm)].at(-1)[1]);

test("a replay, a save, a screenshot and a sound come out as on Linux", () => {
  run("runewheel pack fleet -o linux --target linux", maker);
  for (const [program, name] of [
    ["./linux", "linux"],
    ["wine Squadron.exe", "windows"],
  ]) {
    const outputs = `--save ${name}.save --screenshot ${name}.png --audio ${name}.wav`;
    assert.equal(run(`${program} --headless --replay fleet.replay ${outputs}`), lastLine);
  }
  for (const kind of ["save", "png", "wav"]) assert.ok(read(`linux.${kind}`).equals(read(`windows.${kind}`)), kind);
});

test("a program has no console, needs only Windows's own DLLs, and holds no test and no builder's path", () => {
  const headers = attempt("x86_64-w64-mingw32-objdump -p Probe.exe").stdout;
  assert.match(headers, /Subsystem\s+0+2\s+\(Windows GUI\)/);
  const imports = [...headers.matchAll(/DLL Name: (.*)/g)].map(([, name]) => name.toLowerCase());
  const system = fs.readdirSync(`${process.env.WINEPREFIX}/drive_c/windows/system32`);
  assert.ok(imports.includes("kernel32.dll"));
  assert.deepEqual(
    imports.filter((name) => !system.includes(name) && !name.startsWith("api-ms-win-core-")),
    [],
  );
  assert.equal(run("wine Probe.exe --version").split(" (")[0], "Probe 1.2.3");
  for (const text of ["ProductVersion", "1.2.3", "MAINICON"])
    assert.ok(read("Probe.exe").includes(text, "utf16le"), text);
  for (const text of ["rules.spell", `${process.env.HOME}/.cargo`])
    assert.ok(!read("Squadron.exe").includes(text), text);
});

test("a signed program verifies and plays", () => {
  run(
    "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Test -addext extendedKeyUsage=codeSigning -keyout key.pem -out cert.pem",
  );
  run("osslsigncode sign -certs cert.pem -key key.pem -in Squadron.exe -out signed.exe");
  run("osslsigncode verify -CAfile cert.pem -in signed.exe");
  assert.equal(run("wine signed.exe --headless --replay fleet.replay"), lastLine);
});

for (const renderer of ["auto", "cpu"]) {
  test(`with the renderer ${renderer}, a game is heard, takes keys and keeps its saves`, async (t) => {
    const more = await desktop(t);
    const play = () => start(t, `wine Probe.exe --renderer ${renderer} --data ${renderer}`, more);
    const game = play();
    await game.says(/ready with 0/);
    await eventually(() => {
      attempt("timeout 1 parec --device null.monitor --latency-msec 50 --format s16le >heard", more);
      const heard = read("heard");
      assert.ok(
        heard.some((_, at) => at % 2 === 1 && heard.readInt8(at) > 12),
        game.said,
      );
    });
    press("space", more);
    await game.says(/saved none/);
    press("q", more);
    assert.equal(await game.ended, 0, game.said);
    await play().says(/ready with 1 \["first"\]/);
  });
}

test("a game goes on while its window is dragged, and saves at log-off", async (t) => {
  const more = await desktop(t);
  const game = start(t, "wine Probe.exe --renderer cpu --data off --save off.save", more);
  await game.says(/tick 30/);
  run("xdotool search --sync --onlyvisible --name '^Probe$' windowfocus --sync && wine poke Probe drag", more);
  await eventually(() => run("wine poke Probe is-dragged", more));
  await game.says(new RegExp(`tick ${lastTick(game) + 120}`));
  run("wine poke Probe is-dragged && wine poke Probe log-off", more);
  await game.ended;

  // The persistent value is that of the very last tick, as the save is.
  const tick = run("runewheel run probe --headless --load off.save --ticks 0", maker).split(" ")[1];
  run("mkdir -p reader/scripts && cp -r probe/game.toml probe/icon.png probe/breeds reader");
  write("reader/scripts/a.spell", `component Probe { on start { print(recall("tick", 0)) } }`);
  assert.equal(run("runewheel run reader --headless --ticks 1 --data off | head -n 1", maker), tick);
});

test("the command hot reloads an edit, and packs for Linux", async (t) => {
  const more = await desktop(t);
  run("cp -r probe edited");
  const game = start(t, `${COMMAND} run edited --renderer cpu`, more);
  await game.says(/tick 30/);
  write(
    "edited/scripts/probe.spell",
    read("probe/scripts/probe.spell", "utf8").replace(`print("tick"`, `print("tock"`),
  );
  await game.says(/tock/);

  run(`mkdir win && cp -r ${COMMAND.split(" ")[1]} unpacked/engines win`);
  run("wine win/runewheel.exe pack fleet -o win/a.zip --target linux && cd win && unzip a.zip", more);
  assert.ok(read("win/Squadron").equals(read("linux")));
});
