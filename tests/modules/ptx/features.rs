//! What PTX can say that the corpus and clang's code don't. The expected values are worked out here.

use super::support::{Bench, EVERY_WAY, KEPLER, Way, unit};
use warplift::Engine;

const STORE: &str = "mad.wide.u32 out, t, 4, out; st.global.u32 [out], r0;";
const THREADS: u32 = 64;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    Vec::from(trials![
        the_oldest_syntax_keeps_its_meaning,
        initialisers_hold_numbers_and_addresses,
        units_share_their_visible_names,
        large_parameters_pass_on_the_stack,
        lanes_meet_again_after_irreducible_flow,
        lanes_meet_at_each_turn_of_a_loop_that_only_exits,
        every_lane_gets_its_turn_at_a_lock,
        predicates_spill,
        a_carry_survives_other_sums,
        newer_instructions_have_equivalents,
        a_large_frame_leaves_room_for_recursion,
        kepler_shuffles_and_adds_doubles,
    ])
}

/// Checks the word that each thread leaves.
fn check_in(ways: &[Way], units: &[&str], expect: impl Fn(u32) -> u32) {
    let expected: Vec<u32> = (0..THREADS).map(expect).collect();
    for &way in ways {
        let found = Bench::new(units, way, Engine::Interp).run("k", 1, THREADS, &[0; THREADS as usize]);
        assert_eq!(found, expected, "{way:?}");
    }
}

/// Checks what some statements leave in `r0`.
fn check(declarations: &str, statements: &str, expect: impl Fn(u32) -> u32) {
    check_in(&EVERY_WAY, &[&unit(declarations, &format!("{statements} {STORE}"))], expect);
}

fn the_oldest_syntax_keeps_its_meaning() {
    let text = ".version 1.3\n.target sm_10, map_f64_to_f32\n.address_size 32
        .local .u32 kept;
        .func (.reg .f32 half) halve (.reg .f32 whole) { div.f32 half, whole, 2.0; ret; }
        .entry k {
            .param .u32 words;
            .reg .u16 %rh1; .reg .b32 %r<4>; .reg .v2 .f32 %v; .reg .f64 %fd1; .reg .pred %p;
            mov.u16 %rh1, %tid.x; mul.wide.u16 %r1, %rh1, 4; ld.param.u32 %r2, [words]; add.u32 %r1, %r1, %r2;
            cvt.u32.u16 %r3, %tid.x; st.local.u32 [kept], %r3;
            // A denormal is flushed, so the product is zero.
            mad.f32 %v.x, 0f00400000, 0f7E000000, 6.0;
            mov.f32 %r3, %v.x; call (%r3), halve, (%r3); mov.f32 %v.y, %r3;
            // A double has a float's precision, so the 1 is lost.
            add.f64 %fd1, 16777216.0, 1.0; cvt.rzi.u32.f64 %r2, %fd1;
            cvt.rzi.u32.f32 %r3, %v.y; add.u32 %r2, %r2, %r3; ld.local.u32 %r3, [kept]; add.u32 %r2, %r2, %r3;
            st.global.u32 [%r1+0], %r2;
            exit;
        }
        @@DWARF .byte 0x01";
    check_in(&EVERY_WAY, &[text], |t| (1 << 24) + 3 + t);
}

fn initialisers_hold_numbers_and_addresses() {
    let declarations = ".const .u32 first = 9; .const .u16 rows[][3] = {{1, 2}, {(3 << 2) + 1, 5, -1}};
        .global .f32 reals[4] = {1.5, 0f40000000}; .global .u64 pointers[] = {generic(rows) + 6, reals + 4, rows};";
    let statements = "ld.global.u64 d0, [pointers]; ld.u16 r0, [d0];
        ld.global.u64 d0, pointers[1]; ld.global.f32 r1, [d0]; cvt.rzi.u32.f32 r1, r1; mad.lo.u32 r0, r1, 100, r0;
        ld.global.u64 d0, [pointers+16]; rem.u32 r2, t, 6; mad.wide.u32 d0, r2, 2, d0;
        ld.const.s16 r1, [d0]; mad.lo.u32 r0, r1, 1000, r0;
        cvta.const.u64 d0, d0; ld.s16 r1, [d0]; mad.lo.u32 r0, r1, 100000, r0;
        isspacep.const p0, d0; isspacep.shared p1, d0; @!p0 trap; @p1 trap;";
    check(declarations, statements, |t| (213 + 101_000 * [1, 2, 0, 13, 5, -1][t as usize % 6]) as u32);
}

