#pragma once

#include "support/json.h"

#include <string>
#include <string_view>

namespace passtrace::cli {

enum class Colour { Bold = 1, Dim = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

/// On a terminal, unless NO_COLOR is set.
bool isColoured();
/// The text, in colour if the output is.
std::string paint(Colour colour, std::string_view text);

/// On a terminal, sends what is printed from now on through $PAGER or less.
void startPager();

/// From now on, lines, headings, tables, diffs, warnings and errors come out as Markdown. All text
/// is escaped, so a command prints as it would for a terminal.
void startMarkdown();
bool isMarkdown();
/// A table or code block that is Markdown already.
void printMarkdownBlock(std::string_view block);

void print(std::string_view text);
void printLine(std::string_view text = {});
void printHeading(std::string_view text);

/// One row of JSON Lines.
template <typename Row> void printJsonRow(const Row& row) {
  printLine(Json().value(row).take());
}

/// These go to standard error, as "passtrace: ...".
void printNote(std::string_view text);
void printWarning(std::string_view text);
void printError(std::string_view text);

/// Flushes the output and waits for the pager. Throws if the output could not be written.
void finishOutput();

} // namespace passtrace::cli
