//! Fermi's fields, and the values that the lifter tells apart.

use crate::Field;

// Every instruction

/// Roughly, the unit that executes it. Bit 3 marks a short form.
pub const CLASS: Field = Field::bits(0..4);
/// `.S`: wait at the innermost SSY afterwards.
pub const JOIN: Field = Field::bit(4);
/// The predicate that it runs under.
pub const GUARD: Field = Field::bits(10..13);
/// Inverts [`GUARD`].
pub const GUARD_NOT: Field = Field::bit(13);
/// The destination register, or the data of a store.
pub const DST: Field = Field::bits(14..20);
/// The first source register.
pub const SRC_A: Field = Field::bits(20..26);
/// The second source register.
pub const SRC_B: Field = Field::bits(26..32);
/// The third source register.
pub const SRC_C: Field = Field::bits(49..55);
/// What the second and third sources are: see [`kinds`].
pub const SOURCE_KINDS: Field = Field::bits(46..48);
/// An integer, or the top of a float or double.
pub const IMMEDIATE: Field = Field::bits(26..46);
/// The immediate of a `32I` form.
pub const LONG_IMMEDIATE: Field = Field::bits(26..58);
/// A constant operand's bank.
pub const BANK: Field = Field::bits(42..46).then(26..27);
/// A constant operand's address, in words.
pub const BANK_WORD: Field = Field::bits(28..42);
/// `.CC`: sets the condition code.
pub const WRITES_CC: Field = Field::bit(48);
/// [`WRITES_CC`] in a `32I` form.
pub const LONG_WRITES_CC: Field = Field::bit(58);

// Predicates

/// The result of a comparison.
pub const PRED_DST: Field = Field::bits(17..20);
/// The result of the opposite comparison.
pub const PRED_DST_INVERSE: Field = Field::bits(14..17);
/// The first source predicate.
pub const PRED_A: Field = Field::bits(20..23);
/// Inverts [`PRED_A`].
pub const PRED_A_NOT: Field = Field::bit(23);
/// The second source predicate.
pub const PRED_B: Field = Field::bits(26..29);
/// Inverts [`PRED_B`].
pub const PRED_B_NOT: Field = Field::bit(29);
/// The predicate that selects, or that a result is combined with.
pub const PRED_C: Field = Field::bits(49..52);
/// Inverts [`PRED_C`].
pub const PRED_C_NOT: Field = Field::bit(52);
/// Combines [`PRED_A`] and [`PRED_B`]: and, or, xor.
pub const PRED_LOGIC: Field = Field::bits(30..32);
/// Combines a result with [`PRED_C`]: and, or, xor.
pub const COMBINE: Field = Field::bits(53..55);
/// The outcomes that make a comparison true: less, equal, greater, unordered.
pub const RELATION: Field = Field::bits(55..59);
/// [`RELATION`] for integers.
pub const INTEGER_RELATION: Field = Field::bits(55..58);
/// `.BF`: true is 1.0, not -1.
pub const SET_FLOAT: Field = Field::bit(5);
/// [`SET_FLOAT`] in ISET.
pub const ISET_FLOAT: Field = Field::bit(7);
/// The test of the condition code in CSET.
pub const CSET_CONDITION: Field = Field::bits(20..25);
/// All, any, or all equal.
pub const VOTE_MODE: Field = Field::bits(5..7);
/// The result of a vote.
pub const VOTE_PRED: Field = Field::bits(54..57);

// Operand modifiers

/// Negates or inverts the first source, or negates a product.
pub const NEGATE_A: Field = Field::bit(9);
/// Negates or inverts the second source, or negates an addend.
pub const NEGATE_B: Field = Field::bit(8);
/// Both of those. In integer sums, 3 negates neither and adds one.
pub const NEGATIONS: Field = Field::bits(8..10);
/// The first source's magnitude.
pub const ABS_A: Field = Field::bit(7);
/// The second source's magnitude.
pub const ABS_B: Field = Field::bit(6);

