//! Estimates of small kernels, against what the cards' published rates give by hand.

use crate::support::Code::{self, Fermi, Tesla};
use crate::support::Rig;
use warplift_jit_runtime::{Bottleneck, Engine, Image, KernelEstimate, Launch, Profile, Sampler, TexelType};

/// What a launch costs by itself.
const LAUNCH: f64 = 5e-6;
/// `R5` is the address of the thread's own word of a buffer that has one for each thread of the grid.
const OWN_WORD: &str = "S2R R5, SR_CTAid_X; IMAD.U32.U32 R5, R5, c[0x0][0x8], R0; ISCADD R5, R5, c[0x0][0x20], 0x2";

fn estimate(card: &str, code: Code, blocks: u32, threads: u32) -> KernelEstimate {
    let mut rig = Rig::on(Profile::named(card).unwrap(), code, |options| options.estimate = true);
    let buffer = rig.device.allocate(32 << 20).unwrap();
    let launch = Launch::new([blocks, 1, 1], [threads, 1, 1]).pointer(buffer).pointer(rig.input);
    rig.device.launch(&rig.kernel, &launch).unwrap();
    rig.device.take_estimates().remove(0)
}

#[track_caller]
fn assert_is(estimate: KernelEstimate, cause: Bottleneck, seconds: f64) {
    let ratio = (estimate.seconds - LAUNCH) / seconds;
    assert!(estimate.limited_by == cause && (0.95..1.3).contains(&ratio), "{ratio} times {seconds} s: {estimate:#?}");
}

#[test]
fn arithmetic_goes_at_the_rate_of_its_unit() {
    // 16 multiprocessors at 1.544 GHz each run 6 blocks of 8 warps, of 100 instructions.
    let clocks = |each: f64| 6.0 * 8.0 * 100.0 * each / 1.544e9;
    let on = |card, instruction: &str, blocks| estimate(card, Fermi(&instruction.repeat(100)), blocks, 256);
    assert_is(on("gtx580", "FFMA R5, R5, R5, R5;", 96), Bottleneck::Launching, clocks(1.0));
    assert_is(on("gtx580", "FFMA R5, R5, R5, R5;", 960), Bottleneck::Issue, clocks(10.0));
    assert_is(on("gtx580", "MUFU.RCP R5, R5;", 96), Bottleneck::SpecialFunctions, clocks(8.0));
    assert_is(on("gtx580", "DFMA R6, R8, R8, R8;", 96), Bottleneck::Doubles, clocks(8.0));
    assert_is(on("c2050", "DFMA R6, R8, R8, R8;", 84), Bottleneck::Doubles, clocks(2.0) * 1.544 / 1.147);
    let tesla = estimate("8800gtx", Tesla(&"FMUL R5, R5, R5;".repeat(100)), 96, 256);
    assert_is(tesla, Bottleneck::Issue, clocks(4.0) * 1.544 / 1.35);
}

#[test]
fn a_stream_goes_at_the_rate_that_memory_reaches() {
    let code = format!(
        "{OWN_WORD}; LD R6, [R5]; LD R7, [R5+0x400000]; LD R8, [R5+0x800000]; IADD R6, R6, R7; IADD R6, R6, R8; ST [R5+0xc00000], R6"
    );
    // SHOC measured 170 GB/s on this card.
    assert_is(estimate("gtx580", Fermi(&code), 4096, 256), Bottleneck::Memory, f64::from(16 << 20) / 170e9);
}

#[test]
fn each_conflict_of_banks_is_one_more_pass() {
    let code = format!("LOP.AND R5, R2, 0x4; SHL R5, R5, 0x5; {}", "STS [R5], R0;".repeat(50));
    assert_is(estimate("gtx580", Fermi(&code), 960, 256), Bottleneck::BankConflicts, 60.0 * 8.0 * 50.0 * 4.0 / 1.544e9);
}

