//! The style of one program, and the loops, arrays and statements that the families build from.

use crate::affine::{Affine, SIZES, Variable};
use crate::dialect::{Dialect, Language};
use crate::program::{
    Array, Condition, Container, Expression, Form, Holder, IndexType, Layout, Loop, Place, Program,
    Statement, Type,
};
use fastrand::Rng;

const INDEX_TYPES: [IndexType; 8] = {
    use IndexType::*;
    [Int, Int, Int, Int, Long, Unsigned, UnsignedLong, UnsignedLong]
};
const LAYOUTS: [Layout; 10] = {
    use Layout::*;
    [
        Flat,
        Flat,
        Flat,
        Pitched,
        VariableLength,
        VariableLength,
        VariableLength,
        Fixed,
        Fixed,
        RowPointers,
    ]
};
const TYPES: [Type; 8] =
    [Type::I8, Type::U8, Type::I16, Type::I32, Type::U32, Type::I64, Type::F32, Type::F64];

pub struct Builder {
    pub rng: Rng,
    pub dialect: Dialect,
    /// The type that statements compute in.
    pub ty: Type,
    /// A plain program keeps to one style, with unit steps and few conditions.
    plain: bool,
    layout: Layout,
    pub index_type: IndexType,
    restrict: bool,
    pub arrays: Vec<Array>,
    scalars: Vec<Type>,
    counters: usize,
}

/// A loop counter that stays within `0..extent`.
#[derive(Clone)]
pub struct Axis {
    pub id: usize,
    pub extent: Affine,
}

impl Axis {
    pub fn index(&self) -> Affine {
        Variable::Counter(self.id).into()
    }
}

impl Builder {
    pub fn new(mut rng: Rng, dialect: Dialect) -> Builder {
        let ty = match rng.u32(..if dialect.exact { 15 } else { 21 }) {
            0..9 => Type::F64,
            9..15 => Type::F32,
            15..18 => Type::I32,
            18 => Type::U32,
            19 => Type::I64,
            _ => Type::U64,
        };
        let index_type = match dialect.language {
            Language::Rust if rng.u32(..4) != 0 => IndexType::UnsignedLong,
            _ => INDEX_TYPES[rng.usize(..INDEX_TYPES.len())],
        };
        Builder {
            dialect,
            ty,
            plain: rng.f32() < 0.55,
            layout: LAYOUTS[rng.usize(..LAYOUTS.len())],
            index_type,
            restrict: rng.f32() < 0.25,
            arrays: Vec::new(),
            scalars: Vec::new(),
            counters: 0,
            rng,
        }
    }

    pub fn finish(
        mut self,
        seed: u64,
        body: Vec<Statement>,
        features: Vec<&'static str>,
    ) -> Program {
        use Container::*;
        Program {
            seed,
            dialect: self.dialect,
            container: match self.dialect.language {
                Language::C => Pointer,
                Language::Cpp => self.pick(&[Vector, Vector, CheckedVector]),
                Language::Rust => self.pick(&[Vector, Slice]),
            },
            features,
            size_type: self.index_type,
            arrays: self.arrays,
            scalars: self.scalars,
            body,
            inputs: Vec::new(),
        }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.rng.f32() < probability
    }

    /// Like `chance`, but never in a plain program.
    pub fn quirk(&mut self, probability: f32) -> bool {
        !self.plain && self.chance(probability)
    }

    pub fn extent(&mut self) -> Affine {
        if self.quirk(0.1) {
            return self.pick(&[2, 3, 4, 7, 16, 33, 64]).into();
        }
        Variable::Size(self.pick(&[0, 0, 0, 1, 1, 2])).into()
    }

    pub fn axis(&mut self, extent: &Affine) -> Axis {
        self.counters += 1;
        Axis { id: self.counters, extent: extent.clone() }
    }

    pub fn axes(&mut self, count: usize) -> Vec<Axis> {
        let extents: Vec<Affine> = (0..count).map(|_| self.extent()).collect();
        extents.iter().map(|extent| self.axis(extent)).collect()
    }

    pub fn time_axis(&mut self) -> Axis {
        self.axis(&Variable::Size(SIZES - 1).into())
    }

    pub fn header(
        &mut self,
        axis: &Axis,
        lower: impl Into<Affine>,
        upper: impl Into<Affine>,
    ) -> Loop {
        let index_type = if self.quirk(0.1) { self.pick(&INDEX_TYPES) } else { self.index_type };
        let step = if self.quirk(0.12) { self.pick(&[2, 2, 3, 4]) } else { 1 };
        let reversed = self.quirk(0.12);
        Loop {
            counter: axis.id,
            index_type,
            lower: lower.into(),
            upper: upper.into(),
            step,
            reversed,
            band: None,
            form: Form::Counted,
            second_counter: None,
        }
    }

    pub fn over(
        &mut self,
        axis: &Axis,
        lower: impl Into<Affine>,
        upper: impl Into<Affine>,
        body: Vec<Statement>,
    ) -> Statement {
        Statement::Loop(self.header(axis, lower, upper), body)
    }

