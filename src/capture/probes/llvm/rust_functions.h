#pragma once

#include "capture/recorder/rust_sources.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace passtrace::llvm_probe {

inline void describeIfRust(format::Stream& stream, UnitId unit, const llvm::GlobalValue& global) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (!recorder::isRustc() || function == nullptr || function->isDeclaration())
    return;
  recorder::RustDebugInfo debug;
  if (const llvm::DISubprogram* subprogram = function->getSubprogram())
    debug = {subprogram->getName(), subprogram->getDirectory(), subprogram->getFilename()};
  recorder::describeRustFunction(stream, unit, function->getName(), debug);
}

} // namespace passtrace::llvm_probe
