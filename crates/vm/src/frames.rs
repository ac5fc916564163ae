//! The calls that are running, each as the place that it returns to.

use crate::code::Pc;

/// The most calls that run at once.
pub const MAX_DEPTH: usize = 20_000;

/// A place in a running call.
#[derive(Clone, Copy, Debug)]
pub struct CallFrame {
    /// The next instruction. At 0 the place is in the host.
    pub pc: Pc,
    /// Where on the stack the call's registers start.
    pub base: u32,
}

impl CallFrame {
    #[inline]
    fn unpack(&bits: &u64) -> Self {
        Self { pc: bits as u32, base: (bits >> 32) as u32 }
    }
}

pub(crate) struct Frames {
    /// Each frame's `pc` in the low half, and its `base` in the high. The system only provides the pages that are touched.
    pub(crate) packed: Box<[u64; MAX_DEPTH]>,
    /// How many calls are running. Native code counts its own, and only writes their frames when it hands them over.
    pub(crate) len: usize,
}

impl Default for Frames {
    fn default() -> Self {
        Self { packed: vec![0; MAX_DEPTH].try_into().expect("the lengths are the same"), len: 0 }
    }
}

impl Frames {
    #[inline]
    pub(crate) fn push(&mut self, CallFrame { pc, base }: CallFrame) {
        self.packed[self.len] = u64::from(base) << 32 | u64::from(pc);
        self.len += 1;
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> CallFrame {
        self.len = self.len.wrapping_sub(1);
        CallFrame::unpack(&self.packed[self.len])
    }

    /// The frames from the `first` on, outermost first.
    #[inline]
    pub(crate) fn from(&self, first: usize) -> impl DoubleEndedIterator<Item = CallFrame> + ExactSizeIterator + Clone {
        self.packed[first..self.len].iter().map(CallFrame::unpack)
    }
}
