#include "analysis/lineage/recorded_links.h"

#include "format/fields.h"

namespace passtrace {

using namespace format;

RecordedLinks::RecordedLinks(const ProcessFile& file, const Process& process)
    : byUnit_(process.units.size()) {
  const LaneContent content = file.read(Lane::Lineage);
  caveats_ = content.caveats;
  // The events that define a unit may have been lost.
  const auto isKnown = [&](UnitId unit) { return static_cast<size_t>(unit) < byUnit_.size(); };
  for (const StreamChunks& stream : content.streams)
    for (const Chunk& chunk : stream.chunks)
      try {
        RecordReader reader(chunk.records);
        for (RawRecord record; reader.next(record);) {
          if (record.is<EmissionRecord>())
            if (auto emission = record.as<EmissionRecord>(); isKnown(emission.machineCode))
              emissions_[emission.assembly] = std::move(emission);
          if (!record.is<LinkRecord>())
            continue;
          const auto link = record.as<LinkRecord>();
          const UnitId unit = link.to.unit != UnitId::None ? link.to.unit : link.from.unit;
          if (isKnown(unit) && isKnown(link.from.unit) &&
              link.relation <= Relation::MadeFromNothing && link.evidence <= Evidence::Candidate) {
            byUnit_[static_cast<size_t>(unit)].push_back(link);
            if (link.relation == Relation::CopyOf)
              levelsWithCopies_.insert(process.unit(unit).level);
          }
        }
      } catch (const Malformed& problem) {
        addCaveat(caveats_, {"malformed_records", problem.what()});
      }
}

const EmissionRecord* RecordedLinks::emissionOf(UnitId unit) const {
  const auto found = emissions_.find(unit);
  return found != emissions_.end() ? &found->second : nullptr;
}

} // namespace passtrace
