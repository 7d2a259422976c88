//! Planted bugs, each of which must draw one report, and correct code beside them, which must draw none.

use crate::support::Code::{self, Fermi, Tesla};
use crate::support::{Rig, assert_says};
use warplift_jit_runtime::{Checks, Fault, FaultKind};

fn checked(code: Code) -> Rig {
    Rig::new(code, |options| options.checks = Checks::ALL)
}

/// What two blocks of two warps draw, once the results have been read.
fn findings(mut rig: Rig) -> Vec<Fault> {
    rig.launch(2, 64).unwrap();
    rig.results();
    rig.device.take_findings()
}

#[track_caller]
fn finds(kind: FaultKind, code: Code, parts: &[&str]) {
    let found = findings(checked(code));
    assert!(matches!(&found[..], [only] if only.kind == kind), "{code:?} drew {found:#?}");
    assert_says(&found[0], parts);
}

#[track_caller]
fn silent(code: Code) {
    assert_eq!(findings(checked(code)), [], "{code:?}");
}

mod memory {
    use super::*;
    use FaultKind::OutOfBounds;

    #[test]
    fn global_memory_is_exact_to_the_byte() {
        let past = ["0 bytes past the end of buffer `out` (256 bytes)", "thread (63,0,0)", "2 times in all"];
        finds(OutOfBounds, Fermi("ST.U8 [R3+0x4], R0"), &past);
        finds(OutOfBounds, Tesla("IADD32I R3, R3, 0x4; GST.U8 global14[R3], R0"), &past);
        let before = ["a 4-byte read", "8 bytes before the start of buffer `input`", "thread (0,0,0)"];
        finds(OutOfBounds, Fermi("IADD R4, R4, -0x8; LD R5, [R4]"), &before);
        finds(OutOfBounds, Tesla("IADD32I R4, R4, 0xfffffff8; GLD.U32 R5, global14[R4]"), &before);
        finds(OutOfBounds, Fermi("RED.ADD [R3+0x100], R0"), &["atomic update", "128 times in all"]);
        silent(Fermi("ST.U8 [R3+0x3], R0"));
        silent(Fermi("ISETP.LT.AND P0, pt, R0, 0x3f, pt; @P0 ST [R3+0x4], R0"));
    }

    #[test]
    fn so_are_the_other_spaces() {
        finds(
            OutOfBounds,
            Fermi("STS [R2+0x4], R0"),
            &["0 bytes past the end of the block's shared memory (256 bytes)"],
        );
        finds(OutOfBounds, Tesla("R2G.U32.U32 g[A1+0x9], R0"), &["0 bytes past the end of the block's shared memory"]);
        finds(OutOfBounds, Fermi("MOV R5, c[0x0][0x0]; IADD R5, R5, R2; ST [R5+0x8], R0"), &["shared address 0x100"]);
        finds(
            OutOfBounds,
            Fermi(".stack 16; IADD R1, R1, -0x10; STL [R1+0x10], R0"),
            &["0 bytes past the end", "stack"],
        );
        finds(
            OutOfBounds,
            Tesla(".local 128; LST.U32 local[A1+0x0], R0"),
            &["thread (32,0,0)", "local variables (128 bytes)"],
        );
        silent(Fermi(".stack 16; IADD R1, R1, -0x10; STL [R1+0xc], R0; LDL R5, [R1+0xc]; ST [R3], R5"));
        let table = "0 bytes past the end of the constants in that bank (128 bytes)";
        finds(OutOfBounds, Fermi(".bank 2; .zero 128 --- LDC R5, c[0x2][R2]; ST [R3], R5"), &[table]);
        finds(OutOfBounds, Tesla(".bank 0; .zero 128 --- MVC R5, c[0x0][A1+0x0]; GST.U32 global14[R3], R5"), &[table]);
    }

    #[test]
    fn a_freed_buffer_is_named_even_after_another_is_allocated() {
        for code in [Fermi("ST [R4], R0"), Tesla("GST.U32 global14[R4], R0")] {
            let mut rig = checked(code);
            rig.device.free(rig.input).unwrap();
            rig.device.allocate(256).unwrap();
            assert_says(&findings(rig)[0], &["0 bytes into buffer `input` (256 bytes), which was freed"]);
        }
    }

