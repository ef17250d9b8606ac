#include "replay/origins/origin.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace passtrace {
namespace {

std::string baseName(const std::string& path) {
  return std::filesystem::path(path).filename();
}

std::optional<std::string> unlessEmpty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<uint32_t> lineOf(const CompilerFrame& frame) {
  return frame.line != 0 ? std::optional(frame.line) : std::nullopt;
}

} // namespace

std::string nameOf(const Origin& origin) {
  if (!origin.pattern.empty() || origin.stack.empty())
    return origin.pattern;
  const CompilerFrame& frame = origin.stack.front();
  return !frame.function.empty() ? frame.function
                                 : fmt::format("{}+{:#x}", baseName(frame.library), frame.address);
}

std::string describe(const Origin& origin) {
  std::string text = nameOf(origin);
  if (origin.stack.empty())
    return text;
  const CompilerFrame& first = origin.stack.front();
  const auto named = std::ranges::find_if(
      origin.stack, [](const CompilerFrame& frame) { return !frame.function.empty(); });
  if (origin.pattern.empty() && first.function.empty() && named != origin.stack.end())
    text += ", under " + named->function;
  else if (!origin.pattern.empty() && !first.function.empty() &&
           !first.function.ends_with("::matchAndRewrite"))
    text += ", in " + first.function;
  if (first.line != 0)
    text += fmt::format(" ({}:{})", baseName(first.file), first.line);
  return text;
}

void writeJson(Json& json, const CompilerFrame& frame) {
  json.beginObject()
      .field("function", unlessEmpty(frame.function))
      .field("file", unlessEmpty(frame.file))
      .field("line", lineOf(frame))
      .field("library", frame.library)
      .field("address", frame.address)
      .endObject();
}

void writeOriginFields(Json& json, const std::optional<Origin>& origin) {
  const CompilerFrame first = origin && !origin->stack.empty() ? origin->stack[0] : CompilerFrame();
  json.field("origin", origin ? std::optional(nameOf(*origin)) : std::nullopt)
      .field("origin_file", unlessEmpty(first.file))
      .field("origin_line", lineOf(first))
      .field("origin_stack", origin ? std::optional(origin->stack) : std::nullopt);
}

} // namespace passtrace
