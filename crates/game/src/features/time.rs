//! The player's clock, slow motion and hit-stop.

use runewheel_vm::Fault;
use runewheel_world::{InputEvent, LocalTime, Tempo};

use crate::bind::{Context, Registry, View};
use crate::cartridge::Cartridge;

impl Cartridge {
    /// Whether the game may read the clock. Only then need the time be input, and make its replays longer.
    pub fn reads_clock(&self) -> bool {
        let is_clocks = |name: &str| ["unix_time", "date", "time_of_day", "weekday"].contains(&name);
        self.rust.registry.is_rust_game() || self.program.module().imports.iter().any(|it| is_clocks(&it.name))
    }
}

impl View<'_> {
    /// The seconds since 1970 began in UTC, by the player's clock. Headless it is 0, unless a date is given.
    pub fn unix_time(&self) -> i64 {
        self.world().environment.clock.time
    }

    /// The player's year, month and day.
    pub fn date(&self) -> (i64, i64, i64) {
        self.world().environment.clock.date()
    }

    /// The player's hour, minute and second.
    pub fn time_of_day(&self) -> (i64, i64, i64) {
        self.world().environment.clock.time_of_day()
    }

    /// The player's day of the week, from 1 for Monday to 7 for Sunday.
    pub fn weekday(&self) -> i64 {
        self.world().environment.clock.weekday()
    }

    /// How many times as fast as usual the game is played.
    pub fn time_scale(&self) -> f64 {
        self.world().tempo.scale
    }

    /// Whether the next tick is frozen.
    pub fn frozen(&self) -> bool {
        self.world().tempo.frozen > 0
    }
}

impl Context<'_> {
    /// Plays the game this many times as fast as usual, from 1/64 to 16. What each tick does stays the same.
    #[track_caller]
    pub fn set_time_scale(&mut self, scale: f64) {
        self.attempt(|cx| {
            let problem = || {
                Fault::new(format_args!(
                    "a time scale is from 1/64 to 16, not {scale:?}; `pause` or `freeze` stops time"
                ))
            };
            Tempo::SCALES.contains(&scale).then(|| cx.host.world.tempo.scale = scale).ok_or_else(problem)
        });
    }

    /// Stops every actor for the next `ticks` ticks, as hit-stop does. What is pressed meanwhile arrives afterwards.
    #[track_caller]
    pub fn freeze(&mut self, ticks: u32) {
        let most = Tempo::LONGEST_FREEZE * self.tick_rate();
        self.attempt(|cx| {
            let (frozen, problem) = (&mut cx.host.world.tempo.frozen, || {
                Fault::new(format_args!("a freeze lasts at most {most} ticks, not {ticks}"))
            });
            (ticks <= most).then(|| *frozen = ticks.max(*frozen)).ok_or_else(problem)
        });
    }

    fn set_date(&mut self, date: (i64, i64, i64), time: (i64, i64, i64)) -> Result<(), String> {
        Ok(self.simulate(InputEvent::Clock(LocalTime::new(date, time)?), "only a test can set the date")?)
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Time");
    registry.native("time_scale()", "How many times as fast as usual the game is played.", |it: &View| it.time_scale());
    registry.native("set_time_scale(scale)", "Plays the game this many times as fast as usual, from 1/64 to 16. What each tick does stays the same.",
        |cx: &mut Context, scale| cx.set_time_scale(scale));
    registry.native("freeze(ticks)", "Stops every actor for the next `ticks` ticks, as hit-stop does. What is pressed meanwhile arrives afterwards.",
        |cx: &mut Context, ticks| cx.freeze(ticks));
    registry.native("frozen()", "Whether the next tick is frozen.", |it: &View| it.frozen());
    registry.native("date()", "The player's year, month and day.", |it: &View| it.date());
    registry.native("time_of_day()", "The player's hour, minute and second.", |it: &View| it.time_of_day());
    registry.native("weekday()", "The player's day of the week, from 1 for Monday to 7 for Sunday.", |it: &View| it.weekday());
    registry.native("unix_time()", "The seconds since 1970 began in UTC, by the player's clock.", |it: &View| it.unix_time());
    registry.native("set_date(date)", "In a test, sets the clock to the start of a day before the next tick.", |cx: &mut Context, date| cx.set_date(date, (0, 0, 0)));
    registry.native("set_date(date, time_of_day)", "In a test, sets the clock before the next tick.", |cx: &mut Context, date, time| cx.set_date(date, time));
}
