//! Nests that read neighbours at constant distances: time loops around sweeps, and recurrences.

use super::builder::{Axis, Builder, at};
use super::values::fold;
use crate::affine::Affine;
use crate::program::Operation::*;
use crate::program::{Condition, Expression, Place, Statement};

struct Grid {
    axes: Vec<Axis>,
    radius: i64,
}

impl Builder {
    pub fn time_loop(&mut self) -> Vec<Statement> {
        let (rank, radius) = (self.pick(&[1, 2, 2, 2, 3]), self.pick(&[1, 1, 1, 2]));
        let (time, grid) = (self.time_axis(), Grid { axes: self.axes(rank), radius });
        let u = self.new_array(&grid.axes);
        let mut step = if self.chance(0.25) { self.boundary(&grid, &time, u) } else { Vec::new() };
        match self.rng.u32(..10) {
            0..3 => {
                let v = self.new_array(&grid.axes);
                step.extend([self.sweep(&grid, v, u), self.sweep(&grid, u, v)].concat());
            }
            3..5 => {
                let v = self.new_array(&grid.axes);
                let copy = self.assign(&at(u, &grid.axes), at(v, &grid.axes).read());
                step.extend([self.sweep(&grid, v, u), self.interior(&grid, vec![copy])].concat());
            }
            5..7 => {
                let v = self.twin(u);
                step.extend(self.sweep(&grid, v, u));
                step.push(Statement::Swap(u, v));
                if self.chance(0.25) {
                    step.push(Statement::Swap(v, self.twin(u)));
                }
            }
            7 => {
                let (v, w) = (self.new_array(&grid.axes), self.new_array(&grid.axes));
                step.extend(
                    [self.sweep(&grid, v, u), self.sweep(&grid, w, u), self.sweep(&grid, u, v)]
                        .concat(),
                );
                step.extend(self.sweep(&grid, u, w));
            }
            _ => step.extend(self.sweep(&grid, u, u)),
        }
        vec![self.over(&time, 0, &time.extent, step)]
    }

    /// One pass with no time loop: a table, a filter along one axis, or a stencil with tests at the edges.
    pub fn recurrence(&mut self) -> Vec<Statement> {
        let rank = self.pick(&[2, 2, 2, 3]);
        let grid = Grid { axes: self.axes(rank), radius: 1 };
        let (input, output) = (self.array(&grid.axes, 0.5, None), self.new_array(&grid.axes));
        let (source, cell) = (at(input, &grid.axes).read(), at(output, &grid.axes));
        match self.rng.u32(..4) {
            0 => {
                let mut operands = self.neighbours(&grid, output, 0);
                operands.push(source);
                let value = self.mix(operands);
                let value = self.scaled(value);
                self.interior(&grid, vec![self.assign(&cell, value)])
            }
            1 => {
                let along = self.rng.usize(..rank);
                let previous = shifted(output, &grid.axes, along, self.pick(&[-1, -1, 1])).read();
                let value = match self.rng.bool() {
                    true => self.divided(source, previous),
                    false => Add.of([source, self.scaled(previous)]),
                };
                self.interior(&grid, vec![self.assign(&cell, value)])
            }
            2 => self.filter(&grid.axes, source, &cell),
            _ => self.tested_edges(&grid.axes, input, &cell),
        }
    }

    /// A recurrence whose last two values live in scalars.
    fn filter(&mut self, axes: &[Axis], source: Expression, cell: &Place) -> Vec<Statement> {
        let (last, before) = (self.scalar(), self.scalar());
        let value =
            Subtract.of([Add.of([source, self.scaled(last.read())]), self.scaled(before.read())]);
        let step = vec![
            self.assign(cell, value),
            self.assign(&before, last.read()),
            self.assign(&last, cell.read()),
        ];
        let mut axes = axes.to_vec();
        let along = axes.remove(self.rng.usize(..axes.len()));
        let mut line =
            [&last, &before].map(|state| self.assign(state, Expression::Constant(0))).to_vec();
        line.extend(self.nest(&axes, &[along], step));
        self.nest(&[], &axes, line)
    }

