//! The attributes of functions and calls.

use crate::shim::*;
use crate::{Function, Value};
use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

/// The built-in attributes that say how a function's code is to be made, not what it does.
const INHERITED: &[&str] = &[
    "disable_sanitizer_instrumentation",
    "fn_ret_thunk_extern",
    "noprofile",
    "noredzone",
    "nosanitize_bounds",
    "nosanitize_coverage",
    "null_pointer_is_valid",
    "optforfuzzing",
    "safestack",
    "sanitize_alloc_token",
    "shadowcallstack",
    "skipprofile",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "uwtable",
    "vscale_range",
];

/// How those string attributes start that describe one function: its signature, its calls, or the
/// hooks that see it start and end. All others say how its code is to be made.
const NOT_INHERITED: &[&str] = &[
    "_ZGV",
    "alloc-",
    "dontcall-",
    "fentry-call",
    "fmv-",
    "instrument-function-",
    "modular-format",
    "patchable-function",
    "thunk",
];

impl Function<'_> {
    /// Whether the function has a built-in attribute such as `optnone`.
    pub fn has_attribute(self, name: &str) -> bool {
        // SAFETY: the function is alive.
        unsafe {
            let kind = attribute_kind(name);
            !LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind).is_null()
        }
    }

    pub fn string_attribute(self, key: &str) -> Option<String> {
        let index = LLVMAttributeFunctionIndex;
        // SAFETY: the function is alive, and texts come with their lengths.
        unsafe {
            let (key, key_length) = (key.as_ptr().cast(), key.len() as u32);
            let attribute = LLVMGetStringAttributeAtIndex(self.0, index, key, key_length);
            (!attribute.is_null()).then(|| {
                let mut length = 0;
                let data = LLVMGetStringAttributeValue(attribute, &mut length);
                PolynestText { data, length: length as usize }.read().into()
            })
        }
    }

    pub fn set_string_attribute(self, key: &str, value: &str) {
        // SAFETY: the function is alive, and texts come with their lengths.
        unsafe {
            let attribute = LLVMCreateStringAttribute(
                LLVMGetTypeContext(LLVMTypeOf(self.0)),
                key.as_ptr().cast(),
                key.len() as u32,
                value.as_ptr().cast(),
                value.len() as u32,
            );
            LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute);
        }
    }

    pub fn add_attribute(self, name: &str) {
        // SAFETY: the handle is alive.
        unsafe {
            LLVMAddAttributeAtIndex(
                self.0,
                LLVMAttributeFunctionIndex,
                self.as_value().attribute(name),
            )
        }
    }

    /// Removes a built-in attribute from the function, and from the calls of it.
    pub fn remove_attribute(self, name: &str) {
        let kind = attribute_kind(name);
        // SAFETY: the handle is alive.
        unsafe {
            LLVMRemoveEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind);
            for call in self.calls() {
                LLVMRemoveCallSiteEnumAttribute(call.0, LLVMAttributeFunctionIndex, kind);
            }
        }
    }

    /// The same for each of its arguments.
    pub fn remove_argument_attribute(self, name: &str) {
        // SAFETY: arguments are numbered from one.
        unsafe {
            for argument in 1..=LLVMCountParams(self.0) {
                LLVMRemoveEnumAttributeAtIndex(self.0, argument, attribute_kind(name));
                for call in self.calls() {
                    LLVMRemoveCallSiteEnumAttribute(call.0, argument, attribute_kind(name));
                }
            }
        }
    }

    /// Copies the attributes of `host` that say how code is to be made.
    pub(crate) fn inherit_attributes(self, host: Self) {
        let index = LLVMAttributeFunctionIndex;
        // SAFETY: the functions are alive, and the buffer has the right length.
        unsafe {
            let count = LLVMGetAttributeCountAtIndex(host.0, index);
            let mut attributes = vec![std::ptr::null_mut(); count as usize];
            LLVMGetAttributesAtIndex(host.0, index, attributes.as_mut_ptr());
            for attribute in attributes {
                let is_inherited = if LLVMIsStringAttribute(attribute) != 0 {
                    let mut length = 0;
                    let data = LLVMGetStringAttributeKind(attribute, &mut length);
                    let key = PolynestText { data, length: length as usize }.read();
                    !NOT_INHERITED.iter().any(|start| key.starts_with(start))
                } else {
                    let kind = LLVMGetEnumAttributeKind(attribute);
                    INHERITED.iter().any(|name| attribute_kind(name) == kind)
                };
                if is_inherited {
                    LLVMAddAttributeAtIndex(self.0, index, attribute);
                }
            }
        }
    }
}

impl Value<'_> {
    pub fn add_call_attribute(self, name: &str) {
        // SAFETY: the handle is alive.
        assert!(!unsafe { LLVMIsACallInst(self.0) }.is_null());
        // SAFETY: it is a call.
        unsafe {
            LLVMAddCallSiteAttribute(self.0, LLVMAttributeFunctionIndex, self.attribute(name))
        }
    }

    fn attribute(self, name: &str) -> LLVMAttributeRef {
        // SAFETY: the handle is alive.
        unsafe { LLVMCreateEnumAttribute(self.context(), attribute_kind(name), 0) }
    }
}

pub(crate) fn attribute_kind(name: &str) -> u32 {
    // SAFETY: the text comes with its length.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0, "no attribute {name}");
    kind
}
