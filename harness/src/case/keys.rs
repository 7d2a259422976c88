//! Every key of a launch file, with the type of its value. The reader takes no others, and the schema is made from these.

use warplift_jit_runtime::{AddressMode, FaultKind, Filter, Profile, ReadMode};

use self::Type::*;
use crate::array::Element;
use crate::settings::{CHECKS, SFU_MODES};

/// A key's name, its type, and what an editor says about it.
#[derive(Clone, Copy)]
pub(super) struct Key(pub &'static str, pub Type, pub &'static str);

#[derive(Clone, Copy)]
pub(super) enum Type {
    Flag,
    Text,
    /// Text that fits a regular expression.
    Pattern(&'static str),
    /// An integer from this one up.
    AtLeast(u32),
    Among(&'static [u32]),
    /// An integer of any size, which may be written as text.
    Integer,
    /// An [`Integer`] or a [`Real`].
    Number,
    Real,
    Allowance,
    Choice(fn() -> Vec<&'static str>),
    List(&'static Type),
    OneOrList(&'static Type),
    /// A table whose keys the user chooses.
    Named(&'static Type),
    /// A table with these keys, and those of them that it needs.
    Table(&'static [&'static [Key]], &'static [&'static str]),
    TextOr(&'static Type),
    /// A table with the keys of [`argument`].
    Argument,
    /// A table with [`LAUNCH`] and [`STEP`], which may hold more.
    Step,
}

pub(super) const FILTERS: &[(&str, Filter)] = &[("point", Filter::Point), ("linear", Filter::Linear)];
pub(super) const READ_MODES: &[(&str, ReadMode)] =
    &[("element", ReadMode::Element), ("normalized", ReadMode::Normalized)];
pub(super) const ADDRESS_MODES: &[(&str, AddressMode)] = &[
    ("clamp", AddressMode::Clamp),
    ("wrap", AddressMode::Wrap),
    ("mirror", AddressMode::Mirror),
    ("border", AddressMode::Border),
];

pub(super) fn expectable_faults() -> Vec<(&'static str, FaultKind)> {
    let kinds = FaultKind::ALL
        .iter()
        .filter(|kind| !matches!(kind, FaultKind::Interrupted | FaultKind::Leak | FaultKind::EnginesDiffer));
    kinds.map(|&kind| (kind.name(), kind)).collect()
}

fn names<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|entry| entry.0).collect()
}

const FILTER: Type = Choice(|| names(FILTERS));
const ADDRESS_MODE: Type = Choice(|| names(ADDRESS_MODES));
const SIDES: Type = OneOrList(&AtLeast(1));

#[rustfmt::skip]
pub(super) const TOP: &[Key] = &[
    Key("format", Among(&[1]), "The version of this format."),
    Key("module", OneOrList(&TextOr(&Table(&[MODULE], &["file"]))), "The kernels' file, or several builds that must each pass."),
    Key("device", Choice(|| Profile::all().iter().map(|card| card.name).collect()), "The card."),
    Key("check", OneOrList(&Choice(|| names(CHECKS))), "Bugs to look for."),
    Key("sfu", Choice(|| names(SFU_MODES)), "Special functions within the card's documented error, or bit for bit."),
    Key("timeout", Allowance, "Seconds for each launch."),
    Key("threads", AtLeast(1), "Host threads. With 1, even a racy kernel repeats exactly."),
    Key("pointer_bits", Among(&[32, 64]), "The width of pointers, for a module that doesn't say."),
    Key("defines", List(&Text), "Macros for source, as NAME or NAME=VALUE."),
    Key("include", OneOrList(&Text), "Folders in which source looks for headers."),
    Key("expect_stdout", Text, "All that the kernels print."),
    Key("expect_fault", Choice(|| names(&expectable_faults())), "The fault that the case must end in."),
    Key("buffers", Named(&Table(&[CONTENTS, BUFFER], &[])), "Global memory, by name."),
    Key("symbols", Named(&Table(&[CONTENTS, SYMBOL], &[])), "First values of __constant__ and __device__ variables."),
    TEXTURES,
    SURFACES,
    Key("launch", List(&Step), "Launches and groups, in order."),
    Key("expect", Named(&Table(&[EXPECT], &[])), "What buffers and symbols must hold at the end."),
];

pub(super) const MODULE: &[Key] = &[
    Key("file", Text, "Paths start at the launch file."),
    Key("image", AtLeast(0), "One image, as `warplift info` numbers them."),
];

const TYPE: Key = Key("type", Choice(|| names(&Element::NAMES)), "The type of an element.");
const COUNT: Key = Key("count", AtLeast(0), "The number of elements.");
const FILL: Key = Key("fill", Number, "The value of every element.");
const VALUES: Key = Key("values", List(&Number), "Each element.");
const FILE: Key = Key("file", Text, "An .npy or .npz file, numbers in a .csv or .txt, or raw little-endian data.");
const PART: Key = Key("key", Text, "The array in an .npz or the column in a .csv, if it hasn't this entry's name.");
const POINTERS: Key = Key("pointers", List(&Table(&[POINTER], &["at", "buffer"])), "Device pointers to store in it.");
const SOURCE: Key = Key("buffer", Text, "The buffer that is meant.");
const OFFSET: Key = Key("offset", AtLeast(0), "Bytes from the buffer's start.");
const PIN: Key = Key("address", Integer, "Pins it at this device address.");

const RANDOMLY: Key = Key("random", Table(&[RANDOM], &["seed"]), "Values from SplitMix64.");
pub(super) const CONTENTS: &[Key] = &[TYPE, COUNT, FILL, RANDOMLY, VALUES, FILE, PART, POINTERS];
/// What a buffer takes beyond [`CONTENTS`].
pub(super) const BUFFER: &[Key] = &[PIN, Key("uninitialized", Flag, "Whether it counts as never written.")];
/// Likewise for a symbol.
pub(super) const SYMBOL: &[Key] = &[PIN];
pub(super) const POINTER: &[Key] = &[Key("at", AtLeast(0), "The byte at which the pointer is stored."), SOURCE, OFFSET];

pub(super) const RANDOM: &[Key] = &[
    Key("seed", Integer, "The same seed gives the same values."),
    Key("min", Number, "The least. Without a range, integers have any bits and floats are from 0 to 1."),
    Key("max", Number, "The greatest."),
];

#[rustfmt::skip]
pub(super) const EXPECT: &[Key] = &[
    FILE, PART, VALUES,
    Key("sha256", Pattern("^[0-9a-fA-F]{64}$"), "The digest of the little-endian bytes."),
    TYPE, COUNT, FILL,
    Key("ulp", Allowance, "The error allowed, in units in the last place."),
    Key("abs", Allowance, "The absolute error allowed."),
    Key("rel", Allowance, "The relative error allowed."),
];

const TEXTURES: Key = Key("textures", Named(&Table(&[SURFACE, TEXTURE], &["buffer"])), "Each texture's binding.");
const SURFACES: Key = Key("surfaces", Named(&Table(&[SURFACE], &["buffer"])), "Each surface's binding.");
const CHANNELS: Key = Key("channels", Among(&[1, 2, 4]), "Elements in a texel.");
const SIZE: Key = Key("size", SIDES, "Its sides in texels. Without them, it is plain memory read by index.");
const PITCH: Key = Key("pitch", AtLeast(1), "Bytes from one row to the next.");
const LAYERS: Key = Key("layers", AtLeast(0), "How many layers. A whole cube is one.");
const READ: Key = Key("read", Choice(|| names(READ_MODES)), "Whether integer texels become floats.");
const FILTERING: Key = Key("filter", FILTER, "The filter between texels.");
const NORMALIZED: Key = Key("normalized", Flag, "Whether coordinates run from 0 to 1.");

#[rustfmt::skip]
pub(super) const SURFACE: &[Key] = &[
    SOURCE, OFFSET, TYPE, CHANNELS,
    Key("count", AtLeast(0), "Texels of plain memory."),
    SIZE, PITCH, LAYERS,
    Key("cube", Flag, "Whether each layer is six square faces."),
];

/// What a texture takes beyond [`SURFACE`].
pub(super) const TEXTURE: &[Key] = &[
    FILTERING,
    Key("address", OneOrList(&ADDRESS_MODE), "What lies outside it: one mode, or one for each axis."),
    NORMALIZED,
    READ,
    Key("levels", AtLeast(1), "Mipmap levels, one after another in the buffer."),
    Key("srgb", Flag, "Whether u8 colours that are read as floats are decoded from sRGB."),
    Key("mip_filter", FILTER, "The filter between levels."),
    Key("mip_bias", Real, "What is added to the level."),
    Key("mip_range", List(&Real), "The least and the greatest level."),
];

pub(super) const IMAGE: &[Key] = &[SOURCE, OFFSET, TYPE, CHANNELS, SIZE, PITCH, LAYERS, READ];
pub(super) const SAMPLER: &[Key] =
    &[FILTERING, Key("address", ADDRESS_MODE, "What lies outside an image."), NORMALIZED];

/// What any `[[launch]]` entry takes.
pub(super) const STEP: &[Key] = &[
    Key("set", Named(&Table(&[CONTENTS], &[])), "New contents for buffers and symbols, before each repetition."),
    TEXTURES,
    SURFACES,
    Key("repeat", AtLeast(1), "How many times it runs, at most."),
    Key("while", Text, "Stops repeating once this buffer's first element is zero."),
    Key("steps", List(&Step), "The launches of a group."),
];

/// What an entry takes if it is no group.
pub(super) const LAUNCH: &[Key] = &[
    Key("kernel", Text, "The symbol, or its demangled name without parameters."),
    Key("grid", SIDES, "Blocks along each side."),
    Key("block", SIDES, "A block's threads along each side."),
    Key("shared", AtLeast(0), "Bytes of dynamic shared memory."),
    Key("global_offset", OneOrList(&AtLeast(0)), "OpenCL's first global ID."),
    Key("args", List(&TextOr(&Argument)), "Each is a buffer's name, or a value with its type."),
];

pub(super) fn argument() -> Vec<Key> {
    const OTHERS: &[Key] = &[
        SOURCE,
        Key("bytes", Pattern(r"^[0-9a-fA-F\s]*$"), "A struct, in hexadecimal."),
        Key("local", AtLeast(0), "Bytes of OpenCL local memory."),
        Key("image", Table(&[IMAGE], &["buffer"]), "An OpenCL image."),
        Key("sampler", Table(&[SAMPLER], &[]), "An OpenCL sampler."),
        OFFSET,
        POINTERS,
        Key("align", Among(&[1, 2, 4, 8, 16]), "The struct's alignment, where the module doesn't give it."),
    ];
    let scalar =
        |(name, element): (_, Element)| Key(name, if element.is_float() { Real } else { Integer }, "A scalar.");
    [&Element::NAMES.map(scalar), OTHERS].concat()
}
