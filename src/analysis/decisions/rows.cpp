#include "analysis/decisions/rows.h"

#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

std::optional<std::string_view> known(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<uint64_t> known(uint64_t number) {
  return number == 0 ? std::nullopt : std::optional(number);
}

bool isInSymbol(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '.';
}

} // namespace

std::string demangleSymbolsIn(std::string_view text) {
  std::string readable;
  while (!text.empty()) {
    std::string_view word(text.begin(), std::ranges::find_if_not(text, isInSymbol));
    if (word.starts_with('_')) {
      // A full stop may end the sentence.
      word = word.substr(0, word.find_last_not_of('.') + 1);
      readable += demangleName(word);
    } else {
      word = text.substr(0, std::max<size_t>(word.size(), 1));
      readable += word;
    }
    text.remove_prefix(word.size());
  }
  return readable;
}

std::string DecisionRow::label() const {
  return madeGood ? kind + ", made good" : kind;
}

std::string DecisionRow::message() const {
  if (text.empty() || kind == foldKind)
    return name;
  if (kind == "pattern")
    return fmt::format("{} rewrote {}", name, text);
  if (kind == keepsFiringKind)
    return fmt::format("{}: {}", name, text);
  return demangleSymbolsIn(trim(text));
}

void writeJson(Json& json, const DecisionRow::Argument& argument) {
  json.beginObject().field("key", argument.key).field("value", argument.value);
  if (argument.line != 0)
    json.field("file", argument.file)
        .field("line", argument.line)
        .field("column", known(argument.column));
  json.endObject();
}

void writeJson(Json& json, const DecisionRow::MadeGood& madeGood) {
  json.beginObject()
      .field("step", static_cast<uint64_t>(madeGood.step))
      .field("pass", madeGood.pass)
      .endObject();
}

void writeJson(Json& json, const DecisionRow& row) {
  json.beginObject()
      .field("kind", row.kind)
      .field("name", known(row.name))
      .field("pass", known(row.pass))
      .field("count", row.count)
      .field("text", row.text)
      .field("category", known(row.category))
      .field("step", known(static_cast<uint64_t>(row.step.value_or(StepId{}))))
      .field("unit", known(row.unit))
      .field("file", known(row.file))
      .field("line", known(row.line))
      .field("column", known(row.column))
      .field("arguments", row.arguments)
      .field("reasons", row.reasons)
      .field("made_good", row.madeGood)
      .field("attempts", row.attempts)
      .field("time_ns", row.timeNs)
      .field("label", row.label())
      .field("message", row.message())
      .field("pipeline_name", known(row.pipelineName))
      .field("unit_name", known(demangle(row.unit)))
      .endObject();
}

} // namespace passtrace