    /// Reads each neighbour only where it exists. Reading it regardless would hit a guard page.
    fn tested_edges(&mut self, axes: &[Axis], input: usize, cell: &Place) -> Vec<Statement> {
        let sum = self.scalar();
        let mut body = vec![self.assign(&sum, at(input, axes).read())];
        for (dimension, axis) in axes.iter().enumerate() {
            for (distance, exists) in [(-1, axis.index() - 1), (1, &axis.extent - axis.index() - 2)]
            {
                if self.chance(0.7) {
                    let add = self.assign(
                        &sum,
                        Add.of([sum.read(), shifted(input, axes, dimension, distance).read()]),
                    );
                    body.push(Statement::If(Condition::NonNegative(exists), vec![add], vec![]));
                }
            }
        }
        body.push(self.assign(cell, sum.read()));
        self.nest(&[], axes, body)
    }

    fn sweep(&mut self, grid: &Grid, to: usize, from: usize) -> Vec<Statement> {
        let cell = at(to, &grid.axes);
        let mut operands = self.neighbours(grid, from, grid.radius);
        if self.chance(0.25) {
            operands.push(cell.read());
        }
        if self.chance(0.25) {
            let axes = self.some_of(&grid.axes);
            operands.push(at(self.new_array(&axes), &axes).read());
        }
        let weight = Expression::Constant((16 / operands.len() as i64 - 1) | 1);
        let sum = if self.chance(0.2) { self.mix(operands) } else { fold(Add, operands) };
        let body = self.sometimes(&grid.axes, self.assign(&cell, Multiply.of([weight, sum])));
        self.interior(grid, body)
    }

    /// A star, or random points, reaching back by the radius and forward by `ahead`.
    fn neighbours(&mut self, grid: &Grid, array: usize, ahead: i64) -> Vec<Expression> {
        if self.rng.bool() {
            let arms = (0..grid.axes.len())
                .flat_map(|dimension| [(dimension, -grid.radius), (dimension, ahead)]);
            return arms
                .map(|(dimension, distance)| shifted(array, &grid.axes, dimension, distance).read())
                .collect();
        }
        let count = self.rng.usize(2..8);
        let mut index = |axis: &Axis| axis.index() + self.rng.i64(-grid.radius..=ahead);
        (0..count).map(|_| Place::element(array, grid.axes.iter().map(&mut index)).read()).collect()
    }

    fn interior(&mut self, grid: &Grid, body: Vec<Statement>) -> Vec<Statement> {
        let mut axes = grid.axes.clone();
        if self.chance(0.15) {
            self.rng.shuffle(&mut axes);
        }
        axes.iter().rfold(body, |body, axis| {
            vec![self.over(axis, grid.radius, &axis.extent - grid.radius, body)]
        })
    }

    /// Drives one face of the grid, or copies into it from the next layer or the far side.
    fn boundary(&mut self, grid: &Grid, time: &Axis, array: usize) -> Vec<Statement> {
        let mut others = grid.axes.clone();
        let dimension = self.rng.usize(..others.len());
        let extent = others.remove(dimension).extent;
        let layer = |index: Affine| {
            let mut indices: Vec<Affine> = others.iter().map(Axis::index).collect();
            indices.insert(dimension, index);
            Place::element(array, indices)
        };
        let time = std::slice::from_ref(time);
        let (face, value) = match self.rng.u32(..4) {
            0 => (layer(0.into()), at(self.new_array(time), time).read()),
            1 => (layer(0.into()), layer(1.into()).read()),
            2 => (layer(&extent - 1), layer(&extent - 2).read()),
            _ => (layer(0.into()), layer(&extent - 2).read()),
        };
        self.nest(&[], &others, vec![self.assign(&face, value)])
    }
}

fn shifted(array: usize, axes: &[Axis], dimension: usize, distance: i64) -> Place {
    let index =
        |(d, axis): (usize, &Axis)| axis.index() + if d == dimension { distance } else { 0 };
    Place::element(array, axes.iter().enumerate().map(index))
}
