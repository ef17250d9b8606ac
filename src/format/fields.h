#pragma once

// Encodes and decodes any record from its `fields()`. Unsigned numbers, enums and bools are
// varints, signed numbers are zigzag varints, and text and lists start with their length. Fields
// that are zero at the end of a record are left out.

#include "format/bytes.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace passtrace::format {
namespace detail {

template <typename T> constexpr bool isList = false;
template <typename T> constexpr bool isList<std::vector<T>> = true;

template <typename T> size_t sizeBound(const T& field) {
  size_t bound = maxVarintSize;
  if constexpr (std::is_same_v<T, std::string_view>)
    bound += field.size();
  else if constexpr (isList<T>)
    for (const auto& item : field)
      bound += sizeBound(item);
  return bound;
}

template <typename T> char* put(char* out, const T& field) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return std::copy(field.begin(), field.end(), putVarint(out, field.size()));
  } else if constexpr (isList<T>) {
    out = putVarint(out, field.size());
    for (const auto& item : field)
      out = put(out, item);
    return out;
  } else if constexpr (std::is_signed_v<T>) {
    return putVarint(out, zigzag(field));
  } else {
    return putVarint(out, static_cast<uint64_t>(field));
  }
}

template <typename T> [[gnu::always_inline]] inline void get(Cursor& in, T& field) {
  const uint64_t number = in.atEnd() ? 0 : in.varint();
  if constexpr (std::is_same_v<T, std::string_view>) {
    field = in.bytes(number);
  } else if constexpr (isList<T>) {
    if (number > in.remaining())
      throw Malformed("a list is longer than its record");
    field.resize(number);
    for (auto& item : field)
      get(in, item);
  } else if constexpr (std::is_signed_v<T>) {
    field = static_cast<T>(unzigzag(number));
  } else {
    field = static_cast<T>(number);
  }
}

template <typename Fields, size_t... Indexes>
[[gnu::always_inline]] inline void getAll(Cursor& in, Fields fields,
                                          std::index_sequence<Indexes...> /*indexes*/) {
  (detail::get(in, std::get<Indexes>(fields)), ...);
}

} // namespace detail

template <typename Record> size_t encodedSizeBound(Record& record) {
  return std::apply([](const auto&... field) { return (detail::sizeBound(field) + ...); },
                    record.fields());
}

/// Returns the end of the encoding. `out` needs room for `encodedSizeBound`.
template <typename Record> char* encodeFields(char* out, Record& record) {
  char* end = out;
  const auto putField = [&](const auto& field) {
    const char* start = out;
    out = detail::put(out, field);
    if (*start != 0)
      end = out;
  };
  std::apply([&](const auto&... field) { (putField(field), ...); }, record.fields());
  return end;
}

/// Text in the result points into `bytes`.
template <typename Record>
[[gnu::always_inline]] inline Record decodeFields(std::string_view bytes) {
  Record record;
  Cursor in(bytes);
  using Fields = decltype(record.fields());
  detail::getAll(in, record.fields(), std::make_index_sequence<std::tuple_size_v<Fields>>());
  return record;
}

/// A record before its fields are decoded.
struct RawRecord {
  uint64_t tag = 0;
  uint64_t time = 0;
  std::string_view fields;

  template <typename Record> bool is() const { return tag == Record::Kind::tag; }
  template <typename Record> [[gnu::always_inline]] Record as() const {
    return decodeFields<Record>(fields);
  }
};

/// Reads the records of one chunk in order.
class RecordReader {
public:
  explicit RecordReader(std::string_view chunk) : in_(chunk) {}

  [[gnu::always_inline]] bool next(RawRecord& record) {
    if (in_.atEnd())
      return false;
    record.tag = in_.varint();
    const uint64_t size = in_.varint();
    record.time = time_ += unzigzag(in_.varint());
    record.fields = in_.bytes(size);
    return true;
  }

private:
  Cursor in_;
  uint64_t time_ = 0;
};

} // namespace passtrace::format
