//! Sets, maps and schedules in isl's notation, taken apart into quasi-affine functions.

use crate::{Aff, Context, Error, Schedule, UnionMap, c_string, handle, sys};
use std::ffi::{CStr, c_char};

/// `floor((inputs + params + floors + constant) / denominator)`, each term with its coefficient.
#[derive(Clone, Debug)]
pub struct Affine {
    pub inputs: Vec<i64>,
    pub params: Vec<(String, i64)>,
    pub floors: Vec<(Affine, i64)>,
    pub constant: i64,
    pub denominator: i64,
}

/// Functions that are all non-negative, or zero if their flag is set.
pub type Conjunction = Vec<(Affine, bool)>;

/// A part of a map's domain, and its outputs there.
pub struct Piece {
    pub domain: Conjunction,
    pub outputs: Vec<Affine>,
}

/// A map between flat, unnamed tuples, with the names that it was written with.
pub struct Relation<'c> {
    pub from: String,
    pub to: String,
    map: Map<'c>,
}

handle!(Map, isl_map, isl_map_free);
handle!(Maps, isl_map_list, isl_map_list_free);
handle!(Function, isl_pw_multi_aff, isl_pw_multi_aff_free);
handle!(BasicMaps, isl_basic_map_list, isl_basic_map_list_free);
handle!(Conjunctions, isl_basic_set_list, isl_basic_set_list_free);
handle!(Constraints, isl_constraint_list, isl_constraint_list_free);
handle!(Constraint, isl_constraint, isl_constraint_free);

// SAFETY, for each block below: arguments are live handles, copied or given up with `take`
// exactly where the header says `__isl_take`. isl passes null arguments through as null results.

impl<'c> Relation<'c> {
    pub fn read(context: &'c Context, text: &str) -> Result<Self, Error> {
        let text = c_string(text)?;
        Self::new(context, unsafe { sys::isl_map_read_from_str(context.0, text.as_ptr()) })
    }

    /// A set, as a map without outputs.
    pub fn read_set(context: &'c Context, text: &str) -> Result<Self, Error> {
        let text = c_string(text)?;
        Self::new(context, unsafe {
            let set = sys::isl_set_read_from_str(context.0, text.as_ptr());
            let is_params = sys::isl_set_is_params(set) > 0;
            sys::isl_map_from_domain(if is_params { sys::isl_set_from_params(set) } else { set })
        })
    }

    /// The maps in a union map or a schedule tree.
    pub fn read_schedule(context: &'c Context, text: &str) -> Result<Vec<Self>, Error> {
        let text = c_string(text)?;
        let tree = unsafe { sys::isl_schedule_read_from_str(context.0, text.as_ptr()) };
        let union = UnionMap::new(
            context,
            match Schedule::new(context, tree) {
                Ok(tree) => unsafe { sys::isl_schedule_get_map(tree.0) },
                Err(_) => unsafe { sys::isl_union_map_read_from_str(context.0, text.as_ptr()) },
            },
        )?;
        let maps = Maps::new(context, unsafe { sys::isl_union_map_get_map_list(union.0) })?;
        (0..context.size(unsafe { sys::isl_map_list_size(maps.0) })?)
            .map(|n| Self::new(context, unsafe { sys::isl_map_list_get_at(maps.0, n as _) }))
            .collect()
    }

    fn new(context: &'c Context, raw: *mut sys::isl_map) -> Result<Self, Error> {
        let map = Map::new(context, raw)?;
        let [from, to] = [sys::isl_dim_in, sys::isl_dim_out]
            .map(|side| unsafe { name(sys::isl_map_get_tuple_name(map.0, side)) });
        let map = Map::new(context, unsafe {
            let map =
                sys::isl_map_reset_tuple_id(sys::isl_map_flatten(map.take()), sys::isl_dim_in);
            sys::isl_map_reset_tuple_id(map, sys::isl_dim_out)
        })?;
        Ok(Relation { from, to, map })
    }