// Floating point

/// To nearest, down, up, or toward zero.
pub const ROUNDING: Field = Field::bits(55..57);
/// `.FTZ` in sums, minima and FCMP.
pub const FLUSH: Field = Field::bit(5);
/// `.FTZ` in products.
pub const MUL_FLUSH: Field = Field::bit(6);
/// `.FMZ`: flushes, and zero times anything is zero.
pub const MUL_ZERO_WINS: Field = Field::bit(7);
/// `.FTZ` in FSET and FSETP.
pub const SET_FLUSH: Field = Field::bit(59);
/// `.SAT`.
pub const SATURATE: Field = Field::bit(5);
/// `.SAT` in FADD.
pub const FADD_SATURATE: Field = Field::bit(49);
/// Negates FMUL's product.
pub const FMUL_NEGATE: Field = Field::bit(57);
/// Scales FMUL's product by 1, 1/2, 1/4, 1/8, 8, 4 or 2.
pub const FMUL_SCALE: Field = Field::bits(49..52);
/// Reduces the range for EX2, not for SIN and COS.
pub const RRO_EXP2: Field = Field::bit(5);
/// Which special function.
pub const MUFU_FUNCTION: Field = Field::bits(26..29);

// Integers

/// The sources, or a product's second, are signed.
pub const SIGNED: Field = Field::bit(5);
/// A product's first source is signed.
pub const SIGNED_A: Field = Field::bit(7);
/// `.HI`: a product's high word.
pub const HIGH: Field = Field::bit(6);
/// `.X`: continues from the condition code.
pub const EXTENDED: Field = Field::bit(6);
/// [`EXTENDED`] in IMAD.
pub const IMAD_EXTENDED: Field = Field::bit(55);
/// [`EXTENDED`] in LOP.
pub const LOP_EXTENDED: Field = Field::bit(5);
/// [`EXTENDED`] in SHR.
pub const SHR_EXTENDED: Field = Field::bit(7);
/// [`SATURATE`] in IMAD.
pub const IMAD_SATURATE: Field = Field::bit(56);
/// ISCADD's shift.
pub const SCALE: Field = Field::bits(5..10);
/// [`NEGATIONS`] in ISCADD.
pub const ISCADD_NEGATIONS: Field = Field::bits(55..57);
/// A whole number, or the low, a middle or the high word of a longer one.
pub const IMNMX_PART: Field = Field::bits(6..8);
/// And, or, xor, or the second source.
pub const LOGIC: Field = Field::bits(6..8);
/// `.W`: a shift's count is modulo 32.
pub const WRAP: Field = Field::bit(9);
/// `.BREV`: reverses the source's bits first.
pub const REVERSE: Field = Field::bit(8);
/// `.SH`: counts from the top.
pub const FLO_SHIFT: Field = Field::bit(6);

// Conversions

/// The base-2 logarithm of the result's bytes.
pub const DST_SIZE: Field = Field::bits(20..22);
/// The base-2 logarithm of the source's bytes.
pub const SRC_SIZE: Field = Field::bits(23..25);
/// The result is a signed integer.
pub const DST_SIGNED: Field = Field::bit(7);
/// The source is a signed integer.
pub const SRC_SIGNED: Field = Field::bit(9);
/// Where a narrow integer starts in its register.
pub const SRC_BYTE: Field = Field::bits(55..57);
/// A half-precision source is the high half of its register.
pub const SRC_HALF: Field = Field::bit(56);
/// [`ROUNDING`] in conversions.
pub const CONVERT_ROUNDING: Field = Field::bits(49..51);
/// `.FTZ` in conversions.
pub const CONVERT_FLUSH: Field = Field::bit(55);
/// F2F between equal sizes rounds to a whole number.
pub const TO_WHOLE: Field = Field::bit(7);

// Moves

