//! Reduces a failing case by small edits to its tree. Every candidate is still a well-defined program.

use crate::affine::SIZES;
use crate::compare::Case;
use crate::exact::is_exact;
use crate::extents::Extents;
use crate::program::{
    Expression, Form, Holder, IndexType, Input, Layout, Loop, Operation, Place, Program, Statement,
    Variety,
};
use crate::visit::{Part, substitute, visit};

/// Keeps each edit after which the case still fails, until none is left or `attempts` are used up.
pub fn shrink(mut case: Case, mut attempts: usize, mut fails: impl FnMut(&Case) -> bool) -> Case {
    loop {
        let mut progressed = false;
        let (mut candidates, mut next) = (simpler_cases(&case), 0);
        while next < candidates.len() && attempts > 0 {
            attempts -= 1;
            if fails(&candidates[next]) {
                // The edits before this one have just failed, so go on from the same position.
                case = candidates.swap_remove(next);
                candidates = simpler_cases(&case);
                progressed = true;
            } else {
                next += 1;
            }
        }
        if !progressed {
            return case;
        }
    }
}

fn simpler_cases(case: &Case) -> Vec<Case> {
    let configurations = case.configuration.simplifications().into_iter();
    let mut cases: Vec<Case> =
        configurations.map(|configuration| Case { configuration, ..case.clone() }).collect();
    let programs = edit_one(&case.programs, |program| {
        let removed = (case.programs.len() > 1).then(Vec::new);
        removed
            .into_iter()
            .chain(simpler_programs(program).into_iter().map(|program| vec![program]))
            .collect()
    });
    cases.extend(programs.into_iter().map(|programs| Case { programs, ..case.clone() }));
    cases
}

fn simpler_programs(program: &Program) -> Vec<Program> {
    let with_inputs = |inputs: Vec<Input>| Program { inputs, ..program.clone() };
    let mut programs: Vec<Program> =
        program.inputs.iter().map(|input| with_inputs(vec![input.clone()])).collect();
    programs.extend(
        simpler_blocks(&program.body).into_iter().map(|body| Program { body, ..program.clone() }),
    );
    programs.push(Program { size_type: IndexType::Int, ..program.clone() });
    for class in 0..program.arrays.len() {
        let (mut flat, mut direct) = (program.clone(), program.clone());
        for array in (0..program.arrays.len()).filter(|&a| program.arrays[a].class == class) {
            flat.arrays[array].layout = Layout::Flat;
            direct.arrays[array].holder = Holder::Parameter;
        }
        programs.extend([flat, direct]);
    }
    if let [input] = program.inputs.as_slice() {
        programs.extend(simpler_inputs(input).into_iter().map(|input| with_inputs(vec![input])));
    }
    programs.retain(|candidate| {
        let extents = Extents::of(candidate);
        let is_valid = |input: &Input| {
            extents.admit(&input.sizes)
                && (!program.dialect.exact || is_exact(candidate, &input.sizes))
        };
        candidate != program && candidate.inputs.iter().all(is_valid)
    });
    programs
}

fn simpler_inputs(input: &Input) -> Vec<Input> {
    let mut inputs = vec![
        Input { overlap: None, ..input.clone() },
        Input { row_gap: 0, descending_rows: false, ..input.clone() },
        Input { variety: Variety::None, ..input.clone() },
        Input { extremes: 0, ..input.clone() },
    ];
    for size in 0..SIZES {
        let value = input.sizes[size];
        let mut smaller = vec![1, value / 2, value - value / 8 - 1, value - 1];
        smaller.retain(|smaller| (1..value).contains(smaller));
        smaller.dedup();
        inputs.extend(smaller.into_iter().map(|value| {
            let mut input = input.clone();
            input.sizes[size] = value;
            input
        }));
    }
    inputs
}

fn simpler_blocks(block: &[Statement]) -> Vec<Vec<Statement>> {
    edit_one(block, |statement| [vec![Vec::new()], replacements(statement)].concat())
}

