// Analyses, diagnostics and IR utilities.

#include "internal.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace {

TargetTransformInfo &target(PolynestManagers *managers, LLVMValueRef function) {
  return managers->functions.getResult<TargetIRAnalysis>(*unwrap<Function>(function));
}

Loop *loop(PolynestManagers *managers, LLVMBasicBlockRef opaque) {
  BasicBlock *block = unwrap(opaque);
  return managers->functions.getResult<LoopAnalysis>(*block->getParent()).getLoopFor(block);
}

LLVMBasicBlockRef header(Loop *loop) { return loop ? wrap(loop->getHeader()) : nullptr; }

} // namespace

unsigned polynest_vector_register_bits(PolynestManagers *managers, LLVMValueRef function) {
  auto kind = TargetTransformInfo::RGK_FixedWidthVector;
  return target(managers, function).getRegisterBitWidth(kind).getFixedValue();
}

unsigned polynest_vector_register_count(PolynestManagers *managers, LLVMValueRef function) {
  auto &info = target(managers, function);
  return info.getNumberOfRegisters(info.getRegisterClassForType(/*Vector=*/true));
}

bool polynest_has_masked_load(PolynestManagers *managers, LLVMValueRef function, LLVMTypeRef type) {
  Align alignment(unwrap(type)->getScalarSizeInBits() / 8);
  return target(managers, function).isLegalMaskedLoad(unwrap(type), alignment, 0);
}

bool polynest_has_masked_store(PolynestManagers *managers, LLVMValueRef function,
                               LLVMTypeRef type) {
  Align alignment(unwrap(type)->getScalarSizeInBits() / 8);
  return target(managers, function).isLegalMaskedStore(unwrap(type), alignment, 0);
}

bool polynest_fma_costs_at_most_its_parts(PolynestManagers *managers, LLVMValueRef function,
                                          LLVMTypeRef opaque) {
  auto &info = target(managers, function);
  auto kind = TargetTransformInfo::TCK_RecipThroughput;
  Type *type = unwrap(opaque);
  IntrinsicCostAttributes fma(Intrinsic::fma, type, {type, type, type});
  return info.getIntrinsicInstrCost(fma, kind) <=
         info.getArithmeticInstrCost(Instruction::FMul, type, kind) +
             info.getArithmeticInstrCost(Instruction::FAdd, type, kind);
}

bool polynest_has_library_function(PolynestManagers *managers, LLVMValueRef function,
                                   PolynestText name) {
  auto &library = managers->functions.getResult<TargetLibraryAnalysis>(*unwrap<Function>(function));
  LibFunc id;
  return library.getLibFunc(text(name), id) && library.has(id);
}

LLVMBasicBlockRef polynest_innermost_loop(PolynestManagers *managers, LLVMBasicBlockRef block) {
  return header(loop(managers, block));
}

LLVMBasicBlockRef polynest_parent_loop(PolynestManagers *managers, LLVMBasicBlockRef block) {
  return header(loop(managers, block)->getParentLoop());
}

LLVMMetadataRef polynest_loop_location(PolynestManagers *managers, LLVMBasicBlockRef block) {
  return wrap(loop(managers, block)->getStartLoc().get());
}

void polynest_loop_exits(PolynestManagers *managers, LLVMBasicBlockRef block, void *state,
                         void (*each)(void *, LLVMBasicBlockRef)) {
  SmallVector<BasicBlock *> exits;
  loop(managers, block)->getExitBlocks(exits);
  for (BasicBlock *exit : exits)
    each(state, wrap(exit));
}

bool polynest_call_accesses_only_errno(LLVMValueRef call) {
  MemoryEffects effects = unwrap<CallBase>(call)->getMemoryEffects();
  return effects.getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory();
}

bool polynest_may_read_memory(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayReadFromMemory();
}

