//! A random program, and how to shrink one that fails.

use super::generator::Generator;
use super::statement::{Statement, remove, write_body};
use super::traits::Traits;
use super::{kepler, templates};
use crate::sample::Rng;
use warplift_decoder::Generation;

/// Each thread has a word for each register. It loads its data from there, and stores them there at its end.
pub const RESULT_WORDS: usize = 64;
/// The global memory that all threads use.
pub const ARENA_WORDS: usize = 4096;
/// Outside its loops, a kernel of more instructions than this gets smaller code.
const LARGE: usize = 2000;

#[derive(Clone)]
pub struct Program {
    pub generation: Generation,
    pub seed: u64,
    pub traits: Traits,
    constants: String,
    body: Vec<Statement>,
}

impl Program {
    pub fn random(generation: Generation, seed: u64) -> Program {
        let mut rng = Rng(seed << 1 | u64::from(generation == Generation::Fermi));
        let traits = Traits::random(&mut rng);
        let constants = (0..128).map(|_| format!("{:#x}", rng.word())).collect::<Vec<_>>().join(", ");
        Program { generation, seed, traits, constants, body: Generator::new(generation, traits, rng).program() }
    }

    pub fn listing(&self) -> String {
        let mut body = "MOV R23, R23\n".repeat(if self.traits.padded { LARGE } else { 0 });
        write_body(&self.body, &mut body);
        let frame = templates::of(self.generation).frame;
        let listing = frame.replace("$constants", &self.constants).replace("$body", &body).replace("; ", ";\n");
        if self.generation == Generation::Kepler { kepler::from_fermi(listing) } else { listing }
    }

    /// Drops and unwraps statements for as long as the program still fails.
    pub fn shrink(mut self, fails: impl Fn(&Program) -> bool) -> Program {
        let mut unpadded = self.clone();
        unpadded.traits.padded = false;
        if fails(&unpadded) {
            self = unpadded;
        }
        loop {
            let before = self.listing().len();
            for keep_nested in [false, true] {
                let mut position = 0;
                while let Some(smaller) = self.without(position, keep_nested) {
                    if fails(&smaller) { self = smaller } else { position += 1 }
                }
            }
            if self.listing().len() == before {
                return self;
            }
        }
    }

    fn without(&self, mut position: usize, keep_nested: bool) -> Option<Program> {
        let mut smaller = self.clone();
        remove(&mut smaller.body, &mut position, keep_nested).then_some(smaller)
    }
}
