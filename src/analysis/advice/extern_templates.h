#pragma once

#include "analysis/advice/advice.h"
#include "analysis/advice/compile_times.h"

namespace passtrace {

/// Finds the functions that several compiles instantiate, and that `extern template` would prevent.
class ExternTemplates {
public:
  void add(const Process& process, const FrontendTimes& frontend, const FunctionTimes& functions);
  std::vector<Advice> advise(uint64_t leastSaving) const;

private:
  struct Function {
    std::string name;
    /// The mangled return type, if it has one.
    std::string result;
    uint32_t compiles = 0;
  };
  using Functions = std::map<std::string, Function, std::less<>>;
  struct Instantiation {
    const Functions::value_type* function;
    /// The nearest one around it, as an index into `instantiations_`.
    std::optional<size_t> outer;
    size_t file = 0;
    /// With all that it made the compile instantiate and emit.
    uint64_t time = 0;
    bool isEmitted = false;
  };

  /// By symbol.
  Functions functions_;
  std::vector<Instantiation> instantiations_;
  std::vector<FileName> files_;
};

} // namespace passtrace