    /// A perfect nest, outermost axis first. Some loops are cut to a triangle or a band by a loop around them.
    pub fn nest(&mut self, outer: &[Axis], axes: &[Axis], body: Vec<Statement>) -> Vec<Statement> {
        let Some((axis, inner)) = axes.split_first() else { return body };
        let mut header = self.header(axis, 0, &axis.extent);
        let peers: Vec<Affine> =
            outer.iter().filter(|peer| peer.extent == axis.extent).map(Axis::index).collect();
        if !peers.is_empty() && self.chance(0.3) {
            let peer = self.pick(&peers);
            match self.rng.u32(..5) {
                0 | 1 => header.upper = peer + self.rng.i64(0..=1),
                2 | 3 => header.lower = peer + self.rng.i64(0..=1),
                _ if self.plain => {}
                _ if self.rng.bool() => header.upper = &axis.extent - peer,
                _ => header.band = Some((&peer - self.rng.i64(0..20), &peer + self.rng.i64(1..20))),
            }
        }
        let outer = [outer, std::slice::from_ref(axis)].concat();
        vec![Statement::Loop(header, self.nest(&outer, inner, body))]
    }

    pub fn new_array(&mut self, axes: &[Axis]) -> usize {
        let element = if self.quirk(0.15) { self.pick(&TYPES) } else { self.ty };
        self.new_array_of(element, axes)
    }

    pub fn new_array_of(&mut self, element: Type, axes: &[Axis]) -> usize {
        let layout = if self.quirk(0.15) { self.pick(&LAYOUTS) } else { self.layout };
        let layout = match layout {
            _ if axes.len() < 2 => Layout::Flat,
            Layout::VariableLength if self.dialect.language != Language::C => Layout::RowPointers,
            Layout::Fixed if self.dialect.language != Language::C => Layout::Flat,
            _ => layout,
        };
        let shape = if axes.is_empty() { vec![1.into()] } else { shape(axes) };
        let restrict = self.restrict != self.quirk(0.15);
        let (holder, class) = (Holder::Parameter, self.arrays.len());
        self.arrays.push(Array { element, layout, holder, shape, restrict, class });
        class
    }

    /// A second array that can be swapped with this one.
    pub fn twin(&mut self, array: usize) -> usize {
        // C forbids assigning one restricted parameter to another.
        self.arrays[array].restrict = false;
        self.arrays.push(self.arrays[array].clone());
        self.arrays.len() - 1
    }

    /// With the given probability an earlier array of this shape, if there is one other than `except`.
    pub fn array(&mut self, axes: &[Axis], reuse: f32, except: Option<usize>) -> usize {
        let fits =
            |&array: &usize| self.arrays[array].shape == shape(axes) && Some(array) != except;
        let candidates: Vec<usize> = (0..self.arrays.len()).filter(fits).collect();
        if !candidates.is_empty() && self.chance(reuse) {
            self.pick(&candidates)
        } else if !self.ty.is_float() && except.is_some() && self.chance(0.4) {
            let narrow = self.pick(&TYPES[..3]);
            self.new_array_of(narrow, axes)
        } else {
            self.new_array(axes)
        }
    }

    pub fn scalar(&mut self) -> Place {
        let ty = if self.quirk(0.1) { self.pick(&TYPES) } else { self.ty };
        self.scalar_of(ty)
    }

    pub fn scalar_of(&mut self, ty: Type) -> Place {
        self.scalars.push(ty);
        Place::Scalar(self.scalars.len() - 1)
    }

    pub fn assign(&self, place: &Place, value: Expression) -> Statement {
        Statement::Assign(place.clone(), self.ty, value)
    }

    /// Stores a scalar where the runtime sees it.
    pub fn live_out(&mut self, scalar: &Place) -> Statement {
        self.live_out_as(self.ty, scalar)
    }

    pub fn live_out_as(&mut self, ty: Type, scalar: &Place) -> Statement {
        let array = self.new_array_of(ty, &[]);
        Statement::Assign(Place::element(array, [0.into()]), ty, scalar.read())
    }

    /// The statement, now and then under a condition.
    pub fn sometimes(&mut self, axes: &[Axis], statement: Statement) -> Vec<Statement> {
        if self.quirk(0.25) {
            vec![Statement::If(self.condition(axes), vec![statement], vec![])]
        } else {
            vec![statement]
        }
    }

    pub fn condition(&mut self, axes: &[Axis]) -> Condition {
        let (first, second) = (self.pick(axes), self.pick(axes));
        let other = if first.id == second.id { self.rng.i64(0..9).into() } else { second.index() };
        let difference = first.index() - &other;
        match self.rng.u32(..10) {
            0..3 => Condition::NonNegative(difference + self.rng.i64(-2..=2)),
            3 => Condition::NonNegative(&first.extent - first.index() - other - 1),
            4 => Condition::Zero(difference),
            5 => Condition::Even(first.index() + other),
            // Invariant in the nest, which invites unswitching.
            6 => Condition::NonNegative(self.extent() - self.rng.i64(2..20)),
            _ => {
                let tested = self.some_of(axes);
                let array = self.array(&tested, 0.5, None);
                Condition::Less(self.ty, at(array, &tested).read(), Expression::Constant(1))
            }
        }
    }

    /// Between one and three of the axes, in any order.
    pub fn some_of(&mut self, axes: &[Axis]) -> Vec<Axis> {
        let mut chosen = axes.to_vec();
        self.rng.shuffle(&mut chosen);
        chosen.truncate(self.pick(&[1, 2, 2, 2, 3]));
        chosen
    }
}

/// The element whose subscripts are these counters.
pub fn at(array: usize, axes: &[Axis]) -> Place {
    Place::element(array, axes.iter().map(Axis::index))
}

fn shape(axes: &[Axis]) -> Vec<Affine> {
    axes.iter().map(|axis| axis.extent.clone()).collect()
}
