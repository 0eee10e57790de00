//! The declarations of the C++ shim, and the conversions that its callers share.

use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use llvm_sys::prelude::*;
use std::borrow::Cow;
use std::ffi::CStr;

include!(concat!(env!("OUT_DIR"), "/shim.rs"));

impl From<&str> for PolynestText {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr().cast(), length: text.len() }
    }
}

impl PolynestText {
    /// # Safety
    /// The bytes must live for `'a`.
    pub unsafe fn read<'a>(self) -> Cow<'a, str> {
        if self.length == 0 {
            return "".into();
        }
        // SAFETY: text that is not empty points to `length` bytes.
        String::from_utf8_lossy(unsafe {
            std::slice::from_raw_parts(self.data.cast(), self.length)
        })
    }
}

/// # Safety
/// `error` must be null or owned by the caller.
pub unsafe fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the message consumes the error, and is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}
