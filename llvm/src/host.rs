//! The process that loaded the plugin: its LLVM version, its command line, and panics inside it.

use crate::Platform;
use crate::shim::*;
use std::cell::Cell;
use std::ffi::c_uint;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// The release whose C++ interface the shim was compiled against.
const RELEASE: [c_uint; 2] = [22, 1];
const FLAG: &str = "polynest";

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// Prepares the process, once. Ends it with one line if it runs on another LLVM.
///
/// This must come before any other use of this crate.
pub fn attach() {
    static ATTACHED: Once = Once::new();
    ATTACHED.call_once(|| {
        match version() {
            Some([major, minor, _]) if [major, minor] == RELEASE => {}
            Some([major, minor, patch]) => refuse(&format!("LLVM {major}.{minor}.{patch}")),
            None => refuse("an LLVM older than 16"),
        }
        // The plugin has its own standard library, so a host written in Rust keeps its hook.
        panic::set_hook(Box::new(|info| LAST_PANIC.set(info.to_string().replace('\n', " "))));
        // SAFETY: the version is right and both texts are static. A second copy of the plugin must
        // not add the flag again, or LLVM aborts.
        unsafe {
            if !polynest_has_flag(FLAG.into()) {
                let help = "Options of the polynest loop optimizer: name;name=value;no-name";
                polynest_add_flag(FLAG.into(), help.into());
            }
        }
    });
}

/// The values of `-polynest=` on LLVM's command line, in order.
pub fn flag_values() -> Vec<String> {
    // SAFETY: each index is in range, and each value is copied at once.
    unsafe { (0..polynest_flag_count()).map(|i| polynest_flag_value(i).read().into()).collect() }
}

/// Runs `work`, and turns a panic into its message and source position. Prints nothing.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| LAST_PANIC.take())
}

/// Lets the back end read inline assembly, for which flang does not prepare it.
pub(crate) fn register_assembler(platform: Platform) {
    let name = match platform {
        Platform::X86_64 => c"LLVMInitializeX86AsmParser",
        Platform::AArch64 => c"LLVMInitializeAArch64AsmParser",
    };
    // SAFETY: the function has this type wherever it exists, and null becomes `None`. It only
    // stores one pointer, which is the same each time.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        let register = std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn()>>(address);
        register.expect("the host's LLVM has an assembler for the target")();
    }
}

fn version() -> Option<[c_uint; 3]> {
    type GetVersion = unsafe extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint);
    // SAFETY: the function has this type wherever it exists, and null becomes `None`.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, c"LLVMGetVersion".as_ptr());
        let get = std::mem::transmute::<*mut libc::c_void, Option<GetVersion>>(address)?;
        let [mut major, mut minor, mut patch] = [0; 3];
        get(&mut major, &mut minor, &mut patch);
        Some([major, minor, patch])
    }
}

/// Never returns, because another LLVM expects a plugin description of another size.
fn refuse(found: &str) -> ! {
    let [major, minor] = RELEASE;
    let _ = writeln!(
        std::io::stderr(),
        "polynest: error: this plugin needs LLVM {major}.{minor}, but the compiler that loaded it \
         runs on {found}"
    );
    // SAFETY: every LLVM with pass plugins has the first function. `_exit` runs no destructors,
    // which the host's other threads might not survive.
    unsafe {
        polynest_remove_partial_outputs();
        libc::_exit(1)
    }
}
