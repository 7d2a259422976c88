//! An instruction must give the same whatever its operands are known to be: constants, numbers, narrow or negated.
//!
//! The reference is the same instruction on plain registers, which the corpus checks against a GPU.

use super::rng::Rng;
use super::support::{Bench, KEPLER, PLAIN, unit};
use warplift::Engine;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    trials![the_kinds_of_operands_change_nothing].into()
}

#[rustfmt::skip]
const INTEGERS: &[u64] = &[
    0, 0, 1, 2, 5, 8, 31, 32, 33, 0x808, 0xffff, 0x7ffff, 0x80000, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 1 << 32,
    0x1234_5678_9abc_def0, 1 << 63, u64::MAX >> 1, u64::MAX, u64::MAX - 6, u64::MAX << 19, u64::MAX << 32,
];
const REALS: &[f64] = &[0.0, -0.0, 1.0, -1.0, 0.5, 0.1, -3.7, 16_777_217.0, 1e-40, 3e38, f64::INFINITY];

/// Each is some instructions with the types of their operands. `A`, `B` and `C` stand for those, and each `$` for one
/// of the words after it. The result is in `r0`, `d0` or `p0`.
#[rustfmt::skip]
const FORMS: &[(&str, &str, &str)] = &[
    ("$.s32 r0, A, B", "add sub mul.lo mul.hi mul24.lo min max div rem add.sat sub.sat", "s32 s32"),
    ("$.u32 r0, A, B", "mul.hi mul24.hi min max div rem", "s32 s32"),
    ("$ r0, A, B", "and.b32 or.b32 xor.b32 shl.b32 shr.u32 shr.s32", "s32 s32"),
    ("$ d0, A, B", "mul.wide.s32 mul.wide.u32", "s32 s32"),
    ("$ r0, A, B, C", "mad.lo.s32 mad.hi.s32 mad.hi.u32 sad.s32 sad.u32 bfe.u32 bfe.s32 prmt.b32", "s32 s32 s32"),
    ("$ r0, A, B, C", "shf.l.wrap.b32 shf.r.clamp.b32 slct.b32.s32", "s32 s32 s32"),
    ("bfi.b32 r0, A, B, C, $", "0 5 32", "s32 s32 s32"),
    ("$ r9, A, B; sub.s32 r0, C, r9", "mul.lo.s32 shl.b32 mul.hi.u32", "s32 s32 s32"),
    ("$ d0, A, B, C", "mad.wide.s32 mad.wide.u32", "s32 s32 s64"),
    ("$.cc.u32 r9, A, B; addc.u32 r0, C, 0", "add sub", "s32 s32 s32"),
    ("$.cc.u32 r9, A, B; subc.u32 r0, 0, C", "add sub", "s32 s32 s32"),
    ("$ r0, A", "abs.s32 popc.b32 clz.b32 brev.b32 bfind.s32 cvt.s32.s8 cvt.rn.f32.s32 cvt.rn.f32.u32", "s32"),
    ("setp.$ p0, A, B", "eq.s32 ne.s32 lt.s32 le.s32 gt.s32 ge.s32 lt.u32 le.u32 gt.u32 ge.u32", "s32 s32"),
    ("setp.$ p0, A, B", "eq.s64 ne.s64 lt.s64 le.s64 gt.s64 ge.s64 lt.u64 le.u64 gt.u64 ge.u64", "s64 s64"),
    ("$ d0, A, B", "add.s64 sub.s64 mul.lo.s64 mul.hi.s64 mul.hi.u64 and.b64 or.b64 xor.b64", "s64 s64"),
    ("$ d0, A, B", "min.s64 max.s64 min.u64 max.u64 div.s64 div.u64 rem.s64 rem.u64", "s64 s64"),
    ("$ d0, A, B", "shl.b64 shr.u64 shr.s64", "s64 s32"),
    ("$ d7, A, B; add.s64 d0, C, d7", "shl.b64 shr.u64", "s64 s32 s64"),
    ("$ d0, A", "abs.s64 neg.s64 brev.b64 cvt.rn.f64.s64 cvt.rn.f64.u64", "s64"),
    ("$.f32 r0, A, B", "add.rn sub.rn mul.rn add.rz.ftz mul.rm.sat min max div.rn div.approx copysign", "f32 f32"),
    ("$.f64 d0, A, B", "add.rn sub.rn mul.rn add.rp min max div.rn copysign", "f64 f64"),
    ("$.f32 r0, A, B, C", "fma.rn fma.rz.ftz", "f32 f32 f32"),
    ("$.f64 d0, A, B, C", "fma.rn fma.rm", "f64 f64 f64"),
    ("$.f32 r0, A", "rcp.rn sqrt.rn ex2.approx sin.approx cvt.rzi.s32 cvt.rmi.f32", "f32"),
    ("$ d0, A", "cvt.f64.f32 cvt.rzi.s64.f32", "f32"),
    ("$.f64 r0, A", "cvt.rn.f32 cvt.rni.s32", "f64"),
    ("setp.$.f32 p0, A, B", "eq neu lt le gt geu lt.ftz", "f32 f32"),
    ("setp.$.f64 p0, A, B", "eq neu lt le gt geu", "f64 f64"),
];

