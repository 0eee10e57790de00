//! Safe owned handles over the isl that LLVM ships.
//!
//! An argument that isl takes is moved, one that it keeps is borrowed, and a null or error
//! result is an [`Error`]. Every handle borrows its [`Context`], so none outlives it.

mod affine;
mod basic_set;
mod relation;
mod scheduler;

#[allow(non_camel_case_types, non_upper_case_globals, non_snake_case, dead_code)]
#[allow(clippy::upper_case_acronyms)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/isl.rs"));
}

pub use affine::{Affine, Conjunction};
pub use basic_set::{BasicSet, Constraints};
pub use relation::{Piece, Relation};
pub use scheduler::{Row, Scheduler, facets, outer_band};

use std::ffi::{CStr, CString, c_char};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Error {
    /// The context's budget of operations is used up.
    Budget,
    Failed,
}

/// Not `Send`: isl objects of one context share unsynchronized state.
pub struct Context(*mut sys::isl_ctx);

impl Context {
    /// A context that fails every call after `budget` operations.
    pub fn new(budget: u64) -> Context {
        // SAFETY: the calls only configure the context that was just allocated.
        unsafe {
            let context = sys::isl_ctx_alloc();
            assert!(!context.is_null(), "out of memory");
            sys::isl_options_set_on_error(context, sys::ISL_ON_ERROR_CONTINUE as _);
            let context = Context(context);
            context.set_scheduler(Scheduler::default());
            context.set_budget(budget);
            context
        }
    }

    /// Runs some calls with a budget of their own, and also returns how much of it they used.
    pub fn metered<T>(&self, budget: u64, calls: impl FnOnce() -> T) -> (T, u64) {
        // SAFETY: the context is alive.
        unsafe { sys::isl_ctx_reset_operations(self.0) };
        self.set_budget(budget);
        let result = calls();
        // isl does not tell its count, but it tells whether the count has reached a limit.
        let (mut reached, mut unreached) = (0, budget.saturating_add(1));
        while unreached - reached > 1 + reached / 64 {
            let middle = (reached + (unreached - reached) / 2).min(4 * (reached + 64));
            self.set_budget(middle);
            *if self.error() == Error::Budget { &mut reached } else { &mut unreached } = middle;
        }
        self.set_budget(budget);
        // SAFETY: the context is alive.
        unsafe { sys::isl_ctx_reset_error(self.0) };
        (result, reached)
    }

    fn set_budget(&self, budget: u64) {
        // SAFETY: the context is alive. To isl, zero means no limit.
        unsafe { sys::isl_ctx_set_max_operations(self.0, budget.max(1) as _) }
    }

    /// Why the last call failed. isl's own record is no help: the errors that follow from a used-up
    /// budget overwrite it. But every allocation counts as an operation, so one more tells.
    fn error(&self) -> Error {
        // SAFETY: the context is alive, and freeing null does nothing.
        unsafe {
            let probe = sys::isl_val_zero(self.0);
            sys::isl_val_free(probe);
            if probe.is_null() { Error::Budget } else { Error::Failed }
        }
    }

    fn truth(&self, value: sys::isl_bool) -> Result<bool, Error> {
        if value < 0 { Err(self.error()) } else { Ok(value > 0) }
    }

    fn size(&self, value: sys::isl_size) -> Result<usize, Error> {
        value.try_into().map_err(|_| self.error())
    }

    /// Takes a value that isl gave, and returns it if it is an integer of at most 52 bits.
    fn integer(&self, value: *mut sys::isl_val) -> Result<i64, Error> {
        let value = Val::new(self, value)?;
        // SAFETY: both calls keep the live value.
        let (whole, number) =
            unsafe { (sys::isl_val_is_int(value.0), sys::isl_val_get_d(value.0)) };
        if whole > 0 && number.abs() < 4e15 { Ok(number as i64) } else { Err(self.error()) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: handles borrow the context, so none is left.
        unsafe { sys::isl_ctx_free(self.0) }
    }
}

/// Defines an owner of a non-null isl object.
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $raw:ident, $free:ident) => {
        $(#[$doc])*
        $visibility struct $name<'c>(*mut sys::$raw, #[allow(dead_code)] &'c Context);

        impl<'c> $name<'c> {
            fn new(context: &'c Context, raw: *mut sys::$raw) -> Result<Self, Error> {
                if raw.is_null() { Err(context.error()) } else { Ok(Self(raw, context)) }
            }

            /// Gives the object up, for an argument that isl takes.
            #[allow(dead_code)]
            fn take(self) -> *mut sys::$raw {
                std::mem::ManuallyDrop::new(self).0
            }
        }

        impl Drop for $name<'_> {
            fn drop(&mut self) {
                // SAFETY: the handle owns one reference.
                unsafe { sys::$free(self.0) };
            }
        }
    };
}
use handle;

handle!(Val, isl_val, isl_val_free);
handle!(UnionMap, isl_union_map, isl_union_map_free);
handle!(Schedule, isl_schedule, isl_schedule_free);
handle!(Set, isl_set, isl_set_free);
handle!(Aff, isl_aff, isl_aff_free);

fn c_string(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Failed)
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
