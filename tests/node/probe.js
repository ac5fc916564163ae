// A game that prints what reaches it, packed for the tests of the page.

import { address, open, read, root, run, says, write } from "./common.js";

export const TITLE = `</title><img src=x onerror="alert(1)"> & {{bytes}}`;
export const [BLUE, PAGE] = [0x0000ff, address("site/index.html")];

write(
  "probe/game.toml",
  `id = "probe"
  title = '${TITLE}'
  version = "1.4"
  icon = "frog.png"
  size = [160, 120]
  background = "#0000ff"
  start = ["probe"]
  [input]
  left = ["Left", "LeftStickLeft"]
  fire = ["Space", "PadSouth"]
  click = "MouseLeft"
  notch = "WheelDown"
  load = "L"
  quit = "Q"`,
);
write("probe/breeds/probe.toml", Buffer.from("\ufeff[probe]\nProbe = {}", "utf16le"));
write("probe/sounds/tone.wav", read(`${root}/games/starter/sounds/gulp.wav`));
// Ten seconds of mono samples that all stand at a quarter of the greatest level.
const header = "524946462471020057415645666d74201000000001000100401f0000803e0000020010006461746100710200";
write("probe/sounds/level.wav", Buffer.from(header + "0020".repeat(80_000), "hex"));
write("probe/sprites/frog.png", read(`${root}/games/starter/sprites/frog.png`));
write(
  "probe/scripts/probe.spell",
  `component Probe {
    shots: int
    on start { print("ready with", recall("shots", 0)); play_music("tone.wav") }
    on tick {
      if pressed("left") { print("left", strength("left")) }
      if released("left") { print("left is up") }
      if pressed("click") { print("click", mouse()) }
      if pressed("notch") { print("notch"); play_music("tone.wav", 0, 0); play_sound("level.wav", 1, 1, -1) }
      if pressed("load") { load_game("first") }
      if pressed("fire") { shots += 1; print("shot", shots); remember("shots", shots); save_game("first") }
      if pressed("quit") { save_game("last"); remember("shots", 99); quit() }
      if tick() % 10 == 0 { print("seen", recall("shots", 0), saved_games()) }
    }
    on saved(slot: string, error: string?) { print(if error == none { "saved" } else { "not saved" }) }
    on loaded(slot: string, error: string?) { print("loaded", shots) }
    on draw {
      draw_sprite("frog.png", vec2(40, 60), 0, 0.5, vec2(3, 3), "#ffc0ffc0")
      draw_circle(vec2(100, 60), 20, "#ff000080")
      draw_text("Probe 글", vec2(10, 10))
    }
  }`,
);
run("runewheel build-web && runewheel pack probe -o site --web");

export async function ready(t, options, url = PAGE) {
  const page = await open(t, url, options);
  await says(page, "ready with 0");
  return page;
}
