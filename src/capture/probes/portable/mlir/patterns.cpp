#include "capture/probes/portable/mlir/patterns.h"

#include "capture/probes/portable/mlir/operation.h"
#include "format/checksum.h"

namespace passtrace::portable::mlir {

const WantedName matchAndRewrite(
    "_ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_15PatternRewriterEN4llvm12"
    "function_refIFbRKNS_7PatternEEEENS6_IFvS9_EEENS6_IFNS5_13LogicalResultES9_EEE");
const WantedName
    foldOperation("_ZN4mlir9Operation4foldERN4llvm15SmallVectorImplINS_12OpFoldResultEEE");

namespace {

struct CallbacksOnStack {
  PatternCallback onFailure;
  PatternCallback onSuccess;
};

/// A pattern has its root, the kind of that, its benefit, context, generated operations and name.
constexpr size_t patternNameOffset = 56;

std::string_view rootOfPattern(const Host& host, Address pattern) {
  constexpr uint32_t rootIsOperation = 1;
  return load<uint32_t>(pattern + 8) == rootIsOperation ? nameOfKind(host, load(pattern))
                                                        : "any operation";
}

} // namespace

PatternCallbacks PatternCallbacks::of(const Call& call) {
  const auto& rest = call.onStack<CallbacksOnStack>();
  return {load<PatternCallback>(reinterpret_cast<Address>(&call.arguments[3])), rest.onFailure,
          rest.onSuccess};
}

Returned PatternCallbacks::passTo(const Call& call) const {
  // The last register is unused: a callback does not fit in it.
  return call
      .original<Returned(Address, Address, Address, PatternCallback, Address, CallbacksOnStack)>()(
          call[0], call[1], call[2], canApply, 0, {onFailure, onSuccess});
}

uint64_t patternKey(const Host& host, Address pattern) {
  // A name is a constant of the host's, or a string of its context.
  const auto name = load<StringRef>(pattern + patternNameOffset);
  return name.size != 0 ? reinterpret_cast<Address>(name.data) + name.size
                        : format::hashBytes(rootOfPattern(host, pattern));
}

std::string patternName(const Host& host, Address pattern) {
  std::string text(peekName(pattern + patternNameOffset).value_or(""));
  if (text.empty())
    text.assign("unnamed pattern on ").append(rootOfPattern(host, pattern));
  for (const std::string_view noise : {"(anonymous namespace)::", "{anonymous}::"})
    for (size_t at = 0; (at = text.find(noise, at)) != std::string::npos;)
      text.erase(at, noise.size());
  return text;
}

} // namespace passtrace::portable::mlir