/// Which lanes of each four a MOV writes.
pub const QUAD_LANES: Field = Field::bits(5..9);
/// How PRMT reads its selector.
pub const PERMUTE_MODE: Field = Field::bits(5..8);
/// A special register.
pub const SPECIAL: Field = Field::bits(26..34);
/// P2R and R2P use the register's high half.
pub const FLAGS_HIGH: Field = Field::bit(5);

// Video

/// The first source is signed.
pub const VIDEO_SIGNED_A: Field = Field::bit(6);
/// The result is signed.
pub const VIDEO_SIGNED_DST: Field = Field::bit(42);
/// Of the first source: a byte (0 to 3), a half (4, 5) or all (6).
pub const VIDEO_SELECT_A: Field = Field::bits(44..47);
/// The same of the second source.
pub const VIDEO_SELECT_B: Field = Field::bits(32..35);
/// The second source is no immediate.
pub const VIDEO_B_IS_REGISTER: Field = Field::bit(47);
/// The second source, if it is one.
pub const VIDEO_IMMEDIATE: Field = Field::bits(26..42);
/// `.SAT`.
pub const VIDEO_SATURATE: Field = Field::bit(9);
/// Into the third source's high half, low half, byte 0 or byte 2; or add, min or max with it; or nothing.
pub const VIDEO_MERGE: Field = Field::bits(55..58);
/// [`NEGATIONS`] in VADD and VMAD.
pub const VIDEO_NEGATIONS: Field = Field::bits(7..9);
/// VMNMX takes the larger.
pub const VIDEO_MAX: Field = Field::bit(7);
/// [`WRAP`] in video shifts.
pub const VIDEO_WRAP: Field = Field::bit(7);
/// [`RELATION`] in video comparisons.
pub const VIDEO_RELATION: Field = Field::bits(7..10);
/// Shifts VMAD's sum right by 0, 7 or 15.
pub const VMAD_SHIFT: Field = Field::bits(55..57);
/// The instruction works on two halves, not four bytes.
pub const SIMD_HALVES: Field = Field::bit(61);
/// [`VIDEO_SIGNED_DST`] for halves and bytes.
pub const SIMD_SIGNED_DST: Field = Field::bit(57);
/// Which halves of the first two sources the two lanes take, two bits each; or see [`BYTE_SELECTIONS_A`].
pub const SIMD_SELECT_A: Field = Field::bits(40..44);
/// The same for the second operand.
pub const SIMD_SELECT_B: Field = Field::bits(36..40);
/// Beside an immediate, which half of the first source each lane takes.
pub const SIMD_OWN_HALVES: Field = Field::bits(42..44);
/// An immediate for each of four lanes.
pub const SIMD_BYTE_IMMEDIATE: Field = Field::bits(26..34);
/// Which of two lanes count.
pub const SIMD_HALF_LANES: Field = Field::bits(55..57);
/// Which of four lanes count.
pub const SIMD_BYTE_LANES: Field = SIMD_HALF_LANES.then(34..36);
/// With the third source: merge, min or max lane by lane (0 to 2); or add, min or max over the lanes (4 to 6).
pub const SIMD_SECOND: Field = Field::bits(44..47);

// Memory