/// Simpler sequences of statements to put in the place of one.
fn replacements(statement: &Statement) -> Vec<Vec<Statement>> {
    let mut blocks = Vec::new();
    let variants: Vec<Statement> = match statement {
        Statement::Loop(header, body) => {
            let mut first_iteration = body.clone();
            substitute(&mut first_iteration, header.variable(), &header.lower);
            blocks.push(first_iteration);
            let headers = [
                Loop { form: Form::Counted, ..header.clone() },
                Loop { second_counter: None, ..header.clone() },
                Loop { step: 1, ..header.clone() },
                Loop { reversed: false, ..header.clone() },
                Loop { band: None, ..header.clone() },
                Loop { index_type: IndexType::Int, ..header.clone() },
            ];
            let bodies =
                simpler_blocks(body).into_iter().map(|body| Statement::Loop(header.clone(), body));
            bodies.chain(headers.map(|header| Statement::Loop(header, body.clone()))).collect()
        }
        Statement::If(condition, then, otherwise) => {
            blocks.extend(
                [then.clone(), otherwise.clone()].into_iter().filter(|branch| !branch.is_empty()),
            );
            let thens = simpler_blocks(then).into_iter().map(|then| (then, otherwise.clone()));
            let branches = thens.chain(
                simpler_blocks(otherwise).into_iter().map(|otherwise| (then.clone(), otherwise)),
            );
            branches
                .map(|(then, otherwise)| Statement::If(condition.clone(), then, otherwise))
                .collect()
        }
        Statement::Switch(value, cases) if cases.len() > 1 => {
            let (front, back) = cases.split_at(cases.len() / 2);
            [front, back].map(|half| Statement::Switch(value.clone(), half.to_vec())).to_vec()
        }
        Statement::Switch(_, cases) => return cases.clone(),
        Statement::Window(window, body) => {
            blocks.push(body.clone());
            let bodies = simpler_blocks(body).into_iter();
            bodies.map(|body| Statement::Window(window.clone(), body)).collect()
        }
        Statement::Assign(place, ty, value) => {
            let mut untwisted = vec![statement.clone()];
            visit(&mut untwisted, &mut |part| {
                if let Part::Place(Place::Element(_, subscripts)) = part {
                    subscripts.iter_mut().for_each(|subscript| subscript.twist = None);
                }
            });
            let values = simpler_values(value).into_iter();
            values
                .map(|value| Statement::Assign(place.clone(), *ty, value))
                .chain(untwisted)
                .collect()
        }
        Statement::Swap(..)
        | Statement::Break
        | Statement::Return
        | Statement::Observe(_)
        | Statement::Move { .. }
        | Statement::Bind { .. }
        | Statement::SetField { .. } => Vec::new(),
    };
    blocks.extend(variants.into_iter().map(|variant| vec![variant]));
    blocks
}

fn simpler_values(value: &Expression) -> Vec<Expression> {
    let mut values = if matches!(value, Expression::Constant(_)) {
        Vec::new()
    } else {
        vec![Expression::Constant(3)]
    };
    if let Expression::Apply(operation, operands) = value {
        // An operand of another type may use operations that this type lacks.
        if !matches!(operation, Operation::Via(_)) {
            values.extend(operands.iter().cloned());
        }
        let edited = edit_one(operands, |operand| {
            simpler_values(operand).into_iter().map(|value| vec![value]).collect()
        });
        values.extend(edited.into_iter().map(|operands| operation.of(operands)));
    }
    values
}

/// Every list that results from putting one of an item's replacements in its place.
fn edit_one<T: Clone>(items: &[T], replacements: impl Fn(&T) -> Vec<Vec<T>>) -> Vec<Vec<T>> {
    let edits = items
        .iter()
        .enumerate()
        .flat_map(|(at, item)| replacements(item).into_iter().map(move |new| (at, new)));
    edits.map(|(at, new)| [&items[..at], &new, &items[at + 1..]].concat()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::configuration::Configuration;
    use crate::{generate, source};

    fn case(seeds: std::ops::Range<u64>) -> Case {
        Case {
            configuration: Configuration::random(seeds.start),
            programs: seeds.map(generate).collect(),
        }
    }

    fn has_square_root(case: &Case) -> bool {
        source(&case.programs).contains("__builtin_sqrt")
    }

    #[test]
    fn only_the_cause_is_left() {
        let cases: Vec<Case> =
            (0..100).map(|seed| case(seed..seed + 2)).filter(has_square_root).take(4).collect();
        assert_eq!(cases.len(), 4);
        for case in cases {
            let small = shrink(case, usize::MAX, has_square_root);
            assert_eq!(small.configuration.simplifications(), []);
            let [program] = small.programs.as_slice() else {
                panic!("{} programs are left", small.programs.len())
            };
            assert_eq!(program.inputs.len(), 1);
            let [Statement::Assign(_, _, value)] = program.body.as_slice() else {
                panic!("{}", source(&small.programs))
            };
            assert_eq!(*value, Operation::Sqrt.of([Expression::Constant(3)]));
        }
    }

    #[test]
    fn sizes_shrink_to_the_threshold() {
        let is_large =
            |case: &Case| case.programs[0].inputs.iter().any(|input| input.sizes[0] >= 13);
        let small = shrink(case(1..2), usize::MAX, is_large);
        assert_eq!(small.programs[0].inputs[0].sizes[0], 13);
    }

    #[test]
    fn attempts_are_limited() {
        let mut attempts = 0;
        shrink(case(0..3), 5, |_| {
            attempts += 1;
            true
        });
        assert_eq!(attempts, 5);
    }
}
