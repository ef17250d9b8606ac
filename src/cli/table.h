#pragma once

#include "analysis/queries/cells.h"

#include <string>
#include <vector>

namespace passtrace::cli {

/// Aligned columns for people. Cells may hold any bytes: control characters are escaped.
class Table {
public:
  enum Align { Left, Right };
  struct Column {
    std::string title;
    Align align = Left;
    /// Longer cells lose their middle. 0 means no limit.
    size_t maxWidth = 0;
  };

  explicit Table(std::vector<Column> columns);
  void addRow(std::vector<std::string> cells);
  void print() const;

private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

} // namespace passtrace::cli
