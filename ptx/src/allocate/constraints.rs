//! Gives each operand that must be in particular registers values of its own, which live only around its instruction.

use crate::ir::{Builder, Class, Function, Inst, Place, Slot, Value};
use ahash::AHashSet;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Constraints {
    /// Values that must be in consecutive registers, aligned to their count.
    pub vectors: Vec<SmallVec<[Value; 4]>>,
    /// Values that must be in one given register.
    pub fixed: Vec<(Value, u32)>,
    /// Values whose lives are too short for spilling to help.
    pub brief: AHashSet<Value>,
    /// Results that nothing uses, and that need no register.
    pub discarded: AHashSet<Value>,
}

fn is_constrained(slot: Slot) -> bool {
    slot.words > 1 || matches!(slot.place, Place::Fixed(_))
}

impl Constraints {
    pub fn isolate(function: &mut Function) -> Self {
        let (mut constraints, uses) = (Self::default(), function.use_counts());
        Builder::rewrite(function, |builder, mut inst| {
            for (slot, range) in inst.src_slots().into_iter().filter(|(slot, _)| is_constrained(*slot)) {
                let words = &mut inst.srcs[range];
                if matches!(slot.place, Place::Fixed(_)) || words[0].value().is_some() {
                    for (word, own) in words.iter_mut().zip(constraints.add(slot, builder)) {
                        builder.assign(own, word.plain());
                        *word = word.replaced(own.into());
                    }
                }
            }
            let mut after = Vec::new();
            for (slot, range) in inst.dst_slots() {
                let dsts = &mut inst.dsts[range];
                if !is_constrained(slot) {
                    constraints.discarded.extend(dsts.iter().filter(|dst| uses[dst.index()] == 0));
                    continue;
                }
                for (dst, own) in dsts.iter_mut().zip(constraints.add(slot, builder)) {
                    after.extend((uses[dst.index()] > 0).then(|| Inst::copy(*dst, own.into(), builder.line)));
                    *dst = own;
                }
            }
            builder.push(inst);
            after.into_iter().for_each(|copy| builder.push(copy));
        });
        constraints
    }

    fn add(&mut self, slot: Slot, builder: &mut Builder) -> SmallVec<[Value; 4]> {
        let values: SmallVec<_> = (0..slot.words).map(|_| self.new_brief(Class::Word, builder)).collect();
        match slot.place {
            Place::Fixed(first) => self.fixed.extend(values.iter().copied().zip(first..)),
            _ => self.vectors.push(values.clone()),
        }
        values
    }

    pub fn new_brief(&mut self, class: Class, builder: &mut Builder) -> Value {
        let value = builder.function.new_value(class);
        self.brief.insert(value);
        value
    }
}
