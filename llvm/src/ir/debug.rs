//! Source positions and names, and loop metadata. For safety, see the parent module.

use super::list;
use crate::shim::*;
use crate::{Function, Location, Module, Value};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use std::collections::HashMap;

impl<'m> Location<'m> {
    pub fn line(self) -> u32 {
        // SAFETY: see the parent module.
        unsafe { LLVMDILocationGetLine(self.0) }
    }

    pub fn column(self) -> u32 {
        // SAFETY: see the parent module.
        unsafe { LLVMDILocationGetColumn(self.0) }
    }

    pub fn file(self) -> String {
        // SAFETY: see the parent module; the text comes with its length.
        unsafe {
            let file = LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0));
            if file.is_null() {
                return String::new();
            }
            let mut length = 0;
            let data = LLVMDIFileGetFilename(file, &mut length);
            PolynestText { data, length: length as usize }.read().into()
        }
    }

    /// The call that this position was inlined into.
    pub fn inlined_at(self) -> Option<Location<'m>> {
        // SAFETY: see the parent module.
        let call = unsafe { LLVMDILocationGetInlinedAt(self.0) };
        (!call.is_null()).then(|| Location::new(call))
    }
}

impl Module<'_> {
    pub fn source_file(self) -> String {
        let mut length = 0;
        // SAFETY: see the parent module; the text comes with its length.
        unsafe {
            let data = LLVMGetSourceFileName(self.0, &mut length);
            PolynestText { data, length }.read().into()
        }
    }
}

impl<'m> Value<'m> {
    pub fn location(self) -> Option<Location<'m>> {
        // SAFETY: the value is checked to be an instruction.
        let location = self.block().map(|_| unsafe { LLVMInstructionGetDebugLoc(self.0) })?;
        (!location.is_null()).then(|| Location::new(location))
    }

    /// The properties in this branch's `llvm.loop` metadata, each with its integer if it has one.
    pub fn loop_properties(self) -> Vec<(String, Option<u64>)> {
        // SAFETY: see the parent module.
        unsafe {
            let node =
                self.block().map(|_| LLVMGetMetadata(self.0, self.metadata_kind("llvm.loop")));
            let property = |node: LLVMValueRef| {
                let fields = operands(node);
                let value =
                    fields.get(1).filter(|v| !v.is_null() && !LLVMIsAConstantInt(**v).is_null());
                Some((string(*fields.first()?)?, value.map(|v| LLVMConstIntGetZExtValue(*v))))
            };
            node.map_or(Vec::new(), operands).into_iter().skip(1).filter_map(property).collect()
        }
    }

    /// Adds properties without values, or with the value 1, to this branch's loop metadata.
    pub fn add_loop_properties(self, properties: &[(&str, bool)]) {
        assert!(self.block().is_some());
        // SAFETY: see the parent module; the temporary node is replaced, which frees it.
        unsafe {
            let (context, kind) =
                (LLVMGetTypeContext(self.ty().0), self.metadata_kind("llvm.loop"));
            let itself = LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0);
            let old = operands(LLVMGetMetadata(self.0, kind));
            let mut fields = vec![itself];
            fields.extend(
                old.iter().skip(1).filter(|f| !f.is_null()).map(|&f| LLVMValueAsMetadata(f)),
            );
            for &(name, valued) in properties {
                let one = LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), 1, 0));
                let mut pair =
                    [LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len()), one];
                fields.push(LLVMMDNodeInContext2(
                    context,
                    pair.as_mut_ptr(),
                    1 + usize::from(valued),
                ));
            }
            // The value tracks the node, which replacing its first field makes distinct.
            let node = LLVMMDNodeInContext2(context, fields.as_mut_ptr(), fields.len());
            let value = LLVMMetadataAsValue(context, node);
            LLVMMetadataReplaceAllUsesWith(itself, node);
            LLVMSetMetadata(self.0, kind, value);
        }
    }

    pub(crate) fn metadata_kind(self, name: &str) -> u32 {
        // SAFETY: the text comes with its length.
        unsafe {
            let context = LLVMGetTypeContext(self.ty().0);
            LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32)
        }
    }
}

