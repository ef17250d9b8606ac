#include "analysis/assembly/spills.h"

#include "analysis/assembly/emission.h"
#include "analysis/blame/source_locations.h"
#include "ir/debug_info.h"
#include "ir/lexer.h"
#include "ir/lines.h"
#include "model/assembly_store.h"
#include "support/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>

namespace passtrace {
namespace {

using namespace format;

void addOnce(std::vector<std::string>& list, std::string text) {
  if (!text.empty() && std::ranges::find(list, text) == list.end())
    list.push_back(std::move(text));
}

/// The lines of a unit's last version, by their ids.
class LastVersion {
public:
  LastVersion(IrStore& store, UnitId unit)
      : unit_(unit), moment_(lastKept(store.process(), unit)), printer_(store), texts_(store),
        lines_(store.linesAt(unit, moment_)) {
    for (uint32_t i = 0; i < lines_.size(); ++i) {
      indexes_[lines_.head(i).id] = i;
      if (lines_.head(i).role == LineRole::DebugRecord)
        for (const Argument argument : lines_.arguments(i))
          if (argument.kind == Argument::Local)
            debugRecords_.emplace(static_cast<LineId>(argument.value), i);
    }
    indexes_.erase(LineId::None);
  }

  std::string textOf(LineId id) {
    const auto index = indexes_.find(id);
    if (index == indexes_.end())
      return {};
    if (isArgument(index->second)) {
      uint32_t number = 0;
      for (uint32_t i = 0; i <= index->second; ++i)
        number += isArgument(i) ? 1 : 0;
      return fmt::format("argument {}", number);
    }
    const Level level = texts_.store().process().unit(unit_).level;
    std::string buffer;
    const IrLine& line = print(index->second);
    const std::string_view bare = ir::withoutDebugInfo(line.text, level, buffer);
    return std::string(trim(bare.substr(0, level == Level::Llvm ? bare.find(", !") : bare.size())));
  }

  std::string locationOf(LineId id) {
    const auto index = indexes_.find(id);
    auto where = index != indexes_.end() ? sources_.locationsOf(print(index->second), moment_)
                                         : std::nullopt;
    return where && !where->empty() && where->front().line != 0 ? ir::describe(*where) : "";
  }

  struct Variables {
    std::vector<std::string> equal;
    std::vector<std::string> derived;
  };
  const Variables& variablesOf(LineId value) {
    const auto [known, isNew] = variables_.try_emplace(value);
    for (auto [record, end] = debugRecords_.equal_range(value); isNew && record != end; ++record) {
      const std::string& text = print(record->second).text;
      // The others name the value as the variable's address.
      const bool isValue = contains(text, "#dbg_value(") ||
                           (contains(text, "#dbg_assign(") && namesFirst(record->second, value));
      const size_t expression = std::min(text.find("!DIExpression("), text.size());
      const std::string_view operations = std::string_view(text).substr(expression);
      const bool isPlain = operations.starts_with("!DIExpression()") ||
                           operations.starts_with("!DIExpression(DW_OP_LLVM_fragment");
      addOnce(isValue && isPlain ? known->second.equal : known->second.derived, variableIn(text));
    }
    return known->second;
  }

private:
  static Moment lastKept(const Process& process, UnitId unit) {
    Moment moment{};
    for (const uint32_t index : process.unit(unit).changes)
      if (process.changes[index].version != 0)
        moment = static_cast<Moment>(index + 1);
    return moment;
  }

  bool isArgument(uint32_t index) const {
    const LineHead& head = lines_.head(index);
    return head.pattern == FragmentId::None && head.role == LineRole::Other &&
           head.id != LineId::None;
  }

  /// Whether a `#dbg_assign` has the line as its value, which comes before its variable.
  bool namesFirst(uint32_t record, LineId value) {
    const std::string& text = print(record).text;
    const auto first =
        std::ranges::find(lines_.arguments(record), Argument::Local, &Argument::kind);
    return text.find('%') < text.find(", !") && *first == Argument::local(value);
  }

  /// Each call of the printer numbers all values, so it prints them all at once.
  const IrLine& print(uint32_t index) {
    if (text_.empty()) {
      std::vector<uint32_t> all(lines_.size());
      std::iota(all.begin(), all.end(), 0);
      text_ = printer_.printSome(unit_, moment_, all);
    }
    return text_.at(index);
  }

  /// The variable is the first node that a record names.
  std::string variableIn(std::string_view record) {
    constexpr std::string_view field = "name: ";
    for (ir::Lexer lexer(record, Level::Llvm); lexer.skipPlain(), !lexer.atEnd();)
      if (const ir::Token token = lexer.next();
          token.kind == ir::TokenKind::Metadata && ir::isNumbered(token)) {
        const std::string node = printer_.definitionOf(token.text, moment_);
        const size_t name = node.find(field);
        if (name == std::string::npos)
          break;
        ir::Lexer quoted(std::string_view(node).substr(name + field.size()), Level::Llvm);
        return quoted.atEnd() ? "" : ir::unescape(ir::contentOf(quoted.next().text));
      }
    return {};
  }

