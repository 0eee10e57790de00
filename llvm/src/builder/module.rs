//! New types, constants, functions and metadata. For safety, see the parent module.

use crate::shim::*;
use crate::{Block, Function, Module, Type, Value};
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyFunction};
use llvm_sys::comdat::{LLVMGetComdat, LLVMGetOrInsertComdat, LLVMSetComdat};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMVisibility};
use polynest_model::Scalar;

impl<'m> Module<'m> {
    pub(crate) fn context(self) -> LLVMContextRef {
        // SAFETY: see the parent module.
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn last_function(self) -> Function<'m> {
        // SAFETY: a pass that visits a function has a module with one.
        Function::new(unsafe { LLVMGetLastFunction(self.0) })
    }

    pub fn function(self, name: &str) -> Option<Function<'m>> {
        let name = std::ffi::CString::new(name).ok()?;
        // SAFETY: see the parent module.
        let raw = unsafe { LLVMGetNamedFunction(self.0, name.as_ptr()) };
        (!raw.is_null()).then(|| Function::new(raw))
    }

    pub fn triple(self) -> String {
        // SAFETY: the result is a C string, copied at once.
        unsafe { std::ffi::CStr::from_ptr(LLVMGetTarget(self.0)).to_string_lossy().into() }
    }

    pub fn scalar_type(self, ty: Scalar) -> Type<'m> {
        // SAFETY: see the parent module.
        Type::new(unsafe {
            match ty {
                Scalar::Int(bits) => LLVMIntTypeInContext(self.context(), bits),
                Scalar::Float => LLVMFloatTypeInContext(self.context()),
                Scalar::Double => LLVMDoubleTypeInContext(self.context()),
                Scalar::Pointer => polynest_pointer_type(self.context()),
            }
        })
    }

    /// One lane gives the scalar type.
    pub fn vector_type(self, ty: Scalar, lanes: i64) -> Type<'m> {
        let ty = self.scalar_type(ty);
        // SAFETY: see the parent module.
        if lanes == 1 { ty } else { Type::new(unsafe { LLVMVectorType(ty.0, lanes as u32) }) }
    }

    pub(crate) fn function_type(
        self,
        args: &[Type<'m>],
        result: Option<Scalar>,
        variadic: bool,
    ) -> Type<'m> {
        // SAFETY: see the parent module; a handle is its raw pointer.
        Type::new(unsafe {
            let result =
                result.map_or(LLVMVoidTypeInContext(self.context()), |ty| self.scalar_type(ty).0);
            LLVMFunctionType(
                result,
                args.as_ptr().cast_mut().cast(),
                args.len() as u32,
                variadic.into(),
            )
        })
    }

    pub fn constant(self, bits: u64, ty: Scalar) -> Value<'m> {
        let bits = bits & (u64::MAX >> (64 - ty.bits()));
        // SAFETY: see the parent module.
        Value::new(unsafe {
            let integer = LLVMConstInt(self.scalar_type(Scalar::Int(ty.bits())).0, bits, 0);
            match ty {
                Scalar::Pointer => LLVMConstIntToPtr(integer, self.scalar_type(ty).0),
                _ => LLVMConstBitCast(integer, self.scalar_type(ty).0),
            }
        })
    }

    /// A private, zeroed array of 64-bit counters.
    pub fn add_counters(self, count: usize) -> Value<'m> {
        // SAFETY: see the parent module.
        unsafe {
            let ty = polynest_array_type(self.scalar_type(Scalar::INDEX).0, count);
            let global = LLVMAddGlobal(self.0, ty, c"polynest.counters".as_ptr());
            LLVMSetInitializer(global, LLVMConstNull(ty));
            LLVMSetLinkage(global, LLVMLinkage::LLVMInternalLinkage);
            Value::new(global)
        }
    }

    /// A zeroed word, of which a program has one however many of its modules ask for it.
    pub fn shared_word(self, name: &std::ffi::CStr) -> Value<'m> {
        // SAFETY: see the parent module.
        unsafe {
            let (mut global, ty) =
                (LLVMGetNamedGlobal(self.0, name.as_ptr()), self.scalar_type(Scalar::INDEX).0);
            if global.is_null() {
                global = LLVMAddGlobal(self.0, ty, name.as_ptr());
                LLVMSetInitializer(global, LLVMConstNull(ty));
                LLVMSetLinkage(global, LLVMLinkage::LLVMWeakAnyLinkage);
            }
            Value::new(global)
        }
    }

    /// Zeroed cache lines, of which each executable or shared library has one copy.
    pub fn shared_bytes(self, name: &std::ffi::CStr, count: i64) -> Value<'m> {
        // SAFETY: see the parent module.
        unsafe {
            let mut global = LLVMGetNamedGlobal(self.0, name.as_ptr());
            if global.is_null() {
                let ty = polynest_array_type(self.scalar_type(Scalar::Int(8)).0, count as usize);
                global = LLVMAddGlobal(self.0, ty, name.as_ptr());
                LLVMSetInitializer(global, LLVMConstNull(ty));
                LLVMSetAlignment(global, 64);
                LLVMSetLinkage(global, LLVMLinkage::LLVMLinkOnceODRLinkage);
                LLVMSetVisibility(global, LLVMVisibility::LLVMHiddenVisibility);
                LLVMSetComdat(global, LLVMGetOrInsertComdat(self.0, name.as_ptr()));
            }
            Value::new(global)
        }
    }

    /// The metadata for each of `count` groups of accesses, no two of which touch the same memory:
    /// its `alias.scope` and its `noalias` list.
    pub fn disjoint_scopes(self, name: &str, count: usize) -> Vec<[Value<'m>; 2]> {
        let context = self.context();
        // SAFETY: see the parent module.
        unsafe {
            let text =
                |text: String| LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len());
            let node = |fields: &[LLVMMetadataRef]| {
                LLVMMDNodeInContext2(context, fields.as_ptr().cast_mut(), fields.len())
            };
            let domain = node(&[text(name.into())]);
            let scopes: Vec<_> =
                (0..count).map(|n| node(&[text(format!("{name}.{n}")), domain])).collect();
            let lists = |n: usize| {
                let others = [&scopes[..n], &scopes[n + 1..]].concat();
                [node(&scopes[n..=n]), node(&others)]
                    .map(|l| Value::new(LLVMMetadataAsValue(context, l)))
            };
            (0..count).map(lists).collect()
        }
    }
}