#[test]
fn fetches_go_at_the_rate_of_the_texture_unit_unless_they_are_scattered() {
    let fetches = |texels: u32| {
        let random = format!(
            "IMUL32I.U32.U32 R5, R5, 0x2c9277b5; IADD R5, R5, 0x3039; SHR.U32 R6, R5, {:#x}",
            32 - texels.ilog2()
        );
        let fetches = format!("{random}; TLD.LZ.T R8, R6, 0x0, 1D, 0x1; IADD R7, R7, R8;").repeat(20);
        let code = format!(".texture t --- .texture t, 0; {OWN_WORD}; MOV R7, RZ; {fetches} ST [R3], R7");
        let mut rig = Rig::on(Profile::named("gtx580").unwrap(), Fermi(&code), |options| options.estimate = true);
        let image = Image::plain(rig.device.allocate(4 * u64::from(texels)).unwrap(), TexelType::F32, 1, texels);
        rig.device.bind_texture(rig.kernel.module(), "t", image, Sampler::default()).unwrap();
        rig.launch(2048, 256).unwrap();
        rig.device.take_estimates().remove(0)
    };
    let count = 2048.0 * 256.0 * 20.0;
    // 64 units at the core clock; and for each fetch a sector of 32 bytes, from the second-level cache or from memory.
    assert_is(fetches(1 << 10), Bottleneck::Textures, count / 64.0 / 772e6);
    assert_is(fetches(1 << 17), Bottleneck::Memory, count / 12.0 / 772e6);
    assert_is(fetches(1 << 23), Bottleneck::Memory, count * 32.0 / 170e9);
}

#[test]
fn updates_of_one_address_follow_one_another() {
    let code = Fermi("MOV R5, c[0x0][0x20]; RED.ADD [R5], R0");
    assert_is(estimate("gtx580", code, 100, 256), Bottleneck::Atomics, 25_600.0 * 9.0 / 772e6);
}

#[test]
fn one_warp_waits_for_each_result() {
    let code = "FFMA R5, R5, R5, R5;".repeat(1000) + "ST [R3], R5";
    assert_is(estimate("gtx580", Fermi(&code), 1, 32), Bottleneck::TooFewBlocks, 1000.0 * 22.0 / 1.544e9);
}

#[test]
fn blocks_that_crowd_one_of_teslas_partitions_queue_up() {
    // Each block stores 64 words again and again, which is one partition's turn.
    let time = |shift: u32| {
        let stores = "GST.U32 global14[R5], R0;".repeat(40);
        let code = format!("I2I.U32.U16 R5, g[0x6].U16; SHL R5, R5, {shift:#x}; IADD R5, R5, R3; {stores}");
        estimate("gtx280", Tesla(&code), 960, 64).seconds - LAUNCH
    };
    assert!((6.5..8.1).contains(&(time(11) / time(8))), "{} and {}", time(11), time(8));
}

#[test]
fn it_changes_no_result_and_is_the_same_on_any_engine_and_threads() {
    // Each warp leaves its ticket in its own place, so the order of blocks shows.
    let code = "S2R R6, SR_CTAid_X; LOP.AND R6, R6, 0x3f; ISCADD R6, R6, c[0x0][0x20], 0x2; MOV R4, c[0x0][0x24];
                MOV R7, 0x1; ATOM.ADD R5, [R4], R7; ST [R6], R5";
    let run = |estimate, engine, threads| {
        let mut rig = Rig::new(Fermi(code), |it| (it.estimate, it.engine, it.threads) = (estimate, engine, threads));
        rig.launch(60_000, 32).unwrap();
        (rig.results(), rig.device.totals())
    };
    let ((plain, off), (results, on)) = (run(false, Engine::Jit, 1), run(true, Engine::Jit, 1));
    assert!(plain == results && off.estimated_kernel_time.is_zero() && off.estimated_copy_time.is_zero());
    assert_eq!(on.estimated_kernel_time, run(true, Engine::Interp, 3).1.estimated_kernel_time);
}
