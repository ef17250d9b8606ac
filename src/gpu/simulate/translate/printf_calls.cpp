#include "gpu/simulate/translate/context.h"

#include "gpu/simulate/machine/wave.h"

/// The device library's functions into which clang and MLIR turn printf. See Printer.
namespace passtrace::gpu {
namespace {

using Words = std::span<const uint64_t>;
using LaneCall = uint64_t (*)(Wave&, const Op*, unsigned lane, Words arguments);

uint64_t beginOutput(Wave& wave, const Op* /*op*/, unsigned /*lane*/, Words /*arguments*/) {
  return wave.group->printer.begin(false);
}

uint64_t beginError(Wave& wave, const Op* /*op*/, unsigned /*lane*/, Words /*arguments*/) {
  return wave.group->printer.begin(true);
}

/// Message, count, seven values, whether they are the last.
uint64_t appendValues(Wave& wave, const Op* /*op*/, unsigned /*lane*/, Words arguments) {
  const std::string_view bytes(reinterpret_cast<const char*>(&arguments[2]),
                               8 * std::min<uint64_t>(arguments[1], 7));
  wave.group->printer.append(arguments[0], bytes, arguments[9] != 0);
  return arguments[0];
}

/// Message, address, length with the NUL, whether it is the last.
uint64_t appendString(Wave& wave, const Op* op, unsigned lane, Words arguments) {
  std::string text(1, '\0');
  if (arguments[1] != 0 && arguments[2] != 0) {
    const uint8_t* bytes = resolve(wave, op, lane, arguments[1], arguments[2], AccessMode::Read);
    text.insert(text.begin(), bytes, std::find(bytes, bytes + arguments[2], 0));
  }
  wave.group->printer.append(arguments[0], text, arguments[3] != 0);
  return arguments[0];
}

uint64_t allocateEntry(Wave& wave, const Op* op, unsigned /*lane*/, Words arguments) {
  return wave.group->printer.allocate(wave, op, arguments[0]);
}

struct PrintfFunction {
  std::string_view symbol;
  size_t arity;
  LaneCall run;
};

constexpr PrintfFunction printfFunctions[] = {{"__ockl_printf_begin", 1, beginOutput},
                                              {"__ockl_fprintf_stdout_begin", 0, beginOutput},
                                              {"__ockl_fprintf_stderr_begin", 0, beginError},
                                              {"__ockl_printf_append_args", 10, appendValues},
                                              {"__ockl_fprintf_append_args", 10, appendValues},
                                              {"__ockl_printf_append_string_n", 4, appendString},
                                              {"__ockl_fprintf_append_string_n", 4, appendString},
                                              {"__printf_alloc", 1, allocateEntry}};

} // namespace

std::optional<Parts> translatePrintfCall(Context& context, const llvm::CallInst& call,
                                         std::string_view symbol) {
  const auto* function = std::ranges::find(printfFunctions, symbol, &PrintfFunction::symbol);
  if (function == std::end(printfFunctions) || call.arg_size() != function->arity)
    return std::nullopt;
  Parts arguments;
  for (const llvm::Value* argument : call.args())
    arguments.push_back(context.part(argument));
  return context.out.staged(
      arguments, std::array{64U},
      [function](Wave& wave, const Op* op, std::span<const Lanes> inputs, std::span<Lanes> out) {
        std::vector<uint64_t> words(inputs.size());
        forEachLane(wave.exec, [&](unsigned lane) {
          std::ranges::transform(inputs, words.begin(), [=](const Lanes& in) { return in[lane]; });
          out[0][lane] = function->run(wave, op, lane, words);
        });
      });
}

} // namespace passtrace::gpu
