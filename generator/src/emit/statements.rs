//! Blocks and the statements in them.

use super::Printer;
use super::walking::walked_cells;
use crate::program::{Expression, LABELS, Loop, Member, Operation, Place, Statement, Type, Window};

const COUNTER_NAMES: &[u8] = b"ijkluvwxyz";

impl<'a> Printer<'a> {
    pub(super) fn block(&mut self, block: &'a [Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        let syntax = self.syntax;
        let last_line = match statement {
            Statement::Loop(header, body) => {
                return self.in_loop(header, body, |printer| printer.block(body));
            }
            Statement::Window(window, body) => return self.window(window, body),
            Statement::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                self.open(&format!("if ({condition}) {{"), then);
                if !otherwise.is_empty() {
                    self.open("} else {", otherwise);
                }
                "}".to_owned()
            }
            Statement::Break => "break;".to_owned(),
            Statement::Return => "return;".to_owned(),
            Statement::Switch(value, cases) => {
                let value = self.value(value, Type::I32);
                self.line(&syntax.open_switch(&value, cases.len()));
                for (number, case) in cases.iter().enumerate() {
                    let (open, close) = syntax.case(number, number + 1 == cases.len());
                    self.open(&open, case);
                    self.line(close);
                }
                "}".to_owned()
            }
            Statement::Assign(place, ty, value) => {
                let value =
                    syntax.convert(self.value(value, *ty), *ty, self.program.type_of(place));
                format!("{} = {value};", self.place(place))
            }
            Statement::SetField { field, value, aliased } => {
                let value = self.natural(value);
                let value = match field.member {
                    Member::Label => format!("({} + {value}) % {LABELS}", self.field(field, false)),
                    _ => self.at_most_extent(value, field.slot.array),
                };
                format!("{} = {value};", self.field(field, *aliased))
            }
            _ => syntax.effect(self, statement),
        };
        self.line(&last_line);
    }

    /// Whether the loop has an iteration.
    pub(super) fn runs(&mut self, header: &Loop) -> String {
        self.comparison(&(&header.upper - &header.lower), ">")
    }

    /// The ends of a loop, with a scalar added to both.
    pub(super) fn offset_ends(&mut self, header: &Loop, scalar: usize) -> [String; 2] {
        [&header.lower, &header.upper].map(|end| {
            let sum =
                Operation::Add.of([Place::Scalar(scalar).read(), Expression::Index(end.clone())]);
            self.value(&sum, self.program.scalars[scalar])
        })
    }

    fn open(&mut self, line: &str, block: &'a [Statement]) {
        self.line(line);
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    fn in_loop(
        &mut self,
        header: &'a Loop,
        body: &[Statement],
        print_body: impl FnOnce(&mut Self),
    ) {
        let name = char::from(COUNTER_NAMES[self.counters.len()]);
        self.counters.insert(header.counter, (name, header.index_type));
        let walked = walked_cells(header, body);
        let second = header
            .second_counter
            .map(|second| (self.place(&Place::Scalar(second.scalar)), second.step));
        if let Some((second, _)) = &second {
            self.line(&format!("{second} = 0;"));
        }
        let close = self.syntax.open_loop(self, header, &walked, body);
        (self.walked, self.depth) = (walked, self.depth + 1);
        self.loops.push(header);
        print_body(self);
        if let Some((second, step)) = second {
            self.line(&format!("{second} += {step};"));
        }
        self.loops.pop();
        (self.walked, self.depth) = (Vec::new(), self.depth - 1);
        self.counters.remove(&header.counter);
        self.line(close);
    }

    fn window(&mut self, window: &'a Window, body: &'a [Statement]) {
        let Some(declaration) = self.syntax.declare_table(self, window) else {
            return self.block(body);
        };
        if window.rows.upper.is_constant() {
            self.line(&declaration);
        } else {
            // Inside a loop, allocating it would keep the optimizer from looking at the nest.
            self.text.insert_str(0, &format!("  {declaration}\n"));
        }
        self.in_loop(&window.rows, &[], |printer| {
            let entry = printer.table_entry(window, &window.rows.variable().into());
            let row = printer.syntax.rest_of_row(printer, &window.row_start(), false);
            printer.line(&format!("{entry} = {row};"));
        });
        self.windows.push((window, self.loops.len()));
        self.block(body);
        self.windows.pop();
    }
}