/// U8, S8, U16, S16, 32, 64 or 128 bits.
pub const WIDTH: Field = Field::bits(5..8);
/// A caching hint.
pub const CACHE: Field = Field::bits(8..10);
/// `.E`: the address is a register pair.
pub const WIDE_ADDRESS: Field = Field::bit(58);
/// Added to a generic address.
pub const OFFSET: Field = Field::bits(26..58);
/// Added to a shared or local address.
pub const WINDOW_OFFSET: Field = Field::bits(26..50);
/// The bank of LDC and of indirect jumps.
pub const LDC_BANK: Field = Field::bits(42..47);
/// Added to an address in that bank.
pub const LDC_OFFSET: Field = Field::bits(26..42);
/// How the address spills into the bank's number.
pub const LDC_MODE: Field = Field::bits(8..10);
/// Whether LDLK won the lock.
pub const LDLK_PRED: Field = Field::bits(8..10).then(58..59);
/// Whether LDSLK won the lock.
pub const LDSLK_PRED: Field = Field::bits(50..53);
/// Add, min, max, inc, dec, and, or, xor, exchange, or compare and swap.
pub const ATOMIC_OP: Field = Field::bits(5..9);
/// See [`atomic_type`].
pub const ATOMIC_TYPE: Field = Field::bits(9..10).then(59..62);
/// The old value.
pub const ATOM_DST: Field = Field::bits(43..49);
/// Added to ATOM's address.
pub const ATOM_OFFSET: Field = Field::bits(26..43).then(55..58);
/// An index into [`PAIRED_WIDTHS`].
pub const PAIR_WIDTHS: Field = Field::bits(53..58);
/// The result of the first of two loads. The second's is [`DST`].
pub const PAIR_DST: Field = Field::bits(32..38);
/// [`WIDE_ADDRESS`] for the first load.
pub const PAIR_WIDE_ADDRESS: Field = Field::bit(59);
/// Added to the first load's address, in units of its width.
pub const PAIR_OFFSET_A: Field = Field::bits(43..53);
/// The same for the second load.
pub const PAIR_OFFSET_B: Field = Field::bits(5..10).then(38..43);
/// Who sees the order that MEMBAR makes: the block, the device or the system.
pub const MEMBAR_SCOPE: Field = Field::bits(5..7);
/// What CCTL does.
pub const CACHE_OP: Field = Field::bits(5..10);

// Textures and surfaces

/// The texture's slot.
pub const TEXTURE: Field = Field::bits(32..40);
/// The sampler's slot.
pub const SAMPLER: Field = Field::bits(40..45);
/// Which components are written, to consecutive registers.
pub const COMPONENTS: Field = Field::bits(46..50);
/// The first source's top 9 bits are added to the slot.
pub const TEXTURE_INDIRECT: Field = Field::bit(50);
/// The first source's low half is a layer.
pub const LAYERED: Field = Field::bit(51);
/// 1D, 2D, 3D or cube.
pub const GEOMETRY: Field = Field::bits(52..54);
/// `.AOFFI`: a source holds offsets in texels.
pub const TEXEL_OFFSETS: Field = Field::bit(54);
/// `.DC`: compares with a reference, for shadows.
pub const DEPTH_COMPARE: Field = Field::bit(56);
/// `.NDV`: a texture access is made by whole quads, whose coordinates give the gradients.
pub const WHOLE_QUADS: Field = Field::bit(45);
/// The lane of its quad from which FSWZ takes the first source: one of the four, or the one across, or above or below.
pub const QUAD_SOURCE: Field = Field::bits(6..9);
/// What each lane of a quad gives: `a + b`, `b - a`, `a - b` or `b`.
pub const QUAD_OPERATIONS: [Field; 4] =
    [Field::bits(38..40), Field::bits(36..38), Field::bits(34..36), Field::bits(32..34)];
/// Automatic, zero, biased or explicit.
pub const LEVEL_MODE: Field = Field::bits(57..60);
/// TLD has an explicit level.
pub const TLD_LEVEL: Field = Field::bit(57);
/// TLD names a sample.
pub const TLD_MULTISAMPLE: Field = Field::bit(55);
/// Which component TLD4 gathers.
pub const GATHER_COMPONENT: Field = Field::bits(5..7);
/// What TXQ asks.
pub const TEXTURE_QUERY: Field = Field::bits(54..60);
/// The surface's slot.
pub const SURFACE: Field = Field::bits(26..29);
/// The slot is [`SURFACE`], not in [`SRC_B`].
pub const SURFACE_IS_IMMEDIATE: Field = Field::bit(46);
/// 1D, 2D, 3D or layered 2D.
pub const SURFACE_GEOMETRY: Field = Field::bits(44..46);
/// Outside the surface: ignore, clamp or trap.
pub const SURFACE_BOUNDS: Field = Field::bits(47..49);
/// The components of a formatted access; none for one in bytes.
pub const SURFACE_COMPONENTS: Field = Field::bits(49..53);
/// What SUQ asks.
pub const SURFACE_QUERY: Field = Field::bits(5..8);
/// Whether the address lies outside the surface.
pub const SULEA_PRED: Field = Field::bits(54..57);

