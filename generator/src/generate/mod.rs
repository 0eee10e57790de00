//! Draws a program from a seed.
//!
//! Purely random nests are so full of dependences that an optimizer can seldom do anything with them. So
//! most nests come from families shaped like numerical code, which the builder then varies. Features then
//! dress the nests in what real programs have around their arithmetic.

mod builder;
mod contraction;
mod features;
mod filter;
mod inputs;
mod irregular;
mod reduction;
mod stencil;
mod table;
mod triangular;
mod values;

use crate::dialect::Dialect;
use crate::program::Program;
use builder::Builder;
use fastrand::Rng;

/// The same seed always gives the same program.
pub fn generate(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    loop {
        let mut builder = Builder::new(rng.fork(), Dialect::of(seed));
        let mut body = Vec::new();
        for _ in 0..builder.pick(&[1, 1, 1, 1, 2]) {
            body.extend(match builder.rng.u32(..100) {
                0..28 => builder.contraction(),
                28..38 => builder.table(),
                38..52 => builder.time_loop(),
                52..60 => builder.recurrence(),
                60..75 => builder.triangular_update(),
                75..82 => builder.convolution(),
                82..87 => builder.reduction(),
                _ => builder.irregular_nest(),
            });
        }
        let features = builder.add_features(&mut body);
        let mut program = builder.finish(seed, body, features);
        // Few sizes suit a program whose subscripts are valid only in special cases.
        if inputs::add(&mut program, &mut rng) >= 4 {
            return program;
        }
    }
}
