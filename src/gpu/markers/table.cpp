#include "gpu/markers/table.h"

#include "gpu/markers/encoding.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace passtrace::gpu {
namespace {

constexpr std::string_view kindLetters = "KFUP";
constexpr std::string_view callerSeparator = " -> ";

/// The byte that a `%XX` at the start of the text stands for.
std::optional<char> escapedByte(std::string_view text) {
  if (text.size() < 3 || text[0] != '%')
    return std::nullopt;
  unsigned char byte = 0;
  const char* digits = &text[1];
  if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
    return std::nullopt;
  return byte;
}

/// Writes as `%XX` the separators, control characters and blanks that a reader would trim.
std::string escape(std::string_view text, std::string_view separators) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const unsigned char byte = text[i];
    const bool isOuterBlank = byte == ' ' && (i == 0 || i + 1 == text.size());
    if (byte < ' ' || isOuterBlank || separators.find(text[i]) != std::string_view::npos ||
        escapedByte(text.substr(i)))
      escaped += fmt::format("%{:02X}", byte);
    else
      escaped += text[i];
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::optional<char> byte = escapedByte(text);
    plain += byte.value_or(text[0]);
    text.remove_prefix(byte ? 3 : 1);
  }
  return plain;
}

void addPair(std::string& line, std::string_view key, std::string_view value) {
  if (!value.empty())
    line.append(";").append(key).append("=").append(escape(value, ";"));
}

void addPair(std::string& line, std::string_view key, uint32_t value) {
  if (value)
    addPair(line, key, std::to_string(value));
}

void writeEntry(std::string& text, const MarkerEntry& entry) {
  text.append(1, kindLetters[static_cast<int>(entry.kind)]).append(":");
  if (entry.kind != EntryKind::Kernel)
    text.append(std::to_string(entry.id)).append(":");
  text += escape(entry.name, "@");
  std::string_view separator = "@";
  for (const SourceLine& place : entry.location) {
    text.append(separator).append(escape(place.file, ">"));
    text.append(":").append(std::to_string(place.line));
    separator = callerSeparator;
  }
  text += '\n';

  std::string pairs;
  addPair(pairs, "function", entry.function);
  addPair(pairs, "column", entry.column);
  if (entry.access) {
    addPair(pairs, "space", spaceName(entry.access->space));
    addPair(pairs, "op", operationName(entry.access->operation));
    addPair(pairs, "bytes", entry.access->bytes);
  }
  addPair(pairs, "full", entry.fullId);
  addPair(pairs, "operations", entry.operations);
  addPair(pairs, "emits", writeInstructions(entry.instructions));
  if (entry.kind != EntryKind::Kernel && (entry.payloadWords || !pairs.empty()))
    text += fmt::format("R:{}:extra_payload_count={}{}\n", entry.id, entry.payloadWords, pairs);
}

/// Removes and returns the text before the first separator, or all of it.
std::string_view takeUntil(std::string_view& text, std::string_view separator) {
  const size_t end = text.find(separator);
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + separator.size());
  return head;
}

bool readNumber(std::string_view text, uint32_t& number, uint32_t largest = UINT32_MAX) {
  const std::optional<uint64_t> value = parseUnsigned(trim(text));
  if (!value || *value > largest)
    return false;
  number = *value;
  return true;
}

std::vector<SourceLine> parseLocation(std::string_view text) {
  std::vector<SourceLine> location;
  while (!text.empty()) {
    std::string_view place = takeUntil(text, callerSeparator);
    uint32_t line = 0;
    if (const size_t colon = place.rfind(':');
        colon != std::string_view::npos && readNumber(place.substr(colon + 1), line))
      place = place.substr(0, colon);
    location.push_back({unescape(place), line});
  }
  return location;
}

bool readEntryPair(MarkerEntry& entry, std::string_view key, std::string_view value) {
  const auto access = [&]() -> Access& {
    return entry.access ? *entry.access : entry.access.emplace();
  };
  const auto choose = [&](auto& field, const auto& choices, auto nameOf) {
    const auto* found = std::ranges::find(choices, value, nameOf);
    if (found != std::end(choices))
      field = *found;
    return found != std::end(choices);
  };
  if (key == "extra_payload_count")
    return readNumber(value, entry.payloadWords);
  if (key == "column")
    return readNumber(value, entry.column);
  if (key == "full")
    return readNumber(value, entry.fullId);
  if (key == "operations")
    return readNumber(value, entry.operations);
  if (key == "bytes")
    return readNumber(value, access().bytes);
  if (key == "space")
    return choose(access().space, allSpaces, spaceName);
  if (key == "op")
    return choose(access().operation, allOperations, operationName);
  if (key == "emits") {
    entry.instructions = parseInstructions(value).value_or(std::vector<EmittedInstruction>());
    return !entry.instructions.empty();
  }
  if (key == "function")
    entry.function = unescape(value);
  return true;
}

