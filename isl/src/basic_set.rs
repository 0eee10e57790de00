//! Convex integer sets, passed in and out as rows of coefficients.

use crate::{Context, Error, handle, sys};

/// Each row holds a constant, then one coefficient per variable.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Constraints {
    pub variables: usize,
    /// Rows that are zero.
    pub equalities: Vec<Vec<i64>>,
    /// Rows that are not negative.
    pub inequalities: Vec<Vec<i64>>,
}

impl Constraints {
    /// The number of coefficients and constants.
    pub fn entries(&self) -> usize {
        (self.equalities.len() + self.inequalities.len()) * (self.variables + 1)
    }
}

handle!(pub BasicSet, isl_basic_set, isl_basic_set_free);
handle!(Matrix, isl_mat, isl_mat_free);

// SAFETY, for each block below: arguments are live handles, given up with `take` exactly where
// the header says `__isl_take`. isl passes null arguments through as null results.
impl<'c> BasicSet<'c> {
    pub fn from_constraints(context: &'c Context, system: &Constraints) -> Result<Self, Error> {
        let equalities = Matrix::from_rows(context, &system.equalities, system.variables + 1)?;
        let inequalities = Matrix::from_rows(context, &system.inequalities, system.variables + 1)?;
        Self::new(context, unsafe {
            sys::isl_basic_set_from_constraint_matrices(
                sys::isl_space_set_alloc(context.0, 0, system.variables as _),
                equalities.take(),
                inequalities.take(),
                sys::isl_dim_cst,
                sys::isl_dim_param,
                sys::isl_dim_set,
                sys::isl_dim_div,
            )
        })
    }

    /// Whether it holds no integer point.
    pub fn is_empty(&self) -> Result<bool, Error> {
        self.1.truth(unsafe { sys::isl_basic_set_is_empty(self.0) })
    }

    pub fn is_subset(&self, other: &Self) -> Result<bool, Error> {
        self.1.truth(unsafe { sys::isl_basic_set_is_subset(self.0, other.0) })
    }

    /// The exact projection on the first `kept` variables.
    pub fn project(self, kept: usize) -> Result<Self, Error> {
        let (context, count) = (self.1, self.variables()? - kept);
        Self::new(context, unsafe {
            sys::isl_basic_set_project_out(self.take(), sys::isl_dim_set, kept as _, count as _)
        })
    }

    /// Some point of a set that is not empty.
    pub fn sample(self) -> Result<Constraints, Error> {
        let context = self.1;
        Self::new(context, unsafe { sys::isl_basic_set_sample(self.take()) })?.constraints()
    }

    /// A superset without existential variables or redundant rows.
    pub fn constraints(self) -> Result<Constraints, Error> {
        let context = self.1;
        let set = Self::new(context, unsafe {
            sys::isl_basic_set_remove_redundancies(sys::isl_basic_set_remove_divs(self.take()))
        })?;
        let rows = |matrix: unsafe extern "C" fn(_, _, _, _, _) -> _| {
            let (constant, param) = (sys::isl_dim_cst, sys::isl_dim_param);
            let raw = unsafe { matrix(set.0, constant, param, sys::isl_dim_set, sys::isl_dim_div) };
            Matrix::new(context, raw)?.rows()
        };
        Ok(Constraints {
            variables: set.variables()?,
            equalities: rows(sys::isl_basic_set_equalities_matrix)?,
            inequalities: rows(sys::isl_basic_set_inequalities_matrix)?,
        })
    }

    fn variables(&self) -> Result<usize, Error> {
        self.1.size(unsafe { sys::isl_basic_set_dim(self.0, sys::isl_dim_set) })
    }
}

impl<'c> Matrix<'c> {
    fn from_rows(context: &'c Context, rows: &[Vec<i64>], columns: usize) -> Result<Self, Error> {
        let mut matrix = unsafe { sys::isl_mat_alloc(context.0, rows.len() as _, columns as _) };
        for (r, row) in (0..).zip(rows) {
            for c in 0..columns {
                let value = row.get(c).copied().unwrap_or(0);
                matrix = match i32::try_from(value) {
                    Ok(small) => unsafe { sys::isl_mat_set_element_si(matrix, r, c as _, small) },
                    Err(_) => unsafe {
                        let value = sys::isl_val_int_from_si(context.0, value);
                        sys::isl_mat_set_element_val(matrix, r, c as _, value)
                    },
                };
            }
        }
        Self::new(context, matrix)
    }

    fn rows(&self) -> Result<Vec<Vec<i64>>, Error> {
        let rows = self.1.size(unsafe { sys::isl_mat_rows(self.0) })?;
        let columns = self.1.size(unsafe { sys::isl_mat_cols(self.0) })?;
        let element = |r: usize, c: usize| {
            self.1.integer(unsafe { sys::isl_mat_get_element_val(self.0, r as _, c as _) })
        };
        (0..rows).map(|r| (0..columns).map(|c| element(r, c)).collect()).collect()
    }
}
