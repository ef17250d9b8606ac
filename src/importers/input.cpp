#include "importers/input.h"

#include "importers/line_noise.h"
#include "support/error.h"

#include <cstring>
#include <utility>

namespace passtrace::importers {
namespace {

constexpr size_t headSize = size_t{16} << 10;
constexpr size_t blockSize = size_t{256} << 10;
constexpr size_t maxWholeSize = size_t{1} << 30;

} // namespace

Input::Input(std::unique_ptr<ByteSource> bytes, const std::string& name)
    : bytes_(std::move(bytes)), name_(name == "-" ? "standard input" : name) {}

bool Input::fill() {
  if (ended_)
    return false;
  if (start_ != 0) {
    std::memmove(buffer_.data(), &buffer_[start_], end_ - start_);
    end_ -= std::exchange(start_, 0);
  }
  // Most files in a folder of dumps are small, so the buffer grows only as they prove large.
  if (buffer_.size() < blockSize || end_ == buffer_.size())
    buffer_.resize(std::max(headSize, 2 * buffer_.size()));
  const size_t count = bytes_->read(&buffer_[end_], buffer_.size() - end_);
  end_ += count;
  nextEscape_ = 0;
  ended_ = count == 0;
  return !ended_;
}

std::string_view Input::head() {
  while (end_ < headSize && fill()) {
  }
  return unread();
}

bool Input::nextLine(std::string_view& line) {
  size_t length = 0;
  for (size_t searched = 0; (length = unread().find('\n', searched)) == std::string_view::npos;) {
    searched = end_ - start_;
    if (searched > maxLineSize)
      fail("{}: line {} is longer than the limit of 200 MiB", name_, lineNumber_ + 1);
    if (fill())
      continue;
    if (searched == 0)
      return false;
    lastLineCut_ = true;
    length = searched;
    break;
  }
  line = {&buffer_[start_], length};
  if (nextEscape_ <= start_)
    nextEscape_ = start_ + std::min(unread().find('\x1B'), end_ - start_);
  if (nextEscape_ < start_ + length)
    line = removeEscapes(line, withoutEscapes_);
  start_ = std::min(end_, start_ + length + 1);
  while (line.ends_with('\r'))
    line.remove_suffix(1);
  // IR may end in a space of its own. A banner never does, unless a terminal padded every line.
  padded_ |= line.ends_with(' ') && line.find("IR Dump") != std::string_view::npos;
  if (padded_)
    line = line.substr(0, line.find_last_not_of(' ') + 1);
  if (mayHavePrefix(line))
    line = removePrefix(line);
  ++lineNumber_;
  return true;
}

std::string Input::readText() {
  std::string text;
  for (std::string_view line; nextLine(line); requireSmall(text.size()))
    (text += line) += '\n';
  return text;
}

std::string Input::readBytes() {
  std::string all;
  do {
    all += unread();
    start_ = end_;
    requireSmall(all.size());
  } while (fill());
  return all;
}

void Input::requireSmall(size_t size) const {
  if (size > maxWholeSize)
    fail("{} is larger than the limit of 1 GiB for its format", name_);
}

} // namespace passtrace::importers
