//! Buses: the volume, ducking and effects that a group of sounds shares.

use runewheel_world::{Bus, BusSettings, Fader};

use super::loudness;
use crate::bind::{Context, Registry};
use crate::features::clamped;

impl Context<'_> {
    /// Fades a bus to a volume over some ticks. The player's own volumes multiply it.
    pub fn set_bus_volume(&mut self, bus: Bus, volume: f64, fade: u32) {
        self.audio().buses[bus as usize].volume = loudness(volume, fade);
    }

    /// Damps what a bus has above a frequency, gliding there over some ticks. 20,000 Hz damps nothing.
    pub fn set_low_pass(&mut self, bus: Bus, hertz: f64, fade: u32) {
        self.audio().buses[bus as usize].low_pass = Fader { to: clamped(hertz, 20.0, BusSettings::OPEN), ticks: fade };
    }

    /// Fades a bus's reverb to an amount from 0 to 1 over some ticks.
    pub fn set_reverb(&mut self, bus: Bus, amount: f64, fade: u32) {
        self.audio().buses[bus as usize].reverb = Fader { to: clamped(amount, 0.0, 1.0), ticks: fade };
    }

    /// From now on, lowers a bus to a share of its volume whenever a sound plays on another. At 1 it is not lowered.
    pub fn set_ducking(&mut self, bus: Bus, under: Bus, volume: f64) {
        self.audio().buses[bus as usize].ducking[under as usize] = clamped(volume, 0.0, 1.0);
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("set_bus_volume(bus, volume, fade)", "Fades the bus `\"music\"`, `\"effects\"` or `\"voice\"` to this volume over some ticks.",
        |cx: &mut Context, bus, volume, fade| cx.set_bus_volume(bus, volume, fade));
    registry.native("set_low_pass(bus, hertz, fade)", "Damps what a bus has above a frequency, gliding there over some ticks. 20,000 damps nothing.",
        |cx: &mut Context, bus, hertz, fade| cx.set_low_pass(bus, hertz, fade));
    registry.native("set_reverb(bus, amount, fade)", "Fades a bus's reverb to an amount from 0 to 1 over some ticks.", |cx: &mut Context, bus, amount, fade| cx.set_reverb(bus, amount, fade));
    registry.native("set_ducking(bus, under, volume)", "From now on, lowers a bus to this share of its volume whenever a sound plays on the bus `under`.",
        |cx: &mut Context, bus, under, volume| cx.set_ducking(bus, under, volume));
}
