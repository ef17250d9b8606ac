#include "format/ir_text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace passtrace::format {
namespace {

uint64_t distance(uint32_t from, uint32_t to) {
  return zigzag(static_cast<int32_t>(to - from));
}

/// Appends to a string once for many varints, which is several times faster than for each byte.
class VarintBatch {
public:
  explicit VarintBatch(std::string& out) : out_(out) {}
  VarintBatch(const VarintBatch&) = delete;
  VarintBatch& operator=(const VarintBatch&) = delete;
  ~VarintBatch() { out_.append(buffer_.data(), size_); }

  [[gnu::always_inline]] void put(uint64_t value) {
    if (size_ + maxVarintSize > buffer_.size()) [[unlikely]]
      out_.append(buffer_.data(), std::exchange(size_, 0));
    size_ = putVarint(&buffer_[size_], value) - buffer_.data();
  }

  [[gnu::always_inline]] void putArguments(std::span<const Argument> arguments, LineId line,
                                           uint32_t& lastNear) {
    for (const Argument argument : arguments) {
      // Selects, as a branch on the kind would often be mispredicted.
      const bool isNear = argument.kind == Argument::NearFragment;
      const uint64_t relative =
          distance(isNear ? lastNear : static_cast<uint32_t>(line), argument.value);
      lastNear = isNear ? argument.value : lastNear;
      static_assert(Argument::Local == 1 && Argument::NearFragment == 3);
      put(((argument.kind & 1) != 0 ? relative : argument.value) << 2 | argument.kind);
    }
  }

private:
  std::string& out_;
  std::array<char, 256> buffer_;
  size_t size_ = 0;
};

} // namespace

FragmentBuilder& FragmentBuilder::text(std::string_view text) {
  for (size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos;) {
    body_.append(text.substr(0, zero));
    escape(Escape::Zero);
    text.remove_prefix(zero + 1);
  }
  body_.append(text);
  return *this;
}

FragmentPiece readPiece(Cursor& body) {
  FragmentPiece piece{body.until('\0')};
  if (body.atEnd())
    return piece;
  piece.hasEscape = true;
  piece.escape = static_cast<Escape>(body.bytes(2)[1]);
  // Escapes from later versions all take a varint, so that they can be passed over.
  if (piece.escape != Escape::Zero && piece.escape != Escape::Argument &&
      piece.escape != Escape::OwnName)
    piece.operand = body.varint();
  if (piece.escape == Escape::Hex)
    piece.bytes = body.bytes(piece.operand);
  return piece;
}

void appendArguments(std::string& out, std::span<const Argument> arguments, LineId line,
                     uint32_t& lastNear) {
  VarintBatch(out).putArguments(arguments, line, lastNear);
}

void EditWriter::clear() {
  edits_.clear();
  newLines_.clear();
  lineCount_ = newCount_ = copyStart_ = copyCount_ = lastCopyEnd_ = lastId_ = lastNear_ = 0;
}

void EditWriter::add(const LineHead& head, std::span<const Argument> arguments) {
  if (copyCount_ != 0)
    endRun();
  const bool named = head.name != FragmentId::None;
  VarintBatch line(newLines_);
  line.put(distance(lastId_, static_cast<uint32_t>(head.id)));
  lastId_ = static_cast<uint32_t>(head.id);
  line.put(static_cast<uint64_t>(head.role) << roleShift | (head.numbered ? numberedFlag : 0) |
           (named ? namedFlag : 0));
  if (named)
    line.put(static_cast<uint32_t>(head.name));
  line.put(static_cast<uint32_t>(head.pattern));
  line.put(arguments.size());
  line.putArguments(arguments, head.id, lastNear_);
  ++newCount_;
  ++lineCount_;
}

std::string_view EditWriter::finish() {
  endRun();
  return edits_;
}

void EditWriter::startCopy(uint32_t index) {
  endRun();
  copyStart_ = index;
}

void EditWriter::endRun() {
  if (newCount_ != 0) {
    appendVarint(edits_, uint64_t{newCount_} << 1 | 1);
    edits_ += newLines_;
    newLines_.clear();
  } else if (copyCount_ != 0) {
    appendVarint(edits_, uint64_t{copyCount_} << 1);
    appendVarint(edits_, distance(lastCopyEnd_, copyStart_));
    lastCopyEnd_ = copyStart_ + copyCount_;
  }
  newCount_ = copyCount_ = 0;
}

} // namespace passtrace::format
