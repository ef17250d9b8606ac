#include "gpu/markers/emitted.h"

#include "support/text.h"

#include <fmt/core.h>

#include <charconv>
#include <map>

namespace passtrace::gpu {
namespace {

template <typename Number> bool readField(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

} // namespace

bool isPossible(const EmittedInstruction& instruction) {
  return instruction.bytes >= 1 && instruction.bytes <= mostInstructionBytes &&
         (instruction.parts == 1 || instruction.parts == 2);
}

std::string describeInstructions(std::span<const EmittedInstruction> instructions) {
  std::map<std::string_view, size_t> counts;
  for (const EmittedInstruction& instruction : instructions)
    ++counts[instruction.name];
  std::string text;
  for (const auto& [name, count] : counts)
    text += fmt::format("{}{}{}", text.empty() ? "" : " + ",
                        count == 1 ? "" : fmt::format("{} x ", count), name);
  return text.empty() ? "nothing" : text;
}

std::string writeInstructions(std::span<const EmittedInstruction> instructions) {
  std::string text;
  for (const auto& [name, offset, bytes, parts, isAssumed] : instructions)
    text += fmt::format("{}{}/{}/{}/{}/{:d}", text.empty() ? "" : ",", name, offset, bytes, parts,
                        isAssumed);
  return text;
}

std::optional<std::vector<EmittedInstruction>> parseInstructions(std::string_view text) {
  std::vector<EmittedInstruction> instructions;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> fields = split(item, '/');
    EmittedInstruction& instruction = instructions.emplace_back();
    if (fields.size() < 5 || !readField(fields[1], instruction.offset) ||
        !readField(fields[2], instruction.bytes) || !readField(fields[3], instruction.parts) ||
        !isPossible(instruction))
      return std::nullopt;
    instruction.name = fields[0];
    instruction.isAssumed = fields[4] != "0";
  }
  return instructions;
}

} // namespace passtrace::gpu