impl<'m> Function<'m> {
    pub fn module(self) -> Module<'m> {
        // SAFETY: see the parent module.
        Module::new(unsafe { LLVMGetGlobalParent(self.0) })
    }

    pub fn set_name(self, name: &str) {
        // SAFETY: see the parent module.
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// A new internal function with this one's target, hardening, instrumentation and section.
    pub fn add_helper(
        self,
        suffix: &str,
        args: &[Type<'m>],
        result: Option<Scalar>,
    ) -> Function<'m> {
        let module = self.module();
        let ty = module.function_type(args, result, false);
        // SAFETY: see the parent module; LLVM copies the section's name.
        let helper = unsafe {
            let helper = LLVMAddFunction(module.0, c"".as_ptr(), ty.0);
            LLVMSetLinkage(helper, LLVMLinkage::LLVMInternalLinkage);
            let section = LLVMGetSection(self.0);
            if !section.is_null() {
                LLVMSetSection(helper, section);
            }
            Function::new(helper)
        };
        helper.set_name(&format!("{}.{suffix}", self.name()));
        helper.inherit_attributes(self);
        helper.append_block();
        helper
    }

    /// Has the linker keep or drop `helpers` with this function, if it is in a comdat group.
    ///
    /// Nothing outside the group may then call them, as an inlined copy of this function would.
    /// So the inliner must have had its last turn: `noinline` does not stop a `flatten` caller.
    pub fn share_comdat(self, helpers: &[Function<'m>]) {
        // SAFETY: see the parent module.
        let comdat = unsafe { LLVMGetComdat(self.0) };
        if comdat.is_null() || self.has_attribute("alwaysinline") {
            return;
        }
        // For IR that is written out and optimized again.
        self.add_attribute("noinline");
        for helper in helpers {
            // LLVM merges equal functions whatever their groups, but not if an attribute differs.
            helper.set_string_attribute("polynest.host", &self.name());
            // SAFETY: see the parent module.
            unsafe { LLVMSetComdat(helper.0, comdat) }
        }
    }

    pub fn entry(self) -> Block<'m> {
        // SAFETY: see the parent module.
        let first = unsafe { LLVMGetFirstBasicBlock(self.0) };
        assert!(!first.is_null(), "the function has no body");
        Block::new(first)
    }

    pub fn append_block(self) -> Block<'m> {
        // SAFETY: see the parent module.
        Block::new(unsafe {
            LLVMAppendBasicBlockInContext(self.as_value().context(), self.0, c"".as_ptr())
        })
    }

    /// The calls that name this function, as their callee or as an argument.
    pub fn calls(self) -> Vec<Value<'m>> {
        // SAFETY: see the parent module.
        let is_call = |user: &Value| unsafe {
            !LLVMIsACallInst(user.0).is_null() || !LLVMIsAInvokeInst(user.0).is_null()
        };
        self.as_value().users().into_iter().filter(is_call).collect()
    }

    /// What it calls that no library can supply: a variable, or a function private to the module.
    pub fn local_callees(self) -> Vec<Value<'m>> {
        // SAFETY: see the parent module; only a function is asked for its linkage.
        unsafe {
            let instructions = self.blocks().into_iter().flat_map(Block::instructions);
            let calls = instructions.filter(|value| !LLVMIsACallInst(value.0).is_null());
            let is_local = |&callee: &LLVMValueRef| {
                use LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
                LLVMIsAFunction(callee).is_null()
                    || matches!(LLVMGetLinkage(callee), LLVMInternalLinkage | LLVMPrivateLinkage)
            };
            let callees = calls.map(|call| LLVMGetCalledValue(call.0));
            let named = callees.filter(|&callee| LLVMIsAInlineAsm(callee).is_null());
            named.filter(is_local).map(Value::new).collect()
        }
    }

    pub fn is_valid(self) -> bool {
        // SAFETY: see the parent module.
        unsafe {
            LLVMVerifyFunction(self.0, LLVMVerifierFailureAction::LLVMReturnStatusAction) == 0
        }
    }

    /// Frees the helpers added since this was the module's last function. Only they may use each
    /// other. Use no handle into them afterwards.
    pub fn delete_later_helpers(self) {
        // SAFETY: see the parent module; the list is read before anything is freed.
        unsafe {
            let later = crate::ir::list(LLVMGetNextFunction(self.0), |f| LLVMGetNextFunction(f));
            for helper in later.filter(|&f| LLVMIsDeclaration(f) == 0).collect::<Vec<_>>() {
                LLVMReplaceAllUsesWith(helper, LLVMGetPoison(LLVMTypeOf(helper)));
                LLVMDeleteFunction(helper);
            }
        }
    }
}

