//! Imperfect nests with no plan behind them, for the cases that no family foresees.

use super::builder::{Axis, Builder};
use crate::program::Operation::Multiply;
use crate::program::{Expression, Place, Statement};

impl Builder {
    pub fn irregular_nest(&mut self) -> Vec<Statement> {
        let scalars: Vec<Place> = (0..self.rng.usize(0..3)).map(|_| self.scalar()).collect();
        let depth = self.pick(&[2, 2, 3, 3, 4]);
        let mut statements = self.irregular_loop(&[], depth, &scalars);
        for scalar in &scalars {
            if self.rng.bool() {
                statements.push(self.live_out(scalar));
            }
        }
        statements
    }

    fn irregular_loop(
        &mut self,
        outer: &[Axis],
        depth: usize,
        scalars: &[Place],
    ) -> Vec<Statement> {
        let axis = self.axes(1);
        let axes = [outer, &axis].concat();
        let mut parts = vec![match depth {
            1 => self.store(&axes, scalars),
            _ => self.irregular_loop(&axes, depth - 1, scalars),
        }];
        while parts.len() < 4 && self.chance(0.4) {
            parts.push(match self.rng.u32(..6) {
                0 if depth > 1 => self.irregular_loop(&axes, 1, scalars),
                1 => vec![Statement::If(
                    self.condition(&axes),
                    self.store(&axes, scalars),
                    self.store(&axes, scalars),
                )],
                2 | 3 if !scalars.is_empty() => {
                    let scalar = self.pick(scalars);
                    self.update(&scalar, &axes, scalars)
                }
                _ => self.store(&axes, scalars),
            });
        }
        self.rng.shuffle(&mut parts);
        self.nest(outer, &axis, parts.concat())
    }

    fn store(&mut self, axes: &[Axis], scalars: &[Place]) -> Vec<Statement> {
        let element = self.any_element(axes);
        self.update(&element, axes, scalars)
    }

    fn update(&mut self, place: &Place, axes: &[Axis], scalars: &[Place]) -> Vec<Statement> {
        let mut operands = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            operands.push(match self.rng.u32(..12) {
                0..3 if !scalars.is_empty() => self.pick(scalars).read(),
                3 => Multiply
                    .of([Expression::Index(self.pick(axes).index()), Expression::Constant(1)]),
                _ => self.any_element(axes).read(),
            });
        }
        let mut value = self.mix(operands);
        if self.chance(0.6) {
            let kept = if self.rng.bool() { place.read() } else { self.scaled(place.read()) };
            value = self.reducer().of([kept, value]);
        }
        self.sometimes(axes, self.assign(place, value))
    }

    fn any_element(&mut self, axes: &[Axis]) -> Place {
        let mut axes = self.some_of(axes);
        if axes.len() == 1 && self.chance(0.1) {
            // A diagonal.
            axes.push(axes[0].clone());
        }
        let array = self.array(&axes, 0.4, None);
        self.element(array, &axes)
    }
}
