#include "view/request.h"

#include "support/error.h"
#include "support/text.h"

#include <cctype>

namespace passtrace::view {
namespace {

std::string formEncode(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : validUtf8(text)) {
    if (std::isalnum(byte) != 0 || std::string_view("*-._").find(byte) != std::string_view::npos)
      encoded += static_cast<char>(byte);
    else
      encoded += byte == ' ' ? "+" : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

} // namespace

std::string Request::text(const std::string& parameter) const {
  const auto found = parameters.find(parameter);
  return found != parameters.end() ? found->second : "";
}

uint64_t Request::number(const std::string& parameter) const {
  const std::optional<uint64_t> value = parseUnsigned(text(parameter));
  if (!value)
    fail("'{}' in the address must be a number, and is '{}'", parameter, text(parameter));
  return *value;
}

std::string Request::key() const {
  std::string key = name;
  for (const auto& [parameter, value] : parameters) {
    if (!value.empty())
      key += (key.size() == name.size() ? "?" : "&") + parameter + "=" + formEncode(value);
  }
  return key;
}

} // namespace passtrace::view
