#include "analysis/queries/cost.h"

#include "format/waits.h"

namespace passtrace {
namespace {

void addTo(std::optional<uint64_t>& sum, const std::optional<uint64_t>& part) {
  if (part)
    sum = sum.value_or(0) + *part;
}

} // namespace

std::optional<uint64_t> Cost::backEnd() const {
  return time && frontend ? std::optional(*time - std::min(*time, *frontend)) : std::nullopt;
}

Cost& Cost::operator+=(const Cost& other) {
  const bool bothRan = runs != 0 && other.runs != 0;
  partialTime |= other.partialTime || (bothRan && time.has_value() != other.time.has_value());
  partialMemory |=
      other.partialMemory || (bothRan && memory.has_value() != other.memory.has_value());
  atLeast |= other.atLeast;
  runs += other.runs;
  addTo(changed, other.changed);
  addTo(time, other.time);
  addTo(codeSize, other.codeSize);
  addTo(self, other.self);
  addTo(waited, other.waited);
  addTo(frontend, other.frontend);
  addTo(added, other.added);
  addTo(removed, other.removed);
  addTo(copies, other.copies);
  if (other.memory)
    addMemory(memory ? *memory : memory.emplace(), *other.memory);
  return *this;
}

Cost Tally::cost(bool waitsMeasured) const {
  const std::optional<uint64_t> timed = anyTimed ? std::optional(time) : std::nullopt;
  return {.runs = runs,
          .changed = anyWatched ? std::optional(changed) : std::nullopt,
          .time = timed,
          .memory = anyCounted ? std::optional(memory) : std::nullopt,
          .atLeast = atLeast,
          .self = timed,
          .waited = anyTimed && waitsMeasured ? std::optional(waited) : std::nullopt};
}

std::optional<uint64_t> codeSizeOf(const Process& process) {
  std::optional<uint64_t> size;
  for (const Counter& counter : process.counters)
    if (counter.name == format::counter::codeSize && !process.unit(counter.unit).isSymbol)
      addTo(size, counter.value);
  return size;
}

std::optional<uint64_t> counterOf(const Process& process, std::string_view name) {
  std::optional<uint64_t> sum;
  for (const Counter& counter : process.counters)
    if (counter.name == name)
      addTo(sum, counter.value);
  return sum;
}

bool measuresWaits(const Process& process) {
  return process.properties.contains(format::property::waits);
}

std::optional<uint64_t> waitOf(const Process& process, const Step& step) {
  return step.timed && !step.atLeast && measuresWaits(process) ? std::optional(step.waited)
                                                               : std::nullopt;
}

std::optional<uint64_t> waitOf(const Process& process) {
  const std::optional<uint64_t> waited =
      process.threads.size() == 1 ? counterOf(process, format::counter::waited) : std::nullopt;
  return waited ? std::optional(std::min(*waited, process.end)) : std::nullopt;
}

} // namespace passtrace
