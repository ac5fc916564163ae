//! A wizards' duel with no game engine: the program owns the wizards, and their spells are scripts.
//!
//! Run it with `cargo run --example duel`.

use runewheel::Error;
use runewheel::spell::Host;

pub(crate) struct Wizard {
    pub(crate) health: i64,
    agility: i64,
    wisdom: i64,
}

pub(crate) struct Duel {
    pub(crate) wizards: [Wizard; 2],
}

impl Duel {
    pub(crate) fn new() -> Self {
        let player = Wizard { health: 45, agility: 7, wisdom: 11 };
        Self { wizards: [player, Wizard { health: 60, agility: 12, wisdom: 9 }] }
    }

    /// Finds a wizard. A script can pass any number, and an `Err` faults it where a panic would end the program.
    fn wizard(&mut self, number: i64) -> Result<&mut Wizard, String> {
        let wizard = usize::try_from(number).ok().and_then(|index| self.wizards.get_mut(index));
        wizard.ok_or_else(|| format!("there is no wizard {number}"))
    }
}

/// The spells' host. Besides pure functions such as `max`, its eight natives are all that a spell can reach.
pub(crate) fn host() -> Host<Duel> {
    let mut host = Host::new();
    host.native("get_health(wizard)", "The wizard's health.", |duel: &mut Duel, wizard: i64| {
        duel.wizard(wizard).map(|wizard| wizard.health)
    });
    host.native("set_health(wizard, health)", "Sets it.", |duel: &mut Duel, wizard: i64, health: i64| {
        duel.wizard(wizard).map(|wizard| wizard.health = health)
    });
    host.native("get_wisdom(wizard)", "The wizard's wisdom.", |duel: &mut Duel, wizard: i64| {
        duel.wizard(wizard).map(|wizard| wizard.wisdom)
    });
    host.native("set_wisdom(wizard, wisdom)", "Sets it.", |duel: &mut Duel, wizard: i64, wisdom: i64| {
        duel.wizard(wizard).map(|wizard| wizard.wisdom = wisdom)
    });
    host.native("get_agility(wizard)", "The wizard's agility.", |duel: &mut Duel, wizard: i64| {
        duel.wizard(wizard).map(|wizard| wizard.agility)
    });
    host.native("set_agility(wizard, agility)", "Sets it.", |duel: &mut Duel, wizard: i64, agility: i64| {
        duel.wizard(wizard).map(|wizard| wizard.agility = agility)
    });
    host.native("play_sound(sound)", "Plays a sound.", |_: &mut Duel, sound: i64| println!("  (sound {sound})"));
    host.native("spawn_particles(kind)", "Shows sparks.", |_: &mut Duel, kind: i64| println!("  (particles {kind})"));
    host
}

pub(crate) fn main() -> Result<(), Error> {
    // A real game would compile its spells once, ship the bytes and only load them.
    let host = host();
    let bytecode = host.compile("duel.spell", include_str!("duel.spell"))?.to_bytes();
    let spells = host.load(&bytecode)?;
    let heal = spells.function::<(), ()>("heal_with_a_flourish")?;
    let fireball = spells.function::<(i64, i64), ()>("fireball")?;

    let mut duel = spells.start(Duel::new())?;

    println!("Wizard 0 heals.");
    duel.call(&heal, ())?;
    println!("Wizard 0 has {} health.", duel.data().wizards[0].health);

    println!("Wizard 0 casts a fireball.");
    duel.fork(&fireball, (0, 1))?;
    while duel.is_waiting() {
        println!("Wizard 1 has {} health.", duel.data().wizards[1].health);
        duel.tick()?;
    }
    Ok(())
}
