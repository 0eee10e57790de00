//! Random polynomials and conditions in three variables, for the tests of this crate and of `sets`.

use fastrand::Rng;
use polynest_model::{Cond, Index, Var};

pub const VARS: [Var; 3] = [Var::Param(0), Var::Iter(0), Var::Iter(1)];
/// Points have coordinates up to this magnitude.
pub const REACH: i64 = 3;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Point(pub [i64; 3]);

impl Point {
    pub fn all() -> impl Iterator<Item = Point> {
        let side = || -REACH..=REACH;
        side().flat_map(move |a| side().flat_map(move |b| side().map(move |c| Point([a, b, c]))))
    }

    pub fn get(self, var: Var) -> i64 {
        self.0[VARS.iter().position(|&known| known == var).expect("no other variable appears")]
    }

    pub fn value(self, index: &Index) -> i64 {
        index.evaluate(&|var| self.get(var))
    }

    pub fn satisfies(self, condition: &Cond) -> bool {
        condition.evaluate(&|var| self.get(var))
    }
}

pub struct Formulas {
    pub rng: Rng,
    pub products: bool,
}

impl Formulas {
    /// A generator for each seed.
    pub fn seeded(count: u64, products: bool) -> impl Iterator<Item = Formulas> {
        (0..count).map(move |seed| Formulas { rng: Rng::with_seed(seed), products })
    }

    pub fn index(&mut self, depth: u32) -> Index {
        if depth == 0 {
            let constant = self.rng.i64(-4..5);
            let mut factor = || [0, 0, 0, 1, 1, -1, -1, 2, -2, 3][self.rng.usize(..10)];
            return VARS.iter().map(|&var| Index::from(var) * factor()).sum::<Index>() + constant;
        }
        let (a, b) = (self.index(depth - 1), self.index(depth - 1));
        match self.rng.u8(..10) {
            0 | 1 => a.div_floor(self.rng.i64(1..5)),
            2 => a.least(&b),
            3 => a.greatest(&b),
            4 => Index::select(self.cond(0, 0), a, b),
            5 if self.products => a * b,
            6 | 7 => a * self.rng.i64(-2..3) + b,
            _ => a,
        }
    }

    /// Comparisons of polynomials of that `depth`, under so many `levels` of connectives.
    pub fn cond(&mut self, levels: u32, depth: u32) -> Cond {
        match (levels, self.rng.u8(..5)) {
            (0, 0) => Cond::zero(self.index(depth)),
            (0, _) => Cond::non_negative(self.index(depth)),
            (_, 0 | 1) => self.cond(levels - 1, depth).or(self.cond(levels - 1, depth)),
            _ => self.cond(levels - 1, depth).and(self.cond(levels - 1, depth)),
        }
    }
}
