#pragma once

// Records what Halide compiles in a scope. Link with -lpasstrace-halide, before Halide.
//
//   const passtrace::halide::Attachment attachment;
//   blur.compile_to_object("blur.o", {input}, "blur");

#include <passtrace/halide_adapter.h>

#include <Halide.h>

namespace passtrace::halide {

/// While it lives, it is Halide's compiler logger. A logger that was there before still gets every
/// call, and is restored at the end. Outside `passtrace record` it does nothing.
class Attachment {
public:
  explicit Attachment(const Description& description = {})
      : session_(detail::attach(description, host())) {}
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() { detail::detach(session_); }

private:
  static detail::Host host() {
    detail::Host host{};
    host.printExpression = [](std::ostream& out, const void* expression) {
      out << *static_cast<const Halide::Expr*>(expression);
    };
#ifdef HALIDE_COMPILER_LOGGER_H_
    host.currentLogger = []() -> void* { return Halide::Internal::get_compiler_logger(); };
    host.exchangeLogger = [](void* logger) -> void* {
      using Halide::Internal::CompilerLogger;
      std::unique_ptr<CompilerLogger> owned(static_cast<CompilerLogger*>(logger));
      return Halide::Internal::set_compiler_logger(std::move(owned)).release();
    };
#endif
    return host;
  }

  detail::Session* session_;
};

} // namespace passtrace::halide
