#include "cli/printers.h"

#include "analysis/queries/damage.h"
#include "cli/output.h"
#include "cli/table.h"
#include "support/markdown.h"
#include "support/text.h"

#include <fmt/core.h>

#include <utility>

namespace passtrace::cli {

std::string diffText(const UnitDiff& diff, size_t context) {
  std::string text;
  const bool coloured = isColoured();
  forEachUnifiedLine({diff, context}, [&](DiffStyle style, std::string_view line) {
    if (!coloured || style == DiffStyle::Same)
      text += line;
    else
      text += paint(style == DiffStyle::Header    ? Colour::Bold
                    : style == DiffStyle::Range   ? Colour::Cyan
                    : style == DiffStyle::Removed ? Colour::Red
                                                  : Colour::Green,
                    line);
    text += '\n';
  });
  return text;
}

void printDiff(const UnitDiff& diff, size_t context, size_t maxLines) {
  std::string text = diffText(diff, context);
  const std::vector<std::string_view> lines = splitLines(text);
  if (lines.size() > maxLines)
    text.resize(lines[maxLines].data() - text.data());
  if (isMarkdown() && !text.empty())
    printMarkdownBlock(codeBlock("diff", text));
  else
    print(text);
  if (lines.size() > maxLines)
    printLine(fmt::format("({} more lines)", formatCount(lines.size() - maxLines)));
}

void printCaveat(const Caveat& caveat) {
  const std::string times = caveat.count > 1 ? fmt::format(" ({} times)", caveat.count) : "";
  printLine(paint(Colour::Yellow, "Note: ") + printable(caveat.explanation) + times);
}

void warnOfDamage(const std::vector<Caveat>& caveats) {
  static bool warned = false;
  if (const auto warning = damageWarning(caveats); warning && !std::exchange(warned, true))
    printWarning(*warning);
}

} // namespace passtrace::cli
