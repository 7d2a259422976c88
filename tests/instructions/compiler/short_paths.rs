//! Short paths in generated code that random programs seldom reach, against plain arithmetic.

use warplift::{Engine, Launch};
use warplift_decoder::Generation;

/// Runs code that finds its thread's number in R0, the input at R1 and a number in R2, and leaves a result in R4.
fn results(code: &str, input: &[u32], number: u32, threads: u32) -> Vec<u32> {
    results_in_rows(256, code, input, number, threads)
}

/// The same, in blocks of 256 threads that are so wide. The AND keeps the number from being compiled in as a stride.
fn results_in_rows(width: u32, code: &str, input: &[u32], number: u32, threads: u32) -> Vec<u32> {
    let assembly = format!(
        ".arch sm_20; .pointers 32; .kernel k; .params 4, 4, 4; S2R R0, SR_Tid_X; S2R R1, SR_Tid_Y; IMAD R0, R1, {width}, R0;
        S2R R1, SR_CTAid_X; ISCADD R0, R1, R0, 0x8; MOV R1, c[0x0][0x20]; MOV R2, c[0x0][0x28]; LOP.AND R2, R2, R2;
        {code}; ISCADD R0, R0, c[0x0][0x24], 0x2; ST [R0], R4; EXIT"
    );
    let (mut device, kernel) = crate::load(Generation::Fermi, &assembly.replace(';', "\n"), Engine::Jit);
    let (input, output) = (device.upload(input).unwrap(), device.allocate(4 * u64::from(threads)).unwrap());
    let launch = Launch::new([threads / 256, 1, 1], [width, 256 / width, 1]).pointer(input).pointer(output).arg(number);
    // The first launch gives some warps to a profile.
    (0..2).for_each(|_| device.launch(&kernel, &launch).unwrap());
    device.download(output, threads as usize).unwrap()
}

#[test]
fn the_reciprocal_and_root_of_every_high_word_are_those_of_its_double() {
    const FRACTIONS_OF_TWO_EXPONENTS: u32 = 1 << 21;
    let check = |name: &str, function: fn(f64) -> f64, first: u32| {
        let found = results(&format!("IADD R4, R0, R2; MUFU.{name} R4, R4"), &[0], first, FRACTIONS_OF_TWO_EXPONENTS);
        for (high, found) in (first..).zip(found) {
            let expected = function(f64::from_bits(u64::from(high) << 32)).to_bits() >> 32;
            assert_eq!(u64::from(found), expected, "{name} of {high:#x}");
        }
    };
    for first in [0x0010_0000, 0x7fb0_0000] {
        check("RSQ64H", |x| 1.0 / x.sqrt(), first);
        check("RCP64H", |x| 1.0 / x, first);
    }
    check("RCP64H", |x| 1.0 / x, 0xbff0_0000);
}

#[test]
fn words_close_together_are_found_beside_a_byte_that_shares_their_index() {
    let input: Vec<u32> = (0..300u32).map(|index| index.wrapping_mul(0x9e37_79b9)).collect();
    let code = "IMUL R3, R0, R2; ISCADD R3, R3, R1, 0x2; LD.U8 R5, [R3+0x1]; LD R4, [R3+0x4]; IADD R4, R4, R5";
    let expected = (0..256).map(|index| input[index + 1].wrapping_add(input[index] >> 8 & 0xff));
    assert_eq!(results(code, &input, 1, 256), Vec::from_iter(expected));
}

#[test]
fn four_neighbouring_words_are_found_at_every_stride_and_alignment() {
    let input: Vec<u32> = (0..2100u32).map(|index| index.wrapping_mul(0x9e37_79b9)).collect();
    for (stride, skipped) in [0, 1, 2, 3, 8].into_iter().flat_map(|stride| (0..4).map(move |words| (stride, words))) {
        let code = format!(
            "IMUL R3, R0, R2; IADD R3, R3, {skipped}; ISCADD R3, R3, R1, 0x2;
            LD R4, [R3]; LD R5, [R3+0x4]; LD R6, [R3+0x8]; LD R7, [R3+0xc];
            ISCADD R4, R4, R5, 0x1; ISCADD R4, R4, R6, 0x1; ISCADD R4, R4, R7, 0x1"
        );
        let sum = |words: &[u32]| words.iter().fold(0, |sum: u32, &word| (sum << 1).wrapping_add(word));
        let expected = (0..256).map(|thread| sum(&input[thread * stride + skipped..][..4]));
        assert_eq!(results(&code, &input, stride as u32, 256), Vec::from_iter(expected), "stride {stride}");
    }
}

#[test]
fn a_region_that_starts_again_in_its_second_form_does_its_work_once() {
    const THREADS: u32 = 64 * 256;
    // Each thread counts the rounds of a loop. Only the last block has a lane that branches within it.
    let code =
        "IMUL R5, R0, R0; SHR R5, R5, 2; LOP.AND R5, R5, 3; MOV R4, R5; ISETP.EQ.AND P1, pt, R0, R2, pt; PBK end;
        top: MOV32I R7, 3; inner: IADD R7.CC, R7, -1; BRA CC.GT, inner; PBK on; @P0 BRK; BRK;
        on: IADD R4, R4, 0x100; ISETP.LE.AND P6, pt, R5, RZ, pt; @P6 BRK; IADD R5, R5, -1;
        SSY join; @P1 NOP.S CC.T; NOP.S CC.T; join: BRA top; end: NOP CC.T";
    let found = results_in_rows(16, code, &[0], THREADS - 5, THREADS);
    for (thread, found) in (0..).zip(found) {
        let rounds: u32 = (thread * thread) >> 2 & 3;
        assert_eq!(found, rounds + 0x100 * (rounds + 1), "thread {thread}");
    }
}