impl<'m> Value<'m> {
    pub fn add_incoming(self, mut block: Block<'m>, mut value: Value<'m>) {
        assert!(self.is_phi());
        // SAFETY: see the parent module.
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1) }
    }

    /// Frees an instruction that nothing uses. Use no handle to it afterwards.
    pub fn erase(self) {
        assert!(self.block().is_some() && self.users().is_empty());
        // SAFETY: see the parent module.
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    /// States the alignment of a plain load or store, and returns it. A masked one stays as it is.
    pub fn aligned(self, bytes: i64) -> Value<'m> {
        // SAFETY: see the parent module; only a load or store is changed.
        unsafe {
            if self.is_load() || !LLVMIsAStoreInst(self.0).is_null() {
                LLVMSetAlignment(self.0, bytes as u32);
            }
        }
        self
    }

    /// Attaches a pair from [`Module::disjoint_scopes`] to a memory access.
    pub fn set_scopes(self, scopes: [Value<'m>; 2]) {
        assert!(self.block().is_some());
        for (kind, list) in ["alias.scope", "noalias"].into_iter().zip(scopes) {
            // SAFETY: see the parent module.
            unsafe { LLVMSetMetadata(self.0, self.metadata_kind(kind), list.0) }
        }
    }

    /// Says how often a two-way branch goes each way.
    pub fn set_weights(self, weights: [u32; 2]) {
        assert!(self.block().is_some());
        const NAME: &str = "branch_weights";
        let context = self.context();
        // SAFETY: see the parent module.
        unsafe {
            let weight = |w: u32| {
                LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), w.into(), 0))
            };
            let name = LLVMMDStringInContext2(context, NAME.as_ptr().cast(), NAME.len());
            let mut fields = [name, weight(weights[0]), weight(weights[1])];
            let node = LLVMMDNodeInContext2(context, fields.as_mut_ptr(), fields.len());
            LLVMSetMetadata(self.0, self.metadata_kind("prof"), LLVMMetadataAsValue(context, node));
        }
    }

    pub(crate) fn context(self) -> LLVMContextRef {
        // SAFETY: see the parent module.
        unsafe { LLVMGetTypeContext(self.ty().0) }
    }
}
