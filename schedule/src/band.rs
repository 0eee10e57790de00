//! Asks isl's scheduler for permutable axes: skewed, shifted or embedded as the dependences need.

use super::*;
use polynest_model::text::Printer;
use polynest_sets::Tariff;
use std::rc::Rc;

/// Limits on what the scheduler gets. Its time grows steeply past them, and its budget does not
/// count the arithmetic on long numbers that it then spends that time in.
const MAX_DEPTH: usize = 5;
const MAX_COEFFICIENT: u64 = 8;
const MAX_UNKNOWNS: usize = 100;
const MAX_CONSTANT: i64 = 24;
/// Of one dependence. The scheduler eliminates a variable for each, which may square its rows.
const MAX_FACETS: usize = 24;

/// Large constants as parameters. That keeps isl's numbers short, and lets it shift by a size.
struct Sizes {
    first: usize,
    values: RefCell<Vec<i64>>,
}

impl Sizes {
    fn hide(&self, index: &Index) -> Index {
        let (size, mut values) = (index.constant().abs(), self.values.borrow_mut());
        if size <= MAX_CONSTANT {
            return index.clone();
        }
        let known = values.iter().position(|value| (value - size).abs() <= MAX_CONSTANT);
        let n = known.unwrap_or_else(|| {
            values.push(size);
            values.len() - 1
        });
        index + (Index::from(Var::Param(self.first + n)) - values[n]) * index.constant().signum()
    }

    fn symbols(&self) -> Vec<(Var, Index)> {
        (self.first..)
            .map(Var::Param)
            .zip(self.values.borrow().iter().map(|&value| value.into()))
            .collect()
    }
}

