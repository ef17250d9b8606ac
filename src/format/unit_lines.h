#pragma once

#include "format/ir_text.h"

#include <vector>

namespace passtrace::format {

/// Replays a unit's versions.
class UnitLines {
public:
  /// Takes the edits of the next versions. Of their lines it decodes only those that reach the last
  /// one. After it has thrown Malformed, it is of no more use.
  void apply(std::span<const std::string_view> versions);

  size_t size() const { return current_.size(); }
  const LineHead& head(size_t index) const { return pool_[current_[index]].head; }
  /// Stored lines count from 0 through all versions, and a copied line keeps its number.
  uint32_t serial(size_t index) const { return pool_[current_[index]].serial; }
  std::span<const Argument> arguments(size_t index) const {
    const Line& line = pool_[current_[index]];
    return std::span(arguments_).subspan(line.firstArgument, line.argumentCount);
  }

private:
  struct Line {
    LineHead head;
    uint32_t serial = 0;
    uint32_t firstArgument = 0;
    uint32_t argumentCount = 0;
  };

  template <typename TakeLine> void edit(std::string_view edits, TakeLine takeLine);
  uint32_t decode(Cursor& in, LineId id, uint32_t& lastNear, uint32_t serial);

  std::vector<Line> pool_;
  std::vector<Argument> arguments_;
  /// Indexes into `pool_`.
  std::vector<uint32_t> current_;
  std::vector<uint32_t> previous_;
  uint32_t nextSerial_ = 0;
};

} // namespace passtrace::format