/// Statements that put a value in a register.
struct Operand {
    register: String,
    plain: String,
    special: String,
}

/// `table` is what both `variables` and `constants` hold.
fn operand(ty: &str, number: usize, table: &mut Vec<u64>, rng: &mut Rng) -> Operand {
    let (width, offset) = (&ty[1..], 8 * table.len());
    let bits = match ty {
        "s32" => *rng.pick(INTEGERS) & 0xffff_ffff,
        "s64" => *rng.pick(INTEGERS),
        "f32" => (*rng.pick(REALS) as f32).to_bits().into(),
        _ => rng.pick(REALS).to_bits(),
    };
    table.push(bits);
    let register = format!("{}{number}", if width == "32" { 'r' } else { 'd' });
    let load = |ty: &str| format!("ld.volatile.global.{ty} {register}, [variables+{offset}];");
    let twice = |opcode: String| load(ty) + &format!("{opcode} {register}, {register};").repeat(2);
    let special = match rng.below(7) {
        0 | 1 => format!("ld.const.{ty} {register}, [constants+{offset}];"),
        2 if ty.starts_with('s') => twice(format!("not.b{width}")),
        3 if ty != "f32" => twice(format!("neg.{ty}")),
        4 if ty.starts_with('s') && bits < 1 << 7 => load("s8"),
        4 | 5 if ty == "s64" && bits < 1 << 32 => load("u32"),
        4 | 5 if ty == "s64" && i32::try_from(bits as i64).is_ok() => load("s32"),
        _ => format!("mov.b{width} {register}, {bits:#x};"),
    };
    Operand { plain: load(ty), special, register }
}

fn the_kinds_of_operands_change_nothing() {
    let count = std::env::var("WARPLIFT_PTX_SEEDS").map_or(200, |count| count.parse().expect("a number"));
    let (mut rng, mut wrong) = (Rng(2), Vec::new());
    for &(form, words, types) in FORMS {
        let words: Vec<&str> = words.split(' ').collect();
        let (mut table, mut statements, mut cases) = (Vec::new(), String::new(), Vec::new());
        for case in 0..count {
            let word = *rng.pick(&words);
            let mut instruction = form.replace('$', word);
            let (mut plain, mut special, first) = (String::new(), String::new(), table.len());
            for ((ty, letter), number) in types.split(' ').zip(['A', 'B', 'C']).zip(1..) {
                let operand = operand(ty, number, &mut table, &mut rng);
                instruction = instruction.replace(letter, &operand.register);
                plain += &operand.plain;
                special += if rng.one_in(4) { &operand.plain } else { &operand.special };
            }
            for (loads, offset) in [(&plain, 16 * case), (&special, 16 * case + 8)] {
                let store = match form {
                    _ if form.contains("p0") => format!("selp.b32 r0, 1, 0, p0; st.global.b32 [out+{offset}], r0;"),
                    _ if form.contains("d0") => format!("st.global.b64 [out+{offset}], d0;"),
                    _ => format!("st.global.b32 [out+{offset}], r0;"),
                };
                statements += &format!("{loads} {instruction}; {store}\n");
            }
            cases.push(format!("{special} {instruction} on {:x?}", &table[first..]));
        }
        let values = table.iter().map(|bits| format!("{bits:#x}")).collect::<Vec<_>>().join(", ");
        let tables = format!(".global .u64 variables[] = {{{values}}}; .const .u64 constants[] = {{{values}}};");
        let mut bench = Bench::new(&[&unit(&tables, &statements)], *rng.pick(&[PLAIN, KEPLER]), Engine::Interp);
        let results = bench.run("k", 1, 1, &vec![0; 4 * count]);
        let differing = cases.iter().zip(results.chunks(4)).filter(|(_, words)| words[..2] != words[2..]);
        wrong.extend(differing.map(|(case, words)| format!("{case}: {words:x?}")).take(6));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
