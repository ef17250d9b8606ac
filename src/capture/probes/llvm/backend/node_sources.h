#pragma once

#include "capture/probes/llvm/backend/selection_watch.h"

namespace passtrace::llvm_probe {

/// Constants have the order 0, and arguments 1.
constexpr unsigned orderOfFirstInstruction = 2;

/// Tags each node of a selected graph with the LLVM instruction that it was built for. A block's
/// first graph is of its instructions, and later ones are of the branches that its terminator
/// needs.
void tagNodes(llvm::SelectionDAGISel& selector, SourceTags& tags, bool isFirstOfBlock,
              const std::map<llvm::Register, const llvm::Value*>& incoming);

/// Tags the calls, phis, terminators and comparisons that FastISel has left without, by their
/// order.
void tagByOrder(const llvm::MachineFunction& code, SourceTags& tags);

} // namespace passtrace::llvm_probe