    fn copy(&self) -> *mut sys::isl_map {
        unsafe { sys::isl_map_copy(self.map.0) }
    }

    pub fn inputs(&self) -> usize {
        unsafe { sys::isl_map_dim(self.map.0, sys::isl_dim_in) as usize }
    }

    pub fn outputs(&self) -> usize {
        unsafe { sys::isl_map_dim(self.map.0, sys::isl_dim_out) as usize }
    }

    pub fn params(&self) -> Vec<String> {
        let (map, kind) = (self.map.0, sys::isl_dim_param);
        (0..unsafe { sys::isl_map_dim(map, kind) })
            .map(|n| unsafe { name(sys::isl_map_get_dim_name(map, kind, n as _)) })
            .collect()
    }

    pub fn is_equal(&self, other: &Self) -> Result<bool, Error> {
        let same = self.map.1.truth(unsafe { sys::isl_map_is_equal(self.map.0, other.map.0) })?;
        Ok(same && (&self.from, &self.to) == (&other.from, &other.to))
    }

    /// This map on the domain of another.
    pub fn within(&self, other: &Self) -> Result<Self, Error> {
        let map = Map::new(self.map.1, unsafe {
            sys::isl_map_intersect_domain(self.copy(), sys::isl_map_domain(other.copy()))
        })?;
        Ok(Relation { from: self.from.clone(), to: self.to.clone(), map })
    }

    /// The map from some outputs back to the inputs. Where those do not tell the inputs apart,
    /// the inputs follow them.
    pub fn inverse(&self, outputs: &[usize]) -> Result<Self, Error> {
        Self::new(self.map.1, unsafe {
            let unwanted = (0..self.outputs()).rev().filter(|n| !outputs.contains(n));
            let mut map = unwanted.fold(self.copy(), |map, n| {
                sys::isl_map_project_out(map, sys::isl_dim_out, n as _, 1)
            });
            if sys::isl_map_is_injective(map) == 0 {
                let identity = sys::isl_set_identity(sys::isl_map_domain(self.copy()));
                map = sys::isl_map_flat_range_product(map, identity);
            }
            sys::isl_map_reverse(map)
        })
    }

    /// Disjoint pieces, or `None` if some input has several outputs.
    pub fn pieces(&self) -> Result<Option<Vec<Piece>>, Error> {
        let context = self.map.1;
        if !context.truth(unsafe { sys::isl_map_is_single_valued(self.map.0) })? {
            return Ok(None);
        }
        let maps = BasicMaps::new(context, unsafe {
            let map = sys::isl_map_make_disjoint(sys::isl_map_coalesce(self.copy()));
            let maps = sys::isl_map_get_basic_map_list(map);
            sys::isl_map_free(map);
            maps
        })?;
        let mut pieces = Vec::new();
        for n in 0..context.size(unsafe { sys::isl_basic_map_list_size(maps.0) })? {
            let function = Function::new(context, unsafe {
                let map = sys::isl_basic_map_list_get_at(maps.0, n as _);
                sys::isl_pw_multi_aff_from_map(sys::isl_map_from_basic_map(map))
            })?;
            for (domain, outputs) in parts(&function)? {
                let outputs = (0..self.outputs()).map(|n| {
                    affine(&Aff::new(context, unsafe {
                        sys::isl_multi_aff_get_at(outputs.0, n as _)
                    })?)
                });
                let outputs: Vec<_> = outputs.collect::<Result<_, _>>()?;
                let domains = conjunctions(domain)?.into_iter();
                pieces.extend(domains.map(|domain| Piece { domain, outputs: outputs.clone() }));
            }
        }
        Ok(Some(pieces))
    }
}

handle!(Set, isl_set, isl_set_free);
handle!(Outputs, isl_multi_aff, isl_multi_aff_free);

