//! Copyable references to IR objects that the host owns.
//!
//! A handle borrows the module for `'m`, the length of one pass run. Nothing in this crate frees
//! an object that a handle names, except where a method says so.

use llvm_sys::prelude::*;
use std::marker::PhantomData;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name<'m>(pub(crate) $raw, PhantomData<&'m ()>);

        impl $name<'_> {
            /// `raw` must be non-null and come from the module being visited.
            pub(crate) fn new(raw: $raw) -> Self {
                debug_assert!(!raw.is_null());
                Self(raw, PhantomData)
            }
        }
    };
}

handle!(
    /// A translation unit.
    Module, LLVMModuleRef
);
handle!(
    /// A function definition or declaration.
    Function, LLVMValueRef
);
handle!(
    /// A basic block.
    Block, LLVMBasicBlockRef
);
handle!(
    /// An instruction, argument, constant or global.
    Value, LLVMValueRef
);
handle!(
    /// An IR type.
    Type, LLVMTypeRef
);
handle!(
    /// A source position with its debug scope: a `DILocation`.
    Location, LLVMMetadataRef
);