bool readTablePair(MarkerTable& table, std::string_view key, std::string_view value) {
  if (key == "shader_clock_bits")
    return readNumber(value, table.clockBits, maxClockBits);
  if (key == "shader_clock_shift")
    return readNumber(value, table.clockShift, 31);
  if (key == "untraced")
    return readNumber(value, table.untraced);
  if (key == "back_end")
    table.backEnd = unescape(value);
  if (key == "other_compiler")
    table.otherCompiler = unescape(value);
  if (key == "target")
    table.target = unescape(value);
  if (key == "directory")
    table.directory = unescape(value);
  return true;
}

template <typename Target, typename ReadPair>
bool readPairs(std::string_view text, Target& target, ReadPair readPair) {
  bool isValid = true;
  while (!text.empty()) {
    std::string_view pair = takeUntil(text, ";");
    const std::string_view key = trim(takeUntil(pair, "="));
    isValid &= readPair(target, key, pair);
  }
  return isValid;
}

class TableParser {
public:
  MarkerTable parse(std::string_view text) {
    for (const std::string_view part : split(text, '\0'))
      for (const std::string_view line : splitLines(part))
        if (!trim(line).empty() && !readLine(trim(line)))
          complain(line);
    // An `R:` line may come before its marker.
    for (const std::string_view line : detailLines_)
      if (!readDetails(line.substr(2)))
        complain(line);

    for (MarkerEntry& entry : table_.entries)
      if (entry.form != BlockForm::None && !entry.payloadWords && table_.waveSize)
        entry.payloadWords = addressPayloadWords(entry.access->space, entry.form, table_.waveSize);
    std::ranges::sort(table_.entries, isListedBefore);
    return std::move(table_);
  }

private:
  void addProblem(std::string problem) {
    constexpr size_t mostProblems = 20;
    if (table_.problems.size() <= mostProblems)
      table_.problems.push_back(table_.problems.size() < mostProblems
                                    ? std::move(problem)
                                    : "the table has further problems");
  }

  void complain(std::string_view line) {
    addProblem(fmt::format("cannot read the table's line \"{}\"", printable(line.substr(0, 100))));
  }

  bool readLine(std::string_view line) {
    if (line.size() < 3 || line[1] != ':')
      return false;
    const std::string_view rest = line.substr(2);
    if (const size_t kind = kindLetters.find(line[0]); kind != std::string_view::npos)
      return readEntry(static_cast<EntryKind>(kind), rest);
    switch (line[0]) {
    case 'R': detailLines_.push_back(line); return true;
    case 'M': return readPairs(rest, table_, readTablePair);
    case 'W': return (rest == "32" || rest == "64") && readNumber(rest, table_.waveSize);
    default: return false;
    }
  }

  bool readEntry(EntryKind kind, std::string_view text) {
    MarkerEntry entry{.kind = kind};
    if (kind != EntryKind::Kernel &&
        (!readNumber(takeUntil(text, ":"), entry.id, largestId()) || entry.id == 0))
      return false;
    entry.name = unescape(takeUntil(text, "@"));
    entry.location = parseLocation(text);
    if (entry.name.empty())
      return false;
    if (const auto block = parseAddressBlockName(entry.name); block && kind == EntryKind::Point) {
      entry.access = block->access;
      entry.form = block->form;
    }
    if (kind == EntryKind::Kernel || indexOfId_.emplace(entry.id, table_.entries.size()).second) {
      table_.entries.push_back(std::move(entry));
      return true;
    }
    const MarkerEntry& first = table_.entries[indexOfId_[entry.id]];
    if (first.name != entry.name || first.location != entry.location)
      addProblem(fmt::format("id {} stands for two sites: {} and {}", entry.id,
                             printable(first.name), printable(entry.name)));
    return true;
  }

  bool readDetails(std::string_view text) {
    uint32_t id = 0;
    return readNumber(takeUntil(text, ":"), id) && indexOfId_.contains(id) &&
           readPairs(text, table_.entries[indexOfId_[id]], readEntryPair);
  }

  MarkerTable table_;
  std::unordered_map<uint32_t, size_t> indexOfId_;
  std::vector<std::string_view> detailLines_;
};

} // namespace

std::string_view kindName(EntryKind kind) {
  constexpr std::string_view names[] = {"kernel", "function", "scope", "point"};
  return names[static_cast<int>(kind)];
}

const MarkerEntry* MarkerTable::find(uint32_t id) const {
  const auto found = std::ranges::lower_bound(entries, id, {}, &MarkerEntry::id);
  return id && found != entries.end() && found->id == id ? &*found : nullptr;
}

std::string writeTable(const MarkerTable& table) {
  std::string text = table.waveSize ? fmt::format("W:{}\n", table.waveSize) : "";
  text += fmt::format("M:shader_clock_bits={};shader_clock_shift={}", table.clockBits,
                      table.clockShift);
  addPair(text, "target", table.target);
  addPair(text, "directory", table.directory);
  addPair(text, "back_end", table.backEnd);
  addPair(text, "other_compiler", table.otherCompiler);
  addPair(text, "untraced", table.untraced);
  text += '\n';
  for (const MarkerEntry& entry : table.entries)
    writeEntry(text, entry);
  return text;
}

MarkerTable parseTable(std::string_view text) {
  return TableParser().parse(text);
}

} // namespace passtrace::gpu