impl Planner<'_> {
    /// Forward axes of the work, each of which still varies in it.
    pub(crate) fn band(&self, work: &mut Work) -> Vec<Axis> {
        let live = |band: &[Axis], work: &Work| {
            band.iter()
                .map(|axis| work.restrict(axis))
                .filter(|axis| work.spans(axis))
                .collect::<Vec<_>>()
        };
        // A band stays forward in a subset, but one loop further in there may be a new one.
        let inherited = work.band.as_ref().map_or(Vec::new(), |band| live(band, work));
        let free = work.main().free.len();
        if inherited.len() >= free || work.band_depth == free {
            return inherited;
        }
        let band = self.source_band(work).unwrap_or_else(|| self.schedule(work));
        let found = live(&band, work);
        work.band_depth = free;
        if found.len() <= inherited.len() {
            return inherited;
        }
        work.band = Some(Rc::new(band));
        found
    }

    /// The source's own loops, if they are around every statement and permutable as they are.
    fn source_band(&self, work: &Work) -> Option<Vec<Axis>> {
        let axes = self.common_axes(work, &|axis| self.is_forward(work, axis));
        work.pieces.iter().all(|piece| piece.free.len() == axes.len()).then_some(axes)
    }

    /// Each piece is a statement for isl, over its free iterators. Counters are parameters.
    fn schedule(&self, work: &Work) -> Vec<Axis> {
        let is_split = |n: usize| {
            work.pieces[..n].iter().any(|other| other.statement == work.pieces[n].statement)
        };
        let is_steep = |index: &Index| index.part(Var::is_iter).magnitude() > MAX_COEFFICIENT;
        let is_hard =
            |piece: &work::Piece| piece.free.len() > MAX_DEPTH || piece.instances.has(&is_steep);
        let unknowns: usize = work.pieces.iter().map(|piece| piece.free.len() + 1).sum();
        if (0..work.pieces.len()).any(is_split)
            || work.pieces.iter().any(is_hard)
            || unknowns > MAX_UNKNOWNS
        {
            return Vec::new();
        }
        let unnamed = Scop::default();
        let sizes = Sizes { first: self.scop.params.len(), values: RefCell::default() };
        let text = |set: &Cond| {
            Printer(&unnamed)
                .cond(&set.map(&|index| sizes.hide(index)))
                .replace("==", "=")
                .replace("&&", "and")
        };
        let tuple = |n: usize, mark: &str| {
            let names: Vec<_> =
                work.pieces[n].free.iter().map(|entry| format!("i{}{mark}", entry.0)).collect();
            format!("S{n}[{}]", names.join(", "))
        };
        let (mut domains, mut relations, mut sets) = (Vec::new(), Vec::new(), Vec::new());
        for (n, piece) in work.pieces.iter().enumerate() {
            sets.push(
                piece
                    .instances
                    .map(&|index| piece.solved(index))
                    .filter(|member| member.mentions(&Var::is_iter)),
            );
            domains.push(format!("{} : {}", tuple(n, ""), text(&sets[n])));
        }
        let mut hard = Vec::new();
        for edge in self.ordered(work) {
            let (from, to) = (&work.pieces[edge.from], &work.pieces[edge.to]);
            let pairs = self.dependences[edge.dependence].pairs.substitute(&|var| match var {
                Var::Other(depth) => Some(to.iterators[depth].substitute(&Var::to_other)),
                _ => var.at(&from.iterators),
            });
            // Where each constraint is on a distance, the domains add nothing but solving time.
            let is_distance = |index: &Index| {
                index.terms().len() <= 2
                    && index.terms().iter().map(|term| term.1).sum::<i64>() == 0
                    && index.part(tree::is_uniform).is_zero()
            };
            let by_depth = |index: &Index| {
                (0..16)
                    .all(|d| index.coefficient(Var::Iter(d)) == -index.coefficient(Var::Other(d)))
            };
            let uniform = from.free.len() == to.free.len()
                && pairs.conjuncts().len() >= from.free.len()
                && !pairs.has(&|index| !is_distance(index) || !by_depth(index));
            let pairs = if uniform {
                pairs
            } else {
                pairs.and(&sets[edge.from]).and(sets[edge.to].substitute(&Var::to_other))
            };
            if !self.solver.afford(4 * pairs.size() + relations.len() / 8) {
                return Vec::new();
            }
            let relation =
                format!("{} -> {} : {}", tuple(edge.from, ""), tuple(edge.to, "'"), text(&pairs));
            if !relations.contains(&relation) {
                hard.extend((!uniform).then(|| relation.clone()));
                relations.push(relation);
            }
        }
        let symbols =
            (0..self.scop.params.len()).map(Var::Param).chain((0..work.depth).map(Var::Loop));
        let used = |var: &Var| {
            work.pieces.iter().any(|piece| piece.instances.uses(*var))
                || work.edges.iter().any(|e| self.dependences[e.dependence].pairs.uses(*var))
        };
        let symbols: Vec<_> = symbols
            .filter(used)
            .map(|var| (var, Index::from(var)))
            .chain(sizes.symbols())
            .map(|(var, value)| (Printer(&unnamed).var(var), value))
            .collect();
        let head = symbols.iter().map(|symbol| &symbol.0[..]).collect::<Vec<_>>().join(", ");
        let is_too_complex = |relation: &String| {
            let relation = format!("[{head}] -> {{ {relation} }}");
            let facets =
                self.solver.with_isl(Tariff::FACETS, |isl| polynest_isl::facets(isl, &relation));
            facets.is_none_or(|facets| facets > MAX_FACETS)
        };
        if hard.iter().any(is_too_complex) {
            return Vec::new();
        }
        let [domains, relations] =
            [domains, relations].map(|parts| format!("[{head}] -> {{ {} }}", parts.join("; ")));
        let statements: Vec<_> = work
            .pieces
            .iter()
            .enumerate()
            .map(|(n, piece)| (format!("S{n}"), piece.free.len()))
            .collect();
        let rows = self.solver.with_isl(Tariff::SCHEDULER, |isl| {
            match polynest_isl::outer_band(isl, &domains, &relations, &statements) {
                Err(polynest_isl::Error::Failed) => Ok(Vec::new()),
                result => result,
            }
        });
        let function = |piece: &work::Piece, row: &polynest_isl::Row| {
            let iterators = piece
                .free
                .iter()
                .zip(&row.iterators)
                .map(|(entry, &factor)| Index::iter(entry.0) * factor);
            let symbol = |name: &String| {
                &symbols.iter().find(|symbol| symbol.0 == *name).expect("isl keeps names").1
            };
            iterators
                .chain(row.params.iter().map(|(name, factor)| symbol(name) * *factor))
                .sum::<Index>()
                + row.constant
        };
        let axis = |rows: &Vec<_>| {
            work.pieces
                .iter()
                .zip(rows)
                .map(|(piece, row)| (piece.statement, function(piece, row)))
                .collect()
        };
        rows.unwrap_or_default()
            .iter()
            .map(axis)
            .filter(|axis| self.is_forward(work, axis))
            .collect()
    }
}
