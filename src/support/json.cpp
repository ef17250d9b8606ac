#include "support/json.h"

#include "support/text.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

namespace passtrace {

struct Json::State {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

Json::Json() : state_(std::make_unique<State>()) {}
Json::~Json() = default;

Json& Json::beginObject() {
  state_->writer.StartObject();
  return *this;
}

Json& Json::endObject() {
  state_->writer.EndObject();
  return *this;
}

Json& Json::beginArray() {
  state_->writer.StartArray();
  return *this;
}

Json& Json::endArray() {
  state_->writer.EndArray();
  return *this;
}

Json& Json::key(std::string_view name) {
  writeText(name);
  return *this;
}

std::string Json::take() {
  std::string text(state_->buffer.GetString(), state_->buffer.GetSize());
  state_->buffer.Clear();
  state_->writer.Reset(state_->buffer);
  return text;
}

void Json::writeNull() {
  state_->writer.Null();
}

void Json::writeBool(bool item) {
  state_->writer.Bool(item);
}

void Json::writeSigned(int64_t item) {
  state_->writer.Int64(item);
}

void Json::writeUnsigned(uint64_t item) {
  state_->writer.Uint64(item);
}

void Json::writeDouble(double item) {
  if (std::isfinite(item))
    state_->writer.Double(item);
  else
    writeNull();
}

void Json::writeText(std::string_view item) {
  std::string repaired;
  if (item.empty() || std::ranges::any_of(item, [](unsigned char byte) { return byte >= 0x80; }))
    item = repaired = validUtf8(item);
  state_->writer.String(item.data(), static_cast<rapidjson::SizeType>(item.size()));
}

} // namespace passtrace
