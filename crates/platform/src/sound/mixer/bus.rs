//! A bus as it is being mixed: its low-pass filter, its reverb, its volume and its ducking. The effects are kira's.

use std::time::Duration;

use kira::effect::filter::{FilterBuilder, FilterHandle};
use kira::effect::reverb::ReverbBuilder;
use kira::effect::{Effect, EffectBuilder};
use kira::info::{Info, MockInfoBuilder};
use kira::{Frame, Mix, Tween};
use runewheel_world::{Bus, BusSettings};

use super::BLOCK;
use super::ramp::{Ramp, between};

/// The seconds that ducking takes to lower a bus, and to raise it again.
const DUCKING_FADES: [f64; 2] = [0.08, 0.6];
/// The seconds for which a reverb rings on after it has been turned down.
const REVERB_TAIL: f64 = 4.0;

thread_local! {
    /// The clocks and listeners that kira's effects ask for. There are none.
    static INFO: Info<'static> = MockInfoBuilder::new().build();
}

pub(super) struct BusMixer {
    volume: Ramp,
    cutoff: Ramp,
    reverb_amount: Ramp,
    ducking: [f64; Bus::COUNT],
    ducked: Ramp,
    /// The filter, while it damps anything.
    filter: Option<(Box<dyn Effect>, FilterHandle)>,
    /// The reverb while it rings, with the sample rate that it was made for and the seconds that it has left.
    reverb: Option<(Box<dyn Effect>, u32, f64)>,
    is_new: bool,
}

impl BusMixer {
    pub(super) fn new() -> Self {
        let [volume, cutoff, reverb_amount, ducked] = [1.0, BusSettings::OPEN, 0.0, 1.0].map(Ramp::at);
        Self { volume, cutoff, reverb_amount, ducking: [1.0; _], ducked, filter: None, reverb: None, is_new: true }
    }

    /// Takes in the bus's settings, in which a tick is `step` seconds.
    pub(super) fn set(&mut self, &BusSettings { volume, low_pass, reverb, ducking }: &BusSettings, step: f64) {
        for (ramp, fader) in
            [(&mut self.volume, volume), (&mut self.cutoff, low_pass), (&mut self.reverb_amount, reverb)]
        {
            match self.is_new && fader.ticks == 0 {
                true => *ramp = Ramp::at(fader.to),
                false => ramp.glide(fader.to, f64::from(fader.ticks) * step),
            }
        }
        (self.ducking, self.is_new) = (ducking, false);
    }

    /// Adds the sum of the bus's voices to the output, given on which buses any are playing.
    pub(super) fn add_to(
        &mut self,
        output: &mut [Frame],
        input: &mut [Frame],
        is_playing: [bool; Bus::COUNT],
        rate: u32,
    ) {
        let seconds = input.len() as f64 / f64::from(rate);
        self.filter(input, rate, seconds);
        self.add_reverb(input, rate, seconds);

        let ducked =
            self.ducking.into_iter().zip(is_playing).filter(|it| it.1).fold(1.0, |least, (it, _)| it.min(least));
        self.ducked.glide(ducked, DUCKING_FADES[usize::from(ducked > self.ducked.target())]);
        let (volume, ducked) = (self.volume.advance(seconds), self.ducked.advance(seconds));
        let levels = between([0, 1].map(|end| volume[end] * ducked[end]), input.len());
        output.iter_mut().zip(input.iter().zip(levels)).for_each(|(sum, (&frame, level))| *sum += frame * level);
    }

    fn filter(&mut self, input: &mut [Frame], rate: u32, seconds: f64) {
        if self.cutoff.rests_at(BusSettings::OPEN) {
            return self.filter = None;
        }
        let cutoff = f64::from(self.cutoff.advance(seconds)[1]).min(0.45 * f64::from(rate));
        let (filter, handle) =
            self.filter.get_or_insert_with(|| FilterBuilder::new().cutoff(cutoff).resonance(0.3).build());
        handle.set_cutoff(cutoff, Tween { duration: Duration::ZERO, ..Tween::default() });
        filter.on_start_processing();
        INFO.with(|info| filter.process(input, 1.0 / f64::from(rate), info));
    }

    fn add_reverb(&mut self, input: &mut [Frame], rate: u32, seconds: f64) {
        let is_off = self.reverb_amount.rests_at(0.0);
        self.reverb.take_if(|&mut (_, made_for, left)| made_for != rate || (is_off && left <= 0.0));
        if is_off && self.reverb.is_none() {
            return;
        }
        let (reverb, _, left) = self.reverb.get_or_insert_with(|| {
            let (mut reverb, _) = ReverbBuilder::new().feedback(0.85).damping(0.3).mix(Mix::WET).build();
            reverb.init(rate, BLOCK);
            (reverb, rate, REVERB_TAIL)
        });
        *left = if is_off { *left - seconds } else { REVERB_TAIL };
        let (wet, amounts) =
            (&mut [Frame::ZERO; BLOCK][..input.len()], between(self.reverb_amount.advance(seconds), input.len()));
        wet.iter_mut().zip(input.iter().zip(amounts)).for_each(|(wet, (&dry, amount))| *wet = dry * amount);
        INFO.with(|info| reverb.process(wet, 1.0 / f64::from(rate), info));
        input.iter_mut().zip(wet).for_each(|(dry, wet)| *dry += *wet);
    }
}
