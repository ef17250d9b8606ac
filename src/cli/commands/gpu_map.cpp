#include "cli/command.h"
#include "cli/output.h"
#include "cli/table.h"
#include "gpu/markers/table_file.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace::cli {
namespace {

using gpu::MarkerEntry;
using gpu::MarkerTable;

template <typename T> std::optional<T> ifKnown(const T& value) {
  return value == T() ? std::nullopt : std::optional(value);
}

/// A kernel or function scope is its own function.
const std::string& functionOf(const MarkerEntry& entry) {
  const bool isCode =
      entry.kind == gpu::EntryKind::Kernel || entry.kind == gpu::EntryKind::Function;
  return isCode ? entry.name : entry.function;
}

std::string instructionsOf(const MarkerEntry& entry) {
  return entry.instructions.empty() ? "" : describeInstructions(entry.instructions);
}

void printJson(const MarkerTable& table, size_t tableNumber, const MarkerEntry& entry) {
  const gpu::SourceLine place = entry.location.empty() ? gpu::SourceLine() : entry.location[0];
  Json json;
  json.beginObject()
      .field("id", ifKnown(entry.id))
      .field("kind", kindName(entry.kind))
      .field("name", entry.name)
      .field("function", ifKnown(functionOf(entry)))
      .field("file", ifKnown(place.file))
      .field("line", ifKnown(place.line))
      .field("column", ifKnown(entry.column));
  json.key("inlined_at").beginArray();
  for (size_t i = 1; i < entry.location.size(); ++i)
    json.beginObject()
        .field("file", entry.location[i].file)
        .field("line", ifKnown(entry.location[i].line))
        .endObject();
  json.endArray()
      .field("payload_words", entry.payloadWords)
      .field("bytes", ifKnown(entry.access ? entry.access->bytes : 0))
      .field("instruction", ifKnown(instructionsOf(entry)))
      .field("operations", ifKnown(entry.operations))
      .field("full_id", ifKnown(entry.fullId))
      .field("table", tableNumber)
      .field("target", ifKnown(table.target))
      .field("wave_size", ifKnown(table.waveSize));
  printLine(json.endObject().take());
}

std::string locationCell(const MarkerEntry& entry) {
  std::string text;
  for (const gpu::SourceLine& place : entry.location) {
    const bool isSite = text.empty();
    text += fmt::format("{}{}:{}", isSite ? "" : " -> ", place.file, place.line);
    if (isSite && entry.column)
      text += fmt::format(":{}", entry.column);
  }
  return text.empty() ? "-" : text;
}

void printText(const MarkerTable& table) {
  std::string title = table.target.empty() ? "Markers" : "Markers for " + printable(table.target);
  if (table.waveSize)
    title += fmt::format(", wave{}", table.waveSize);
  if (table.clockBits)
    title += fmt::format(", with {} clock bits from bit {}", table.clockBits, table.clockShift);
  printLine(paint(Colour::Bold, title));

  Table rows({{"id", Table::Right},
              {"kind"},
              {"name", Table::Left, 48},
              {"function", Table::Left, 32},
              {"payload", Table::Right},
              {"location"},
              {"instruction"}});
  const auto numberCell = [](uint32_t number) { return number ? std::to_string(number) : "-"; };
  for (const MarkerEntry& entry : table.entries)
    rows.addRow({numberCell(entry.id), std::string(kindName(entry.kind)), demangle(entry.name),
                 entry.function.empty() ? "-" : demangleName(entry.function),
                 numberCell(entry.payloadWords), locationCell(entry), instructionsOf(entry)});
  rows.print();
}

class GpuMap : public Command {
public:
  void declare(Options& options) override {
    options.positional("FILE", &file_, "A code object, fat binary or IR file").required();
    options.json(json_);
  }

  int run() override {
    const std::vector<MarkerTable> tables = gpu::readTables(file_);
    if (tables.empty())
      fail("{} has no marker table; build it with `passtrace gpu instrument`", printable(file_));
    for (size_t i = 0; i < tables.size(); ++i) {
      for (const std::string& problem : tables[i].problems)
        printWarning(problem);
      if (json_) {
        for (const MarkerEntry& entry : tables[i].entries)
          printJson(tables[i], i, entry);
        continue;
      }
      if (i > 0)
        printLine();
      printText(tables[i]);
    }
    return Done;
  }

private:
  std::string file_;
  bool json_ = false;
};

const Registration<GpuMap> registration({"gpu map", "List the markers in instrumented GPU code",
                                         "passtrace gpu map kernel.hsaco"});

} // namespace
} // namespace passtrace::cli