// Control

/// A test of the condition code, on top of the guard.
pub const CONDITION: Field = Field::bits(5..10);
/// A target, from the next instruction.
pub const DISTANCE: Field = Field::bits(26..50);
/// A target, from the start of the code.
pub const DESTINATION: Field = Field::bits(26..58);
/// The target is read from a constant bank.
pub const TARGET_IS_CONSTANT: Field = Field::bit(14);
/// `.U`: jumps only if every active lane does.
pub const UNIFORM: Field = Field::bit(15);
/// Drain, call, pause or trap.
pub const BREAKPOINT: Field = Field::bits(14..16);
/// Count, and, or, or (4) arrive without waiting.
pub const BARRIER_MODE: Field = Field::bits(5..8);
/// The barrier's number.
pub const BARRIER_ID: Field = Field::bits(20..24);
/// It is [`BARRIER_ID`], not in [`SRC_A`].
pub const BARRIER_ID_IS_IMMEDIATE: Field = Field::bit(47);
/// How many threads it waits for.
pub const BARRIER_THREADS: Field = Field::bits(26..38);
/// It is [`BARRIER_THREADS`], not in [`SRC_B`].
pub const BARRIER_THREADS_IS_IMMEDIATE: Field = Field::bit(46);
/// The result of an and or an or.
pub const BARRIER_PRED: Field = Field::bits(53..56);
/// The GK104's BAR.SYNC, which writes nothing. On Fermi these bits would count the block's threads into R0.
pub const PLAIN_BARRIER: crate::Pattern =
    BARRIER_MODE.is(0).and(DST.is(0)).and(BARRIER_PRED.is(0)).and(PRED_C.is(7)).and(PRED_C_NOT.is(0));

// Kepler

/// By index, up, down, or by exclusive or.
pub const SHUFFLE_MODE: Field = Field::bits(55..57);
/// The lane, or the distance to it.
pub const SHUFFLE_LANE: Field = Field::bits(26..31);
/// It is [`SHUFFLE_LANE`], not in [`SRC_B`].
pub const SHUFFLE_LANE_IS_IMMEDIATE: Field = Field::bit(5);
/// The furthest lane, and from bit 8 the bits of a lane's number that name its segment.
pub const SHUFFLE_CONTROL: Field = Field::bits(42..55);
/// It is [`SHUFFLE_CONTROL`], not in [`SRC_C`].
pub const SHUFFLE_CONTROL_IS_IMMEDIATE: Field = Field::bit(6);
/// Whether a shuffle's lane was in range, or a lock or a conditional store succeeded.
pub const SUCCESS_PRED: Field = LDLK_PRED;
/// The word of constant bank 0 that holds a texture's handle.
pub const HANDLE_WORD: Field = Field::bits(32..45);
/// What IMADSP takes of its first source: all, 24 bits, the low half or the high half.
pub const IMADSP_PART_A: Field = Field::bits(8..10);
/// Of its second source: 24 bits, or the low half.
pub const IMADSP_PART_B: Field = Field::bit(6);
/// Of its third source: all, 24 bits or the low half. With 3, the second source says for all three.
pub const IMADSP_PART_C: Field = Field::bits(55..57);
/// Five times the layout (the descriptor's, pitch-linear or block-linear), plus log2 of the bytes accessed.
pub const SUCLAMP_MODE: Field = Field::bits(5..9);
/// The coordinate is signed.
pub const SUCLAMP_SIGNED: Field = Field::bit(9);
/// Added to the coordinate.
pub const SUCLAMP_OFFSET: Field = Field::bits(49..55);
/// SUCLAMP is for an image and not a row; SUBFM is for three axes and not two.
pub const SURFACE_MORE_AXES: Field = Field::bit(48);
/// Whether a coordinate was outside the surface.
pub const OUTSIDE_PRED: Field = Field::bits(55..58);
/// The low part of a surface's address: a word or a byte, unsigned or signed.
pub const SURFACE_OFFSET_TYPE: Field = Field::bits(45..47);
/// Outside the surface: ignore, trap, or (3) as the descriptor says.
pub const SURFACE_OUTSIDE: Field = Field::bits(47..49);
/// The surface's format is a constant, not in [`SRC_B`].
pub const FORMAT_IS_CONSTANT: Field = Field::bit(53);
/// That constant's bank.
pub const FORMAT_BANK: Field = Field::bits(40..45);
/// Its address, in words.
pub const FORMAT_WORD: Field = Field::bits(26..40);
/// The components of a formatted store; none for one in bytes.
pub const SUSTGA_COMPONENTS: Field = Field::bits(54..58);

