//! isl's scheduler, on a problem written in isl's notation.

use crate::affine::{Affine, affine};
use crate::{Aff, Context, Error, Schedule, UnionMap, c_string, handle, name, sys};

/// One member of a band, for one statement.
#[derive(Clone, Debug)]
pub struct Row {
    pub iterators: Vec<i64>,
    pub params: Vec<(String, i64)>,
    pub constant: i64,
}

handle!(Matrix, isl_mat, isl_mat_free);
handle!(UnionSet, isl_union_set, isl_union_set_free);
handle!(Node, isl_schedule_node, isl_schedule_node_free);
handle!(Band, isl_multi_union_pw_aff, isl_multi_union_pw_aff_free);
handle!(Piecewise, isl_pw_aff, isl_pw_aff_free);

// SAFETY, for each block below: arguments are live handles, given up with `take` exactly where
// the header says `__isl_take`. isl passes null arguments through as null results.

/// The options of isl's scheduler that users can set.
#[derive(Clone, Copy)]
pub struct Scheduler {
    pub max_coefficient: i32,
    pub max_constant: i32,
    pub maximize_bands: bool,
    pub whole_component: bool,
}

impl Default for Scheduler {
    /// Unbounded coefficients make the search slow, and large ones never pay.
    fn default() -> Self {
        Self { max_coefficient: 16, max_constant: 32, maximize_bands: false, whole_component: true }
    }
}

impl Context {
    pub fn set_scheduler(&self, options: Scheduler) {
        unsafe {
            sys::isl_options_set_schedule_whole_component(self.0, options.whole_component.into());
            sys::isl_options_set_schedule_maximize_band_depth(
                self.0,
                options.maximize_bands.into(),
            );
            sys::isl_options_set_schedule_treat_coalescing(self.0, 0);
            sys::isl_options_set_schedule_max_coefficient(self.0, options.max_coefficient);
            sys::isl_options_set_schedule_max_constant_term(self.0, options.max_constant);
        }
    }
}

/// The number of inequalities in the set that the scheduler takes the dual of, for one dependence.
/// Zero if the scheduler would fail too.
pub fn facets(context: &Context, dependence: &str) -> Result<usize, Error> {
    let text = c_string(dependence)?;
    let inequalities = Matrix::new(context, unsafe {
        let map = sys::isl_map_read_from_str(context.0, text.as_ptr());
        let [from, to] = [sys::isl_dim_in, sys::isl_dim_out]
            .map(|side| name(sys::isl_map_get_tuple_name(map, side)));
        // Within one statement only the distances count.
        let pairs = if from == to { sys::isl_map_deltas(map) } else { sys::isl_map_wrap(map) };
        let set = sys::isl_set_simple_hull(sys::isl_set_remove_divs(pairs));
        let (constant, param) = (sys::isl_dim_cst, sys::isl_dim_param);
        let (set_dim, div) = (sys::isl_dim_set, sys::isl_dim_div);
        let rows = sys::isl_basic_set_inequalities_matrix(set, constant, param, set_dim, div);
        sys::isl_basic_set_free(set);
        rows
    });
    match inequalities {
        Ok(rows) => context.size(unsafe { sys::isl_mat_rows(rows.0) }),
        Err(Error::Failed) => Ok(0),
        Err(error) => Err(error),
    }
}

/// The outermost permutable band of a schedule that respects `dependences`: for each member,
/// one row per entry of `statements`, which gives each statement's name and depth.
///
/// Empty if the schedule does not start with a band.
pub fn outer_band(
    context: &Context,
    domain: &str,
    dependences: &str,
    statements: &[(String, usize)],
) -> Result<Vec<Vec<Row>>, Error> {
    let (domain, dependences) = (c_string(domain)?, c_string(dependences)?);
    let domain = unsafe { sys::isl_union_set_read_from_str(context.0, domain.as_ptr()) };
    let domain = UnionSet::new(context, domain)?;
    let dependences = unsafe { sys::isl_union_map_read_from_str(context.0, dependences.as_ptr()) };
    let dependences = UnionMap::new(context, dependences)?;
    let schedule = Schedule::new(context, unsafe {
        let problem = sys::isl_schedule_constraints_on_domain(domain.take());
        let problem = sys::isl_schedule_constraints_set_validity(problem, dependences.take());
        sys::isl_schedule_constraints_compute_schedule(problem)
    })?;
    let node = unsafe { sys::isl_schedule_node_child(sys::isl_schedule_get_root(schedule.0), 0) };
    let node = Node::new(context, node)?;
    if unsafe { sys::isl_schedule_node_get_type(node.0) } != sys::isl_schedule_node_band {
        return Ok(Vec::new());
    }
    let members = context.size(unsafe { sys::isl_schedule_node_band_n_member(node.0) })?;
    let band =
        Band::new(context, unsafe { sys::isl_schedule_node_band_get_partial_schedule(node.0) })?;
    let member = |m| statements.iter().map(|(name, depth)| row(&band, m, name, *depth)).collect();
    (0..members).map(member).collect()
}

fn row(band: &Band, member: usize, statement: &str, depth: usize) -> Result<Row, Error> {
    let (context, name) = (band.1, c_string(statement)?);
    let function = Piecewise::new(context, unsafe {
        let all = sys::isl_multi_union_pw_aff_get_at(band.0, member as _);
        let space = sys::isl_space_set_from_params(sys::isl_union_pw_aff_get_space(all));
        let space = sys::isl_space_add_dims(space, sys::isl_dim_set, depth as _);
        let space = sys::isl_space_set_tuple_name(space, sys::isl_dim_set, name.as_ptr());
        let space = sys::isl_space_add_dims(sys::isl_space_from_domain(space), sys::isl_dim_out, 1);
        let function = sys::isl_union_pw_aff_extract_pw_aff(all, space);
        sys::isl_union_pw_aff_free(all);
        function
    })?;
    let aff = Aff::new(context, unsafe { sys::isl_pw_aff_as_aff(function.take()) })?;
    match affine(&aff)? {
        Affine { inputs, params, floors, constant, denominator: 1 } if floors.is_empty() => {
            Ok(Row { iterators: inputs, params, constant })
        }
        _ => Err(Error::Failed),
    }
}
