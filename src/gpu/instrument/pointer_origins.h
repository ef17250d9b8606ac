#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/PointerIntPair.h>
#include <llvm/IR/Value.h>

namespace passtrace::gpu {

/// Follows flat pointers back through casts, arithmetic, local variables and calls, to tell which
/// memories they can point into. All queries together visit each value once.
class PointerOrigins {
public:
  enum Origin : unsigned {
    Global = 1,
    Lds = 2,
    Scratch = 4,
    /// Constants and kernel arguments, which we never mark.
    Other = 8,
    Anywhere = Global | Lds | Scratch
  };

  /// A set of `Origin`.
  unsigned of(llvm::Value* pointer);

private:
  /// A pointer, or with the flag set, the pointer that a local variable holds.
  using Node = llvm::PointerIntPair<llvm::Value*, 1, bool>;

  /// The origins that the node has by itself. It also has those of the sources added.
  static unsigned inspect(Node node, llvm::SmallVectorImpl<Node>& sources);

  llvm::DenseMap<Node, unsigned> origins_;
};

/// The value itself, past pointer casts and local variables that are assigned only once. Without
/// optimisation, every argument passes through such a variable.
llvm::Value* lookThroughVariables(llvm::Value* value);

} // namespace passtrace::gpu
