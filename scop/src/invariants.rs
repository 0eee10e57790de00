//! The values that are fixed while a nest runs: inputs, parameters, and their names.

use polynest_llvm::{Function, Value};
use polynest_model::*;
use rustc_hash::FxHashMap;
use std::collections::HashMap;

/// Sizes and strides stay below this, so that loop bounds made from them cannot overflow.
pub const MAX_SIZE: i64 = 1 << 40;
/// Two pointers may lie much further apart, and still be compared.
const MAX_DISTANCE: i64 = 1 << 59;
/// A counter starts at a sum of a few sizes, and no program has the time to take it much further.
const MAX_COUNTER: i64 = 1 << 44;

pub struct Invariants<'a, 'm> {
    /// Only its expressions, inputs and parameters are filled in.
    pub scop: Scop,
    pub inputs: Vec<Value<'m>>,
    params: FxHashMap<ExprId, usize>,
    labels: FxHashMap<ExprId, String>,
    /// For a load ahead of the nest, the pointer that it was read through.
    owners: FxHashMap<ExprId, ExprId>,
    /// A number for each call that allocates.
    allocations: FxHashMap<Value<'m>, usize>,
    names: &'a HashMap<Value<'m>, String>,
}

impl<'a, 'm> Invariants<'a, 'm> {
    pub fn new(names: &'a HashMap<Value<'m>, String>) -> Self {
        let (scop, inputs, params, labels, owners, allocations) = Default::default();
        Invariants { scop, inputs, params, labels, owners, allocations, names }
    }

    pub fn input(&mut self, value: Value<'m>, ty: Scalar) -> ExprId {
        let position = self.inputs.iter().position(|&input| input == value).unwrap_or_else(|| {
            self.inputs.push(value);
            self.scop.inputs.push(ty);
            self.inputs.len() - 1
        });
        let input = self.scop.exprs.add(Op::Input(position), Vec::new(), ty);
        self.label(input, value);
        input
    }

    /// Notes the source name of an expression, if `value` has one.
    pub fn label(&mut self, expr: ExprId, value: Value<'m>) {
        let global =
            || Some(value.name()).filter(|name| value.block().is_none() && !name.is_empty());
        let argument = || value.argument_position().map(|n| format!("arg{}", n + 1));
        if let Some(name) = self.names.get(&value).cloned().or_else(global).or_else(argument) {
            self.labels.entry(expr).or_insert(name);
        }
    }

    /// Names a load after the object that it reads, and its member if debug information has that.
    pub fn label_load(&mut self, load: ExprId, object: ExprId, offset: &Index, host: Function<'m>) {
        self.owners.insert(load, object);
        let member = || {
            let argument =
                self.input_value(object).filter(|value| self.names.contains_key(value))?;
            let member = host.member_name(argument, offset.as_constant()?.try_into().ok()?)?;
            match &self.names[&argument][..] {
                // The insides of the standard libraries' containers.
                _ if member.starts_with('_') || member == "buf" => None,
                "this" => Some(member),
                object => Some(format!("{object}.{member}")),
            }
        };
        if let Some(name) = member() {
            let is_free = self.scop.params.iter().all(|other| other.name != name);
            if let Some(&param) = self.params.get(&load).filter(|_| is_free) {
                self.scop.params[param].name = name.clone();
            }
            self.labels.entry(load).or_insert(name);
        }
    }

    /// The source name of an expression, or of the object that it was loaded from.
    pub fn name(&self, expr: ExprId) -> Option<String> {
        let Expr { op, args, .. } = &self.scop.exprs[expr];
        self.labels.get(&expr).cloned().or_else(|| match op {
            Op::Param(param) => self.name(self.scop.params[*param].value),
            Op::Peek | Op::Apply(Operator::Offset, _) => self.name(args[0]),
            _ => self.name(*self.owners.get(&expr)?),
        })
    }

    /// How a message refers to what a pointer points to.
    pub fn describe(&self, pointer: ExprId) -> String {
        self.name(pointer).map_or("an array".into(), |name| format!("'{name}'"))
    }

    /// The parameter that holds an expression's value.
    pub fn param(&mut self, expr: ExprId) -> usize {
        if let Op::Param(param) = self.scop.exprs[expr].op {
            return param;
        }
        if let Some(&param) = self.params.get(&expr) {
            return param;
        }
        let param = self.scop.params.len();
        let name = match self.labels.get(&expr) {
            Some(name) if self.scop.params.iter().all(|other| other.name != *name) => name.clone(),
            _ => format!("p{param}"),
        };
        self.scop.params.push(Param { name, value: expr, defined: Cond::TRUE, after: 0 });
        self.params.insert(expr, param);
        param
    }

    /// An expression's signed value, or the address in a pointer.
    pub fn index(&mut self, expr: ExprId) -> Index {
        match self.scop.exprs[expr] {
            Expr { op: Op::Constant(bits), ty, .. } => sign_extend(bits as i64, ty.bits()).into(),
            _ => Var::Param(self.param(expr)).into(),
        }
    }

