//! What the PTX assembler's code does.

mod arithmetic;
mod corpus;
mod features;
mod generator;
mod images;
mod operands;
mod random;
mod rng;
mod support;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    [arithmetic::trials(), corpus::trials(), features::trials(), images::trials(), operands::trials(), random::trials()]
        .into_iter()
        .flatten()
        .collect()
}
