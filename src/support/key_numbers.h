#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace passtrace {

/// Numbers keys from 0 in order of first sight, so that plain vectors can hold what is known of
/// them. A map with a node for each key would cost more than all the rest of a diff.
class KeyNumbers {
public:
  static constexpr uint32_t absent = UINT32_MAX;

  explicit KeyNumbers(size_t expected = 0) : slots_(std::bit_ceil(2 * expected + 8), absent) {
    keys_.reserve(expected);
  }

  size_t size() const { return keys_.size(); }
  uint32_t find(uint64_t key) const { return slots_[placeOf(key)]; }

  /// A new key gets the next number.
  [[gnu::always_inline]] uint32_t add(uint64_t key) {
    uint32_t& slot = slots_[placeOf(key)];
    if (slot != absent)
      return slot;
    slot = keys_.size();
    keys_.push_back(key);
    if (2 * keys_.size() > slots_.size())
      grow();
    return keys_.size() - 1;
  }

private:
  size_t placeOf(uint64_t key) const {
    const size_t mask = slots_.size() - 1;
    size_t place = key * 0x9E3779B97F4A7C15U >> std::countl_zero(mask);
    while (slots_[place] != absent && keys_[slots_[place]] != key)
      place = (place + 1) & mask;
    return place;
  }

  [[gnu::noinline]] void grow() {
    slots_.assign(4 * slots_.size(), absent);
    for (uint32_t number = 0; number < keys_.size(); ++number)
      slots_[placeOf(keys_[number])] = number;
  }

  std::vector<uint32_t> slots_;
  std::vector<uint64_t> keys_;
};

} // namespace passtrace