    #[test]
    fn blocks_from_malloc_are_checked_too() {
        let allocate = "MOV R4, 0x18; JCAL malloc; MOV R16, R4";
        finds(
            OutOfBounds,
            Fermi(&format!("{allocate}; ST [R16+0x18], R0")),
            &["past the end of a block from malloc (24 bytes)"],
        );
        finds(
            OutOfBounds,
            Fermi(&format!("{allocate}; JCAL free; LD R5, [R16+0x4]")),
            &["4 bytes into", "which was freed"],
        );
        silent(Fermi(&format!("{allocate}; ST [R16+0x14], R0; JCAL free")));
        let mut rig = checked(Fermi(allocate));
        rig.launch(1, 2).unwrap();
        rig.device.free(rig.input).unwrap();
        assert_says(rig.device.leaks().unwrap(), &["304 bytes", "256 bytes at", "48 bytes from malloc"]);
    }
}

mod race {
    use super::*;
    use FaultKind::Race;

    /// Every word is written, and `R5` and `A2` are the offset of the mirrored thread's word.
    fn after_barrier(fermi: &str, tesla: &str, check: impl Fn(Code)) {
        check(Fermi(&format!("STS [R2], R0; LOP.XOR R5, R2, 0xfc; BAR.RED.POPC RZ, RZ; {fermi}")));
        let mirrored = "MVI R5, 0xfc; LOP.XOR R5, R5, R2; R2A A2, R5";
        check(Tesla(&format!("R2G.U32.U32 g[A1+0x8], R0; {mirrored}; BAR.ARV.WAIT b0, 0xfff; {tesla}")));
    }

    #[test]
    fn each_kind_of_hazard_names_both_instructions() {
        after_barrier("STS [R2], R2; LDS R6, [R5]", "R2G.U32.U32 g[A1+0x8], R2; MOV R6, g[A2+0x8]", |code| {
            let both = if matches!(code, Fermi(_)) { ["STS [R2], R2", "LDS R6"] } else { ["R2G.U32.U32", "MOV R6"] };
            finds(Race, code, &both);
        });
        after_barrier("SHR.U32 R6, R0, 0x5; STS [RZ], R6", "SHR R6, R0, 0x5; R2G.U32.U32 g[0x8], R6", |code| {
            finds(Race, code, &["warp 1 writes", "warp 0 writes"])
        });
        after_barrier("STS [RZ], R0", "R2G.U32.U32 g[0x8], R0", |code| finds(Race, code, &["lanes 0 and 1 of warp 0"]));
        let first_warp_counts =
            "ISETP.GE.AND P0, pt, R0, 0x20, pt; @P0 EXIT; LDS R6, [RZ]; IADD R6, R6, 0x1; STS [RZ], R6";
        let tesla = "MVI R7, 0x20; ISET.C0 o[0x7f], R0, R7, GE; RET C0.NE; MOV R6, g[0x8]; IADD32I R6, R6, 0x1;
                     R2G.U32.U32 g[0x8], R6";
        after_barrier(first_warp_counts, tesla, |code| finds(Race, code, &["lanes 0 and 1 of warp 0 both count"]));
        let first_warp_reads = "ISETP.LT.AND P0, pt, R0, 0x20, pt; @P0 LDS R6, [R5]; @!P0 STS [R2], R2";
        let tesla =
            "MVI R7, 0x20; ISET.C0 o[0x7f], R0, R7, LT; MOV R6 (C0.NE), g[A2+0x8]; R2G.U32.U32 g[A1+0x8] (C0.EQ), R2";
        after_barrier(first_warp_reads, tesla, |code| finds(Race, code, &["warp 1 writes", "warp 0 reads"]));
    }

    #[test]
    fn barriers_lock_step_and_equal_values_are_correct() {
        after_barrier("LDS R6, [R5]; ST [R3], R6", "MOV R6, g[A2+0x8]; GST.U32 global14[R3], R6", silent);
        after_barrier("MOV R6, 0x7; STS [RZ], R6", "MVI R6, 0x7; R2G.U32.U32 g[0x8], R6", silent);
        silent(Fermi("STS [R2], R0; LOP.XOR R5, R2, 0x7c; LDS R6, [R5]; STS [R2], R6"));
        // Two warps own different bytes of each word.
        silent(Fermi("SHR.U32 R5, R0, 0x5; LOP.AND R6, R2, 0x7c; IADD R5, R5, R6; STS.U8 [R5], R0; LDS.U8 R6, [R5]"));
    }

