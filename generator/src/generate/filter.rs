//! Image filters with a fixed number of taps, in loops or written out.

use super::builder::{Axis, Builder, at};
use super::values::fold;
use crate::affine::Affine;
use crate::program::Operation::*;
use crate::program::{Place, Statement};

impl Builder {
    pub fn convolution(&mut self) -> Vec<Statement> {
        let pixel = self.axes(2);
        let (input, output) = (self.new_array(&pixel), self.new_array(&pixel));
        if self.chance(0.15) {
            return self.written_out(&pixel, input, output);
        }
        let taps: Vec<Axis> = (0..self.pick(&[1, 1, 2]))
            .map(|_| {
                let width = self.pick(&[3, 5, 5, 7, 7, 9]);
                self.axis(&width.into())
            })
            .collect();
        let shift = |dimension: usize| taps.get(dimension).map_or(0.into(), Axis::index);
        let source = Place::element(input, [0, 1].map(|d| pixel[d].index() + shift(d)));
        let term = Multiply.of([at(self.new_array(&taps), &taps).read(), source.read()]);
        let cell = at(output, &pixel);
        let update = self.reducer().of([cell.read(), term]);
        let mut axes = [&pixel[..1], &taps, &pixel[1..]].concat();
        if self.rng.bool() {
            self.rng.shuffle(&mut axes[1..]);
        }
        self.nest(&[], &axes, vec![self.assign(&cell, update)])
    }

    /// A term for each tap. A few of these are so wide that they test the limits on compile time.
    fn written_out(&mut self, pixel: &[Axis], input: usize, output: usize) -> Vec<Statement> {
        let width = if self.chance(0.1) { self.rng.i64(11..24) } else { self.rng.i64(2..6) };
        let taps = self.axis(&(width * width).into());
        let (weights, sum) = (self.new_array(&[taps]), self.scalar());
        let term = |row: i64, column: i64| {
            let source = Place::element(input, [pixel[0].index() + row, pixel[1].index() + column]);
            let weight = Place::element(weights, [Affine::from(row * width + column)]);
            Multiply.of([weight.read(), source.read()])
        };
        let mut body: Vec<Statement> = (0..width)
            .map(|row| {
                let so_far = (row > 0).then(|| sum.read());
                let terms = so_far.into_iter().chain((0..width).map(|column| term(row, column)));
                self.assign(&sum, fold(Add, terms))
            })
            .collect();
        body.push(self.assign(&at(output, pixel), sum.read()));
        self.nest(&[], pixel, body)
    }
}
