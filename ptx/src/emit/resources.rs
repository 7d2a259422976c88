//! What each kernel numbers for itself: its shared and local variables, its textures and its surfaces.

use crate::error::{Position, Result};
use crate::ir::{Base, Inst, Op, VariableId};
use crate::limits;
use crate::program::{DESCRIPTOR_WORDS, Program};
use crate::syntax::{Declaration, Linkage, Space};
use crate::target::BankWord;
use ahash::AHashMap;
use std::collections::BTreeSet;
use warplift_decoder::specs::fermi::field::*;
use warplift_loader::{Descriptor, Kernel, Slot};

/// The size of a surface's descriptor on Kepler.
const SURFACE_WORDS: u32 = 8;
const TEXTURE_SLOTS: u64 = 128;
/// Dynamic shared memory is aligned for any type, whatever it is declared as.
const DYNAMIC_ALIGNMENT: u64 = 16;

/// Fills in what a kernel's instructions need, and gives the address or the handle of each variable.
pub fn assign<'i>(
    kernel: &mut Kernel,
    insts: impl Iterator<Item = &'i Inst> + Clone,
    program: &Program,
    at: Position,
) -> Result<AHashMap<VariableId, Base>> {
    let barriers = insts.clone().filter(|inst| inst.op == Op::Bar);
    kernel.barriers = barriers.map(|bar| bar.srcs[0].bits().unwrap_or(BARRIER_ID.max() as u32) + 1).max().unwrap_or(0);
    let variable = |base| if let Base::Variable(id, _) = base { Some(id) } else { None };
    let used: BTreeSet<VariableId> = insts.flat_map(|inst| &inst.srcs).filter_map(|src| variable(src.base)).collect();
    let within =
        |space| used.iter().map(|&id| (id, program.variable(id))).filter(move |(_, found)| found.space == space);
    let mut numbers = AHashMap::new();
    let shared = lay_out(within(Space::Shared), &mut numbers);
    at.limit("bytes of shared memory", shared, limits::SHARED_BYTES)?;
    let local = lay_out(within(Space::Local), &mut numbers);
    at.limit("bytes of local memory", local, limits::FRAME_BYTES)?;
    (kernel.shared_bytes, kernel.local_bytes) = (shared as u32, local as u32);
    let params_end = u32::from(program.target.params.offset) + kernel.param_bytes().unwrap_or(0);
    let mut free_word = params_end.div_ceil(4);
    for (space, slots, words) in
        [(Space::Texture, &mut kernel.textures, 1), (Space::Surface, &mut kernel.surfaces, SURFACE_WORDS)]
    {
        for ((id, image), index) in within(space).zip(0..) {
            let (slot, handle) = match program.target.is_bindless {
                true => (free_word, Base::Constant(BankWord::driver(4 * free_word))),
                false => (index, Base::Immediate(index)),
            };
            free_word += words;
            numbers.insert(id, handle);
            slots.push(Slot { slot, name: image.name.text.to_owned() });
        }
    }
    at.limit("textures", kernel.textures.len() as u64, TEXTURE_SLOTS)?;
    at.limit("surfaces", kernel.surfaces.len() as u64, SURFACE.max() + 1)?;
    for (id, word) in program.descriptors() {
        let name = program.variable(id).name.text.to_owned();
        kernel.descriptors.push(Descriptor { name, offset: word.offset, words: DESCRIPTOR_WORDS });
    }
    Ok(numbers)
}

/// Gives the size of those that have one. The `.extern` ones all start after them.
fn lay_out<'v, 'a: 'v>(
    variables: impl Iterator<Item = (VariableId, &'v Declaration<'a>)>,
    addresses: &mut AHashMap<VariableId, Base>,
) -> u64 {
    let (dynamic, fixed): (Vec<_>, Vec<_>) = variables.partition(|(_, variable)| variable.linkage == Linkage::Extern);
    let mut end = 0_u64;
    for (id, variable) in fixed {
        end = end.next_multiple_of(variable.align.into());
        addresses.insert(id, Base::Immediate(end as u32));
        end += variable.size;
    }
    let align = dynamic.iter().map(|(_, variable)| DYNAMIC_ALIGNMENT.max(variable.align.into())).max();
    end = end.next_multiple_of(align.unwrap_or(1));
    addresses.extend(dynamic.iter().map(|&(id, _)| (id, Base::Immediate(end as u32))));
    end
}
