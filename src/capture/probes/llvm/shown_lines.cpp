#include "capture/probes/llvm/line_history.h"
#include "capture/recorder/ir_watcher.h"

#include <llvm/IR/InstIterator.h>

namespace passtrace::llvm_probe {

void LineHistory::showLines(const llvm::GlobalValue& global, UnitId unit, uint32_t version) const {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (function == nullptr || !recorder::areLinesWanted(unit, Level::Llvm))
    return;
  std::vector<recorder::LineObject> objects;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (const LineId id = idOf(instruction); id != LineId::None)
      objects.push_back({&instruction, lines_.positionOf(id)});
  recorder::irWatcher->seeLines(workspace_.encoders.fragments.stream(),
                                {unit, version, Level::Llvm, objects});
}

} // namespace passtrace::llvm_probe
