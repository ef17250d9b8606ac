#include "model/process.h"

#include <algorithm>

namespace passtrace {

std::string_view nameOf(Level level) {
  switch (level) {
  case Level::Frontend: return "frontend";
  case Level::Llvm: return "llvm";
  case Level::Mir: return "mir";
  case Level::Mlir: return "mlir";
  case Level::Halide: return "halide";
  case Level::Gpu: return "gpu";
  case Level::Hlo: return "hlo";
  case Level::Asm: return "asm";
  default: return "other";
  }
}

std::string_view nameOf(StepStatus status) {
  switch (status) {
  case StepStatus::Ok: return "ok";
  case StepStatus::Unfinished: return "unfinished";
  default: return "failed";
  }
}

std::string_view nameOf(ChangeKind kind) {
  switch (kind) {
  case ChangeKind::Seen: return "seen";
  case ChangeKind::Created: return "created";
  case ChangeKind::Renamed: return "renamed";
  case ChangeKind::Deleted: return "deleted";
  default: return "changed";
  }
}

std::string_view Process::property(std::string_view key) const {
  const auto found = properties.find(key);
  return found != properties.end() ? std::string_view(found->second) : std::string_view();
}

UnitId Process::ownerOf(UnitId id) const {
  while (unit(id).isPart)
    id = unit(id).parent;
  return id;
}

const std::string& Process::nameAt(UnitId id, Moment moment) const {
  const std::string* name = &unit(id).name;
  for (const auto& [since, newName] : unit(id).renames)
    if (since <= moment)
      name = &newName;
  return *name;
}

const std::string& Process::symbolOf(const Step& step) const {
  return nameAt(ownerOf(step.unit), step.before);
}

std::string Process::labelAt(UnitId id, Moment moment) const {
  const Unit& item = unit(id);
  const std::string& name = nameAt(id, moment);
  if (name.empty() || item.kind.empty())
    return item.kind + name;
  return item.kind + (item.isSymbol ? " @" : " ") + name;
}

std::string Process::breadcrumbAt(UnitId id, Moment moment) const {
  std::string path = labelAt(id, moment);
  while ((id = unit(id).parent) != UnitId::None)
    path.insert(0, labelAt(id, moment) + " > ");
  return path;
}

std::string_view Process::fileOf(UnitId id) const {
  for (; id != UnitId::None; id = unit(id).parent)
    if (unit(id).isFile)
      return unit(id).name;
  return property(format::property::file);
}

const Change* Process::changeAt(UnitId id, Moment moment) const {
  const std::vector<uint32_t>& own = unit(id).changes;
  const auto later = std::ranges::lower_bound(own, static_cast<uint32_t>(moment));
  return later == own.begin() ? nullptr : &changes[*std::prev(later)];
}

bool Process::isWithin(StepIndex step, StepIndex ancestor) const {
  while (step != noStep && step > ancestor)
    step = steps[step].parent;
  return step == ancestor;
}

StepIndex Process::resolve(format::StepRef ref) const {
  const auto thread = std::ranges::lower_bound(threads, ref.stream, {}, &ThreadInfo::stream);
  if (thread == threads.end() || thread->stream != ref.stream || ref.ordinal == 0 ||
      ref.ordinal > thread->steps.size())
    return noStep;
  return thread->steps[ref.ordinal - 1];
}

} // namespace passtrace
