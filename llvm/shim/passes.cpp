// The command line, the pass builder and the pass managers.
//
// Nothing here may have a static constructor: it would call LLVM before the version check.

#include "internal.h"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Signals.h>
#include <llvm/Transforms/IPO/Inliner.h>

using namespace llvm;

struct PolynestPipeline {
  PassBuilder &builder;
  ModulePassManager *modules;
  FunctionPassManager *functions;
};

namespace {

cl::list<std::string> *flag;

PassBuilder &unwrap(PolynestBuilder *builder) { return *reinterpret_cast<PassBuilder *>(builder); }

// Implements the pass concept directly, because a PassInfoMixin has one name per C++ type.
template <typename Unit> struct Pass final : detail::PassConcept<Unit, AnalysisManager<Unit>> {
  PassBuilder &builder;
  PolynestPass pass;
  std::string element;

  Pass(PassBuilder &builder, PolynestPass pass)
      : builder(builder), pass(pass), element(text(pass.element)) {}
  ~Pass() override { pass.drop(pass.state); }

  PreservedAnalyses run(Unit &unit, AnalysisManager<Unit> &analyses) override {
    if (!visit(unit, analyses))
      return PreservedAnalyses::all();
    // The callback has invalidated the functions that it changed, as a function adaptor would.
    PreservedAnalyses preserved;
    preserved.preserveSet<AllAnalysesOn<Function>>();
    preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    return preserved;
  }

  bool visit(Module &module, ModuleAnalysisManager &modules) {
    auto &functions = modules.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    PolynestManagers managers{builder, functions, &modules};
    return pass.run(pass.state, &managers, wrap(&module), nullptr);
  }

  bool visit(Function &function, FunctionAnalysisManager &functions) {
    PolynestManagers managers{builder, functions, nullptr};
    return pass.run(pass.state, &managers, wrap(function.getParent()), wrap(&function));
  }

  void printPipeline(raw_ostream &out, function_ref<StringRef(StringRef)>) override {
    out << element;
  }
  StringRef name() const override { return text(pass.name); }
  bool isRequired() const override { return false; }
};

template <typename Unit>
void append(PassManager<Unit> &manager, PassBuilder &builder, PolynestPass pass) {
  struct Single : PassManager<Unit> {
    Single(PassBuilder &builder, PolynestPass pass) {
      this->Passes.emplace_back(new Pass<Unit>(builder, pass));
    }
  };
  manager.addPass(PassManager<Unit>(Single(builder, pass)));
}

struct Hooks {
  PassBuilder &builder;
  PolynestHooks hooks;

  Hooks(PassBuilder &builder, PolynestHooks hooks) : builder(builder), hooks(hooks) {}
  ~Hooks() { hooks.drop(hooks.state); }

  PolynestPipeline pipeline(ModulePassManager &passes) { return {builder, &passes, nullptr}; }
  PolynestPipeline pipeline(FunctionPassManager &passes) { return {builder, nullptr, &passes}; }
};

template <typename Manager> auto extender(std::shared_ptr<Hooks> self, PolynestPoint point) {
  return [=](Manager &passes, OptimizationLevel level,
             ThinOrFullLTOPhase phase = ThinOrFullLTOPhase::None) {
    PolynestPipeline pipeline = self->pipeline(passes);
    self->hooks.extend(self->hooks.state, &pipeline, point, level.getSpeedupLevel(),
                       level.getSizeLevel(), static_cast<unsigned>(phase));
  };
}

template <typename Manager> auto parser(std::shared_ptr<Hooks> self) {
  return [=](StringRef element, Manager &passes, ArrayRef<PassBuilder::PipelineElement> inner) {
    PolynestPipeline pipeline = self->pipeline(passes);
    return inner.empty() &&
           self->hooks.parse(self->hooks.state, &pipeline, {element.data(), element.size()});
  };
}

Error needsModulePipeline() { return createStringError("this step needs a module pipeline"); }

} // namespace

void polynest_remove_partial_outputs() { sys::RunInterruptHandlers(); }

