#pragma once

// What libpasstrace-halide exports. Programs use it through <passtrace/halide.h>.

#include <iosfwd>
#include <string>

namespace passtrace::halide {

/// What is being compiled. An empty function or target is taken from the first pipeline lowered.
struct Description {
  std::string generator;
  std::string function;
  std::string autoscheduler;
  std::string target;
  std::string generatorArguments;
};

namespace detail {

/// How to reach the program's own Halide, which may be linked statically.
struct Host {
  void (*printExpression)(std::ostream& out, const void* expression);
  /// `get_compiler_logger`, and `set_compiler_logger` on released pointers. The first is null for
  /// a Halide that has no logger.
  void* (*currentLogger)();
  void* (*exchangeLogger)(void* logger);
};

class Session;

/// Null if nothing is being recorded.
[[gnu::visibility("default")]] Session* attach(const Description& description, const Host& host);
[[gnu::visibility("default")]] void detach(Session* session);

} // namespace detail
} // namespace passtrace::halide