bool polynest_may_have_side_effects(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

bool polynest_call_is_pure(LLVMValueRef call) {
  return unwrap<CallBase>(call)->doesNotAccessMemory();
}

bool polynest_calls_returns_twice(LLVMValueRef function) {
  return unwrap<Function>(function)->callsFunctionThatReturnsTwice();
}

bool polynest_is_scalable(LLVMTypeRef type) { return unwrap(type)->isScalableTy(); }

// The C API's version needs the instruction to have a debug marker.
LLVMDbgRecordRef polynest_first_debug_record(LLVMValueRef instruction) {
  auto records = unwrap<Instruction>(instruction)->getDbgRecordRange();
  return records.empty() ? nullptr : wrap(&*records.begin());
}

// The C API's version reads past the end of an empty DIArgList.
LLVMValueRef polynest_debug_record_value(LLVMDbgRecordRef opaque) {
  auto *record = unwrap<DbgVariableRecord>(opaque);
  return record->getNumVariableLocationOps() ? wrap(record->getVariableLocationOp(0)) : nullptr;
}

bool polynest_wants_remarks(LLVMModuleRef module, const char *pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(unwrap(module)->getContext(), pass);
}

void polynest_remark(PolynestRemarkKind kind, const char *pass,
                     PolynestText name, PolynestText message, LLVMBasicBlockRef opaque,
                     LLVMMetadataRef location) {
  BasicBlock *block = unwrap(opaque);
  DebugLoc at(cast_or_null<DILocation>(unwrap(location)));
  // Not the cached analysis, whose block frequencies date from before the function changed.
  OptimizationRemarkEmitter emitter(block->getParent());
  switch (kind) {
  case PolynestPassed:
    return emitter.emit(OptimizationRemark(pass, text(name), at, block) << text(message));
  case PolynestMissed:
    return emitter.emit(OptimizationRemarkMissed(pass, text(name), at, block) << text(message));
  case PolynestAnalysis:
    return emitter.emit(OptimizationRemarkAnalysis(pass, text(name), at, block) << text(message));
  }
}

void polynest_diagnose(LLVMModuleRef module, bool is_error, PolynestText message) {
  // rustc drops generic diagnostics. This kind reaches the user as a plain message.
  unwrap(module)->getContext().diagnose(
      DiagnosticInfoInlineAsm(0, text(message), is_error ? DS_Error : DS_Warning));
}

LLVMBasicBlockRef polynest_split_predecessors(LLVMBasicBlockRef block,
                                              const LLVMBasicBlockRef *blocks, size_t count) {
  ArrayRef<BasicBlock *> predecessors(reinterpret_cast<BasicBlock *const *>(blocks), count);
  return wrap(SplitBlockPredecessors(unwrap(block), predecessors, ".polynest"));
}

void polynest_replace_phi_blocks(LLVMBasicBlockRef block, LLVMBasicBlockRef from,
                                 LLVMBasicBlockRef to) {
  unwrap(block)->replacePhiUsesWith(unwrap(from), unwrap(to));
}

void polynest_rewrite_use(LLVMValueRef user, unsigned operand, const LLVMBasicBlockRef *blocks,
                          const LLVMValueRef *values, size_t count) {
  Use &use = unwrap<Instruction>(user)->getOperandUse(operand);
  SSAUpdater updater;
  updater.Initialize(use->getType(), use->getName());
  for (size_t i = 0; i < count; i++)
    updater.AddAvailableValue(unwrap(blocks[i]), unwrap(values[i]));
  updater.RewriteUseAfterInsertions(use);
}

void polynest_add_subprogram(LLVMValueRef opaque, LLVMMetadataRef location) {
  Function *function = unwrap<Function>(opaque);
  auto *at = unwrap<DILocation>(location);
  DICompileUnit *unit = at->getInlinedAtScope()->getSubprogram()->getUnit();
  DIBuilder builder(*function->getParent(), /*AllowUnresolved=*/false, unit);
  DISubprogram *subprogram = builder.createFunction(
      at->getFile(), function->getName(), "", at->getFile(), at->getLine(),
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), at->getLine(),
      DINode::FlagArtificial,
      DISubprogram::toSPFlags(/*IsLocalToUnit=*/true, /*IsDefinition=*/true, /*IsOptimized=*/true));
  builder.finalizeSubprogram(subprogram);
  function->setSubprogram(subprogram);
}

void polynest_mark_used(LLVMValueRef opaque) {
  GlobalValue *global = unwrap<GlobalValue>(opaque);
  appendToUsed(*global->getParent(), global);
}