    #[test]
    fn atomics_race_only_with_plain_accesses() {
        let add = "SSY done; again: LDSLK P0, R6, [RZ]; @P0 IADD R6, R6, 0x1; @P0 STSUL [RZ], R6; @!P0 BRA again; NOP.S; done:";
        let start = "STS [R2], R0; BAR.RED.POPC RZ, RZ";
        silent(Fermi(&format!("{start}; {add} BAR.RED.POPC RZ, RZ; LDS R6, [RZ]")));
        finds(Race, Fermi(&format!("{start}; {add} LDS R6, [RZ]")), &["atomically updates", "reads"]);
    }
}

mod init {
    use super::*;
    use FaultKind::Uninitialized;

    #[test]
    fn an_unwritten_value_may_not_decide_a_branch_an_address_or_a_result() {
        let read = "it was read at byte 0 of buffer `input`";
        finds(
            Uninitialized,
            Fermi("LD R5, [R4]; ISETP.GT.AND P0, pt, R5, 0x5, pt; @P0 EXIT"),
            &["a branch", read, "LD R5"],
        );
        finds(
            Uninitialized,
            Tesla("GLD.U32 R5, global14[R4]; ISET.C0 o[0x7f], R5, R0, GT; RET C0.NE"),
            &["a branch", read],
        );
        finds(Uninitialized, Fermi("LD R5, [R4]; IADD R5, R5, R3; ST [R5], R0"), &["an address", read]);
        finds(
            Uninitialized,
            Tesla("GLD.U32 R5, global14[R4]; IADD R5, R5, R3; GST.U32 global14[R5], R0"),
            &["an address"],
        );
        let result = "the result at byte 0 of buffer `out`";
        finds(Uninitialized, Fermi("LD R5, [R4]; FADD R5, R5, R5; ST [R3], R5"), &[result, read]);
        finds(Uninitialized, Tesla("GLD.U32 R5, global14[R4]; GST.U32 global14[R3], R5"), &[result, read]);
    }

    #[test]
    fn it_is_followed_from_and_through_every_space() {
        finds(Uninitialized, Fermi("LDS R5, [R2]; ST [R3], R5"), &["it was read at shared address 0x0"]);
        finds(Uninitialized, Tesla("IADD R5, g[A1+0x8], R0; GST.U32 global14[R3], R5"), &["shared address 0x20"]);
        finds(
            Uninitialized,
            Tesla(".local 8; LLD.U32 R5, local[0x4]; GST.U32 global14[R3], R5"),
            &["local address 0x4"],
        );
        finds(Uninitialized, Fermi("IADD R5, R9, R0; ST [R3], R5"), &["register R9"]);
        let tour = ".stack 16; LD R5, [R4]; STS [R2], R5; LDS R6, [R2]; IADD R1, R1, -0x10; STL [R1], R6; LDL R7, [R1]";
        finds(Uninitialized, Fermi(&format!("{tour}; ST [R3], R7")), &["buffer `input`", "LD R5", "ST [R3], R7"]);
        // What the block before left in shared memory is not this block's.
        let first_block_writes = "S2R R5, SR_CTAid_X; ISETP.EQ.AND P0, pt, R5, RZ, pt; @P0 STS [R2], R0";
        finds(Uninitialized, Fermi(&format!("{first_block_writes}; LDS R5, [R2]; ST [R3], R5")), &["block (1,0,0)"]);
    }

    #[test]
    fn what_decides_nothing_is_no_error() {
        silent(Fermi("LD R5, [R4]; IADD R5, R5, 0x1; STS [R2], R5; ST [R3], R0"));
        // Two blocks that each changed the same word twice would race.
        let one_block = "S2R R5, SR_CTAid_X; ISETP.NE.AND P0, pt, R5, RZ, pt; @P0 EXIT";
        silent(Fermi(&format!("{one_block}; LD R5, [R4]; ST [R3], R5; ST [R3], R0")));
        silent(Fermi("STS.U8 [R2], R0; LDS R5, [R2]; LOP.AND R5, R5, 0xff; ST [R3], R5"));
        silent(Fermi("LD R5, [R4]; ISETP.GE.AND P0, pt, R0, RZ, pt; SEL R5, R0, R5, P0; ST [R3], R5"));
        silent(Tesla("MVI.U16 R5L, 0x7; I2I.U32.U16 R6, R5L; GST.U32 global14[R3], R6"));
    }

