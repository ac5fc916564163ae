//! What an image says of its frames: how they are played, and the boxes that are marked on them.

use std::ops::RangeInclusive;

pub(crate) const DEFAULT_MS: u32 = 100;
/// The most steps in all the clips of one image.
pub(crate) const MOST_STEPS: usize = 1 << 20;
pub(crate) const TOO_MANY_STEPS: &str = "its tags have too many frames";

/// A named box on an image, from some frame on.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    /// The first frame that the slice holds for.
    pub frame: u32,
    /// The slice's top left, measured from the image's.
    pub corner: [f64; 2],
    /// The slice's width and height.
    pub size: [f64; 2],
    /// The slice's pivot, measured from its own top left.
    pub pivot: Option<[f64; 2]>,
}

/// An animation clip: some frames as they are played.
#[derive(Clone, Debug)]
pub struct Clip {
    /// One cycle of the clip: each frame, with the millisecond at which it ends.
    pub(crate) steps: Vec<(u32, u64)>,
    /// How many steps the clip takes when it does not loop.
    length: u64,
    /// Whether the clip loops, unless it is told otherwise.
    pub loops: bool,
}

/// Some frames, and how a file says that they are played.
pub(crate) struct Tag {
    pub(crate) name: String,
    /// Each frame, with its duration in milliseconds.
    pub(crate) frames: Vec<(u32, u32)>,
    pub(crate) is_reversed: bool,
    pub(crate) is_ping_pong: bool,
    /// How many times the frames are played, where 0 is for ever. There and back counts as two.
    pub(crate) passes: u32,
}

impl Tag {
    pub(crate) fn forward(name: String, frames: Vec<(u32, u32)>) -> Self {
        Self { name, frames, is_reversed: false, is_ping_pong: false, passes: 0 }
    }
}

/// One of Aseprite's tags: a run of frames, inside which other runs may lie.
#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) name: String,
    pub(crate) frames: RangeInclusive<u32>,
    pub(crate) is_reversed: bool,
    pub(crate) is_ping_pong: bool,
    pub(crate) passes: u32,
}

impl Run {
    /// The deepest that runs are followed into one another.
    const DEEPEST: usize = 16;

    /// The run as a tag, in which those of `all` that lie inside it play by their own rules. `room` counts the work.
    pub(crate) fn to_tag(&self, all: &[Self], durations: &[u32], room: &mut usize) -> Result<Tag, &'static str> {
        let frames = self.one_pass(all, 0, room)?.into_iter().map(|it| (it, durations[it as usize])).collect();
        let &Self { is_reversed, is_ping_pong, passes, .. } = self;
        Ok(Tag { name: self.name.clone(), frames, is_reversed, is_ping_pong, passes })
    }

    /// The frames of one pass forwards.
    fn one_pass(&self, all: &[Self], depth: usize, room: &mut usize) -> Result<Vec<u32>, &'static str> {
        let (mut at, last, mut frames) = (*self.frames.start(), *self.frames.end(), Vec::new());
        while at <= last {
            let is_inner =
                |it: &&Self| *it.frames.start() == at && *it.frames.end() <= last && it.frames != self.frames;
            let inner = all.iter().rev().filter(is_inner).max_by_key(|it| it.frames.end());
            *room = room.checked_sub(1 + all.len() / 64).ok_or(TOO_MANY_STEPS)?;
            let Some(inner) = inner.filter(|_| depth < Self::DEEPEST) else {
                frames.push(at);
                at += 1;
                continue;
            };
            let mut pass = inner.one_pass(all, depth + 1, room)?;
            if inner.is_reversed {
                pass.reverse();
            }
            // An inner run that would go on for ever plays once, or there and back.
            for count in 0..if inner.passes == 0 { 1 + u32::from(inner.is_ping_pong) } else { inner.passes } {
                *room = room.checked_sub(pass.len()).ok_or(TOO_MANY_STEPS)?;
                frames.extend(&pass[usize::from(inner.is_ping_pong && count > 0)..]);
                if inner.is_ping_pong {
                    pass.reverse();
                }
            }
            at = inner.frames.end() + 1;
        }
        Ok(frames)
    }
}

impl Clip {
    pub(crate) fn new(Tag { mut frames, is_reversed, is_ping_pong, passes, .. }: Tag) -> Self {
        if is_reversed {
            frames.reverse();
        }
        let count = frames.len() as u64;
        let times = u64::from(passes);
        let length =
            if is_ping_pong { 1 + (count - 1) * if passes == 0 { 2 } else { times } } else { count * times.max(1) };
        let back = frames.iter().rev().skip(1).take(if is_ping_pong { frames.len().saturating_sub(2) } else { 0 });
        let ends = frames.iter().chain(back).scan(0, |end, &(frame, ms)| {
            *end += u64::from(ms.max(1));
            Some((frame, *end))
        });
        Self { steps: ends.collect(), length, loops: passes == 0 }
    }

    /// The frame that shows after some milliseconds, and whether the clip has ended by then.
    pub fn at(&self, ms: u64, loops: bool) -> (u32, bool) {
        let count = self.steps.len() as u64;
        let round = self.steps[self.steps.len() - 1].1;
        let step = ms / round * count + self.steps.partition_point(|&(_, end)| end <= ms % round) as u64;
        let has_ended = !loops && step >= self.length;
        (self.steps[(if has_ended { self.length - 1 } else { step } % count) as usize].0, has_ended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frame in each of the first ten milliseconds, with `!` from where it has ended.
    fn play(is_reversed: bool, is_ping_pong: bool, passes: u32, loops: Option<bool>) -> String {
        let clip = Clip::new(Tag {
            name: String::new(),
            frames: vec![(1, 1), (2, 1), (3, 1)],
            is_reversed,
            is_ping_pong,
            passes,
        });
        let show = |(frame, has_ended)| format!("{frame}{}", if has_ended { "!" } else { "" });
        (0..10).map(|ms| show(clip.at(ms, loops.unwrap_or(clip.loops)))).collect()
    }

    #[test]
    fn directions_and_repeats_are_as_in_aseprite() {
        assert_eq!(play(false, false, 0, None), "1231231231");
        assert_eq!(play(true, false, 2, None), "3213211!1!1!1!");
        assert_eq!(play(false, true, 0, None), "1232123212");
        assert_eq!(play(true, true, 3, None), "32123211!1!1!");
        assert_eq!(play(false, true, 0, Some(false)), "123211!1!1!1!1!");
        assert_eq!(play(false, false, 1, Some(true)), "1231231231");
    }
}
