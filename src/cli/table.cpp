#include "cli/table.h"

#include "cli/output.h"
#include "support/markdown.h"
#include "support/terminal.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::cli {
namespace {

std::string markdownRow(std::span<const std::string> cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char letter : cell == "-" ? cell : markdownText(cell))
      (line += letter == '|' ? "\\" : "") += letter;
    line += " |";
  }
  return line + '\n';
}

std::string markdownTable(std::span<const Table::Column> columns,
                          std::span<const std::vector<std::string>> rows) {
  std::string text = markdownRow(rows[0]) + "|";
  for (const Table::Column& column : columns)
    text += column.align == Table::Right ? " --: |" : " --- |";
  text += '\n';
  for (const auto& row : rows.subspan(1))
    text += markdownRow(row);
  return text;
}

} // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_)
    rows_[0].push_back(column.title);
}

void Table::addRow(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = elideMiddle(printable(cells[i]),
                           columns_[i].maxWidth != 0 ? columns_[i].maxWidth : SIZE_MAX);
  rows_.push_back(std::move(cells));
}

void Table::print() const {
  if (isMarkdown())
    return printMarkdownBlock(markdownTable(columns_, rows_));
  std::vector<size_t> widths(columns_.size());
  for (const auto& row : rows_)
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], displayWidth(row[i]));
  for (const auto& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - displayWidth(row[i]), ' ');
      line += columns_[i].align == Right ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    printLine(&row == &rows_.front() ? paint(Colour::Bold, line) : line);
  }
}

} // namespace passtrace::cli