    #[test]
    fn padding_may_be_copied_into_a_result() {
        silent(Fermi("STS.U8 [R2], R0; LDS R5, [R2]; ST [R3], R5"));
        silent(Tesla("GST.U16 global14[R4], R0; GLD.U32 R5, global14[R4]; GST.U32 global14[R3], R5"));
    }
}

mod sync {
    use super::*;
    use FaultKind::DivergentBarrier;

    const FERMI_ODD: &str = "LOP.AND R5, R0, 0x1; ISETP.NE.AND P0, pt, R5, RZ, pt";
    const TESLA_ODD: &str = "MVI R5, 0x1; LOP.AND.C0 o[0x7f], R0, R5";

    #[test]
    fn part_of_a_warp_at_a_barrier_is_reported() {
        let half = ["only 16 of a warp's 32 live threads", "0x55555555"];
        let fermi = "SSY join; @P0 BRA skip; BAR.RED.POPC RZ, RZ; skip: NOP.S; join: ST [R3], R0";
        finds(DivergentBarrier, Fermi(&format!("{FERMI_ODD}; {fermi}")), &half);
        finds(DivergentBarrier, Fermi(&format!("{FERMI_ODD}; @!P0 BAR.RED.POPC RZ, RZ; ST [R3], R0")), &half);
        let tesla = "SSY join; BRA C0.NE, join; BAR.ARV.WAIT b0, 0xfff; join: NOP.S; GST.U32 global14[R3], R0";
        finds(DivergentBarrier, Tesla(&format!("{TESLA_ODD}; {tesla}")), &half);
    }

    #[test]
    fn threads_that_have_exited_or_only_will_are_not_missed() {
        silent(Fermi(&format!("{FERMI_ODD}; @P0 EXIT; BAR.RED.POPC RZ, RZ; ST [R3], R0")));
        silent(Fermi(&format!("{FERMI_ODD}; @P0 BRA end; BAR.RED.POPC RZ, RZ; ST [R3], R0; end: NOP")));
        silent(Tesla(&format!("{TESLA_ODD}; RET C0.NE; BAR.ARV.WAIT b0, 0xfff; GST.U32 global14[R3], R0")));
    }
}

#[test]
fn repeats_fold_into_one_report_whatever_the_threads_and_launches() {
    let report = |threads| {
        let code = Fermi(".line \"k.cu\", 7; ST [R3+0x4], R0");
        let mut rig = Rig::new(code, |options| (options.checks, options.threads) = (Checks::ALL, threads));
        (0..2).for_each(|_| rig.launch(500, 64).unwrap());
        rig.device.take_findings()
    };
    assert_eq!((report(1).len(), report(1)), (1, report(3)));
    assert_says(
        &report(1)[0],
        &["in kernel k", "block (0,0,0), thread (63,0,0)", "ST [R3+0x4], R0  (k.cu:7)", "1000 times"],
    );
}

#[test]
fn a_shuffle_reorders_blocks_and_warps_in_the_same_way_for_the_same_seed() {
    // Each of 16 blocks' 4 warps takes a ticket, and leaves its own number there.
    let code = "LOP.AND R5, R0, 0x1f; ISETP.NE.AND P0, pt, R5, RZ, pt; @P0 EXIT; MOV R4, c[0x0][0x24]; MOV R5, 0x1;
                ATOM.ADD R6, [R4], R5; ISCADD R6, R6, c[0x0][0x20], 0x2; S2R R7, SR_CTAid_X; SHR.U32 R5, R0, 0x5;
                ISCADD R7, R7, R5, 0x2; ST [R6], R7";
    let order = |seed| {
        let mut rig = Rig::new(Fermi(code), |options| (options.shuffle, options.threads) = (seed, 1));
        rig.launch(16, 128).unwrap();
        rig.results()
    };
    let (plain, mut shuffled) = (order(None), order(Some(1)));
    assert!(plain.iter().copied().eq(0..64));
    assert!(shuffled == order(Some(1)) && shuffled != order(Some(2)));
    assert!(!shuffled.iter().map(|number| number / 4).is_sorted() && !shuffled.chunks(4).all(<[u32]>::is_sorted));
    shuffled.sort_unstable();
    assert_eq!(shuffled, plain);
}
