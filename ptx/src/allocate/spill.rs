//! Moves values out of registers: a word to the stack, and a predicate to a word.

use super::constraints::Constraints;
use super::groups::Group;
use crate::ir::{Base, Builder, Class, Function, Inst, Object, Op, Src, Value, comparison, relation, width};
use ahash::AHashMap;
use warplift_decoder::specs::fermi::field::WIDTH;

struct Spiller<'c> {
    class: Class,
    /// Where each spilled value is kept. The values of one lane of a group share a home.
    homes: AHashMap<Value, Src>,
    constraints: &'c mut Constraints,
}

pub fn groups(function: &mut Function, class: Class, groups: &[&Group], constraints: &mut Constraints) {
    let mut spiller = Spiller { class, homes: AHashMap::new(), constraints };
    for group in groups {
        let mut lanes = [None; 4];
        for member in group.members.iter().filter(|member| !member.is_brief) {
            let home = lanes[member.lane].get_or_insert_with(|| match class {
                Class::Word => Src::of(Base::Frame(function.new_object(Object { size: 4, align: 4 }), 0)),
                Class::Predicate => function.new_value(Class::Word).into(),
            });
            spiller.homes.insert(member.value, *home);
        }
    }
    Builder::rewrite(function, |builder, inst| spiller.rewrite(builder, inst));
    let mut builder = Builder::new(std::mem::take(function));
    for id in 0..builder.function.blocks.len() {
        let mut end = builder.function.blocks[id].end;
        (builder.block, builder.line) = (id, builder.function.blocks[id].end_line);
        end.condition_mut().into_iter().for_each(|condition| spiller.reload(&mut builder, condition));
        builder.end(end, id);
    }
    *function = builder.function;
}

impl Spiller<'_> {
    fn home(&self, src: Src) -> Option<Src> {
        self.homes.get(&src.value()?).copied()
    }

    fn rewrite(&mut self, builder: &mut Builder, mut inst: Inst) {
        if let Some(src) = inst.copied() {
            match (self.home(inst.dsts[0].into()), self.home(src.into())) {
                (Some(to), Some(from)) if to == from => return,
                (Some(to), None) => return self.store(builder, to, src),
                (None, Some(from)) => return self.load(builder, inst.dsts[0], from),
                _ => {}
            }
        }
        inst.srcs.iter_mut().for_each(|src| self.reload(builder, src));
        let mut stores = Vec::new();
        for dst in &mut inst.dsts {
            if let Some(home) = self.home((*dst).into()) {
                *dst = self.constraints.new_brief(self.class, builder);
                stores.push((home, *dst));
            }
        }
        builder.push(inst);
        stores.into_iter().for_each(|(home, value)| self.store(builder, home, value));
    }

    fn reload(&mut self, builder: &mut Builder, src: &mut Src) {
        if let Some(home) = self.home(*src) {
            let value = self.constraints.new_brief(self.class, builder);
            self.load(builder, value, home);
            src.base = Base::Value(value);
        }
    }

    fn load(&self, builder: &mut Builder, dst: Value, home: Src) {
        builder.push(match self.class {
            Class::Word => Inst::new(Op::Ldl, WIDTH.place(width::WORD), &[dst], &[home, STACK], builder.line),
            Class::Predicate => Inst::new(
                Op::Isetp,
                comparison(relation::EQ, false),
                &[dst],
                &[home, Src::ZERO, Src::TRUE],
                builder.line,
            ),
        });
    }

    /// A predicate that holds is kept as zero, which needs no register to choose.
    fn store(&self, builder: &mut Builder, home: Src, value: Value) {
        builder.push(match home.value() {
            Some(word) => Inst::new(Op::Sel, 0, &[word], &[Src::ZERO, Src::imm(1), value.into()], builder.line),
            None => Inst::new(Op::Stl, WIDTH.place(width::WORD), &[], &[home, STACK, value.into()], builder.line),
        });
    }
}

const STACK: Src = Src::of(Base::StackPointer);
