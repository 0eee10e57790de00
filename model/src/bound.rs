//! How large a polynomial can be.

use crate::{Atom, Index, Var};

impl Index {
    /// A bound on its magnitude, given one for each variable.
    pub fn bound(&self, of_var: &dyn Fn(Var) -> f64) -> f64 {
        let of_atom = |atom: &Atom| match atom {
            Atom::Var(var) => of_var(*var),
            Atom::Div(div) => div.0.bound(of_var) / div.1 as f64 + 1.0,
            Atom::Min(pair) | Atom::Max(pair) => pair.0.bound(of_var).max(pair.1.bound(of_var)),
            Atom::Select(cases) => cases.1.bound(of_var).max(cases.2.bound(of_var)),
        };
        let terms = self.terms().iter().map(|(atoms, coefficient)| {
            (*coefficient as f64).abs() * atoms.iter().map(of_atom).product::<f64>()
        });
        terms.sum::<f64>() + (self.constant() as f64).abs()
    }
}
