#include "gpu/simulate/run/padding_reads.h"

namespace passtrace::gpu {

void PaddingReads::setAside(WorkgroupTrace& trace) {
  if (trace.failure ||
      std::ranges::any_of(trace.races, [](const Race& race) { return race.second.has_value(); }))
    return;
  if (first_.races.empty())
    first_ = {.id = trace.id, .races = trace.races};
  trace.races.clear();
}

WorkgroupTrace PaddingReads::findHarmful(Program& program, const Launch& launch,
                                         const Codebook& codebook, unsigned threads) const {
  if (first_.races.empty())
    return {};
  std::vector<Allocation> results = std::move(program.globals);
  const auto runWith = [&](uint8_t fill, unsigned threadCount) {
    program.globals = initial_;
    program.ldsFill = fill;
    runGrid(program, launch, codebook, {.threads = threadCount}, [](WorkgroupTrace& trace) {
      if (trace.failure)
        std::rethrow_exception(trace.failure);
    });
    return std::move(program.globals);
  };
  const auto differ = [](const auto& some, const auto& others) {
    return !std::ranges::equal(some, others, {}, &Allocation::bytes, &Allocation::bytes);
  };
  bool isHarmful = false;
  try {
    // NaNs, and large numbers for `max`, which ignores NaNs. Threads alone can reorder atomics.
    for (const uint8_t fill : {0xff, 0x7b})
      isHarmful = isHarmful || (differ(runWith(fill, threads), results) &&
                                differ(runWith(fill, 1), runWith(0, 1)));
  } catch (const KernelFault&) {
    isHarmful = true;
  }
  program.globals = std::move(results);
  return isHarmful ? first_ : WorkgroupTrace();
}

} // namespace passtrace::gpu
