#include "model/process_with_ir.h"

#include "model/ir_chunks.h"
#include "support/parallel.h"

#include <algorithm>

namespace passtrace {

ProcessWithIr::ProcessWithIr(const Recording& recording, size_t process)
    : ProcessWithIr(recording.file(process), [&] { return recording.load(process); }) {}

ProcessWithIr::ProcessWithIr(const Recording& recording, StepLocation step, ReadUntil until)
    : ProcessWithIr(recording.file(step.process),
                    [&] { return recording.loadOneStep(step, until); }) {}

ProcessWithIr::ProcessWithIr(const format::ProcessFile& file,
                             const std::function<Process()>& load) {
  std::shared_ptr<IrChunks> ir;
  std::atomic<size_t> versions = SIZE_MAX;
  parallelFor(2, [&](size_t half) {
    if (half == 1) {
      ir = std::make_shared<IrChunks>(file, versions);
      return;
    }
    process_ = load();
    if (process_.isReadInPart)
      versions = std::ranges::count_if(process_.changes, [&](const Change& change) {
        return change.version != 0 && process_.unit(change.unit).level != Level::Asm;
      });
  });
  store_.emplace(std::move(ir), process_);
}

} // namespace passtrace
