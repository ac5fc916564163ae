//! The three chunks that change a palette. `aseprite-loader` refuses some that Aseprite writes.

use runewheel_draw::Rgba;

/// The colours that a chunk of this kind sets, each with its index. `None` if the chunk ends too early.
pub(super) fn read(kind: u16, mut bytes: &[u8]) -> Option<Vec<(usize, Rgba)>> {
    let mut take = |count: usize| bytes.split_off(..count);
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte));
    let mut colors = Vec::new();
    if kind == 0x2019 {
        let heading = take(20)?;
        for index in number(&heading[4..8])..=number(&heading[8..12]) {
            let entry = take(6)?;
            if entry[0] & 1 != 0 {
                let name = number(take(2)?);
                take(name)?;
            }
            colors.push((index, [entry[2], entry[3], entry[4], entry[5]]));
        }
        return Some(colors);
    }
    // The oldest form has six bits to a channel.
    let widen = |channel: u8| if kind == 0x0011 { channel << 2 | channel >> 4 } else { channel };
    let mut next = 0;
    for _ in 0..number(take(2)?) {
        let packet = take(2)?;
        next += usize::from(packet[0]);
        for color in take(3 * if packet[1] == 0 { 256 } else { usize::from(packet[1]) })?.chunks(3) {
            colors.push((next, [widen(color[0]), widen(color[1]), widen(color[2]), 255]));
            next += 1;
        }
    }
    Some(colors)
}
