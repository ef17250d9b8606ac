#pragma once

#include "capture/probes/llvm/backend/machine_line.h"

#include <llvm/ADT/SetVector.h>

namespace llvm {
class VirtRegMap;
} // namespace llvm

namespace passtrace::llvm_probe {

/// What one pass did to a function's instructions.
struct MachineEdit {
  const llvm::MachineFunction& code;
  const MachineLines& lines;
  /// The lines before the pass, in order and as they were then, but for `instruction`.
  llvm::ArrayRef<MachineLine*> old;
  /// In order. They have their own tags.
  llvm::MutableArrayRef<NewInstruction> made;
  MachinePassKind pass{};
  /// For an allocator that splits live ranges, else null.
  const llvm::VirtRegMap* allocation = nullptr;
};

using Lines = llvm::SmallVector<const MachineLine*, 4>;

/// The lines that are gone from beside the old lines between which it stands.
Lines goneAround(const MachineEdit& edit, const NewInstruction& made);

/// Links the new instructions that use a spill slot to the lines that define its value.
void linkSpills(const MachineEdit& edit);

/// Links the rest of those that inherited no tag, by their places and their registers. Some may
/// stay without a link.
void inferLinks(const MachineEdit& edit);

/// Adds links to these lines, which are candidates if they lead back to different LLVM
/// instructions, and passes on what is known of them.
void linkTo(NewInstruction& made, Relation relation, llvm::ArrayRef<const MachineLine*> from,
            Evidence evidence = Evidence::Inferred);

} // namespace passtrace::llvm_probe
