//! Which cells a loop can reach by walking along a row, with a pointer or an iterator.

use crate::program::{Form, Loop, Place, Statement};
use crate::visit::{Part, visit};

/// The cells that advance by one in each iteration. None belongs to an array that the body both
/// writes and mentions in another way, since Rust would not lend it twice.
pub fn walked_cells(header: &Loop, body: &[Statement]) -> Vec<Place> {
    let targets = body.iter().map(|statement| match statement {
        Statement::Assign(place, ..) => Some(place),
        _ => None,
    });
    let (Form::Walking, Some(targets)) = (&header.form, targets.collect::<Option<Vec<_>>>()) else {
        return Vec::new();
    };
    // Each array, with the cell or `None` for a field.
    let mut mentions: Vec<(usize, Option<Place>)> = Vec::new();
    visit(&mut body.to_vec(), &mut |part| {
        let mention = match part {
            Part::Place(place @ &mut Place::Element(array, _)) => (array, Some(place.clone())),
            Part::Field(field) => (field.slot.array, None),
            _ => return,
        };
        if !mentions.contains(&mention) {
            mentions.push(mention);
        }
    });
    let can_be_lent = |array: usize| {
        mentions.iter().filter(|(other, _)| *other == array).count() == 1
            || !targets
                .iter()
                .any(|target| matches!(target, Place::Element(other, _) if *other == array))
    };
    let cells = mentions.iter().filter(|(array, _)| can_be_lent(*array)).flat_map(|(_, cell)| cell);
    cells.filter(|cell| advances_by_one(cell, header)).take(4).cloned().collect()
}

/// Where a walked cell is in the first iteration.
pub fn first_cell(cell: &Place, header: &Loop) -> Place {
    let mut first = cell.clone();
    if let Place::Element(_, subscripts) = &mut first {
        for subscript in subscripts {
            subscript.index = subscript.index.substitute(header.variable(), &header.lower);
        }
    }
    first
}

fn advances_by_one(cell: &Place, header: &Loop) -> bool {
    let Place::Element(_, subscripts) = cell else { return false };
    subscripts.iter().rev().enumerate().all(|(from_end, subscript)| {
        subscript.twist.is_none()
            && subscript.index.coefficient(header.variable()) == i64::from(from_end == 0)
    })
}
