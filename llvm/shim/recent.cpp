// The C functions that came after LLVM 14.
//
// The shim's references are weak and Rust's are not. With these here, the plugin loads into an
// older LLVM far enough to say that the version is wrong.

#include "shim.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

LLVMDbgRecordRef polynest_next_debug_record(LLVMDbgRecordRef record) {
  return LLVMGetNextDbgRecord(record);
}

bool polynest_debug_record_is_label(LLVMDbgRecordRef record) {
  return LLVMDbgRecordGetKind(record) == LLVMDbgRecordLabel;
}

LLVMMetadataRef polynest_debug_record_variable(LLVMDbgRecordRef record) {
  return LLVMDbgVariableRecordGetVariable(record);
}

LLVMValueRef polynest_switch_case_value(LLVMValueRef instruction, unsigned successor) {
  return LLVMGetSwitchCaseValue(instruction, successor);
}

LLVMValueRef polynest_get_or_insert_function(LLVMModuleRef module, PolynestText name,
                                             LLVMTypeRef type) {
  return LLVMGetOrInsertFunction(module, name.data, name.length, type);
}

bool polynest_has_no_signed_wrap(LLVMValueRef instruction) { return LLVMGetNSW(instruction); }

bool polynest_is_non_negative(LLVMValueRef instruction) { return LLVMGetNNeg(instruction); }

bool polynest_is_disjoint(LLVMValueRef instruction) { return LLVMGetIsDisjoint(instruction); }

bool polynest_takes_fast_math_flags(LLVMValueRef value) {
  return LLVMCanValueUseFastMathFlags(value);
}

unsigned polynest_fast_math_flags(LLVMValueRef instruction) {
  return LLVMGetFastMathFlags(instruction);
}

void polynest_set_fast_math_flags(LLVMValueRef instruction, unsigned flags) {
  LLVMSetFastMathFlags(instruction, flags);
}

unsigned polynest_debug_tag(LLVMMetadataRef node) { return LLVMGetDINodeTag(node); }

LLVMTypeRef polynest_array_type(LLVMTypeRef element, size_t count) {
  return LLVMArrayType2(element, count);
}

LLVMTypeRef polynest_pointer_type(LLVMContextRef context) {
  return LLVMPointerTypeInContext(context, 0);
}

void polynest_move_to_start(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
  LLVMPositionBuilderBeforeDbgRecords(builder, block, LLVMGetFirstInstruction(block));
}
