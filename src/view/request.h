#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace passtrace::view {

/// One question from the page, such as `diff?step=12&unit=0.3`.
struct Request {
  std::string name;
  std::map<std::string, std::string> parameters;
  /// It is about the recording that the first is compared with, whose page is at `b/`.
  bool aboutOther = false;

  /// Empty if the parameter is absent.
  std::string text(const std::string& parameter) const;
  /// Throws an Error unless the value is a number.
  uint64_t number(const std::string& parameter) const;

  /// Spelled as the page's `URLSearchParams` spells it, so that a saved page finds the answer.
  std::string key() const;
};

} // namespace passtrace::view
