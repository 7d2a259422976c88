//! Accesses that other threads see whole: atomic updates, and 64-bit loads and stores.

use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{Relaxed, SeqCst},
};
use warplift_translator::ir::{AtomicOp, Sign, Width};

/// Reads two words at once.
///
/// # Safety
/// `host` must be valid, and aligned for 64 bits.
#[inline(always)]
pub(crate) unsafe fn read_pair(host: *mut u8) -> [u32; 2] {
    // SAFETY: the caller's promise.
    let pair = unsafe { AtomicU64::from_ptr(host.cast()) }.load(Relaxed);
    [pair as u32, (pair >> 32) as u32]
}

/// Writes two words at once.
///
/// # Safety
/// `host` must be valid, and aligned for 64 bits.
#[inline(always)]
pub(crate) unsafe fn write_pair(host: *mut u8, [low, high]: [u32; 2]) {
    // SAFETY: the caller's promise.
    unsafe { AtomicU64::from_ptr(host.cast()) }.store(u64::from(high) << 32 | u64::from(low), Relaxed);
}

/// Reads an access of any width, with small ones extended. Each 64 bits of it are read at once.
///
/// # Safety
/// `host` must be valid and aligned for the width.
#[inline(always)]
pub(crate) unsafe fn read(host: *mut u8, width: Width) -> [u32; 4] {
    // SAFETY: the caller's promise.
    unsafe {
        let ([a, b], [c, d]) = match width {
            Width::Quad => (read_pair(host), read_pair(host.add(8))),
            Width::Double => (read_pair(host), [0; 2]),
            _ => ([read_word(host, width), 0], [0; 2]),
        };
        [a, b, c, d]
    }
}

/// Writes as much of `words` as the width says. Each 64 bits of it are written at once.
///
/// # Safety
/// `host` must be valid and aligned for the width.
#[inline(always)]
pub(crate) unsafe fn write(host: *mut u8, width: Width, [a, b, c, d]: [u32; 4]) {
    // SAFETY: the caller's promise.
    unsafe {
        match width {
            Width::Quad => {
                write_pair(host, [a, b]);
                write_pair(host.add(8), [c, d]);
            }
            Width::Double => write_pair(host, [a, b]),
            _ => write_word(host, width, a),
        }
    }
}

/// Reads one word of an access, extended.
///
/// # Safety
/// `host` must be readable for the width, or for a word if that is less.
#[inline(always)]
pub(crate) unsafe fn read_word(host: *const u8, width: Width) -> u32 {
    // SAFETY: the caller's promise.
    unsafe {
        match width {
            Width::Byte(Sign::Unsigned) => host.read().into(),
            Width::Byte(Sign::Signed) => host.read() as i8 as u32,
            Width::Half(Sign::Unsigned) => host.cast::<u16>().read_unaligned().into(),
            Width::Half(Sign::Signed) => host.cast::<i16>().read_unaligned() as u32,
            _ => host.cast::<u32>().read_unaligned(),
        }
    }
}

/// # Safety
/// `host` must be writable for the width, or for a word if that is less.
#[inline(always)]
pub(crate) unsafe fn write_word(host: *mut u8, width: Width, word: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        match width {
            Width::Byte(_) => host.write(word as u8),
            Width::Half(_) => host.cast::<u16>().write_unaligned(word as u16),
            _ => host.cast::<u32>().write_unaligned(word),
        }
    }
}

/// Updates a word of global memory, and gives its old value. `new` is for [`AtomicOp::CompareExchange`].
///
/// # Safety
/// `host` must be valid and aligned.
#[inline(always)]
pub(crate) unsafe fn update_word(host: *mut u32, op: AtomicOp, operand: u32, new: u32) -> u32 {
    // SAFETY: the caller's promise.
    let word = unsafe { AtomicU32::from_ptr(host) };
    if op == AtomicOp::Add {
        return word.fetch_add(operand, SeqCst);
    }
    let combine = |old: u32| Some(combine(op, old.into(), operand.into(), new.into(), 32) as u32);
    let (Ok(old) | Err(old)) = word.try_update(SeqCst, SeqCst, combine);
    old
}

/// As [`update_word`], for 64 bits.
///
/// # Safety
/// `host` must be valid and aligned.
#[inline(always)]
pub(crate) unsafe fn update_pair(host: *mut u64, op: AtomicOp, operand: u64, new: u64) -> u64 {
    // SAFETY: the caller's promise.
    let pair = unsafe { AtomicU64::from_ptr(host) };
    let (Ok(old) | Err(old)) = pair.try_update(SeqCst, SeqCst, |old| Some(combine(op, old, operand, new, 64)));
    old
}

/// The new value of an integer of so many bits, whose higher bits the caller drops.
#[inline(always)]
pub(crate) fn combine(op: AtomicOp, old: u64, operand: u64, new: u64, bits: u32) -> u64 {
    let rank = |value: &u64, sign| if sign == Sign::Signed { value ^ 1 << (bits - 1) } else { *value };
    match op {
        AtomicOp::Add => old.wrapping_add(operand),
        AtomicOp::FloatAdd { flush } => float_add(old as u32, operand as u32, flush).into(),
        AtomicOp::Min(sign) => std::cmp::min_by_key(old, operand, |value| rank(value, sign)),
        AtomicOp::Max(sign) => std::cmp::max_by_key(old, operand, |value| rank(value, sign)),
        AtomicOp::Increment if old >= operand => 0,
        AtomicOp::Increment => old + 1,
        AtomicOp::Decrement if old == 0 || old > operand => operand,
        AtomicOp::Decrement => old - 1,
        AtomicOp::And => old & operand,
        AtomicOp::Or => old | operand,
        AtomicOp::Xor => old ^ operand,
        AtomicOp::Exchange => operand,
        AtomicOp::CompareExchange(_) if old == operand => new,
        AtomicOp::CompareExchange(_) => old,
    }
}

fn float_add(a: u32, b: u32, flush: bool) -> u32 {
    let flushed = |bits: u32| if flush && bits & 0x7f80_0000 == 0 { bits & 1 << 31 } else { bits };
    let sum = f32::from_bits(flushed(a)) + f32::from_bits(flushed(b));
    if sum.is_nan() { 0x7fff_ffff } else { flushed(sum.to_bits()) }
}
