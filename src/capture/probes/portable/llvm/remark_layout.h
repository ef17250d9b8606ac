#pragma once

#include "capture/probes/portable/llvm/steps.h"
#include "support/error.h"

namespace passtrace::portable {

struct Location {
  Address file;
  uint32_t line;
  uint32_t column;
};

struct RemarkArgument {
  std::string key;
  std::string value;
  Location location;
};

/// llvm::DiagnosticInfoOptimizationBase.
struct Remark {
  Address vtable;
  int32_t kind;
  uint8_t severity;
  Address function;
  Location location;
  const char* category;
  StringRef name;
  std::optional<uint64_t> hotness;
  const RemarkArgument* arguments;
  uint32_t argumentCount;
};

inline void checkRemark(const Remark& remark) {
  bool fits = isReadable(reinterpret_cast<Address>(remark.category), 1) &&
              peekName(reinterpret_cast<Address>(&remark.name)) && remark.argumentCount < 4096 &&
              isReadable(remark.function);
  for (uint32_t i = 0; fits && i < remark.argumentCount; ++i)
    fits = peekString(reinterpret_cast<Address>(&remark.arguments[i].key)) &&
           peekString(reinterpret_cast<Address>(&remark.arguments[i].value));
  if (!fits)
    fail("this LLVM lays out a remark in a way that we do not know");
}

} // namespace passtrace::portable
