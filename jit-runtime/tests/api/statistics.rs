//! Counts for one warp, against those worked out by the rules in the CUDA C Programming Guide.

use crate::support::Code::{self, Fermi, Tesla};
use crate::support::Rig;
use warplift_jit_runtime::{InstructionKind, KernelStatistics, MemoryAccess, Profile};

fn count(card: &str, code: Code, threads: u32) -> KernelStatistics {
    let mut rig = Rig::on(Profile::named(card).unwrap(), code, |options| options.statistics = true);
    rig.input = rig.device.allocate(8192).unwrap();
    rig.device.launch(&rig.kernel, &rig.request(1, threads).shared(4096)).unwrap();
    rig.device.take_statistics().remove(0)
}

/// The transactions and the bytes moved when lane n reads word `first + n * stride`.
fn global(card: &str, first: u32, stride: u32) -> (u64, u64) {
    let (start, step) = (4 * first, 4 * stride);
    let fermi = format!("IMUL R5, R0, {step}; IADD R5, R5, c[0x0][0x24]; LD R6, [R5+{start}]");
    let tesla = format!(
        "IMUL32I.U16.U16 R5, R0L, {step}; IADD R5, g[0x5], R5; IADD32I R5, R5, {start}; GLD.U32 R6, global14[R5]"
    );
    let code = if card == "gtx480" { Fermi(&fermi) } else { Tesla(&tesla) };
    let traffic = count(card, code, 32).total.memory[&MemoryAccess::GlobalLoad];
    assert_eq!((traffic.requests, traffic.bytes_requested), (1, 128));
    (traffic.transactions, traffic.bytes_moved)
}

/// The extra passes, and the worst conflict, when lane n reads word `n * stride`.
fn shared(card: &str, stride: u32) -> (u64, u32) {
    let step = 4 * stride;
    let fermi = format!("IMUL R5, R0, {step}; LDS R6, [R5]");
    let tesla = format!("IMUL32I.U16.U16 R5, R0L, {step}; R2A A2, R5; MOV R6, g[A2+0x8]");
    let code = if card == "gtx480" { Fermi(&fermi) } else { Tesla(&tesla) };
    let traffic = count(card, code, 32).total.memory[&MemoryAccess::SharedLoad];
    (traffic.conflicts, traffic.ways)
}

#[test]
fn fermi_reads_whole_lines_of_128_bytes() {
    let found = [(0, 1), (0, 0), (1, 1), (0, 2), (0, 32)].map(|(first, stride)| global("gtx480", first, stride));
    assert_eq!(found, [(1, 128), (1, 128), (2, 256), (2, 256), (32, 4096)]);
}

#[test]
fn fermi_reads_sectors_of_32_bytes_past_its_first_cache() {
    for (hint, step, expected) in
        [("CG", 4, (4, 128)), ("CG", 128, (32, 1024)), ("CV", 0, (1, 32)), ("CS", 0, (1, 128))]
    {
        let code = format!("IMUL R5, R0, {step}; IADD R5, R5, c[0x0][0x24]; LD.{hint} R6, [R5]");
        let traffic = count("gtx480", Fermi(&code), 32).total.memory[&MemoryAccess::GlobalLoad];
        assert_eq!((traffic.transactions, traffic.bytes_moved), expected, "{hint}");
    }
}

#[test]
fn g80_reads_words_of_16_bytes_from_any_two_segments_in_a_row() {
    for (start, expected) in [(0, (2, 256)), (128, (2, 256)), (64, (16, 512))] {
        let code = format!("SHL R5, R0, 0x4; IADD R5, g[0x5], R5; IADD32I R5, R5, {start}; GLD.S128 R8, global14[R5]");
        let traffic = count("8800gtx", Tesla(&code), 16).total.memory[&MemoryAccess::GlobalLoad];
        assert_eq!((traffic.transactions, traffic.bytes_moved), expected, "{start}");
    }
}

#[test]
fn gt200_reads_shrunken_segments_for_each_half_warp() {
    let found = [(0, 1), (0, 0), (1, 1), (0, 2), (0, 32)].map(|(first, stride)| global("gtx280", first, stride));
    assert_eq!(found, [(2, 128), (2, 64), (3, 128 + 64 + 32), (2, 256), (32, 1024)]);
}

#[test]
fn g80_coalesces_only_aligned_sequences() {
    let found = [(0, 1), (0, 0), (1, 1), (0, 2)].map(|(first, stride)| global("8800gtx", first, stride));
    assert_eq!(found, [(2, 128), (32, 1024), (32, 1024), (32, 1024)]);
}

#[test]
fn fermi_has_32_banks_for_a_warp() {
    let found = [0, 1, 2, 3, 16, 32].map(|stride| shared("gtx480", stride));
    assert_eq!(found, [(0, 1), (0, 1), (1, 2), (0, 1), (15, 16), (31, 32)]);
}

#[test]
fn tesla_has_16_banks_for_each_half_warp() {
    let found = [0, 1, 2, 3, 16, 32].map(|stride| shared("gtx280", stride));
    assert_eq!(found, [(0, 1), (0, 1), (2, 2), (0, 1), (30, 16), (30, 16)]);
}

#[test]
fn a_branch_diverges_only_in_the_warp_that_it_splits() {
    let code = "ISETP.LT.AND P0, pt, R0, 40, pt; SSY end; @P0 BRA join; FADD R5, R5, R5; join: NOP.S; end:";
    let counted = count("gtx480", Fermi(code), 96);
    assert_eq!((counted.total.branches, counted.total.divergent_branches), (3, 1));
    // Threads 40 to 95 add, in the second and third warps.
    assert_eq!(counted.kinds[&InstructionKind::Float], 2);
    let add = counted.instructions.iter().find(|it| it.text.starts_with("FADD")).unwrap();
    assert_eq!((add.counts.warps, add.counts.threads), (2, 56));
}

#[test]
fn occupancy_names_what_limits_it() {
    let limit = |card, code, threads| count(card, code, threads).occupancy[0];
    // Three blocks of 4,384 bytes fit in 16 KiB, and two of 32 registers for 256 threads in 16,384.
    let (by_memory, by_registers) = (limit("gtx280", Tesla("NOP"), 64), limit("gtx280", Tesla(".registers 32"), 256));
    assert_eq!((by_memory.blocks, by_memory.warps, by_memory.limited_by), (3, 6, "shared memory"));
    assert_eq!((by_registers.blocks, by_registers.warps, by_registers.limited_by), (2, 16, "registers"));
    let full = limit("gtx480", Fermi("NOP"), 512);
    assert_eq!((full.warps, full.most_warps, full.limited_by), (48, 48, "warps"));
}
