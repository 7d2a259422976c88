//! Operations that Cranelift IR lacks for wide vectors. They appear in it as calls.

use crate::ir::Sign;

/// Every vector operand and result is typed as 32-bit integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Intrinsic {
    /// A word's bits, from this one up, as booleans in a mask register.
    Expand(u8),
    /// Words chosen from the first operand, then the second.
    Shuffle([u8; 16]),
    /// Bytes chosen within each 16. A choice of 128 gives zero.
    ShuffleBytes([u8; 16]),
    /// Words of the last two operands, by each lane's own index modulo their number.
    Lookup,
    /// By each lane's own count. 32 or more shifts everything out.
    ShiftLeft,
    ShiftRight(Sign),
    /// The first float if it is less than the second, else the second.
    LessOrSecond,
    GreaterOrSecond,
    /// Two vectors of doubles, as floats.
    Demote,
    /// The lower or upper half of some floats, as doubles.
    Promote {
        upper: bool,
    },
    IntegersToDoubles {
        upper: bool,
    },
    /// Adjacent bytes or halves at an address, as words.
    LoadExtended {
        bytes: u8,
        sign: Sign,
    },
    /// So many words at an address. It touches nothing past them.
    LoadFirst(u8),
    /// 16 bytes from each of some addresses.
    LoadQuads,
    /// Words at signed offsets from an address.
    Gather,
    GatherDoubles {
        upper: bool,
    },
    /// The low bytes of each lane to an address, for the lanes in a boolean if there is one.
    Store {
        bytes: u8,
        masked: bool,
    },
    /// One 16 bytes of a vector to an address.
    StoreQuad(u8),
    /// A vector to an address, from which its words will be loaded one by one.
    StoreForWords,
    Prefetch,
}

impl Intrinsic {
    pub fn has_result(self) -> bool {
        !matches!(
            self,
            Intrinsic::Store { .. } | Intrinsic::StoreQuad(_) | Intrinsic::StoreForWords | Intrinsic::Prefetch
        )
    }
}
