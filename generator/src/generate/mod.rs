//! Draws a program from a seed.
//!
//! Purely random nests are so full of dependences that an optimizer can seldom do anything with them. So
//! most nests come from families shaped like numerical code, which the builder then varies.

mod builder;
mod contraction;
mod inputs;
mod irregular;
mod stencil;
mod table;
mod triangular;
mod values;

use crate::program::Program;
use builder::Builder;
use fastrand::Rng;

/// The same seed always gives the same program.
pub fn generate(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    loop {
        let mut builder = Builder::new(rng.fork());
        let mut body = Vec::new();
        for _ in 0..builder.pick(&[1, 1, 1, 1, 2]) {
            body.extend(match builder.rng.u32(..100) {
                0..28 => builder.contraction(),
                28..40 => builder.table(),
                40..56 => builder.time_loop(),
                56..66 => builder.recurrence(),
                66..84 => builder.triangular_update(),
                _ => builder.irregular_nest(),
            });
        }
        let mut program = builder.finish(seed, body);
        // Few sizes suit a program whose subscripts are valid only in special cases.
        if inputs::add(&mut program, &mut rng) >= 4 {
            return program;
        }
    }
}
