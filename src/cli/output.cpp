#include "cli/output.h"

#include "support/error.h"
#include "support/markdown.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
#include <utility>

namespace passtrace::cli {
namespace {

std::optional<PipedProgram> pager;

bool onTerminal() {
  static const bool terminal = [] {
    const char* kind = std::getenv("TERM");
    return isatty(STDOUT_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
  }();
  return terminal;
}

void write(std::string_view text) {
  if (!text.empty())
    std::fwrite(text.data(), 1, text.size(), pager ? pager->input() : stdout);
}

/// Lines in a row are a paragraph, and indented ones a list.
class MarkdownWriter {
public:
  void addText(std::string_view text) {
    for (const char letter : text)
      if (letter == '\n')
        addLine(std::exchange(line_, {}));
      else
        line_ += letter;
  }

  void addBlock(std::string_view block) {
    begin(Block::Other);
    write(trim(block));
    write("\n");
  }

private:
  enum class Block : uint8_t { None, Paragraph, List, Other };

  void addLine(std::string_view line) {
    if (trim(line).empty()) {
      last_ = last_ == Block::None ? last_ : Block::Other;
      return;
    }
    const bool isItem = line.starts_with(' ');
    begin(isItem ? Block::List : Block::Paragraph);
    // Two spaces at the end keep the line break.
    write(isItem ? "- " + markdownText(line) + "\n" : markdownText(line) + "  \n");
  }

  void begin(Block block) {
    if (last_ != Block::None && (last_ != block || block == Block::Other))
      write("\n");
    last_ = block;
  }

  std::string line_;
  Block last_ = Block::None;
};

std::optional<MarkdownWriter> markdown;

/// Who reads a pull request does not see standard error.
void quoteInMarkdown(std::string_view kind, std::string_view text) {
  std::string line(text);
  std::ranges::replace(line, '\n', ' ');
  if (markdown)
    markdown->addBlock(fmt::format("> **{}:** {}", kind, markdownText(line)));
}

void printToStandardError(std::string_view kind, std::string_view text) {
  std::fflush(stdout);
  const std::string line = fmt::format("passtrace: {}{}\n", kind, text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

} // namespace

bool isColoured() {
  static const bool coloured = onTerminal() && std::getenv("NO_COLOR") == nullptr;
  return coloured && !markdown;
}

std::string paint(Colour colour, std::string_view text) {
  if (!isColoured())
    return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

void startPager() {
  if (!onTerminal() || pager)
    return;
  // The user may quit the pager before we have written everything.
  std::signal(SIGPIPE, SIG_IGN);
  // $PAGER is a shell command by convention.
  pager.emplace(Invocation{
      .command = {"/bin/sh", "-c",
                  "export LESS=${LESS-FRX}; if [ -n \"${PAGER-}\" ]; then eval \"$PAGER\"; "
                  "elif command -v less >/dev/null; then less; else cat; fi"}});
}

void startMarkdown() {
  markdown.emplace();
}

bool isMarkdown() {
  return markdown.has_value();
}

void printMarkdownBlock(std::string_view block) {
  markdown->addBlock(block);
}

void print(std::string_view text) {
  markdown ? markdown->addText(text) : write(text);
}

void printLine(std::string_view text) {
  print(text);
  print("\n");
}

void printHeading(std::string_view text) {
  if (markdown)
    markdown->addBlock("#### " + markdownText(text));
  else
    printLine(paint(Colour::Bold, printable(text)));
}

void printNote(std::string_view text) {
  printToStandardError("", text);
}

void printWarning(std::string_view text) {
  quoteInMarkdown("Warning", text);
  printToStandardError("warning: ", text);
}

void printError(std::string_view text) {
  quoteInMarkdown("Error", text);
  if (markdown)
    write("\n");
  pager.reset();
  printToStandardError("error: ", text);
}

void finishOutput() {
  if (markdown)
    write("\n"); // Another command's output may follow a table.
  pager.reset();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    fail("cannot write the output: {}", std::strerror(errno));
}

} // namespace passtrace::cli
