#include "gpu/simulate/machine/printf_format.h"

#include "gpu/simulate/machine/number_formats.h"
#include "support/text.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace passtrace::gpu {
namespace {

constexpr int64_t widestField = 1 << 16;

struct Conversion {
  /// The percent sign, flags, width and precision, for the host's printf.
  std::string prefix = "%";
  uint64_t elements = 1;
  std::string_view length;
  char letter = 0;
};

std::string_view takeWhileIn(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool takePrefix(std::string_view& text, char wanted) {
  const bool isThere = text.starts_with(wanted);
  text.remove_prefix(isThere ? 1 : 0);
  return isThere;
}

uint64_t numberIn(std::string_view bytes) {
  uint64_t number = 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof number),
              reinterpret_cast<char*>(&number));
  return number;
}

int64_t takeNumber(std::string_view& text, const NextArgument& next) {
  if (takePrefix(text, '*'))
    return std::clamp<int64_t>(static_cast<int32_t>(numberIn(next(PrintfArgument::Value))),
                               -widestField, widestField);
  return std::min<uint64_t>(parseUnsigned(takeWhileIn(text, "0123456789")).value_or(0),
                            widestField);
}

/// `text` starts after the percent sign.
Conversion takeConversion(std::string_view& text, const NextArgument& next) {
  Conversion conversion;
  conversion.prefix += takeWhileIn(text, "-+ #0");
  if (const int64_t width = takeNumber(text, next); width != 0)
    conversion.prefix += std::to_string(width);
  if (takePrefix(text, '.'))
    if (const int64_t precision = takeNumber(text, next); precision >= 0)
      conversion.prefix += "." + std::to_string(precision);
  if (takePrefix(text, 'v'))
    conversion.elements = std::max<int64_t>(takeNumber(text, next), 1);
  conversion.length = takeWhileIn(text, "hljztL");
  if (!text.empty()) {
    conversion.letter = text[0];
    text.remove_prefix(1);
  }
  return conversion;
}

template <typename Value> std::string hostPrintf(const std::string& format, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

std::string formatElement(const Conversion& conversion, std::string_view bytes) {
  const auto& [prefix, elements, length, letter] = conversion;
  const uint64_t bits = numberIn(bytes);
  if (letter == 's')
    return hostPrintf(prefix + letter, std::string(bytes).c_str());
  if (letter == 'c')
    return hostPrintf(prefix + letter, static_cast<int>(bits));
  if (letter == 'p')
    return hostPrintf(prefix + letter, reinterpret_cast<void*>(bits));
  if (!contains("diouxX", {&letter, 1})) {
    using enum NumberFormat;
    return hostPrintf(prefix + letter, toDouble(bytes.size() == 2   ? F16
                                                : bytes.size() == 4 ? F32
                                                                    : F64,
                                                bits));
  }
  const unsigned spare = length == "hh"                     ? 56
                         : length == "h"                    ? 48
                         : length.empty() || length == "hl" ? 32
                                                            : 0;
  const bool isSigned = letter == 'd' || letter == 'i';
  return hostPrintf(prefix + "ll" + letter, isSigned
                                                ? static_cast<long long>(bits << spare) >> spare
                                                : static_cast<long long>(bits << spare >> spare));
}

} // namespace

std::string formatPrintf(std::string_view format, const NextArgument& next) {
  std::string text;
  for (size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    const std::string_view start = format.substr(percent);
    format = start.substr(1);
    const Conversion conversion = takeConversion(format, next);
    const bool isKnown = contains("diouxXfFeEgGaAcsp", {&conversion.letter, 1});
    const PrintfArgument kind = conversion.letter == 's'   ? PrintfArgument::String
                                : conversion.elements == 3 ? PrintfArgument::VectorOfThree
                                                           : PrintfArgument::Value;
    const std::string_view bytes = isKnown ? next(kind) : "";
    if (bytes.empty()) {
      text += conversion.letter == '%' ? "%" : start.substr(0, start.size() - format.size());
      continue;
    }
    // A vector of three takes the room of four.
    const size_t size = bytes.size() / (conversion.elements == 3 ? 4 : conversion.elements);
    for (size_t index = 0; index < conversion.elements; ++index)
      text += (index == 0 ? "" : ",") + formatElement(conversion, bytes.substr(index * size, size));
  }
  return text += format;
}

} // namespace passtrace::gpu
