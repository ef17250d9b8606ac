#include "gpu/decode/capture_files.h"

#include "format/gpu_records.h"
#include "gpu/decode/json_tree.h"
#include "support/text.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace passtrace::gpu {
namespace fs = std::filesystem;
namespace {

using Row = std::span<const JsonTree>;

/// Visits the members whose name is `prefix` and a number.
template <typename Visit>
void forEachNumbered(const JsonTree& object, std::string_view prefix, Visit visit) {
  for (const auto& [name, value] : object.members())
    if (name.starts_with(prefix))
      if (const std::optional<uint64_t> number = parseUnsigned(name.substr(prefix.size())))
        visit(*number, value);
}

bool areNumbers(Row row, size_t count) {
  return row.size() >= count && std::ranges::all_of(row.first(count), &JsonTree::isNumber);
}

void noteBadRow(DispatchFiles& files, std::string_view file) {
  addCaveat(files.caveats, {"malformed_rows", fmt::format("a row of {} cannot be read", file)});
}

void listShaderData(const fs::path& folder, const JsonTree& names, DispatchFiles& files) {
  forEachNumbered(names, "", [&](uint64_t engine, const JsonTree& list) {
    for (const JsonTree& entry : list.items())
      files.engines[engine].shaderData.push_back(
          folder / fs::path((entry.items().empty() ? entry : entry.items()[0]).text()).filename());
  });
  if (files.engines.empty())
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string stem = entry.path().stem();
      const std::vector<std::string_view> parts = split(stem, '_');
      if (parts.size() == 3 && parts[0] == "shaderdata" && parseUnsigned(parts[1]) &&
          entry.path().extension() == ".json")
        files.engines[*parseUnsigned(parts[1])].shaderData.push_back(entry.path());
    }
  for (auto& [number, engine] : files.engines)
    std::ranges::sort(engine.shaderData, [](const fs::path& a, const fs::path& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
}

void readOccupancy(const JsonTree& root, DispatchFiles& files) {
  const Row fields = root["occupancy_fields"].items();
  const auto workgroupField = std::ranges::find(fields, "workgroup_id", &JsonTree::text);
  const size_t workgroupAt =
      workgroupField == fields.end() ? SIZE_MAX : workgroupField - fields.begin();
  forEachNumbered(root["dispatches"], "", [&](uint64_t kernel, const JsonTree& name) {
    files.kernelNames[kernel] = name.text();
  });
  forEachNumbered(root, "", [&](uint64_t engine, const JsonTree& rows) {
    std::vector<OccupancyEvent>& events = files.engines[engine].occupancy;
    for (const JsonTree& entry : rows.items()) {
      const Row row = entry.items();
      if (!areNumbers(row, 6)) {
        noteBadRow(files, "occupancy.json");
        continue;
      }
      const auto small = [&](size_t at) { return static_cast<uint32_t>(row[at].number()); };
      events.push_back({row[0].number(), Slot{small(1), small(2), small(3)}, small(4) != 0,
                        row[5].number(), workgroupAt < row.size() ? row[workgroupAt].number() : 0});
    }
    // A slot's next wave may start in the cycle in which the last one ends.
    std::ranges::stable_sort(events, {}, [](const OccupancyEvent& event) {
      return std::pair(event.time, event.isStart);
    });
  });
}

void readClocks(const JsonTree& root, DispatchFiles& files) {
  forEachNumbered(root, "SE", [&](uint64_t number, const JsonTree& rows) {
    const auto engine = files.engines.find(number);
    for (const JsonTree& entry : rows.items())
      if (const Row row = entry.items(); engine != files.engines.end() && areNumbers(row, 2))
        engine->second.clock.push_back({row[0].number(), row[1].number()});
  });
}

void readCode(const JsonTree& root, DispatchFiles& files) {
  for (const JsonTree& entry : root["code"].items()) {
    const Row row = entry.items();
    if (row.size() < 8) {
      noteBadRow(files, "code.json");
      continue;
    }
    const auto number = [&](size_t at) { return at < row.size() ? row[at].number() : 0; };
    files.code.push_back({std::string(row[0].text()), std::string(row[3].text()), number(4),
                          number(5), number(6), number(7), number(8), number(9)});
  }
}

void readCopiedTables(const JsonTree& root, DispatchFiles& files) {
  std::map<uint64_t, std::string> texts;
  for (const JsonTree& entry : root["sqtt_funcmap"].items()) {
    const Row row = entry.items();
    if (row.size() < 4 || row[2].text().empty()) {
      noteBadRow(files, "code.json");
      continue;
    }
    const char kind = static_cast<char>(std::toupper(row[2].text()[0]));
    const std::string_view source = row.size() > 4 ? row[4].text() : "";
    texts[row[0].number()] +=
        fmt::format("{}:{}{}{}{}\n", kind, kind == 'K' ? "" : fmt::format("{}:", row[1].number()),
                    row[3].text(), source.empty() ? "" : "@", source);
  }
  for (const JsonTree& entry : root["sqtt_funcmap_layout"].items())
    if (const Row row = entry.items(); areNumbers(row, 3))
      texts[row[0].number()] += fmt::format("M:shader_clock_bits={};shader_clock_shift={}\n",
                                            row[1].number(), row[2].number());
  for (const JsonTree& entry : root["sqtt_funcmap_payloads"].items()) {
    if (const Row row = entry.items(); areNumbers(row, 3))
      texts[row[0].number()] +=
          fmt::format("R:{}:extra_payload_count={}\n", row[1].number(), row[2].number());
    else
      noteBadRow(files, "code.json");
  }
  files.listsPayloads = !root["sqtt_funcmap_payloads"].items().empty();
  for (const auto& [codeObject, text] : texts)
    files.tables[codeObject] = parseTable(text);
}

} // namespace

DispatchFiles readDispatchFiles(const fs::path& folder) {
  DispatchFiles files;
  const JsonTree names = readJsonTree(folder / "filenames.json");
  files.generation = names["gfxip"].number();
  files.countsInstructions = names["passtrace_clock"].text() == instructionClock;
  listShaderData(folder, names["shaderdata_filenames"], files);
  readOccupancy(readJsonTree(folder / "occupancy.json"), files);
  readClocks(readJsonTree(folder / "realtime.json"), files);

  const JsonTree code = readJsonTree(folder / "code.json");
  readCode(code, files);
  readCopiedTables(code, files);
  return files;
}

} // namespace passtrace::gpu
