//! Writes random statements: instructions sampled from the tables, among templates that keep addresses valid and loops
//! finite.

use super::statement::{Piece, Statement, write_body};
use super::templates::{self, Templates};
use super::traits::Traits;
use super::{excerpts, kepler};
use crate::sample::{self, DATA_REGISTERS, Rng};
use warplift_decoder::specs::Row;
use warplift_decoder::{Generation, Instruction};
use warplift_translator::ir::{Flow, Inst, Op, Space};

const MAX_DEPTH: u32 = 3;
/// Each level of nesting has a register for its loop's counter, from here up.
const FIRST_COUNTER: u32 = 26;
const LONG_RUN: u64 = 300;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The branches and loops around it.
    depth: u32,
    /// It is in a loop that stores nothing, so no lane can see another.
    private: bool,
}

pub struct Generator {
    generation: Generation,
    traits: Traits,
    templates: &'static Templates,
    rows: Vec<&'static Row>,
    registers: Vec<u32>,
    rng: Rng,
    labels: u32,
}

impl Generator {
    pub fn new(generation: Generation, traits: Traits, rng: Rng) -> Generator {
        let (templates, rows) = (templates::of(generation), generation.table().rows().collect());
        Generator { generation, traits, templates, rows, registers: traits.data_registers(), rng, labels: 0 }
    }

    pub fn program(mut self) -> Vec<Statement> {
        let length = 8 + self.rng.below(32);
        let mut body = self.body(length, Place::default());
        let features = [self.long_run(), self.nest(self.traits.nest_depth)];
        for feature in features {
            let position = self.rng.below(length) as usize;
            body.insert(position, Statement(vec![Piece::Body(feature)]));
        }
        let extra: Vec<_> = self.traits.extra_registers().collect();
        let mut dead = self.registers.clone();
        dead.retain(|_| self.traits.dead_values && self.rng.one_in(2));
        let first = self.for_each_register(&extra, self.templates.initial_values);
        let cleared = self.for_each_register(&dead, &["MOV $w, R16"]);
        let last = self.for_each_register(&extra, &[self.templates.save]);
        [first, body, cleared, last].concat()
    }

    fn body(&mut self, length: u64, place: Place) -> Vec<Statement> {
        (0..length).map(|_| self.statement(place)).collect()
    }

    fn statement(&mut self, place: Place) -> Statement {
        let (templates, can_nest) = (self.templates, place.depth < MAX_DEPTH);
        let choices = match self.rng.below(48) {
            0..4 if can_nest && !place.private => templates.control,
            0..4 if can_nest => templates.branches,
            4..6 if can_nest => return self.fill(templates.private_loops, Place { private: true, ..place }),
            6 if self.traits.edges => templates.edges,
            7 => templates.textures,
            8..15 if !place.private => templates.memory,
            15..26 => templates.shapes,
            26..29 if self.generation == Generation::Fermi => return self.excerpt(),
            26..36 if self.generation == Generation::Kepler && !place.private => kepler::TEMPLATES,
            29 => &["$s", "$u"],
            _ => return self.instruction(),
        };
        self.fill(choices, place)
    }

    /// One of some templates, with its blanks and bodies filled in.
    fn fill(&mut self, choices: &[&str], place: Place) -> Statement {
        // Warps yield after 256 rounds. Loops that long can't be nested, for the time that they would take.
        let rounds = if place.depth == 0 { "$<2|9|20|260>" } else { "$n" };
        let counter = format!("R{}", FIRST_COUNTER + place.depth);
        let template = self.labelled(choices).replace("$c", &counter).replace("$t", rounds);
        let mut pieces = Vec::new();
        for text in template.split("$body") {
            if !pieces.is_empty() {
                let length = self.rng.below(6);
                pieces.push(Piece::Body(self.body(length, Place { depth: place.depth + 1, ..place })));
            }
            pieces.push(Piece::Text(self.expand(text)));
        }
        Statement(pieces)
    }

    fn labelled(&mut self, choices: &[&str]) -> String {
        self.labels += 1;
        self.rng.pick(choices).replace("$L", &format!("L{}_", self.labels))
    }

    /// Divergent branches, each inside the last, each of which leaves a few lanes waiting.
    fn nest(&mut self, depth: u32) -> Vec<Statement> {
        if depth == 0 {
            return Vec::new();
        }
        let template = self.labelled(&[self.templates.nest]).replace("$lane", &self.rng.below(48).to_string());
        let (opening, closing) = template.split_once("$body").unwrap();
        let innermost = Place { depth: MAX_DEPTH, private: false };
        let body = [self.body(1, innermost), self.nest(depth - 1), self.body(1, innermost)].concat();
        let (opening, closing) = (self.expand(opening), self.expand(closing));
        vec![Statement(vec![Piece::Text(opening), Piece::Body(body), Piece::Text(closing)])]
    }

