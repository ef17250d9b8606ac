#pragma once

#include "gpu/markers/settings.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

/// Markers that belong to the source: the user's, and function scopes. They are pinned down before
/// inlining as placeholders, which the optimiser carries along but can neither merge nor remove.
/// A placeholder is inline assembly, since a call to an unknown function would make a kernel keep
/// registers for everything that a callee might want.
namespace passtrace::gpu {

struct SourceMarker {
  enum Kind {
    EnterFunction,
    Enter,
    Exit,
    Point,
    Data,
    /// A numeric marker: the user gives the whole word.
    Word
  };
  Kind kind = Exit;
  /// Empty where it is not known at compile time.
  std::optional<llvm::StringRef> name;
  /// The payload of `Data`, or the `Word`.
  llvm::Value* value = nullptr;
};

/// Recognises placeholders, calls that the marker header makes, and `s_ttracedata` intrinsics.
std::optional<SourceMarker> sourceMarkerAt(llvm::Instruction& instruction);

void addPlaceholder(llvm::IRBuilder<>& builder, const SourceMarker& marker, Ordering ordering);

/// Turns the marker header's calls into placeholders, inlining functions that pass a name on.
void pinUserMarkers(llvm::Module& module, Ordering ordering);

void removeSourceMarkers(llvm::Function& function);

} // namespace passtrace::gpu
