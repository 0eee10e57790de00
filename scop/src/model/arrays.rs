//! Groups the cells that a nest touches into arrays.

use super::*;
use polynest_llvm::Kind;

/// The offset of `dim[0].sm` in the `CFI_cdesc_t` of flang.
const FIRST_STRIDE: i64 = 40;

/// The cells of one array have the same root, up to the row, and the same size.
#[derive(PartialEq, Clone)]
struct Key(Root, i64, Option<i64>);

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn find_arrays(&mut self) -> Build<'m, ()> {
        let mut cells: Vec<CellId> =
            self.writes.iter().map(|write| write.0).chain(self.reads.iter().copied()).collect();
        cells.sort();
        let mut groups: Vec<(Key, Vec<CellId>)> = Vec::new();
        for &cell in &cells {
            let key = self.key(cell, &cells);
            match groups.iter_mut().find(|group| group.0 == key) {
                Some(group) => group.1.push(cell),
                None => groups.push((key, vec![cell])),
            }
        }
        groups.iter().try_for_each(|(key, cells)| self.add_array(&key.0, cells))
    }

    fn key(&self, cell: CellId, all: &[CellId]) -> Key {
        let Cell { root, offset, ty, .. } = &self.trace.cells[cell];
        let all = || all.iter().map(|&other| &self.trace.cells[other]);
        if let Root::Row(table, at) = root {
            let tables = all().filter_map(|other| match &other.root {
                Root::Row(same, at) if same == table => Some(at.content()),
                _ => None,
            });
            let stride = Some(tables.fold(0, gcd)).filter(|&stride| stride != 0).unwrap_or(8);
            let field = Index::from(Var::Row) * stride + at.constant().rem_euclid(stride);
            return Key(Root::Row(*table, field), ty.bytes(), None);
        }
        // The fields of a structure are cells of their own, so that others may lie between them.
        let mut same = all().filter(|other| other.root == *root && other.ty.bytes() == ty.bytes());
        let is_field = same.all(|other| other.offset.as_constant().is_some());
        Key(root.clone(), ty.bytes(), is_field.then_some(offset.constant()))
    }

    pub(super) fn add_array(&mut self, root: &Root, cells: &[CellId]) -> Build<'m, ()> {
        let id = self.scop().arrays.len();
        let types = cells.iter().map(|&cell| self.trace.cells[cell].ty);
        let mut element = types.min_by_key(|ty| !ty.is_float()).expect("an array has a cell");
        let (name, base, strides, subscripts) = match root {
            Root::Temporary(_, rank) => {
                // In memory, LLVM packs the bits of a vector of `i1`, but gives a scalar a byte.
                if let Scalar::Int(_) = element {
                    element = Scalar::Int((element.bytes() * 8) as _);
                }
                let subscripts = vec![(0..*rank).map(Index::iter).collect(); cells.len()];
                (format!("t{id}"), Base::Temporary, Vec::new(), subscripts)
            }
            Root::Result(number) => (
                format!("result{number}"),
                Base::Result(*number),
                Vec::new(),
                vec![Vec::new(); cells.len()],
            ),
            Root::Fixed(pointer) | Root::Row(pointer, _) => {
                let name = self.invariants.name(*pointer).unwrap_or_else(|| format!("array{id}"));
                let written =
                    cells.iter().find(|&&cell| self.writes.iter().any(|write| write.0 == cell));
                let (start, mut strides, mut subscripts) =
                    match (self.delinearize(cells, element.bytes()), written) {
                        (Some(layout), _) => layout,
                        (None, None) => (
                            Index::default(),
                            vec![1.into()],
                            cells
                                .iter()
                                .map(|&c| vec![self.trace.cells[c].offset.clone()])
                                .collect(),
                        ),
                        (None, Some(&cell)) => {
                            let reason = Reason::WriteAddress(format!("'{name}'"));
                            return Err(Decline { reason, at: self.trace.cells[cell].source });
                        }
                    };
                if subscripts.iter().all(|s| s.last().is_some_and(Index::is_zero)) {
                    if strides.iter().any(|stride| self.is_versioned(stride, element)) {
                        return Err(Reason::Strided(format!("'{name}'")).into());
                    }
                    if let Some(first) =
                        strides.iter().position(|stride| self.is_first_of_descriptor(stride))
                    {
                        let contiguous = Cond::equal(strides.remove(first), element.bytes());
                        self.assume(format!("'{name}' is contiguous"), contiguous)?;
                        for subscripts in &mut subscripts {
                            subscripts.pop();
                            subscripts[first..].rotate_left(1);
                        }
                    }
                }
                let base = match root {
                    Root::Row(_, field) => {
                        let stride = field.coefficient(Var::Row);
                        strides.insert(0, stride.into());
                        for (&cell, subscripts) in cells.iter().zip(&mut subscripts) {
                            let Root::Row(_, at) = &self.trace.cells[cell].root else {
                                unreachable!("cells share their key")
                            };
                            let row = (at - field.constant()).div_exact(stride);
                            subscripts
                                .insert(0, row.ok_or_else(|| Reason::Layout(format!("'{name}'")))?);
                        }
                        Base::Rows(*pointer, field.constant().into(), start)
                    }
                    _ => Base::Pointer(*pointer, start),
                };
                let taken = self.scop().arrays.iter().any(|array| array.name == name);
                (if taken { format!("{name}_{id}") } else { name }, base, strides, subscripts)
            }
        };
        let stated = cells.iter().filter_map(|&cell| self.stated_alignment(cell));
        let alignment = stated.fold(element.bytes(), i64::min);
        self.scop().arrays.push(Array { name, element, base, strides, alignment });
        self.accesses.extend(
            cells
                .iter()
                .zip(subscripts)
                .map(|(&cell, subscripts)| (cell, Access::new(id, subscripts))),
        );
        Ok(())
    }

    /// The alignment that the source states for an access. Fortran's assignments state none.
    fn stated_alignment(&self, cell: CellId) -> Option<i64> {
        let source = self.trace.cells[cell].source?;
        let is_call = matches!(self.source.analyses.kind(source), Kind::Call { .. });
        source.alignment().filter(|_| !is_call)
    }

    /// Whether the program compares a stride with the element size, as flang does to pick between
    /// two versions of a loop. The version with unit strides is a nest of its own.
    fn is_versioned(&self, stride: &Index, element: Scalar) -> bool {
        let (invariants, analyses) = (&self.invariants, self.source.analyses);
        let is_test = |user: polynest_llvm::Value<'m>| match analyses.kind(user) {
            Kind::Apply(Operator::ICmp(Predicate::Eq | Predicate::Ne), _, args) => {
                let size = element.bytes() as u64;
                matches!(analyses.kind(args[1]), Kind::Constant(bits) if bits == size)
            }
            _ => false,
        };
        let is_tested = |var| {
            let Var::Param(param) = var else { return false };
            let input = invariants.input_value(invariants.scop.params[param].value);
            input.is_some_and(|input| input.users().into_iter().any(is_test))
        };
        stride.content() == 1 && stride.mentions(&is_tested)
    }

    /// Whether a stride is read from where Fortran's array descriptors keep that of the first dimension.
    fn is_first_of_descriptor(&self, stride: &Index) -> bool {
        let ([(monomial, 1)], 0) = (stride.terms(), stride.constant()) else { return false };
        let [Atom::Var(Var::Param(param))] = monomial[..] else { return false };
        let (exprs, kind) = (&self.invariants.scop.exprs, |value| self.source.analyses.kind(value));
        let value = self.invariants.scop.params[param].value;
        let offset = match self.invariants.input_value(value).map(kind) {
            Some(Kind::Load(pointer)) => {
                self.source.analyses.constant_offset(pointer).map(|found| found.1)
            }
            _ if exprs[value].op == Op::Peek => match exprs[exprs[value].args[0]].args[..] {
                [_, bytes] if let Op::Constant(bytes) = exprs[bytes].op => Some(bytes as i64),
                _ => None,
            },
            _ => None,
        };
        offset == Some(FIRST_STRIDE) && exprs[value].ty == Scalar::INDEX
    }
}
