//! Measures the codebooks of a Vorbis file before its decoder builds them. A few bytes can ask for gigabytes.

use symphonia::core::io::{BitReaderRtl, ReadBitsRtl};

/// The most numbers in all the codebooks of a file. Encoders make fewer than a tenth as many.
const MOST_NUMBERS: u64 = 1 << 21;
/// The bytes of the identification header, and those of the setup header before its codebooks.
const BEFORE_CODEBOOKS: usize = 30 + 7;

/// Checks a file's two headers, as they lie one after the other.
pub(super) fn check(headers: &[u8]) -> Result<(), String> {
    match count_numbers(headers.get(BEFORE_CODEBOOKS..).unwrap_or_default()) {
        Ok(..=MOST_NUMBERS) => Ok(()),
        Ok(_) => Err(format!("its codebooks have more than {MOST_NUMBERS} numbers")),
        Err(_) => Err(super::stream::DAMAGED.into()),
    }
}

/// Counts the numbers in the codebooks, as far as the limit.
fn count_numbers(codebooks: &[u8]) -> std::io::Result<u64> {
    let mut reader = BitReaderRtl::new(codebooks);
    let mut bits = |count: u32| reader.read_bits_leq32(count).map(u64::from);
    let mut numbers = 0;
    for _ in 0..=bits(8)? {
        let (_sync, dimensions, entries) = (bits(24)?, bits(16)?.max(1), bits(24)?);
        numbers += entries * dimensions;
        if numbers > MOST_NUMBERS {
            break;
        }
        if bits(1)? == 1 {
            // The lengths of the entries are in order, as runs.
            let (_first_length, mut left) = (bits(5)?, entries);
            while left > 0 {
                left = left.saturating_sub(bits(left.ilog2() + 1)?);
            }
        } else {
            let is_sparse = bits(1)? == 1;
            for _ in 0..entries {
                if !is_sparse || bits(1)? == 1 {
                    bits(5)?;
                }
            }
        }
        let values = match bits(4)? {
            0 => continue,
            1 => (1..).take_while(|it: &u64| it.saturating_pow(dimensions as u32) <= entries).count() as u64,
            _ => entries * dimensions,
        };
        let (_least, _step, width, _is_sequence) = (bits(32)?, bits(32)?, bits(4)? as u32 + 1, bits(1)?);
        (0..values).try_for_each(|_| bits(width).map(drop))?;
    }
    Ok(numbers)
}
