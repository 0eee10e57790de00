//! Which independent groups of statements run together.
//!
//! Each strongly connected component could have its own nest. Neighbours stay together if they
//! pass a temporary, stream the same data, or update the same cells: in one register tile if that
//! costs nothing, and else in the same cache tiles.

use super::*;
use crate::axes::single_iterator;
use crate::work::Piece;

/// Rows of a matrix that are still in the cache when the next statement wants them.
const SHARED_ROWS: i64 = 16;
/// The most cells of a temporary that are live at once, and the most along each of its last two axes.
const TEMPORARY_CELLS: f64 = 129_024.0;
const TEMPORARY_TILE: [f64; 2] = [256.0, 504.0];

impl Planner<'_> {
    pub(crate) fn distribute(&self, work: Work, groups: Vec<Vec<usize>>) -> Planned {
        self.cluster(work, groups, if self.tuning.no_fusion { 2 } else { 0 })
    }

    /// At level zero any tie joins groups. At a higher one only temporaries of that many dimensions
    /// do, and at level one a matrix that one loop streams.
    fn cluster(&self, work: Work, groups: Vec<Vec<usize>>, level: usize) -> Planned {
        let mut clusters: Vec<Vec<usize>> = Vec::new();
        for group in groups {
            let passes = |cluster: &Vec<usize>| {
                self.passed(&work, cluster, &group).iter().any(|&rank| rank >= level.max(1))
            };
            let joins = clusters.iter().position(passes).or_else(|| {
                // Boundary statements in between do not keep two sweeps apart.
                let volume = |members: &[usize]| {
                    members.iter().map(|&n| work.pieces[n].volume).fold(0.0, f64::max)
                };
                let heavy = clusters.iter().rposition(|cluster| volume(cluster) >= volume(&group));
                let mut candidates =
                    clusters.len().checked_sub(1).into_iter().chain(heavy).filter(|_| level <= 1);
                candidates.rfind(|&n| {
                    let tied = clusters[n].iter().any(|&a| {
                        group.iter().any(|&b| self.ties(&work.pieces[a], &work.pieces[b], level))
                    });
                    tied && self.has_common_axis(
                        &work.select(&[clusters[n..].concat(), group.clone()].concat()),
                    )
                })
            });
            let mut joined = clusters.split_off(joins.unwrap_or(clusters.len())).concat();
            joined.extend(group);
            joined.sort();
            clusters.push(joined);
        }
        let each = |work: Work| match self.components(&work) {
            groups if groups.len() > 1 => self.fuse(work, groups, level),
            _ => self.plan(work),
        };
        if clusters.len() == 1 { each(work) } else { self.sequence(work, &clusters, &each) }
    }

    fn has_common_axis(&self, work: &Work) -> bool {
        !self.common_axes(work, &|axis| self.is_forward(work, axis)).is_empty()
    }

    /// The number of varying dimensions of each temporary that goes from one group to another.
    fn passed(&self, work: &Work, from: &[usize], to: &[usize]) -> Vec<usize> {
        let edges =
            work.edges.iter().filter(|edge| from.contains(&edge.from) && to.contains(&edge.to));
        let ranks = edges.filter_map(|edge| {
            let (array, piece) = (self.dependences[edge.dependence].array, &work.pieces[edge.from]);
            let access = self.accesses[piece.statement]
                .iter()
                .find(|access| access.array == array && work.homeless.contains(&array))?;
            Some(access.subscripts.iter().filter(|subscript| piece.spans(subscript)).count())
        });
        ranks.collect()
    }

    fn ties(&self, a: &Piece, b: &Piece, level: usize) -> bool {
        let shared = self.shared_depth(a.statement, b.statement);
        let same_loop = a.iterators.len() == shared
            && b.iterators.len() == shared
            && a.instances == b.instances;
        let (ours, theirs) = (self.accesses[a.statement][0], self.accesses[b.statement][0]);
        let same_cells = a.statement != b.statement && ours == theirs && a.volume != b.volume;
        let same_data = self.streamed(a).any(|array| self.streams_with(b, array))
            || self.streamed(b).any(|array| self.streams_with(a, array));
        match level {
            0 => same_loop || same_cells || same_data,
            _ => same_loop && same_data,
        }
    }

    fn streams_with(&self, piece: &Piece, array: ArrayId) -> bool {
        self.streamed(piece).next().is_some()
            && self.accesses[piece.statement].iter().any(|access| access.array == array)
    }

    /// The matrices that a piece passes over just once, or through a sliding window.
    pub(crate) fn streamed<'p>(&'p self, piece: &'p Piece) -> impl Iterator<Item = ArrayId> + 'p {
        let once = move |access: &&&Access| {
            let rank = access
                .subscripts
                .iter()
                .filter(|subscript| piece.extent(subscript) > SHARED_ROWS as f64)
                .count();
            rank >= 2
                && piece.free.iter().all(|entry| access.mentions(&|var| var == Var::Iter(entry.0)))
        };
        self.accesses[piece.statement].iter().filter(once).map(|access| access.array)
    }

    fn fuse(&self, work: Work, groups: Vec<Vec<usize>>, level: usize) -> Planned {
        if let Some(planned) = self.strip_temporaries(&work).or_else(|| self.accumulate(&work)) {
            return planned;
        }
        let parts: Vec<_> = groups.iter().map(|group| work.select(group)).collect();
        // A factorization or stencil needs its loops whole, whatever that costs its temporaries.
        if parts
            .iter()
            .any(|group| !self.is_cold(group) && self.blocked_iterators(group).next().is_some())
        {
            return self.sequence(work, &groups, &|work| self.plan(work));
        }
        if let Some(choice) = self.shared_tile(&work, &parts) {
            return self.register_tile(work, &choice);
        }
        let rank = (1..groups.len())
            .flat_map(|n| self.passed(&work, &groups[..n].concat(), &groups[n]))
            .max()
            .unwrap_or(0);
        let streams = work.heavy().all(|piece| self.streamed(piece).next().is_some());
        let axes = self.common_axes(&work, &|axis| self.is_forward(&work, axis));
        let mut loops: Vec<(&Axis, i64)> = Vec::new();
        if streams {
            loops.extend(
                axes.iter()
                    .filter(|axis| self.picks_rows(&work, axis))
                    .take(1)
                    .map(|axis| (axis, SHARED_ROWS)),
            );
        } else if rank > 0 {
            // The temporary's other dimensions stay whole.
            let main = work.main();
            let is_cut = |s: &Index| {
                axes.iter().any(|axis| {
                    single_iterator(&axis[&main.statement]).is_some_and(|var| s.uses(var))
                })
            };
            let whole = self.accesses[main.statement][0].subscripts.iter().filter(|s| !is_cut(s));
            let mut cells =
                TEMPORARY_CELLS / whole.map(|s| main.extent(s).min(256.0)).product::<f64>();
            let has_columns = cells == TEMPORARY_CELLS && axes.len() > 1;
            // The axes of the busiest register tile need length most.
            let busiest = parts
                .iter()
                .find(|part| part.pieces.iter().any(|piece| piece.statement == main.statement));
            let choice = busiest.and_then(|part| self.choose(part));
            let is_tiled = |axis: &Axis| {
                let mut own =
                    choice.iter().flat_map(|choice| choice.row.iter().chain(&choice.lane));
                own.any(|own| own.get(&main.statement) == axis.get(&main.statement))
            };
            let mut by_need: Vec<_> = axes.iter().collect();
            by_need.sort_by_key(|axis| is_tiled(axis));
            for (n, axis) in by_need.into_iter().rev().enumerate() {
                let most = TEMPORARY_TILE.get(n + usize::from(!has_columns));
                let size = most.map_or(1.0, |most| most.min(cells).max(1.0));
                // Sums stay in registers only along a stretch of the loop that they reduce.
                let is_reduced = single_iterator(&axis[&main.statement])
                    .is_some_and(|var| self.reduces(main, var));
                let size = if is_reduced { size.max(TEMPORARY_TILE[0]) } else { size };
                cells /= size.min(work.extent(axis));
                loops.insert(0, (axis, size as i64));
            }
        }
        loops.retain(|(axis, size)| work.extent(axis) > *size as f64);
        if !loops.is_empty() {
            self.note("fusion in cache tiles".into());
            return self.open_loops(work.clone(), &loops, &|work| self.plan(work));
        }
        self.cluster(work, groups, level + 1)
    }

    /// Whether the axis moves the main piece from row to row, not along one.
    fn picks_rows(&self, work: &Work, axis: &Axis) -> bool {
        let (main, Some(iterator)) = (work.main(), single_iterator(&axis[&work.main().statement]))
        else {
            return false;
        };
        let streamed: Vec<_> = self.streamed(main).collect();
        let mut accesses =
            self.accesses[main.statement].iter().filter(|access| streamed.contains(&access.array));
        accesses.any(|access| {
            access
                .subscripts
                .split_last()
                .is_some_and(|(_, rows)| rows.iter().any(|row| row.uses(iterator)))
        })
    }

    /// A register tile for all the groups, if each does about as well in it as alone.
    fn shared_tile(&self, work: &Work, groups: &[Work]) -> Option<shape::Choice> {
        let heavy: Vec<_> = work.heavy().collect();
        let one_body = heavy.iter().all(|piece| {
            piece.instances == heavy[0].instances
                && self.shared_depth(piece.statement, heavy[0].statement) + 1
                    >= piece.iterators.len()
        });
        if !one_body {
            return None;
        }
        let choice = self.choose(work)?;
        let alone = |group: &Work| {
            self.choose(group).map_or_else(|| self.scalar_cycles(group), |choice| choice.cycles)
        };
        let blocks_all = choice.stream_tile.is_none() || self.stream_axis(work, &choice).is_some();
        (blocks_all && choice.cycles <= 1.1 * groups.iter().map(alone).sum::<f64>())
            .then_some(choice)
    }
}