    /// The same, with the bits of a floating-point number taken for an integer.
    pub fn bits(&mut self, expr: ExprId) -> Index {
        let ty = self.scop.exprs[expr].ty;
        if !ty.is_float() {
            return self.index(expr);
        }
        let bits = self.scop.exprs.apply(Operator::BitCast, vec![expr], Scalar::Int(ty.bits()));
        self.index(bits)
    }

    /// The memory that a call allocates.
    pub fn allocation(&mut self, call: Value<'m>, bytes: ExprId) -> ExprId {
        let next = self.allocations.len();
        let site = *self.allocations.entry(call).or_insert(next);
        self.scop.exprs.add(Op::Allocation(site), vec![bytes], Scalar::Pointer)
    }

    pub fn of_index(&mut self, index: &Index, ty: Scalar) -> ExprId {
        match index.as_constant() {
            Some(constant) => self.scop.exprs.constant(constant as u64, ty),
            None => self.scop.exprs.add(Op::Index(index.clone()), Vec::new(), ty),
        }
    }

    pub fn offset(&mut self, pointer: ExprId, bytes: &Index) -> ExprId {
        if bytes.is_zero() {
            return pointer;
        }
        let bytes = self.of_index(bytes, Scalar::INDEX);
        self.scop.exprs.apply(Operator::Offset, vec![pointer, bytes], Scalar::Pointer)
    }

    pub fn peek(&mut self, pointer: ExprId, bytes: &Index, ty: Scalar) -> ExprId {
        let address = self.offset(pointer, bytes);
        self.scop.exprs.add(Op::Peek, vec![address], ty)
    }

    /// The distance in bytes from one pointer to another.
    pub fn distance(&mut self, from: ExprId, to: ExprId) -> ExprId {
        let exprs = &mut self.scop.exprs;
        let args = [to, from].map(|p| exprs.apply(Operator::PtrToInt, vec![p], Scalar::INDEX));
        exprs.apply(Operator::Sub, args.into(), Scalar::INDEX)
    }

    /// The largest magnitude of a parameter: by its width, or else by the guard's range check.
    pub fn limit(&self, param: usize) -> i64 {
        match self.param_type(param).bits() {
            64 if self.is_distance(param) => MAX_DISTANCE,
            64 => MAX_SIZE,
            bits => 1 << (bits - 1),
        }
    }

    /// The largest magnitude of a polynomial whose parameters are within their limits.
    pub fn bound(&self, index: &Index) -> f64 {
        index.bound(&|var| match var {
            Var::Param(param) => self.limit(param) as f64,
            _ => MAX_COUNTER as f64,
        })
    }

    fn is_distance(&self, param: usize) -> bool {
        let Expr { op, args, .. } = &self.scop.exprs[self.scop.params[param].value];
        let is_address =
            |&arg: &ExprId| matches!(self.scop.exprs[arg].op, Op::Apply(Operator::PtrToInt, _));
        matches!(op, Op::Apply(Operator::Sub, _)) && args.iter().all(is_address)
    }

    /// A parameter for a truncated quotient. Computing it never traps, so it means something only
    /// where the divisor is positive.
    pub fn quotient(&mut self, dividend: &Index, divisor: &Index) -> Index {
        let args = vec![
            self.of_index(dividend, Scalar::INDEX),
            self.of_index(&divisor.greatest(&1.into()), Scalar::INDEX),
            self.scop.exprs.constant(1, Scalar::BOOL),
        ];
        let quotient = self.scop.exprs.apply(Operator::SDiv, args, Scalar::INDEX);
        self.index(quotient)
    }

    /// Replaces the products of parameters in a polynomial by one new parameter.
    pub fn linearize(&mut self, index: &Index) -> Index {
        let fixed = index - index.part(|var| !var.is_param());
        let products = fixed.terms().iter().filter(|term| term.0.len() > 1).cloned();
        let products = Index::from_terms(products, 0);
        let Some(first) = products.terms().first() else { return index.clone() };
        let scale = products.content() * first.1.signum();
        let primitive = products.div_exact(scale).expect("the content divides");
        let value = self.of_index(&primitive, Scalar::INDEX);
        index - products + self.index(value) * scale
    }

    /// Undoes [`Self::linearize`].
    pub fn expand(&self, index: &Index) -> Index {
        index.substitute(&|var| {
            let Var::Param(param) = var else { return None };
            match &self.scop.exprs[self.scop.params[param].value].op {
                Op::Index(value) => Some(value.clone()),
                _ => None,
            }
        })
    }

    pub fn param_type(&self, param: usize) -> Scalar {
        self.scop.exprs[self.scop.params[param].value].ty
    }

    /// The IR value behind a pointer that was passed in.
    pub fn input_value(&self, expr: ExprId) -> Option<Value<'m>> {
        match self.scop.exprs[expr].op {
            Op::Input(input) => Some(self.inputs[input]),
            _ => None,
        }
    }
}

pub fn sign_extend(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}
