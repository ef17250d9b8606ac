#pragma once

#include "format/unit_lines.h"

#include <bit>

namespace passtrace {

/// The names and numbers of one version's values, by line id.
class LocalNames {
public:
  struct Name {
    LineId id{};
    FragmentId name{};
    uint32_t number = 0;
  };

  explicit LocalNames(const format::UnitLines& lines) : lines_(lines) {}

  const Name* find(LineId id) {
    if (table_.empty())
      fill();
    const Name& name = table_[placeOf(id)];
    return name.id != LineId::None ? &name : nullptr;
  }

private:
  [[gnu::noinline]] void fill() {
    table_.resize(std::bit_ceil(lines_.size() * 3 / 2 + 1));
    uint32_t next = 0;
    for (size_t i = 0; i < lines_.size(); ++i)
      if (const format::LineHead& head = lines_.head(i);
          head.numbered || head.name != FragmentId::None)
        table_[placeOf(head.id)] = {head.id, head.name, head.numbered ? next++ : 0};
  }

  size_t placeOf(LineId id) const {
    size_t place = (static_cast<uint64_t>(id) * 0x9E3779B97F4A7C15U >> 32) & (table_.size() - 1);
    while (table_[place].id != LineId::None && table_[place].id != id)
      place = (place + 1) & (table_.size() - 1);
    return place;
  }

  const format::UnitLines& lines_;
  std::vector<Name> table_;
};

} // namespace passtrace
