#pragma once

#include "format/lineage_records.h"
#include "format/stream.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/ValueHandle.h>

#include <deque>

namespace passtrace::llvm_probe {

class GlobalUnit;
class ModuleTracker;

/// Which instruction replaced which, and which is a copy of which. A link waits here until the next
/// look has given its new line an id.
class LineLinks {
public:
  explicit LineLinks(ModuleTracker& module) : module_(module) {}

  void noteReplacement(GlobalUnit& unit, LineId line, llvm::Value& replacement);
  void noteDerived(Relation relation, llvm::Instruction& made, const llvm::Instruction& source);

  /// Call it after a look.
  void write(format::Stream& stream) {
    if (!replacements_.empty() || !derived_.empty())
      writeWaiting(stream);
  }

private:
  struct Replacement {
    GlobalUnit* unit;
    LineId line;
    uint32_t versionBefore;
    bool byConstant;
    /// A pass may go on to replace that too.
    llvm::WeakTrackingVH replacement;
  };
  struct Derived {
    Relation relation;
    format::LineRef source;
    llvm::WeakVH made;
  };

  /// With no unit if the value has no line.
  format::LineRef lineOf(const llvm::Value* value);
  void writeWaiting(format::Stream& stream);

  ModuleTracker& module_;
  std::deque<Replacement> replacements_;
  std::deque<Derived> derived_;
  /// For a copy of a copy that was made by the same pass.
  llvm::DenseMap<const llvm::Value*, const Derived*> copies_;
};

} // namespace passtrace::llvm_probe
