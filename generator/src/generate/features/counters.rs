//! Values that follow a loop's counter, and counters that start far from zero.

use crate::affine::Affine;
use crate::generate::builder::Builder;
use crate::program::Expression::{Constant, Index};
use crate::program::Operation::Add;
use crate::program::{Form, Loop, Place, SecondCounter, Statement, Type};
use crate::visit::substitute;

impl Builder {
    /// `for (i = 0, k = 0; i < n; i++, k += 5000)`
    pub(super) fn second_counter(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, _, statement| {
            let Statement::Loop(header @ Loop { second_counter: None, .. }, body) = statement
            else {
                return None;
            };
            let (mut header, mut body) = (header.clone(), body.clone());
            let Place::Scalar(scalar) = builder.scalar_of(Type::I32) else { return None };
            let step = builder.pick(&[3, 5000, 5000, 30_000, -5000]);
            let limit = Index(builder.size() * i64::from(step / 2));
            builder.depend_on(&mut body, Place::Scalar(scalar).read(), Type::I32, limit)?;
            header.second_counter = Some(SecondCounter { scalar, step });
            if builder.chance(0.6) {
                builder.start_far(&mut header, &mut body);
            }
            Some(vec![Statement::Loop(header, body)])
        })
    }

    pub(super) fn far_start(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, _, statement| {
            let Statement::Loop(mut header, mut body) = statement.clone() else { return None };
            builder.start_far(&mut header, &mut body);
            Some(vec![Statement::Loop(header, body)])
        })
    }

    /// `previous = first - 1; for (j = first; …) { …; previous = j; }`, where `first - 1` may wrap around.
    pub(super) fn delayed_value(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, _, statement| {
            let Statement::Loop(mut header, mut body) = statement.clone() else { return None };
            let ty = builder.pick(&[Type::I32, Type::I32, Type::U32, Type::I64]);
            let (previous, mut base) = (builder.scalar_of(ty), Constant(0));
            if header.form == Form::Counted && builder.chance(0.7) {
                let Place::Scalar(start) = builder.scalar_of(ty) else { return None };
                (header.form, base) = (Form::Offset(start), Place::Scalar(start).read());
            }
            let limit = Index(builder.size());
            builder.depend_on(&mut body, previous.read(), ty, limit)?;
            let set = |index| {
                Statement::Assign(previous.clone(), ty, Add.of([base.clone(), Index(index)]))
            };
            body.push(set(header.variable().into()));
            Some(vec![set(&header.lower - 1), Statement::Loop(header, body)])
        })
    }

    /// Moves the loop's range, but not the cells that it reaches.
    fn start_far(&mut self, header: &mut Loop, body: &mut Vec<Statement>) {
        let (distance, counter) =
            (self.pick(&[1_000_000, 1 << 24]), Affine::from(header.variable()));
        let band = header.band.iter_mut().flat_map(|(lower, upper)| [lower, upper]);
        band.chain([&mut header.lower, &mut header.upper]).for_each(|end| end.constant += distance);
        substitute(body, header.variable(), &(&counter - distance));
        // Unless something uses the counter itself, the compiler moves the range back.
        self.mix_in_integer(body, &Index(counter), Type::I64);
    }
}
