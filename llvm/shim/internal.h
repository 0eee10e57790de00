// What the shim's source files share.

#ifndef POLYNEST_INTERNAL_H
#define POLYNEST_INTERNAL_H

#include "shim.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
}

struct PolynestManagers {
  llvm::PassBuilder &builder;
  llvm::FunctionAnalysisManager &functions;
  // Null in a function pipeline.
  llvm::ModuleAnalysisManager *modules;
};

inline llvm::StringRef text(PolynestText text) { return {text.data, text.length}; }

#endif