fn parts<'c>(function: &Function<'c>) -> Result<Vec<(Set<'c>, Outputs<'c>)>, Error> {
    type Found = Vec<(*mut sys::isl_set, *mut sys::isl_multi_aff)>;
    unsafe extern "C" fn push(
        set: *mut sys::isl_set,
        outputs: *mut sys::isl_multi_aff,
        found: *mut std::ffi::c_void,
    ) -> sys::isl_stat {
        // SAFETY: the pointer is to the vector below, and isl gives both objects.
        unsafe { (*found.cast::<Found>()).push((set, outputs)) };
        sys::isl_stat_ok
    }
    let mut found = Found::new();
    unsafe { sys::isl_pw_multi_aff_foreach_piece(function.0, Some(push), (&raw mut found).cast()) };
    let own = |(set, outputs)| Ok((Set::new(function.1, set)?, Outputs::new(function.1, outputs)?));
    found.into_iter().map(own).collect()
}

fn conjunctions(set: Set) -> Result<Vec<Conjunction>, Error> {
    let context = set.1;
    let set = unsafe { sys::isl_set_make_disjoint(sys::isl_set_compute_divs(set.take())) };
    let set = Set::new(context, set)?;
    let sets = Conjunctions::new(context, unsafe { sys::isl_set_get_basic_set_list(set.0) })?;
    let conjunction = |n: usize| {
        let list = Constraints::new(context, unsafe {
            let set = sys::isl_basic_set_list_get_at(sets.0, n as _);
            let list = sys::isl_basic_set_get_constraint_list(set);
            sys::isl_basic_set_free(set);
            list
        })?;
        let constraint = |n: usize| {
            let one = unsafe { sys::isl_constraint_list_get_at(list.0, n as _) };
            let one = Constraint::new(context, one)?;
            let function = Aff::new(context, unsafe { sys::isl_constraint_get_aff(one.0) })?;
            Ok((
                affine(&function)?,
                context.truth(unsafe { sys::isl_constraint_is_equality(one.0) })?,
            ))
        };
        (0..context.size(unsafe { sys::isl_constraint_list_size(list.0) })?)
            .map(constraint)
            .collect()
    };
    (0..context.size(unsafe { sys::isl_basic_set_list_size(sets.0) })?).map(conjunction).collect()
}

fn affine(function: &Aff) -> Result<Affine, Error> {
    let (aff, context) = (function.0, function.1);
    let whole = |value| unsafe {
        context.integer(sys::isl_val_mul(value, sys::isl_aff_get_denominator_val(aff)))
    };
    let coefficients = |kind| -> Result<Vec<i64>, Error> {
        (0..context.size(unsafe { sys::isl_aff_dim(aff, kind) })?)
            .map(|n| whole(unsafe { sys::isl_aff_get_coefficient_val(aff, kind, n as _) }))
            .collect()
    };
    let used = |kind| coefficients(kind).map(|all| (0..).zip(all).filter(|term| term.1 != 0));
    let param = |(n, factor)| {
        (unsafe { name(sys::isl_aff_get_dim_name(aff, sys::isl_dim_param, n)) }, factor)
    };
    let floor = |(n, factor): (u32, i64)| {
        Ok((affine(&Aff::new(context, unsafe { sys::isl_aff_get_div(aff, n as _) })?)?, factor))
    };
    Ok(Affine {
        inputs: coefficients(sys::isl_dim_in)?,
        params: used(sys::isl_dim_param)?.map(param).collect(),
        floors: used(sys::isl_dim_div)?.map(floor).collect::<Result<_, Error>>()?,
        constant: whole(unsafe { sys::isl_aff_get_constant_val(aff) })?,
        denominator: context.integer(unsafe { sys::isl_aff_get_denominator_val(aff) })?,
    })
}

/// # Safety
/// The pointer is null or a live C string.
unsafe fn name(text: *const c_char) -> String {
    if text.is_null() {
        String::new()
    } else {
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into()
    }
}
