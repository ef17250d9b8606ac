#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace passtrace {

/// Wrong usage or unreadable input. The message names the cause and the way out; `main` prints it
/// and exits with status 2. Code that runs inside a compiler never throws.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> text, Args&&... args) {
  throw Error(fmt::format(text, std::forward<Args>(args)...));
}

} // namespace passtrace
