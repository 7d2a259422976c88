//! Decoding sRGB, by the formula of IEC 61966-2-1.

use super::{Lanes, each};

/// The bits of the linear value of each byte.
static LINEAR: [u32; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = (decode(byte as f64 / 255.0) as f32).to_bits();
        byte += 1;
    }
    table
};

#[inline(always)]
pub(super) fn linear(bytes: &Lanes<u32>) -> Lanes<u32> {
    each!(|lane| LINEAR[bytes[lane] as usize % 256])
}

const fn decode(encoded: f64) -> f64 {
    if encoded <= 0.04045 {
        return encoded / 12.92;
    }
    // The power 2.4 is the square times its own fifth root, which Newton's method finds alike on every host.
    let base = (encoded + 0.055) / 1.055;
    let (square, mut root, mut steps) = (base * base, 1.0, 0);
    while steps < 16 {
        root = (4.0 * root + square / (root * root * root * root)) / 5.0;
        steps += 1;
    }
    square * root
}
