//! isl's functions and sets as plain quasi-affine data.

use crate::{Aff, Context, Error, Set, handle, name, sys};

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

handle!(Conjunctions, isl_basic_set_list, isl_basic_set_list_free);
handle!(Constraints, isl_constraint_list, isl_constraint_list_free);
handle!(Constraint, isl_constraint, isl_constraint_free);

// SAFETY, for each block below: arguments are live handles, given up with `take` exactly where
// the header says `__isl_take`. isl passes null arguments through as null results.

/// Disjoint conjunctions whose union is the set.
pub(crate) fn conjunctions(set: Set) -> Result<Vec<Conjunction>, Error> {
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

pub(crate) fn affine(function: &Aff) -> Result<Affine, Error> {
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
