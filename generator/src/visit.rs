//! Walks over a program's tree.

use crate::affine::{Affine, Variable};
use crate::program::{
    Condition, Expression, Field, Form, Loop, Place, Slot, Statement, Subscript, Twist,
};

pub enum Part<'a> {
    Affine(&'a mut Affine),
    Place(&'a mut Place),
    Field(&'a mut Field),
}

/// A statement, and where it stands.
pub struct Site<'a> {
    pub statement: &'a Statement,
    /// The loops around it, outermost first.
    pub loops: Vec<&'a Loop>,
    /// For each statement around it, that statement's position and which of its blocks to enter.
    path: Vec<(usize, usize)>,
    position: usize,
}

impl Site<'_> {
    /// Puts other statements in the place of this one, in a copy of the block that it was found in.
    pub fn replace(&self, mut block: &mut Vec<Statement>, new: Vec<Statement>) {
        for &(position, inner) in &self.path {
            block = block[position].blocks_mut().swap_remove(inner);
        }
        block.splice(self.position..=self.position, new);
    }
}

/// Every statement, at any depth.
pub fn sites(block: &[Statement]) -> Vec<Site<'_>> {
    let mut all = Vec::new();
    for (position, statement) in block.iter().enumerate() {
        all.push(Site { statement, loops: Vec::new(), path: Vec::new(), position });
        for (inner, block) in statement.blocks().into_iter().enumerate() {
            for mut site in sites(block) {
                site.path.insert(0, (position, inner));
                if let Statement::Loop(header, _) = statement {
                    site.loops.insert(0, header);
                }
                all.push(site);
            }
        }
    }
    all
}

/// The array and the subscripts of each element that the block mentions.
pub fn elements(block: &[Statement]) -> Vec<(usize, Vec<Subscript>)> {
    let mut elements = Vec::new();
    visit(&mut block.to_vec(), &mut |part| {
        if let Part::Place(Place::Element(array, subscripts)) = part {
            elements.push((*array, subscripts.clone()));
        }
    });
    elements
}

/// Puts a value in the place of a counter.
pub fn substitute(block: &mut [Statement], counter: Variable, value: &Affine) {
    visit(block, &mut |part| {
        if let Part::Affine(affine) = part {
            *affine = affine.substitute(counter, value);
        }
    });
}

/// Calls `found` on each part of the block, and then on the parts within that part.
pub fn visit(block: &mut [Statement], found: &mut dyn FnMut(Part)) {
    for statement in block {
        match statement {
            Statement::Loop(header, _) => visit_header(header, found),
            Statement::If(condition, ..) => visit_condition(condition, found),
            Statement::Bind { spare: value, .. } => found(Part::Affine(value)),
            Statement::Switch(value, _) | Statement::Observe(value) => visit_value(value, found),
            Statement::Assign(place, _, value) => {
                visit_place(place, found);
                visit_value(value, found);
            }
            Statement::Swap(..) | Statement::Break | Statement::Return => {}
            Statement::Move { to, from, .. } => {
                visit_slot(to, found);
                visit_slot(from, found);
            }
            Statement::SetField { field, value, .. } => {
                visit_field(field, found);
                found(Part::Affine(value));
            }
            Statement::Window(window, _) => {
                visit_header(&mut window.rows, found);
                found(Part::Affine(&mut window.first));
            }
        }
        statement.blocks_mut().into_iter().for_each(|block| visit(block, found));
    }
}

fn visit_header(header: &mut Loop, found: &mut dyn FnMut(Part)) {
    let band = header.band.iter_mut().flat_map(|(lower, upper)| [lower, upper]);
    band.chain([&mut header.lower, &mut header.upper]).for_each(|end| found(Part::Affine(end)));
    if let Form::Limited(field) = &mut header.form {
        visit_field(field, found);
    }
}

fn visit_condition(condition: &mut Condition, found: &mut dyn FnMut(Part)) {
    match condition {
        Condition::NonNegative(value)
        | Condition::Zero(value)
        | Condition::Even(value)
        | Condition::NonZero(value)
        | Condition::Congruent { value, .. } => found(Part::Affine(value)),
        Condition::Less(_, left, right) => {
            visit_value(left, found);
            visit_value(right, found);
        }
        Condition::Not(inner) => visit_condition(inner, found),
        Condition::Joined(_, parts) => {
            parts.iter_mut().for_each(|part| visit_condition(part, found))
        }
    }
}

fn visit_value(value: &mut Expression, found: &mut dyn FnMut(Part)) {
    match value {
        Expression::Constant(_) => {}
        Expression::Index(index) => found(Part::Affine(index)),
        Expression::Quotient(dividend, divisor) => {
            found(Part::Affine(dividend));
            found(Part::Affine(divisor));
        }
        Expression::FieldQuotient { dividend, field, unit } => {
            found(Part::Affine(dividend));
            visit_field(field, found);
            found(Part::Affine(unit));
        }
        Expression::Read(place) => visit_place(place, found),
        Expression::Field(field) => visit_field(field, found),
        Expression::Apply(_, operands) => {
            operands.iter_mut().for_each(|operand| visit_value(operand, found))
        }
    }
}

fn visit_place(place: &mut Place, found: &mut dyn FnMut(Part)) {
    found(Part::Place(place));
    let Place::Element(_, subscripts) = place else { return };
    for subscript in subscripts {
        found(Part::Affine(&mut subscript.index));
        if let Some(Twist::Label(field)) = &mut subscript.twist {
            visit_field(field, found);
        }
    }
}

fn visit_field(field: &mut Field, found: &mut dyn FnMut(Part)) {
    found(Part::Field(field));
    visit_slot(&mut field.slot, found);
}

fn visit_slot(slot: &mut Slot, found: &mut dyn FnMut(Part)) {
    if let Some(row) = &mut slot.row {
        found(Part::Affine(row));
    }
}

impl Statement {
    pub fn blocks(&self) -> Vec<&Vec<Statement>> {
        match self {
            Statement::Loop(_, body) | Statement::Window(_, body) => vec![body],
            Statement::If(_, then, otherwise) => vec![then, otherwise],
            Statement::Switch(_, cases) => cases.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        match self {
            Statement::Loop(_, body) | Statement::Window(_, body) => vec![body],
            Statement::If(_, then, otherwise) => vec![then, otherwise],
            Statement::Switch(_, cases) => cases.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}
