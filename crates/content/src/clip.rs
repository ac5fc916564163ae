//! What an image says of its frames: how they are played, and the boxes that are marked on them.

pub(crate) const DEFAULT_MS: u32 = 100;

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

/// A run of frames, as a file describes it.
pub(crate) struct Tag {
    pub(crate) name: String,
    /// Each frame, with its duration in milliseconds.
    pub(crate) frames: Vec<(u32, u32)>,
    pub(crate) is_reversed: bool,
    pub(crate) is_ping_pong: bool,
    /// How many times the frames are played, where 0 is for ever. There and back counts as two.
    pub(crate) passes: u32,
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
