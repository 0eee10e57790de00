// What LLVM's C API lacks. Each function forwards to LLVM and decides nothing.

#ifndef POLYNEST_SHIM_H
#define POLYNEST_SHIM_H

#include <llvm-c/Error.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Borrowed bytes with no terminator.
typedef struct {
  const char *data;
  size_t length;
} PolynestText;

// A PassBuilder.
typedef struct PolynestBuilder PolynestBuilder;
// A module or function pass manager that is being filled.
typedef struct PolynestPipeline PolynestPipeline;
// The analysis managers of a running pass.
typedef struct PolynestManagers PolynestManagers;

typedef enum {
  PolynestEarlySimplification,
  PolynestOptimizerEarly,
  PolynestVectorizerStart,
  PolynestFullLtoEarly,
  PolynestFullLtoLast,
} PolynestPoint;

// Fills pipelines. `phase` is a ThinOrFullLTOPhase.
typedef struct {
  void *state;
  void (*extend)(void *state, PolynestPipeline *, PolynestPoint, unsigned speed, unsigned size,
                 unsigned phase);
  bool (*parse)(void *state, PolynestPipeline *, PolynestText element);
  void (*drop)(void *state);
} PolynestHooks;

// A pass. `function` is null in a module pipeline. `name` lives for ever; `element` is copied.
typedef struct {
  void *state;
  PolynestText name;
  PolynestText element;
  bool (*run)(void *state, PolynestManagers *, LLVMModuleRef, LLVMValueRef function);
  void (*drop)(void *state);
} PolynestPass;

// The host process.
void polynest_remove_partial_outputs(void);
bool polynest_has_flag(PolynestText name);
void polynest_add_flag(PolynestText name, PolynestText help);
size_t polynest_flag_count(void);
PolynestText polynest_flag_value(size_t index);

// Building and running pipelines.
bool polynest_can_parse(PolynestBuilder *, PolynestText pipeline);
void polynest_add_hooks(PolynestBuilder *, PolynestHooks);
void polynest_add_pass(PolynestPipeline *, PolynestPass);
LLVMErrorRef polynest_run_function_passes(PolynestManagers *, LLVMValueRef, PolynestText);
LLVMErrorRef polynest_run_module_passes(PolynestManagers *, LLVMModuleRef, PolynestText);
LLVMErrorRef polynest_run_inliner(PolynestManagers *, LLVMModuleRef, int threshold,
                                  PolynestText module_passes, PolynestText cgscc_passes);
void polynest_clear_analyses(PolynestManagers *, LLVMValueRef function);

// The target.
unsigned polynest_vector_register_bits(PolynestManagers *, LLVMValueRef function);
unsigned polynest_vector_register_count(PolynestManagers *, LLVMValueRef function);
bool polynest_has_masked_load(PolynestManagers *, LLVMValueRef function, LLVMTypeRef);
bool polynest_has_masked_store(PolynestManagers *, LLVMValueRef function, LLVMTypeRef);
bool polynest_fma_costs_at_most_its_parts(PolynestManagers *, LLVMValueRef function, LLVMTypeRef);
bool polynest_has_library_function(PolynestManagers *, LLVMValueRef function, PolynestText name);

// Loops, named by their headers. Null stands for no loop.
LLVMBasicBlockRef polynest_innermost_loop(PolynestManagers *, LLVMBasicBlockRef);
LLVMBasicBlockRef polynest_parent_loop(PolynestManagers *, LLVMBasicBlockRef header);
LLVMMetadataRef polynest_loop_location(PolynestManagers *, LLVMBasicBlockRef header);
void polynest_loop_exits(PolynestManagers *, LLVMBasicBlockRef header, void *state,
                         void (*each)(void *state, LLVMBasicBlockRef exit));
bool polynest_call_accesses_only_errno(LLVMValueRef call);
bool polynest_call_is_pure(LLVMValueRef call);
bool polynest_may_read_memory(LLVMValueRef instruction);
bool polynest_may_have_side_effects(LLVMValueRef instruction);
bool polynest_calls_returns_twice(LLVMValueRef function);
bool polynest_is_scalable(LLVMTypeRef);
LLVMDbgRecordRef polynest_first_debug_record(LLVMValueRef instruction);
LLVMValueRef polynest_debug_record_value(LLVMDbgRecordRef);

// C functions that older versions of LLVM lack.
LLVMDbgRecordRef polynest_next_debug_record(LLVMDbgRecordRef);
bool polynest_debug_record_is_label(LLVMDbgRecordRef);
LLVMMetadataRef polynest_debug_record_variable(LLVMDbgRecordRef);
LLVMValueRef polynest_switch_case_value(LLVMValueRef, unsigned successor);
LLVMValueRef polynest_get_or_insert_function(LLVMModuleRef, PolynestText name, LLVMTypeRef);
bool polynest_has_no_signed_wrap(LLVMValueRef instruction);
bool polynest_is_non_negative(LLVMValueRef instruction);
bool polynest_is_disjoint(LLVMValueRef instruction);
bool polynest_takes_fast_math_flags(LLVMValueRef value);
unsigned polynest_fast_math_flags(LLVMValueRef instruction);
void polynest_set_fast_math_flags(LLVMValueRef instruction, unsigned flags);
unsigned polynest_debug_tag(LLVMMetadataRef node);
LLVMTypeRef polynest_array_type(LLVMTypeRef element, size_t count);
LLVMTypeRef polynest_pointer_type(LLVMContextRef context);
void polynest_move_to_start(LLVMBuilderRef builder, LLVMBasicBlockRef block);

// Diagnostics.
typedef enum { PolynestPassed, PolynestMissed, PolynestAnalysis } PolynestRemarkKind;
bool polynest_wants_remarks(LLVMModuleRef, const char *pass);
void polynest_remark(PolynestRemarkKind, const char *pass, PolynestText name,
                     PolynestText message, LLVMBasicBlockRef, LLVMMetadataRef location);
void polynest_diagnose(LLVMModuleRef, bool is_error, PolynestText message);

// Changing IR.
LLVMBasicBlockRef polynest_split_predecessors(LLVMBasicBlockRef, const LLVMBasicBlockRef *blocks,
                                              size_t count);
void polynest_replace_phi_blocks(LLVMBasicBlockRef, LLVMBasicBlockRef from, LLVMBasicBlockRef to);
void polynest_rewrite_use(LLVMValueRef user, unsigned operand, const LLVMBasicBlockRef *blocks,
                          const LLVMValueRef *values, size_t count);
void polynest_add_subprogram(LLVMValueRef function, LLVMMetadataRef location);
void polynest_mark_used(LLVMValueRef global);

#ifdef __cplusplus
}
#endif

#endif