    fn long_run(&mut self) -> Vec<Statement> {
        let length = if self.traits.long_run { LONG_RUN } else { 0 };
        let stores = *self.rng.pick(&[0, 40]);
        let statement = |_| match self.rng.below(length) {
            choice if choice < stores => Statement::text(self.pick_and_expand(&[self.templates.private_store])),
            _ => self.fill(self.templates.shapes, Place::default()),
        };
        (0..length).map(statement).collect()
    }

    /// Gives every data register a new value in the same way, so that all change shape together.
    fn renew_all(&mut self, choices: &[&str]) -> String {
        let (template, mut text) = (*self.rng.pick(choices), String::new());
        write_body(&self.for_each_register(&self.registers.clone(), &[template]), &mut text);
        text
    }

    fn for_each_register(&mut self, registers: &[u32], choices: &[&str]) -> Vec<Statement> {
        let statement = |register: &u32| {
            let template = self.rng.pick(choices).replace("$w", &format!("R{register}"));
            Statement::text(self.expand(&template.replace("$o", &(4 * register).to_string())))
        };
        registers.iter().map(statement).collect()
    }

    fn excerpt(&mut self) -> Statement {
        let mut instructions = excerpts::random(&self.registers, &mut self.rng);
        instructions.retain(|instruction| self.is_harmless(instruction));
        let lines = instructions.iter().map(|instruction| Statement::text(format!("{instruction:#}")));
        Statement(vec![Piece::Body(lines.collect())])
    }

    /// An instance of any row, provided that it can't upset the templates.
    fn instruction(&mut self) -> Statement {
        loop {
            let row = *self.rng.pick(&self.rows);
            for _ in 0..40 {
                if let Some(instruction) = sample::instance(self.generation, row, &mut self.rng)
                    && self.is_harmless(&instruction)
                {
                    // Short instructions come in pairs.
                    return Statement::text(format!("{instruction:#}\n").repeat(8 / instruction.size() as usize));
                }
            }
        }
    }

    fn is_harmless(&self, instruction: &Instruction) -> bool {
        sample::steps(instruction).is_ok_and(|steps| steps.iter().all(|step| is_harmless(step, &self.registers)))
    }

    /// Fills in a template's blanks: see [`templates`].
    fn expand(&mut self, template: &str) -> String {
        let Some((before, after)) = template.split_once('$') else { return template.to_owned() };
        let (blank, rest) = after.split_at(after.strip_prefix('<').map_or(1, |choices| choices.find('>').unwrap() + 2));
        let filled = match blank {
            "r" if self.rng.one_in(3) => format!("R{}", self.rng.pick(&self.registers)),
            "r" => format!("R{}", self.rng.below(DATA_REGISTERS)),
            "d" => format!("R{}", self.rng.below(DATA_REGISTERS / 2) * 2),
            "q" => format!("R{}", self.rng.below(DATA_REGISTERS / 4) * 4),
            "k" => format!("{:#x}", self.rng.word()),
            "n" => (1 + self.rng.below(5)).to_string(),
            "s" => self.renew_all(self.templates.stirs),
            "u" => self.renew_all(self.templates.regular_values),
            "i" => self.pick_and_expand(self.templates.indices),
            "p" => self.pick_and_expand(self.templates.conditions),
            "g" => self.pick_and_expand(self.templates.guards),
            choices => self.pick_and_expand(&choices[1..choices.len() - 1].split('|').collect::<Vec<_>>()),
        };
        [before, &filled, &self.expand(rest)].concat()
    }

    fn pick_and_expand(&mut self, templates: &[&str]) -> String {
        let template = *self.rng.pick(templates);
        self.expand(template)
    }
}

/// Whether a step goes on to the next, writes only data registers, and at most reads memory at a fixed address.
fn is_harmless(step: &Inst, registers: &[u32]) -> bool {
    step.flow == Flow::Next
        && step.ops.iter().all(|op| match op {
            Op::SetReg(register, _) => registers.contains(&register.0.into()),
            Op::Load(access) => {
                let Op::Const(base) = step.ops[usize::from(access.base.0)] else { return false };
                let address = base.wrapping_add_signed(access.offset);
                matches!(access.space, Space::Constant(0..=2) | Space::Shared)
                    && address < 0x200
                    && address % access.width.bytes() == 0
            }
            Op::Texture(_) => false,
            _ => op.access().is_none(),
        })
}
