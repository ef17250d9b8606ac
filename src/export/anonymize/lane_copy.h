#pragma once

#include "export/anonymize/languages.h"
#include "format/process_file.h"
#include "format/records.h"
#include "model/chunk_writer.h"

#include <deque>
#include <functional>

namespace passtrace::anonymize {

/// Writes one lane of the copy a chunk for a chunk, so that streams, times and gaps stay as they
/// are. Nothing reaches it but decoded fields, and none of their text unless it was handed to
/// `set`.
class LaneCopy {
public:
  /// Appends to `file`, and notes in `caveats` what was left out.
  LaneCopy(format::Lane lane, Context context, std::string& file, std::vector<Caveat>& caveats)
      : context_(context), caveats_(caveats), out_(file, lane, compressionLevel) {}

  Context context() const { return context_; }

  enum class AtGap : uint8_t { Continue, Stop };
  /// `copy` gets each record with its stream, and says whether it knew the tag.
  void copyAll(const format::LaneContent& content, AtGap atGap,
               const std::function<bool(uint32_t, const format::RawRecord&)>& copy);

  /// Gives a field of the next record its safe text.
  void set(std::string_view& field, std::string safe) {
    field = safe_.emplace_back(std::move(safe));
  }

  /// Decodes a record, lets `scrub` set its text, and writes it. Says whether it was of this kind.
  template <typename Record, typename Scrub> bool copy(const format::RawRecord& raw, Scrub scrub) {
    if (!raw.is<Record>())
      return false;
    auto record = decode<Record>(raw);
    scrub(record);
    write(std::move(record));
    return true;
  }
  template <typename Record> bool copy(const format::RawRecord& raw) {
    return copy<Record>(raw, [](Record& /*record*/) {});
  }

  template <typename Record> Record decode(const format::RawRecord& raw) {
    Record record;
    format::Cursor in(raw.fields);
    std::apply([&](auto&... field) { (format::detail::get(in, field), ...); }, record.fields());
    if (!in.atEnd())
      noteLeftOut("a field that this version does not know");
    return record;
  }

  /// Any text that still points into the original is renamed as a whole.
  template <typename Record> void write(Record record) {
    std::apply([&](auto&... field) { (secure(field), ...); }, record.fields());
    out_.add(time_, std::move(record));
    safe_.clear();
  }

  void noteLeftOut(std::string_view what);
  /// Ends the chunk. Records that are written outside `copyAll` go to its last stream.
  void flush();

private:
  template <typename Field> void secure(Field& field) {
    if constexpr (std::is_same_v<Field, std::string_view>) {
      if (field.data() >= source_.data() && field.data() < source_.data() + source_.size())
        set(field, context_.rename(field));
    } else if constexpr (format::detail::isList<Field>) {
      for (auto& item : field)
        secure(item);
    }
  }

  static constexpr int compressionLevel = 3;

  Context context_;
  std::vector<Caveat>& caveats_;

  std::string_view source_;
  ChunkWriter out_;
  uint64_t time_ = 0;
  std::deque<std::string> safe_;
};

} // namespace passtrace::anonymize