impl<'m> Function<'m> {
    /// The first source variable that debug information gives for each value.
    pub fn variable_names(self) -> HashMap<Value<'m>, String> {
        let mut names = HashMap::new();
        // SAFETY: see the parent module; a variable's name is its second field.
        unsafe {
            if LLVMGetSubprogram(self.0).is_null() {
                return names;
            }
            for instruction in self.blocks().into_iter().flat_map(|block| block.instructions()) {
                for (value, variable) in variables_at(instruction) {
                    let name = operands(variable).get(1).and_then(|&name| string(name));
                    if let Some(name) = name.filter(|_| !value.is_null()) {
                        names.entry(Value::new(value)).or_insert(name);
                    }
                }
            }
        }
        names
    }
}

impl<'m> Function<'m> {
    /// The member at a byte offset in the structure that an argument points to.
    pub fn member_name(self, argument: Value<'m>, offset: u64) -> Option<String> {
        let mut variables = self.entry().instructions().into_iter().flat_map(variables_at);
        let (_, variable) = variables.find(|found| found.0 == argument.0)?;
        member_at(*operands(variable).get(TYPE)?, offset.checked_mul(8)?)
    }
}

/// Positions among the fields of debug nodes: of a variable's type, a type's base, and its members.
const TYPE: usize = 3;
const BASE: usize = 5;
const MEMBERS: usize = 6;

fn member_at(ty: LLVMValueRef, bit: u64) -> Option<String> {
    const MEMBER_TAG: u32 = 0x0d;
    let fields = operands(ty);
    // SAFETY: a value with fields is a node, and each node's kind is checked before it is read.
    unsafe {
        let kind = |node| LLVMGetMetadataKind(LLVMValueAsMetadata(node));
        let is_derived = |node| {
            !operands(node).is_empty()
                && matches!(kind(node), LLVMMetadataKind::LLVMDIDerivedTypeMetadataKind)
        };
        if is_derived(ty) {
            return member_at(*fields.get(BASE)?, bit);
        }
        let members = *fields.get(MEMBERS)?;
        operands(members).into_iter().filter(|&member| is_derived(member)).find_map(|member| {
            let node = LLVMValueAsMetadata(member);
            let within = bit.checked_sub(LLVMDITypeGetOffsetInBits(node))?;
            (polynest_debug_tag(node) == MEMBER_TAG && within < LLVMDITypeGetSizeInBits(node))
                .then(|| string(*operands(member).get(2)?))?
        })
    }
}

/// The values that debug records give to variables just ahead of an instruction. One may be null.
fn variables_at(instruction: Value<'_>) -> Vec<(LLVMValueRef, LLVMValueRef)> {
    // SAFETY: see the parent module; records other than labels describe variables.
    unsafe {
        let context = LLVMGetTypeContext(instruction.ty().0);
        let records =
            list(polynest_first_debug_record(instruction.0), |r| polynest_next_debug_record(r));
        let records = records.into_iter().filter(|&r| !polynest_debug_record_is_label(r));
        let variable = |r| LLVMMetadataAsValue(context, polynest_debug_record_variable(r));
        records.map(|r| (polynest_debug_record_value(r), variable(r))).collect()
    }
}

/// The fields of a metadata node, or none if it is null or no node. A field may be null.
fn operands(node: LLVMValueRef) -> Vec<LLVMValueRef> {
    // SAFETY: the kind is checked, and the buffer has the right length.
    unsafe {
        if node.is_null() || LLVMIsAMDNode(node).is_null() {
            return Vec::new();
        }
        let mut fields = vec![std::ptr::null_mut(); LLVMGetMDNodeNumOperands(node) as usize];
        LLVMGetMDNodeOperands(node, fields.as_mut_ptr());
        fields
    }
}

fn string(field: LLVMValueRef) -> Option<String> {
    let mut length = 0;
    // SAFETY: the result is null unless the field is a string, and comes with its length.
    unsafe {
        let data = (!field.is_null()).then(|| LLVMGetMDString(field, &mut length))?;
        (!data.is_null()).then(|| PolynestText { data, length: length as usize }.read().into())
    }
}
