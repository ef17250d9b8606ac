#include "model/process_with_ir.h"

#include "support/parallel.h"

namespace passtrace {

ProcessWithIr::ProcessWithIr(const Recording& recording, size_t process) {
  format::LaneContent ir;
  parallelFor(2, [&](size_t half) {
    if (half == 0)
      process_ = recording.load(process);
    else
      ir = recording.file(process).read(format::Lane::Ir);
  });
  store_.emplace(std::move(ir), process_);
}

} // namespace passtrace
