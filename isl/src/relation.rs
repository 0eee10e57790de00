//! Sets, maps and schedules in isl's notation.

use crate::affine::{Affine, Conjunction, affine, conjunctions};
use crate::{Aff, Context, Error, Schedule, Set, UnionMap, c_string, handle, name, sys};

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
handle!(Outputs, isl_multi_aff, isl_multi_aff_free);
handle!(BasicMaps, isl_basic_map_list, isl_basic_map_list_free);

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
