// An --mlir-timing report in JSON that another tool, such as jq, has laid out anew. MLIR's own
// layout is read as part of a log.

#include "import/joining.h"
#include "support/error.h"
#include "support/text.h"

#include <rapidjson/reader.h>

namespace passtrace::importers {
namespace {

/// Takes the parser's events. A row's keys may come in any order.
class TimingJsonRows : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TimingJsonRows> {
public:
  struct Row {
    size_t depth = 0;
    std::string name;
    std::optional<double> seconds;
  };
  std::vector<Row> rows;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON finds these by name.
  bool StartObject() {
    const bool isRow = open_.empty() || open_.back().key == "passes";
    if (isRow)
      rows.push_back({.depth = open_.size()});
    open_.push_back({.row = isRow ? rows.size() - 1 : open_.back().row});
    return true;
  }
  bool EndObject(rapidjson::SizeType /*members*/) {
    open_.pop_back();
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    open_.back().key.assign(text, size);
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (!open_.empty() && open_.back().key == "name")
      rows[open_.back().row].name.assign(text, size);
    return true;
  }
  bool Double(double number) {
    if (open_.size() > 1 && open_.back().key == "duration" && open_.end()[-2].key == "wall")
      rows[open_.back().row].seconds = number;
    return true;
  }
  bool Uint(unsigned number) { return Double(number); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  struct Object {
    size_t row = 0;
    std::string key;
  };
  std::vector<Object> open_;
};

bool isReformattedTiming(std::string_view /*name*/, std::string_view head) {
  const bool isMlirLayout = contains(head, "\n{\"wall\": {") || contains(head, "\n{\"user\": {");
  return trim(head).starts_with('[') && !isMlirLayout && contains(head, "\"wall\"") &&
         contains(head, "\"percentage\"");
}

void importTimingJson(std::span<Source> sources, ImportJob& job) {
  for (Source& source : sources) {
    const std::unique_ptr<Input> input = source.open();
    const std::string text = input->readText();
    rapidjson::StringStream stream(text.c_str());
    TimingJsonRows json;
    MlirTimingReader reader;
    if (rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(stream, json))
      for (const auto& [depth, name, seconds] : json.rows)
        if (seconds)
          reader.addRow(name, depth, *seconds);
    std::vector<TimingReport> reports = reader.takeReports();
    if (reports.empty())
      fail("{} starts like --mlir-timing's JSON, but is cut or malformed",
           printable(input->name()));
    importTimingAlone(job, "MLIR", std::move(reports));
  }
}

const Registration registration({"--mlir-timing JSON", isReformattedTiming, importTimingJson});

} // namespace
} // namespace passtrace::importers
