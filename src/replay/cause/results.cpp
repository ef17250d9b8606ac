#include "replay/cause/results.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

std::string withoutFlags(std::string text) {
  for (const std::string_view flag :
       {" nuw ", " nsw ", " nusw ", " inbounds ", " exact ", " nneg ", " disjoint ", " samesign "})
    for (size_t at = text.find(flag); at != std::string::npos; at = text.find(flag, at))
      text.replace(at, flag.size(), " ");
  return text;
}

/// `mul i16`, `zext i8 to i16`, `call void @f`, `arith.addi`. Empty for a line that is none.
std::string operationOf(std::string_view line) {
  if (!line.starts_with(' '))
    return {};
  line = trim(line);
  if (const size_t equals = line.find(" = ");
      equals != std::string_view::npos && contains("%$", line.substr(0, 1)))
    line.remove_prefix(equals + 3);
  std::string name;
  for (const std::string_view word : split(line, ' ')) {
    if (word.empty() || contains("%$[({}^!#-0123456789", word.substr(0, 1)))
      break;
    (name += name.empty() ? "" : " ") += word.substr(0, word.find_first_of(",("));
    if (word.starts_with('@') || word.find_first_of(",(") != std::string_view::npos)
      break;
  }
  if (const size_t to = line.rfind(" to "); to != std::string_view::npos && !contains(line, ","))
    name += line.substr(to);
  return name;
}

std::vector<Cause::Operation> countOperations(const Both<IrText>& results) {
  std::map<std::string, int64_t> changes;
  for (const size_t side : {0, 1})
    for (const IrLine& line : results[side])
      changes[operationOf(line.text)] += side == 0 ? -1 : 1;
  std::vector<Cause::Operation> operations;
  for (const auto& [name, change] : changes)
    if (change != 0 && !name.empty())
      operations.push_back({name, change});
  std::ranges::stable_sort(operations, std::greater(),
                           [](const Cause::Operation& each) { return std::abs(each.change); });
  return operations;
}

/// The blocks of an LLVM function. A newer tool rewrites the attributes of older IR as it reads it.
IrText bareBody(const IrText& function) {
  IrText body;
  const auto isHeader = [](const IrLine& line) { return line.text.starts_with("define "); };
  const auto header = std::ranges::find_if(function, isHeader);
  for (const IrLine& line :
       std::span(header, std::ranges::find(header, function.end(), "}", &IrLine::text)))
    if (!isHeader(line))
      body.push_back({withoutFlags(line.text)});
  return body;
}

} // namespace

void compareResults(const Both<IrText>& results, Level level, Cause& cause) {
  const Both<IrText> bare =
      level == Level::Llvm ? Both<IrText>{bareBody(results[0]), bareBody(results[1])} : results;
  cause.operations = countOperations(bare);
  const bool showsBare = level == Level::Llvm && !cause.operations.empty();
  const Both<IrText>& shown = showsBare ? bare : results;
  const auto labelOf = [&](size_t side) {
    return fmt::format("after {}'s {}{}", letterOf(side), cause.pass,
                       showsBare ? ", without flags such as nuw" : "");
  };
  UnitDiff& diff = cause.diff.emplace(UnitDiff{.labelBefore = labelOf(0),
                                               .labelAfter = labelOf(1),
                                               .level = level,
                                               .before = shown[0],
                                               .after = shown[1]});
  diff.lines =
      ir::diffTexts(diff.before, diff.after,
                    {.shapes = {.level = level, .metadataNumbers = true, .givenNames = true},
                     .useIdentity = false});
}

} // namespace passtrace
