//! Division and roots, against the host's on awkward operands.

use super::rng::Rng;
use super::support::{Bench, PLAIN, unit};
use warplift::Engine;

const THREADS: u32 = 256;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    trials![integers_divide, constants_divide, reals_divide, reals_have_roots].into()
}

/// 64 bits with runs of ones and zeros, which is where rounding and carries go wrong.
fn awkward(rng: &mut Rng) -> u64 {
    let mut bits = if rng.one_in(3) { rng.next() } else { 0 };
    for _ in 0..rng.below(5) {
        bits ^= u64::MAX >> rng.below(64);
    }
    bits.wrapping_add(rng.below(3)).wrapping_sub(1)
}

/// Checks an instruction that makes `d0` of `d0` and `d1`, or `r0` of `r0` and `r1`. `expect` gives `None` for NaN.
fn check(instruction: &str, expect: impl Fn(u64, u64) -> Option<u64>) {
    let blocks = std::env::var("WARPLIFT_PTX_SEEDS").map_or(16, |count| count.parse().expect("a number"));
    let result = if instruction.contains("r0,") { "cvt.u64.u32 d0, r0;" } else { "" };
    let statements = format!(
        "mov.u32 r2, %ctaid.x; mad.lo.u32 t, r2, {THREADS}, t; mad.wide.u32 out, t, 16, out;
        ld.global.v2.u64 {{d0, d1}}, [out]; cvt.u32.u64 r0, d0; cvt.u32.u64 r1, d1;
        {instruction}; {result} st.global.u64 [out], d0;"
    );
    let mut rng = Rng(1);
    let operands: Vec<u64> = (0..2 * blocks * THREADS).map(|_| awkward(&mut rng)).collect();
    let words: Vec<u32> = operands.iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
    let words = Bench::new(&[&unit("", &statements)], PLAIN, Engine::Interp).run("k", blocks, THREADS, &words);
    for (operands, words) in operands.chunks(2).zip(words.chunks(4)) {
        let found = u64::from(words[0]) | u64::from(words[1]) << 32;
        let is_nan = if result.is_empty() { f64::from_bits(found).is_nan() } else { single(found).is_nan() };
        let wanted = expect(operands[0], operands[1]);
        assert!(
            wanted.map_or(is_nan, |wanted| wanted == found),
            "{instruction} {operands:x?}: {found:x}, not {wanted:x?}"
        );
    }
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn of_single(value: f32) -> Option<u64> {
    (!value.is_nan()).then_some(value.to_bits().into())
}

fn of_double(value: f64) -> Option<u64> {
    (!value.is_nan()).then_some(value.to_bits())
}

/// Checks `div` and `rem` of a type, by `divisor` if that is a number. Dividing by zero gives all ones.
fn check_division(ty: &str, divisor: Option<u32>) {
    let (spare, register) = if ty.ends_with("64") { (0, 'd') } else { (32, 'r') };
    let exact = |bits: u64| match ty.starts_with('s') {
        true => i128::from((bits << spare) as i64 >> spare),
        false => i128::from(bits << spare >> spare),
    };
    let second = divisor.map_or(format!("{register}1"), |divisor| divisor.to_string());
    for (opcode, divide) in [("div", i128::checked_div as fn(_, _) -> _), ("rem", i128::checked_rem)] {
        check(&format!("{opcode}.{ty} {register}0, {register}0, {second}"), |a, b| {
            Some((divide(exact(a), exact(divisor.map_or(b, u64::from))).unwrap_or(-1) as u64) << spare >> spare)
        });
    }
}

fn integers_divide() {
    ["u32", "s32", "u64", "s64"].into_iter().for_each(|ty| check_division(ty, None));
}

fn constants_divide() {
    for divisor in [2, 3, 7, 641, 1 << 30, i32::MAX as u32] {
        ["u32", "s32"].into_iter().for_each(|ty| check_division(ty, Some(divisor)));
    }
}

fn reals_divide() {
    check("div.rn.f32 r0, r0, r1", |a, b| of_single(single(a) / single(b)));
    check("rcp.rn.f32 r0, r0", |a, _| of_single(1.0 / single(a)));
    check("div.rn.f64 d0, d0, d1", |a, b| of_double(f64::from_bits(a) / f64::from_bits(b)));
    check("rcp.rn.f64 d0, d0", |a, _| of_double(1.0 / f64::from_bits(a)));
    // With the exponents of numbers from 1 to 2, these stay on the fast paths.
    let moderate = |a: u64| single(a & 0x7f_ffff | 0x3f80_0000);
    let masked = "bfi.b32 r0, 0x7f, r0, 23, 9; bfi.b32 r1, 0x7f, r1, 23, 9; div.rn.f32 r0, r0, r1";
    check(masked, |a, b| of_single(moderate(a) / moderate(b)));
    let moderate = |a: u64| f64::from_bits(a << 12 >> 12 | 0x3ff << 52);
    let masked = "bfi.b64 d0, 0x3ff, d0, 52, 12; bfi.b64 d1, 0x3ff, d1, 52, 12; div.rn.f64 d0, d0, d1";
    check(masked, |a, b| of_double(moderate(a) / moderate(b)));
}

fn reals_have_roots() {
    check("sqrt.rn.f32 r0, r0", |a, _| of_single(single(a).sqrt()));
    check("sqrt.rn.f64 d0, d0", |a, _| of_double(f64::from_bits(a).sqrt()));
}
