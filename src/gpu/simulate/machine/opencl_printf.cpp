#include "gpu/simulate/machine/opencl_printf.h"

#include "gpu/simulate/machine/printf_format.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace passtrace::gpu {
namespace {

constexpr size_t wordBytes = unwrittenWord.size();

struct EntryArgument {
  PrintfArgument kind{};
  size_t size = 0;
};

/// Undoes the escapes of LLVM's printf binding.
std::string unescapeFormat(std::string_view text) {
  constexpr std::string_view letters = "abfnrv";
  std::string format;
  while (!text.empty()) {
    const size_t letter =
        text.size() > 1 && text[0] == '\\' ? letters.find(text[1]) : std::string_view::npos;
    const bool isColon = text.starts_with("\\72");
    format += isColon ? ':' : letter != std::string_view::npos ? "\a\b\f\n\r\v"[letter] : text[0];
    text.remove_prefix(isColon ? 3 : letter != std::string_view::npos ? 2 : 1);
  }
  return format;
}

/// LLVM counts a string's NUL in its size, but stores none after a string that fills whole words.
/// Later arguments then lie a word early, and a word at the end stays unwritten. Read from the
/// last written word back, such a string is one whose last word has no NUL.
void shortenUnterminatedStrings(std::vector<EntryArgument>& arguments, std::string_view bytes) {
  size_t end = std::transform_reduce(arguments.begin(), arguments.end(), size_t{0}, std::plus(),
                                     [](const EntryArgument& it) { return it.size; });
  if (arguments.empty() || end > bytes.size())
    return;
  std::string_view written = bytes.substr(0, end);
  while (written.ends_with(unwrittenWord))
    written.remove_suffix(wordBytes);
  const EntryArgument& last = arguments.back();
  const size_t padding =
      last.kind == PrintfArgument::VectorOfThree ? last.size / 4 / wordBytes * wordBytes : 0;
  end = std::min(end, written.size() + padding);

  std::vector<EntryArgument> stored = arguments;
  for (EntryArgument& argument : std::views::reverse(stored)) {
    if (argument.kind == PrintfArgument::String && argument.size > wordBytes && end != 0 &&
        bytes[end - 1] != '\0')
      argument.size -= wordBytes;
    if (argument.size > end)
      return;
    end -= argument.size;
  }
  if (end == 0)
    arguments = std::move(stored);
}

} // namespace

std::string formatOpenClEntry(std::string_view description, std::string_view arguments) {
  const std::vector<std::string_view> fields = split(description, ':');
  const std::string format = unescapeFormat(fields.back());
  std::vector<EntryArgument> layout;
  formatPrintf(format, [&](PrintfArgument kind) {
    if (const size_t field = layout.size() + 1; field + 1 < fields.size())
      layout.push_back({kind, parseUnsigned(fields[field]).value_or(0)});
    return std::string_view();
  });
  shortenUnterminatedStrings(layout, arguments);

  size_t next = 0;
  return formatPrintf(format, [&](PrintfArgument /*kind*/) {
    const std::string_view bytes =
        arguments.substr(0, next < layout.size() ? layout[next++].size : 0);
    arguments.remove_prefix(bytes.size());
    return bytes;
  });
}

} // namespace passtrace::gpu
