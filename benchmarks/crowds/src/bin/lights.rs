//! Times frames of 480x270 in which moving lights cast the shadows of ten times as many solid tiles.

use std::collections::BTreeMap;

use runewheel_draw::{Band, FrameBuilder, Output, Rasterizer};
use runewheel_game::{Cartridge, RunningGame};
use workloads::crowd::{Job, brightness};
use workloads::{Result, timed};

const MANIFEST: &str = "size = [480, 270]\nstart = ['cave']";
const BREEDS: &str = "cave.Cave = {}\nlamp = { Lamp = {}, Light = { radius = 90, color = '#201810', shadows = true } }";
const SCRIPT: &str = r##"
component Cave {
    on start {
        set_ambient("#101020")
        load_map("cave.tmx", vec2(-96, -96))
        for _ in 0..COUNT { spawn("lamp", vec2(random(0.0..480.0), random(0.0..270.0))) }
    }
}
component Lamp {
    on tick { actor.pos += vec2(random(-1.0..1.0), random(-1.0..1.0)) }
}"##;

/// Tiles of 8 pixels that reach as far as any light does. So many are solid, scattered singly and in clumps, and the rest are floor.
fn map(solids: usize) -> String {
    const SIZE: [usize; 2] = [84, 58];
    let mut cells = Vec::from_iter((0..SIZE[0] * SIZE[1]).map(|at| if at < solids { "2" } else { "1" }));
    let mut seed = 1;
    for at in 1..cells.len() {
        seed = seed * 48_271 % 2_147_483_647;
        cells.swap(at, seed % (at + 1));
    }
    let ([width, height], cells) = (SIZE, cells.join(","));
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="8" tileheight="8">
             <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="tiles.png"/>
               <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
             </tileset>
             <layer name="ground" width="{width}" height="{height}"><data encoding="csv">{cells}</data></layer>
           </map>"#
    )
}

/// The work `lights` ends where a frame would be submitted, and `lights-cpu` when it has been rasterised on one thread.
fn main() -> Result<()> {
    let job = Job::given()?;
    let files = BTreeMap::from([
        ("game.toml".to_owned(), MANIFEST.into()),
        ("breeds/all.toml".into(), BREEDS.into()),
        ("scripts/all.spell".into(), format!("const COUNT = {}{SCRIPT}", job.count).into()),
        ("maps/cave.tmx".into(), map(10 * job.count).into()),
        ("maps/tiles.png".into(), include_bytes!("../../game/maps/tiles.png").to_vec()),
    ]);
    let mut game = RunningGame::new(Cartridge::load(&files).map_err(|it| it.to_string())?, 0)?;
    let (mut builder, mut rasterizer) = (FrameBuilder::default(), Rasterizer::default());
    let (mut shadow_maps, mut seen) = (0, 0.0);
    let time = job.time(|| {
        game.step(&[]);
        let (picture, time) = timed(|| {
            let drawn = game.draw(0.5);
            let frame = builder.build(drawn.frame, drawn.atlas, Output::Window([480, 270]));
            shadow_maps = frame.shadow_maps.len();
            (job.work == "lights-cpu").then(|| rasterizer.draw(frame, |bands| bands.into_iter().for_each(Band::draw)))
        });
        seen = picture.map_or(0.0, brightness);
        time
    });
    job.answer(shadow_maps as i64, time, seen);
    Ok(())
}
