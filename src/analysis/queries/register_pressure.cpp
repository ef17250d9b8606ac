#include "analysis/queries/register_pressure.h"

#include "model/ir_printer.h"
#include "support/error.h"

#include <algorithm>

namespace passtrace {

PressureFinder::PressureFinder(const Recording& recording, const Process& process) {
  if (std::ranges::any_of(process.passes, [](const Pass& pass) {
        return pass.level == Level::Mir && pass.name.starts_with("SI ");
      }))
    store_ = std::make_unique<IrStore>(recording.file(process.index), process);
}

PressureFinder::~PressureFinder() = default;

std::optional<ir::RegisterPressure> PressureFinder::at(UnitId unit, Moment moment) {
  if (!store_->keptAt(unit, moment))
    return std::nullopt;
  const auto [known, isNew] = known_.try_emplace(store_->process().changeAt(unit, moment));
  try {
    if (isNew)
      known->second = ir::highestPressure(
          joinLines(IrPrinter(*store_).printJoined(unit, moment, IrPrinter::Definitions::Never)));
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): lost IR has a caveat of its own.
  }
  return known->second;
}

std::optional<PressureChange> PressureFinder::of(const Step& step) {
  if (!store_)
    return std::nullopt;
  if (store_->process().unit(step.unit).level != Level::Mir || !step.irWatched)
    return PressureChange();
  const std::optional<ir::RegisterPressure> before = at(step.unit, step.before);
  return PressureChange{before, step.status == StepStatus::Unfinished ? std::nullopt
                                                                      : at(step.unit, step.after)};
}

void writeFields(Json& json, const PressureChange& change) {
  for (const auto& [key, pressure] : {std::pair("register_pressure", change.after),
                                      std::pair("register_pressure_before", change.before)}) {
    if (!pressure) {
      json.field(key, std::optional<uint64_t>());
      continue;
    }
    json.key(key)
        .beginObject()
        .field("vgprs", pressure->vgprs)
        .field("agprs", pressure->agprs)
        .field("sgprs", pressure->sgprs)
        .endObject();
  }
}

} // namespace passtrace