fn units_share_their_visible_names() {
    let declarations = ".extern .func (.reg .u32 y) scale(.reg .u32 x); .extern .global .u32 shared_name;
        .global .u32 own = 1; .weak .func (.reg .u32 y) choose() { mov.u32 y, 0; }";
    let statements = "call (r0), scale, (t); call (r1), choose; add.u32 r0, r0, r1;
        ld.global.u32 r1, [shared_name]; add.u32 r0, r0, r1; ld.global.u32 r1, [own]; add.u32 r0, r0, r1;";
    let other = ".version 6.0 .target sm_20 .address_size 64
        .global .u32 own = 1000; .visible .global .u32 shared_name = 20;
        .visible .func (.reg .u32 y) choose() { mov.u32 y, 300; }
        .visible .func (.reg .u32 y) scale(.reg .u32 x) { ld.global.u32 y, [own]; mul.lo.u32 y, y, x; }";
    check_in(&EVERY_WAY, &[&unit(declarations, &format!("{statements} {STORE}")), other], |t| 1000 * t + 321);
}

fn large_parameters_pass_on_the_stack() {
    let declarations = ".func (.param .b8 result[80]) turn(.param .b8 packed[80]) {
            .reg .b32 r; .reg .b64 at;
            ld.param.u32 r, [packed+75]; st.param.u32 [result+61], r;
            mov.u32 r, %tid.x; and.b32 r, r, 1; mov.u64 at, packed; mad.wide.u32 at, r, 64, at;
            ld.param.u32 r, [at]; st.param.u32 [result], r;
        }";
    let statements = "{ .param .b8 a[80]; .param .b8 b[80];
        st.param.u32 [a], 5; st.param.u32 [a+64], 7; mul.lo.u32 r1, t, 0x01020304; st.param.u32 [a+75], r1;
        call (b), turn, (a); ld.param.u32 r0, [b+61]; ld.param.u32 r1, [b]; add.u32 r0, r0, r1; }";
    check(declarations, statements, |t| t * 0x0102_0304 + [5, 7][t as usize % 2]);
}

fn lanes_meet_again_after_irreducible_flow() {
    let statements = "mov.u32 r0, 0; and.b32 r1, t, 7; and.b32 r2, t, 8; setp.ne.u32 p0, r2, 0; @p0 bra second;
        first: add.u32 r0, r0, 1; st.volatile.global.u32 [out], r0; setp.eq.u32 p1, r1, 3; @p1 bra done;
        second: add.u32 r0, r0, 100; sub.u32 r1, r1, 1; setp.gt.s32 p1, r1, 0; @p1 bra first;
        done: vote.ballot.b32 r1, 1; add.u32 r0, r0, r1;
        and.b32 r1, t, 3; list: .branchtargets a, b, c, a; brx.idx r1, list;
        a: add.u32 r0, r0, 10000; b: add.u32 r0, r0, 10000; c: bar.sync 0;";
    check("", statements, |t| {
        let (mut sum, mut left, mut skips) = (0, t as i32 & 7, t & 8 != 0);
        loop {
            if !std::mem::take(&mut skips) {
                sum += 1;
                if left == 3 {
                    break;
                }
            }
            (sum, left) = (sum + 100, left - 1);
            if left <= 0 {
                break;
            }
        }
        // The ballot of a whole warp is -1.
        sum - 1 + [20000, 10000, 0, 20000][t as usize % 4]
    });
}

fn lanes_meet_at_each_turn_of_a_loop_that_only_exits() {
    let statements = "mad.wide.u32 out, t, 4, out; mov.u32 r0, 0; mov.u32 r1, 0;
        TOP: setp.eq.u32 p0, t, t; vote.ballot.b32 r2, p0; popc.b32 r2, r2; add.u32 r0, r0, r2;
        st.global.u32 [out], r0; add.u32 r1, r1, 1; setp.eq.u32 p0, r1, 4; @p0 exit;
        and.b32 r3, t, r1; setp.eq.u32 p1, r3, 0; @p1 bra TOP;
        INNER: setp.eq.u32 p1, r3, 0; @p1 bra TOP; sub.u32 r3, r3, 1; bra INNER;";
    check_in(&EVERY_WAY, &[&unit("", statements)], |_| 4 * 32);
}

fn every_lane_gets_its_turn_at_a_lock() {
    for space in ["global", "shared"] {
        let statements = format!(
            "st.{space}.v2.u32 [locks], {{0, 0}}; st.{space}.u32 [total], 0; bar.sync 0;
            OUTER: atom.{space}.cas.b32 r1, [locks], 0, 1; setp.ne.u32 p0, r1, 0; @p0 bra OUTER;
            INNER: atom.{space}.exch.b32 r1, [locks+4], 1; setp.eq.u32 p0, r1, 0; @p0 bra HELD; bra INNER;
            HELD: ld.volatile.{space}.u32 r2, [total]; add.u32 r2, r2, t; st.volatile.{space}.u32 [total], r2;
            st.volatile.{space}.u32 [locks+4], 0; atom.{space}.exch.b32 r1, [locks], 0;
            bar.sync 0; ld.volatile.{space}.u32 r0, [total];"
        );
        check(&format!(".{space} .align 8 .u32 locks[2]; .{space} .u32 total;"), &statements, |_| (0..THREADS).sum());
    }
}