  UnitId unit_;
  Moment moment_;
  IrPrinter printer_;
  DefinitionTexts texts_;
  SourceReader sources_{printer_, texts_};
  const UnitLines& lines_;
  IrText text_;
  std::unordered_map<LineId, Variables> variables_;
  std::unordered_map<LineId, uint32_t> indexes_;
  /// The indexes of the records that name each value.
  std::multimap<LineId, uint32_t> debugRecords_;
};

/// The first instruction that each line of MIR became.
std::map<LineId, const AssemblyLine*> emittedLines(IrStore& store, const EmissionRecord* emission) {
  std::map<LineId, const AssemblyLine*> emitted;
  if (emission == nullptr)
    return emitted;
  const std::vector<AssemblyLine>& lines =
      AssemblyStore::of(store).assemblyOf(emission->assembly).lines;
  for (const LinkRecord& link : linksOf(store, *emission))
    if (link.relation == Relation::EmittedFrom)
      emitted.try_emplace(static_cast<LineId>(link.from.line), &lines[link.to.line]);
  return emitted;
}

void addSpills(IrStore& store, std::span<const SpillRecord> records, const EmissionRecord* emission,
               std::vector<Spill>& spills) {
  const Process& process = store.process();
  const UnitId machineUnit = records[0].machineCode;
  LastVersion function(store, records[0].function);
  std::optional<LastVersion> machineCode;
  const std::map<LineId, const AssemblyLine*> emitted = emittedLines(store, emission);
  for (const SpillRecord& record : records) {
    Spill& spill = spills.emplace_back(
        Spill{.file = std::string(process.fileOf(machineUnit)),
              .unit = process.unit(machineUnit).name,
              .isReload = (record.flags & SpillRecord::Reload) != 0,
              .isFolded = (record.flags & SpillRecord::Folded) != 0,
              .isCalleeSaved = (record.flags & SpillRecord::CalleeSaved) != 0,
              .bytes = record.bytes != 0 ? std::optional(record.bytes) : std::nullopt});
    if (const auto line = emitted.find(record.line); line != emitted.end()) {
      spill.offset = line->second->offset;
      spill.text = ir::withoutOffset(line->second->text);
    } else {
      spill.text = (machineCode ? *machineCode : machineCode.emplace(store, machineUnit))
                       .textOf(record.line);
    }
    for (const auto& [lines, texts] :
         {std::pair(&record.values, &spill.values), std::pair(&record.users, &spill.heldFor)})
      for (const LineId line : *lines) {
        addOnce(*texts, function.textOf(line));
        if (spill.location.empty())
          spill.location = function.locationOf(line);
      }
    for (const LineId value : record.values)
      for (const auto& [equal, derived] = function.variablesOf(value);
           const auto& [names, list] :
           {std::pair(&equal, &spill.variables), std::pair(&derived, &spill.derivedVariables)})
        for (const std::string& name : *names)
          addOnce(*list, name);
    std::erase_if(spill.derivedVariables, [&](const std::string& name) {
      return std::ranges::find(spill.variables, name) != spill.variables.end();
    });
    if (record.loopDepth == 0)
      continue;
    const auto start = emitted.find(record.loopStart);
    spill.loop = {record.loopDepth, fmt::format("bb.{}", record.loopHeader),
                  start != emitted.end() ? std::optional(start->second->offset) : std::nullopt,
                  function.locationOf(record.loopBranch)};
  }
}

std::optional<std::string_view> unlessEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

} // namespace

std::vector<Spill> findSpills(const ProcessFile& file, IrStore& store,
                              std::span<const UnitId> functions) {
  std::map<UnitId, std::vector<SpillRecord>> records;
  std::map<UnitId, EmissionRecord> emissions;
  LaneContent lane = file.read(Lane::Lineage);
  forEachRecord(lane, [&](uint32_t /*stream*/, const RawRecord& raw) {
    if (raw.is<SpillRecord>()) {
      auto record = raw.as<SpillRecord>();
      if (std::ranges::binary_search(functions, record.function) &&
          static_cast<size_t>(record.machineCode) < store.process().units.size())
        records[record.machineCode].push_back(std::move(record));
    } else if (raw.is<EmissionRecord>()) {
      auto emission = raw.as<EmissionRecord>();
      emissions[emission.machineCode] = std::move(emission);
    }
  });
  std::vector<Spill> spills;
  for (const auto& [unit, own] : records) {
    const auto emission = emissions.find(unit);
    addSpills(store, own, emission != emissions.end() ? &emission->second : nullptr, spills);
    store.forget(own[0].function);
  }
  return spills;
}

void writeJson(Json& json, const SpillLoop& loop) {
  json.beginObject()
      .field("depth", loop.depth)
      .field("header", loop.header)
      .field("offset", loop.offset)
      .field("location", unlessEmpty(loop.location))
      .endObject();
}

void writeJson(Json& json, const Spill& spill) {
  json.beginObject()
      .field("file", spill.file)
      .field("unit", spill.unit)
      .field("offset", spill.offset)
      .field("kind", spill.isReload ? "reload" : "spill")
      .field("text", spill.text)
      .field("folded", spill.isFolded)
      .field("callee_saved", spill.isCalleeSaved)
      .field("bytes", spill.bytes)
      .field("values", spill.values)
      .field("held_for", spill.heldFor)
      .field("location", unlessEmpty(spill.location))
      .field("variables", spill.variables)
      .field("derived_variables", spill.derivedVariables)
      .field("loop", spill.loop)
      .endObject();
}

} // namespace passtrace
