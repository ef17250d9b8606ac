// Judges the code generator's links by source lines, which the probe never reads. They are an
// oracle where debugify has given each LLVM instruction a line of its own.
//
// Usage: check-machine-links REC [--list]

#include "analysis/assembly/emission.h"
#include "analysis/blame/source_locations.h"
#include "model/process_with_ir.h"

#include <fmt/core.h>
#include <set>

namespace passtrace {
namespace {

using namespace format;
using Key = std::pair<UnitId, uint32_t>;

struct Sighting {
  std::string text;
  /// 0 for none.
  uint64_t sourceLine = 0;
};

struct Score {
  size_t right = 0;
  size_t wrong = 0;
};

std::string_view nameOf(Evidence evidence) {
  return std::array{"observed", "inferred", "candidate"}[static_cast<size_t>(evidence)];
}

class Judge {
public:
  Judge(const ProcessFile& file, IrStore& store, bool lists)
      : store_(store), process_(store.process()), texts_(store), lists_(lists) {
    LaneContent lane = file.read(Lane::Lineage);
    forEachRecord(lane, [&](uint32_t /*stream*/, const RawRecord& raw) {
      if (raw.is<EmissionRecord>())
        emissions_.push_back(raw.as<EmissionRecord>());
      if (!raw.is<LinkRecord>())
        return;
      const auto link = raw.as<LinkRecord>();
      if (process_.unit(link.to.unit).level == Level::Mir)
        links_[{link.to.unit, link.to.line}].push_back(link);
    });
  }

  void run() {
    for (const EmissionRecord& emission : emissions_) {
      readMachineCode(emission.machineCode);
      for (const LinkRecord& link : linksOf(store_, emission))
        if (link.relation == Relation::EmittedFrom)
          follow({link.from.unit, link.from.line});
    }
    for (const auto& [name, score] : scores_)
      fmt::print("{}: {} right, {} wrong\n", name, score.right, score.wrong);
    fmt::print("emitted with a source line: {} reach the IR or nothing, {} do not\n", reach_.right,
               reach_.wrong);
  }

private:
  /// Notes the lines that are new since `firstSerial`, and returns those that had not been seen.
  std::vector<Key> read(UnitId unit, Moment moment, uint32_t& firstSerial) {
    const UnitLines& lines = store_.linesAt(unit, moment);
    std::vector<uint32_t> indexes;
    const uint32_t first = firstSerial;
    for (uint32_t i = 0; i < lines.size(); ++i)
      if (lines.serial(i) >= first && lines.head(i).role == LineRole::Instruction) {
        indexes.push_back(i);
        firstSerial = std::max(firstSerial, lines.serial(i) + 1);
      }
    std::vector<Key> born;
    for (const IrLine& line : printer_.printSome(unit, moment, indexes)) {
      const ir::SourceLocations where =
          sources_.locationsOf(line, moment).value_or(ir::SourceLocations());
      const Key key(unit, static_cast<uint32_t>(line.id));
      if (seen_.insert_or_assign(key, Sighting{line.text, where.empty() ? 0 : where[0].line})
              .second)
        born.push_back(key);
    }
    return born;
  }

  const Sighting& sightingOf(LineRef line, Moment moment) {
    if (uint32_t serial = 0;
        process_.unit(line.unit).level == Level::Llvm && readFunctions_.insert(line.unit).second)
      read(line.unit, moment, serial);
    return seen_[{line.unit, line.line}];
  }

  void readMachineCode(UnitId unit) {
    uint32_t serial = 0;
    for (const uint32_t index : process_.unit(unit).changes) {
      const auto moment = static_cast<Moment>(index + 1);
      const StepIndex step = process_.changes[index].step;
      for (const Key& key : read(unit, moment, serial))
        judge(key, moment, step != noStep ? process_.pass(process_.steps[step].pass).name : "");
    }
    store_.forget(unit);
  }

  /// An instruction may have several sources, and has the line of one of them.
  void judge(const Key& key, Moment moment, const std::string& pass) {
    const Sighting made = seen_[key];
    const std::vector<LinkRecord>& links = links_[key];
    if (links.empty() && lists_)
      fmt::print("no link, {}: {}\n", pass, made.text);
    std::set<uint64_t> sourceLines;
    for (const LinkRecord& link : links)
      if (link.relation != Relation::MadeFromNothing && link.relation != Relation::Spills &&
          link.relation != Relation::Reloads)
        sourceLines.insert(sightingOf(link.from, moment).sourceLine);
    if (made.sourceLine == 0 || sourceLines.empty() || sourceLines.contains(0))
      return;
    const bool isRight = sourceLines.contains(made.sourceLine);
    const std::string_view evidence = nameOf(links[0].evidence);
    for (const std::string& name :
         {fmt::format("{} by {}", evidence, pass), fmt::format("all {}", evidence)})
      ++(isRight ? scores_[name].right : scores_[name].wrong);
    if (!isRight && lists_)
      fmt::print("wrong, {} by {} in {}:\n  {}\n  {}\n", evidence, pass,
                 process_.unit(key.first).name, made.text, sightingOf(links[0].from, moment).text);
  }

  void follow(Key key) {
    if (seen_[key].sourceLine == 0)
      return;
    while (process_.unit(key.first).level == Level::Mir && !links_[key].empty())
      key = {links_[key][0].from.unit, links_[key][0].from.line};
    ++(process_.unit(key.first).level != Level::Mir ? reach_.right : reach_.wrong);
  }

  IrStore& store_;
  const Process& process_;
  DefinitionTexts texts_;
  IrPrinter printer_{store_};
  SourceReader sources_{printer_, texts_};
  bool lists_;
  std::vector<EmissionRecord> emissions_;
  std::map<Key, std::vector<LinkRecord>> links_;
  std::map<Key, Sighting> seen_;
  std::set<UnitId> readFunctions_;
  std::map<std::string, Score> scores_;
  Score reach_;
};

} // namespace
} // namespace passtrace

int main(int count, char** arguments) {
  const passtrace::Recording recording(arguments[1]);
  passtrace::ProcessWithIr loaded(recording, 0);
  passtrace::Judge(recording.file(0), loaded.store(), count > 2).run();
}
