//! Runewheel's side of the benchmark: the game in `game/`, set up for one [`Job`].

use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel::{Component, Context, Data, Vec2};
use runewheel_content::{Files, Folder};
use runewheel_game::{Cartridge, Registry, Report, RunningGame};
use workloads::Result;
use workloads::crowd::{Job, Mote};

/// The ticks that the crowd takes to gather. With them, those that sway start from their homes.
const SETUP: u64 = 32;

/// Bounces, as the swarm does.
#[derive(Data, Default)]
struct Drifter {
    velocity: Vec2,
}

impl Component for Drifter {
    #[inline(always)]
    fn tick(&mut self, cx: &mut Context) {
        let mut pos = cx.pos(cx.me());
        Mote::bounce(pos.as_mut(), self.velocity.as_mut());
        cx.set_pos(cx.me(), pos);
    }
}

#[derive(Data, Default)]
struct Swayer {
    home: Vec2,
    velocity: Vec2,
}

impl Component for Swayer {
    #[inline(always)]
    fn tick(&mut self, cx: &mut Context) {
        let mote = Mote { pos: self.home.into(), velocity: self.velocity.into(), size: 0.0 };
        cx.set_pos(cx.me(), mote.swayed(cx.tick() as usize).into());
    }
}

/// A game whose crowd starts in the next tick.
pub struct Crowd {
    pub game: RunningGame,
    reports: Vec<Report>,
}

impl Crowd {
    /// The work is one that `director.spell` knows, perhaps with `-mixed` after it.
    pub fn gather(job: &Job) -> Result<Self> {
        let mut registry = Registry::of_program(0);
        registry.component::<Drifter>();
        registry.component::<Swayer>();
        let cartridge = Cartridge::load_with(&files(job)?, &[], &Rc::new(registry)).map_err(|it| it.to_string())?;
        let mut crowd = Self { game: RunningGame::new(cartridge, 0)?, reports: Vec::new() };
        (0..SETUP).for_each(|_| crowd.step());
        Ok(crowd)
    }

    pub fn step(&mut self) {
        self.reports.extend(self.game.step(&[]).reports);
    }

    /// Plays on until the game prints it.
    pub fn checksum(mut self) -> Result<i64> {
        while self.reports.is_empty() {
            self.step();
        }
        match &self.reports[0] {
            Report::Print(line) => Ok(line.parse()?),
            Report::Fault(fault) => Err(fault.render().into()),
            Report::Warning(_) | Report::Loss(_) => Err("the game had a warning".into()),
        }
    }
}

fn files(job: &Job) -> Result<BTreeMap<String, Vec<u8>>> {
    let folder = Folder(concat!(env!("CARGO_MANIFEST_DIR"), "/game").into());
    let mut files = BTreeMap::from([("game.toml".to_owned(), folder.read("game.toml")?)]);
    for part in ["breeds", "scripts", "sprites", "maps"] {
        folder.list(part)?.into_iter().try_for_each(|path| folder.read(&path).map(|it| _ = files.insert(path, it)))?;
    }
    let copied = String::from_utf8(folder.read("scripts/copied.spell")?)?;
    for copy in ["2", "3"] {
        let renamed =
            ["Bouncer", "Marcher"].iter().fold(copied.clone(), |it, name| it.replace(name, &format!("{name}{copy}")));
        files.insert(format!("scripts/copied{copy}.spell"), renamed.into());
    }
    let work = job.work.trim_end_matches("-mixed");
    let count = job.count;
    let ticks = job.warm + job.frames;
    let is_mixed = work != job.work;
    let pause = if work == "march" { 1 } else { 1_000_000 };
    let constants = format!(
        "const WORK = {work:?}; const COUNT = {count}; const IS_MIXED = {is_mixed}; const PAUSE = {pause}
         const SETUP = {SETUP}; const TICKS = {ticks}"
    );
    files.insert("scripts/constants.spell".into(), constants.into());
    files.insert("maps/field.tmx".into(), map(if work == "map" { count } else { 1 }).into());
    Ok(files)
}

/// A square of tiles. One of 50 by 50 fills the picture.
fn map(side: usize) -> String {
    let tiles =
        Vec::from_iter((0..side * side).map(|at| ["1", "2", "3", "4"][(at % side + at / side * 3) % 4])).join(",");
    format!(
        r#"<map version="1.8" orientation="orthogonal" width="{side}" height="{side}" tilewidth="32" tileheight="32">
             <tileset firstgid="1" name="tiles" tilewidth="32" tileheight="32" tilecount="4" columns="4">
               <image source="tiles.png" width="128" height="32"/>
             </tileset>
             <layer id="1" name="ground" width="{side}" height="{side}"><data encoding="csv">{tiles}</data></layer>
           </map>"#
    )
}