/// The class of the `32I` forms.
pub const LONG_IMMEDIATE_CLASS: u32 = 2;

/// The values of [`SOURCE_KINDS`].
pub mod kinds {
    /// Both are registers.
    pub const REGISTERS: u64 = 0;
    /// The second source is a constant.
    pub const CONSTANT_B: u64 = 1;
    /// The third source is a constant, and the second is in the third's field.
    pub const CONSTANT_C: u64 = 2;
    /// The second source is an immediate.
    pub const IMMEDIATE_B: u64 = 3;
}

/// The values of [`ATOMIC_TYPE`].
pub mod atomic_type {
    /// An unsigned word.
    pub const U32: u64 = 4;
    /// Two words.
    pub const U64: u64 = 5;
    /// A signed word.
    pub const S32: u64 = 7;
    /// A float.
    pub const F32: u64 = 11;
}

/// The [`WIDTH`]s of the two loads of LD_LDU and LDS_LDU.
#[rustfmt::skip]
pub const PAIRED_WIDTHS: [[u8; 2]; 32] = [
    [0, 0], [0, 1], [0, 2], [0, 3], [0, 4], [1, 0], [1, 1], [1, 2], [1, 3], [1, 4],
    [2, 0], [2, 1], [2, 2], [2, 3], [2, 4], [3, 0], [3, 1], [3, 2], [3, 3], [3, 4],
    [4, 0], [4, 1], [4, 2], [4, 3], [4, 4], [4, 5], [4, 6], [5, 4], [5, 5], [5, 6], [6, 4], [6, 5],
];

/// For each value of [`SIMD_SELECT_A`], the byte of the first two sources that each of four lanes takes.
#[rustfmt::skip]
pub const BYTE_SELECTIONS_A: [[u8; 4]; 14] = [
    [0, 0, 0, 0], [1, 1, 1, 1], [2, 2, 2, 2], [3, 3, 3, 3], [0, 1, 2, 3], [1, 2, 3, 4], [2, 3, 4, 5],
    [3, 4, 5, 6], [1, 0, 2, 3], [2, 1, 0, 3], [3, 1, 2, 0], [0, 2, 1, 3], [0, 3, 2, 1], [0, 1, 3, 2],
];

/// The same for [`SIMD_SELECT_B`].
#[rustfmt::skip]
pub const BYTE_SELECTIONS_B: [[u8; 4]; 11] = [
    [4, 4, 4, 4], [5, 5, 5, 5], [6, 6, 6, 6], [7, 7, 7, 7], [4, 5, 6, 7], [3, 4, 5, 6],
    [2, 3, 4, 5], [1, 2, 3, 4], [7, 6, 5, 4], [5, 4, 7, 6], [6, 7, 4, 5],
];