bool polynest_has_flag(PolynestText name) { return cl::getRegisteredOptions().count(text(name)); }

void polynest_add_flag(PolynestText name, PolynestText help) {
  flag = new cl::list<std::string>(text(name), cl::desc(text(help)));
}

size_t polynest_flag_count() { return flag ? flag->size() : 0; }

PolynestText polynest_flag_value(size_t index) {
  return {(*flag)[index].data(), (*flag)[index].size()};
}

bool polynest_can_parse(PolynestBuilder *builder, PolynestText pipeline) {
  ModulePassManager passes;
  return !errorToBool(unwrap(builder).parsePassPipeline(passes, text(pipeline)));
}

void polynest_add_hooks(PolynestBuilder *opaque, PolynestHooks hooks) {
  PassBuilder &builder = unwrap(opaque);
  auto self = std::make_shared<Hooks>(builder, hooks);
  builder.registerPipelineEarlySimplificationEPCallback(
      extender<ModulePassManager>(self, PolynestEarlySimplification));
  builder.registerOptimizerEarlyEPCallback(
      extender<ModulePassManager>(self, PolynestOptimizerEarly));
  builder.registerVectorizerStartEPCallback(
      extender<FunctionPassManager>(self, PolynestVectorizerStart));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      extender<ModulePassManager>(self, PolynestFullLtoEarly));
  builder.registerFullLinkTimeOptimizationLastEPCallback(
      extender<ModulePassManager>(self, PolynestFullLtoLast));
  builder.registerPipelineParsingCallback(parser<ModulePassManager>(self));
  builder.registerPipelineParsingCallback(parser<FunctionPassManager>(self));
}

void polynest_add_pass(PolynestPipeline *pipeline, PolynestPass pass) {
  // Lets -print-after and its kin name the pass.
  if (auto *callbacks = pipeline->builder.getPassInstrumentationCallbacks())
    callbacks->addClassToPassName(text(pass.name), text(pass.name));
  if (pipeline->modules)
    append(*pipeline->modules, pipeline->builder, pass);
  else
    append(*pipeline->functions, pipeline->builder, pass);
}

LLVMErrorRef polynest_run_function_passes(PolynestManagers *managers, LLVMValueRef function,
                                          PolynestText pipeline) {
  FunctionPassManager passes;
  if (Error error = managers->builder.parsePassPipeline(passes, text(pipeline)))
    return wrap(std::move(error));
  passes.run(*llvm::unwrap<Function>(function), managers->functions);
  return nullptr;
}

LLVMErrorRef polynest_run_module_passes(PolynestManagers *managers, LLVMModuleRef module,
                                        PolynestText pipeline) {
  if (!managers->modules)
    return wrap(needsModulePipeline());
  ModulePassManager passes;
  if (Error error = managers->builder.parsePassPipeline(passes, text(pipeline)))
    return wrap(std::move(error));
  passes.run(*llvm::unwrap(module), *managers->modules);
  return nullptr;
}

LLVMErrorRef polynest_run_inliner(PolynestManagers *managers, LLVMModuleRef module, int threshold,
                                  PolynestText module_passes, PolynestText cgscc_passes) {
  if (!managers->modules)
    return wrap(needsModulePipeline());
  ModuleInlinerWrapperPass inliner(getInlineParams(threshold));
  ModulePassManager before, passes;
  if (Error error = managers->builder.parsePassPipeline(before, text(module_passes)))
    return wrap(std::move(error));
  if (Error error = managers->builder.parsePassPipeline(inliner.getPM(), text(cgscc_passes)))
    return wrap(std::move(error));
  inliner.addModulePass(std::move(before));
  passes.addPass(std::move(inliner));
  passes.run(*llvm::unwrap(module), *managers->modules);
  return nullptr;
}

void polynest_clear_analyses(PolynestManagers *managers, LLVMValueRef opaque) {
  Function &function = *llvm::unwrap<Function>(opaque);
  managers->functions.clear(function, function.getName());
}