fn predicates_spill() {
    let tests: String = (0..12).map(|n| format!("setp.gt.u32 p{n}, t, {};", 5 * n)).collect();
    let sums: String = (0..12).map(|n| format!("@p{n} add.u32 r0, r0, {};", 1 << n)).collect();
    let statements = format!(
        "{tests} mov.u32 r0, 0; mov.u32 r1, 2; again: {sums} sub.u32 r1, r1, 1;
        {{ .reg .pred more; setp.ne.u32 more, r1, 0; @more bra again; }}"
    );
    check("", &statements, |t| (0..12).filter(|n| t > 5 * n).map(|n| 2 << n).sum());
}

fn a_carry_survives_other_sums() {
    let statements = "add.cc.u32 r1, t, -32; cvt.u64.u32 d0, t; add.u64 d0, d0, -1; setp.lt.s64 p0, d0, 9;
        @p0 st.volatile.global.u32 [out], r1; bar.sync 0; addc.u32 r0, 10, 0;";
    check("", statements, |t| 10 + u32::from(t >= 32));
}

fn newer_instructions_have_equivalents() {
    check("", "shf.l.wrap.b32 r0, 0x89abcdef, 0x01234567, t;", |t| {
        (0x0123_4567_89ab_cdef_u64 << (t % 32) >> 32) as u32
    });
    check("", "shf.r.clamp.b32 r0, 0x89abcdef, 0x01234567, t;", |t| (0x0123_4567_89ab_cdef_u64 >> t.min(32)) as u32);
    check("", "mul.lo.u32 r1, t, 77; lop3.b32 r0, t, r1, 0x35, 0xe2;", |t| (77 * t) & t | !(77 * t) & 0x35);
    check(".global .u32 g = 4;", "ld.global.nc.L1::evict_last.u32 r0, [g]; fence.acq_rel.gpu;", |_| 4);
    let votes = "setp.lt.u32 p0, t, 40; vote.sync.ballot.b32 r0, p0, -1; bar.warp.sync -1;";
    check("", votes, |t| if t < 32 { u32::MAX } else { 0xff });
    check("", "vadd4.u32.u32.u32.sat r0, 0x01fe80f0, t, 0;", |t| 0x01fe_8000 | (0xf0 + t).min(0xff));
    check("", "mov.b32 r1, 0xfffd0007; vavrg2.s32.s32.s32 r0.h1, r1, r1.h21, t;", |t| 0x0002_0000 | t);
    check("", "vabsdiff4.u32.u32.u32.add r0, 0x01020320, t, 100;", |t| 106 + t.abs_diff(0x20));
    // Through a float, this would be a tie, and round down to 1.
    check("", "cvt.rn.f16.f64 h0, 0d3FF0020000000001; cvt.u32.u16 r0, h0;", |_| 0x3c01);
}

fn a_large_frame_leaves_room_for_recursion() {
    let declarations = ".func (.reg .u32 sum) triangle(.reg .u32 n) {
            .reg .pred p; .reg .u32 less;
            mov.u32 sum, 0; setp.eq.u32 p, n, 0; @p ret; sub.u32 less, n, 1; call (sum), triangle, (less); add.u32 sum, sum, n;
        }";
    let statements =
        ".local .align 64 .b8 big[4096]; mov.u64 d0, big; mad.wide.u32 d1, t, 64, d0; st.local.u32 [d1], t;
        and.b32 r1, t, 15; call (r0), triangle, (r1); ld.local.u32 r1, [d1]; add.u32 r0, r0, r1;
        cvt.u32.u64 r1, d0; and.b32 r1, r1, 63; add.u32 r0, r0, r1;";
    check(declarations, statements, |t| t + (0..=t % 16).sum::<u32>());
}

fn kepler_shuffles_and_adds_doubles() {
    let statements = format!(
        "shfl.sync.down.b32 r0|p0, t, 3, 31, -1; @!p0 mov.u32 r0, 99; and.b32 r1, t, 5; shfl.bfly.b32 r0, r0, r1, 31;
        cvt.rn.f64.u32 d0, t; red.global.add.f64 [total], d0; cvta.shared.u64 d1, largest; cvt.u64.u32 d2, t;
        st.u64 [d1], 0; bar.sync 0; atom.max.u64 d2, [d1], d2; bar.sync 0;
        ld.global.f64 d0, [total]; cvt.rzi.u32.f64 r1, d0; mad.lo.u32 r0, r1, 100, r0;
        ld.shared.u32 r1, [largest]; mad.lo.u32 r0, r1, 1000000, r0; {STORE}"
    );
    let text = unit(".global .f64 total; .shared .u64 largest;", &statements);
    check_in(&[KEPLER], &[&text], |t| 63_201_600 + if (t & !5) % 32 < 29 { (t & !5) + 3 } else { 99 });
}
