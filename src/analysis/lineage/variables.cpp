#include "analysis/lineage/variables.h"

#include "analysis/lineage/track_set.h"
#include "ir/debug_info.h"
#include "ir/lexer.h"
#include "ir/lines.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace passtrace {
namespace {

std::vector<std::string_view> valuesIn(std::string_view text, Level level) {
  std::vector<std::string_view> values;
  for (ir::Lexer lexer(text, level); lexer.skipPlain(), !lexer.atEnd();)
    if (const ir::Token token = lexer.next(); token.kind == ir::TokenKind::Value)
      values.push_back(token.text);
  return values;
}

/// Empty if the line defines none.
std::string_view resultOf(std::string_view text, Level level) {
  const std::vector<std::string_view> values = valuesIn(text.substr(0, text.find(" = ")), level);
  return values.empty() || !contains(text, " = ") ? std::string_view() : values[0];
}

class VariableSearch {
public:
  VariableSearch(Track& track, std::string_view name)
      : track_(track), level_(track.level()), name_(name), found_(track.history().lives.size()) {}

  std::vector<bool> run() && {
    for (uint32_t version = 0; version < track_.versionCount(); ++version) {
      std::vector<uint32_t> indexes;
      for (const Happening& happening : track_.happeningsIn(version))
        if (happening.event == LineEvent::Added || happening.event == LineEvent::Changed)
          indexes.push_back(happening.place.index);
      if (!indexes.empty())
        searchVersion(version, indexes);
    }
    return std::move(found_);
  }

private:
  void searchVersion(uint32_t version, std::vector<uint32_t>& indexes) {
    const UnitId unit = track_.unitOf(version);
    const Moment moment = track_.momentOf(version);
    std::set<std::string, std::less<>> values;
    std::set<std::string, std::less<>> slots;
    for (const IrLine& line : track_.printer().printSome(unit, moment, indexes)) {
      if (!ir::isDebugLine(line.text, level_)) {
        // clang and SROA make `%n.addr` and `%n.0` of `n`.
        if (const std::string_view result = resultOf(line.text, level_);
            !result.empty() && result.substr(1, result.find('.') - 1) == name_)
          (ir::opcodeOf(line.text, level_) == "alloca" ? slots : values).emplace(result);
      } else if (describesVariable(line, moment)) {
        for (const std::string_view value : valuesIn(line.text, level_))
          (contains(line.text, "declare") || contains(line.text, "assign") ? slots : values)
              .emplace(value);
      }
    }
    if (values.empty() && slots.empty())
      return;
    const std::vector<uint32_t> lives = track_.livesIn(version);
    indexes.resize(lives.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    for (const IrLine& line : track_.printer().printSome(unit, moment, indexes)) {
      const std::string_view result = resultOf(line.text, level_);
      const std::string_view opcode = ir::opcodeOf(line.text, level_);
      const bool accesses = (opcode == "load" || opcode == "store") &&
                            !valuesIn(line.text, level_).empty() &&
                            slots.contains(valuesIn(line.text, level_).back());
      if (accesses || values.contains(result) || slots.contains(result))
        found_[lives[line.index]] = true;
    }
  }

  bool describesVariable(const IrLine& line, Moment moment) {
    if (level_ == Level::Mir)
      return contains(line.text, fmt::format(" !\"{}\"", name_));
    const std::string field = fmt::format("name: \"{}\"", name_);
    for (ir::Lexer lexer(line.text, level_); lexer.skipPlain(), !lexer.atEnd();)
      if (const ir::Token token = lexer.next();
          token.kind == ir::TokenKind::Metadata && ir::isNumbered(token)) {
        // The variable is the first node that a record names.
        const std::string body = track_.sources().definitionOf(token.text, line, moment);
        return contains(body, "DILocalVariable") && contains(body, field);
      }
    return false;
  }

  Track& track_;
  Level level_;
  std::string_view name_;
  std::vector<bool> found_;
};

} // namespace

std::vector<bool> linesOfVariable(Track& track, std::string_view name) {
  return VariableSearch(track, name).run();
}

} // namespace passtrace
