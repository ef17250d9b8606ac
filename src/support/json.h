#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace passtrace {

/// Writes one JSON value. Any bytes are accepted as text: invalid UTF-8 becomes U+FFFD. An empty
/// optional is `null`. A type of ours is written by a `writeJson(Json&, const T&)` beside it.
class Json {
public:
  Json();
  ~Json();

  Json& beginObject();
  Json& endObject();
  Json& beginArray();
  Json& endArray();
  Json& key(std::string_view name);

  template <typename T> Json& value(const T& item) {
    if constexpr (std::same_as<T, std::nullopt_t>)
      writeNull();
    else if constexpr (std::same_as<T, bool>)
      writeBool(item);
    else if constexpr (std::signed_integral<T>)
      writeSigned(item);
    else if constexpr (std::unsigned_integral<T>)
      writeUnsigned(item);
    else if constexpr (std::floating_point<T>)
      writeDouble(item);
    else if constexpr (std::convertible_to<T, std::string_view>)
      writeText(item);
    else
      writeJson(*this, item);
    return *this;
  }
  template <typename T> Json& value(const std::optional<T>& item) {
    return item ? value(*item) : value(std::nullopt);
  }
  template <typename T> Json& value(const std::vector<T>& items) {
    beginArray();
    for (const T& item : items)
      value(item);
    return endArray();
  }
  template <typename T> Json& field(std::string_view name, const T& item) {
    return key(name).value(item);
  }

  /// The text so far. The writer is then ready for another value.
  std::string take();

private:
  void writeNull();
  void writeBool(bool item);
  void writeSigned(int64_t item);
  void writeUnsigned(uint64_t item);
  void writeDouble(double item);
  void writeText(std::string_view item);

  struct State;
  std::unique_ptr<State> state_;
};

} // namespace passtrace
