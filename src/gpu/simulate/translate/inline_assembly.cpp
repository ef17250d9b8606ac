#include "gpu/simulate/translate/context.h"

#include "support/text.h"

#include <llvm/IR/InlineAsm.h>

namespace passtrace::gpu {
namespace {

using Constraints = llvm::InlineAsm::ConstraintInfoVector;

Part input(Context& context, const llvm::CallInst& call, unsigned index, unsigned bits) {
  if (index >= call.arg_size())
    fail("unsupported inline assembly: it lacks input {}", index);
  return context.out.resize(context.scalar(call, index), bits);
}

/// One compare-and-swap for the whole wave, as s_atomic_cmpswap does it.
Part swapOnce(Context& context, const llvm::CallInst& call) {
  Emitter& out = context.out;
  const Part both = input(context, call, 1, 64);
  const Part lane = out.waveValue(ops::WaveValue::Lane);
  const Part isFirst = out.compare("eq", lane, out.emit(ops::readFirstLane(false), 32, {lane}));
  const Part address =
      out.select(isFirst, input(context, call, 0, 64), out.constant(globalAddress(Discarded), 64));
  const Part old = out.emit(ops::atomic(4), 32,
                            {address, out.resize(both, 32), out.extractBits({&both, 1}, 32, 32)},
                            static_cast<uint32_t>(ops::Atomic::CompareExchange));
  return out.emit(ops::readFirstLane(false), 32, {old});
}

/// The instrumenter names each of its pieces in a comment. Their other results are unused.
Parts translateOurs(Context& context, const llvm::CallInst& call, std::string_view form) {
  Emitter& out = context.out;
  Parts results = context.newRegisters(call.getType());
  if (form == "imm" || form == "word") {
    out.emit(ops::trace, 0, {input(context, call, 0, form == "imm" ? 8 : 32)});
  } else if (form == "lanes") {
    const Part first = input(context, call, 1, 32);
    if (immediate(call, 0) != context.layout.program().waveSize)
      fail("the kernel was instrumented for waves of {} lanes", immediate(call, 0));
    const bool hasTwo = call.arg_size() > 2;
    out.emit(ops::traceLanes, 0, {first, hasTwo ? input(context, call, 2, 32) : first},
             hasTwo ? 2 : 1);
  } else if (form == "cas" && !results.empty()) {
    results[0] = out.resize(swapOnce(context, call), results[0].bits);
  } else {
    fail("unsupported inline assembly: passtrace {}", form);
  }
  return results;
}

/// A source operand of s_mov_b32.
std::optional<Part> scalarOperand(Context& context, const llvm::CallInst& call,
                                  const Constraints& constraints, llvm::StringRef text) {
  Emitter& out = context.out;
  if (text == "exec_lo" || text == "exec_hi") {
    const Part exec = out.emit(ops::ballot, 64, {out.constant(1)});
    return out.extractBits({&exec, 1}, text == "exec_hi" ? 32 : 0, 32);
  }
  const bool isPlaceholder = text.consume_front("$");
  uint64_t number = 0;
  if (text.trim("{}").getAsInteger(0, number))
    return std::nullopt;
  if (!isPlaceholder)
    return out.constant(number);
  const size_t outputs = llvm::count_if(constraints, [](const auto& constraint) {
    return constraint.Type == llvm::InlineAsm::isOutput;
  });
  if (number < outputs)
    return std::nullopt;
  return input(context, call, number - outputs, 32);
}

/// AMD's pass jumps over a marker in waves that are out of scope. This takes the jump off the
/// lines, and returns the operand that has to be nonzero.
std::optional<Part> takeScopeCheck(Context& context, const llvm::CallInst& call,
                                   const Constraints& constraints,
                                   std::vector<std::string_view>& lines) {
  llvm::StringRef scope = lines.size() >= 4 ? lines[0] : "";
  if (!scope.consume_front("s_cmp_lg_u32 ") || !scope.consume_back(", 0") ||
      !lines[1].starts_with("s_cbranch_scc0 .Lsqtt_skip") ||
      !lines.back().starts_with(".Lsqtt_skip"))
    return std::nullopt;
  const std::optional<Part> isInScope = scalarOperand(context, call, constraints, scope);
  if (!isInScope)
    return std::nullopt;
  lines.pop_back();
  lines.erase(lines.begin(), lines.begin() + 2);
  return isInScope;
}

/// The few instructions that AMD's markers and hand-written barriers are made of.
bool translateLine(Context& context, const llvm::CallInst& call, const Constraints& constraints,
                   llvm::StringRef line, std::optional<Part> isInScope) {
  Emitter& out = context.out;
  const auto trace = [&](Part word) {
    if (!isInScope)
      out.emit(ops::trace, 0, {word});
    else if (isInScope->id != 0)
      out.emit(ops::trace, 0, {word, *isInScope});
  };
  const llvm::StringRef mnemonic = line.substr(0, line.find_first_of(" \t"));
  llvm::StringRef operands = line.drop_front(mnemonic.size()).trim();
  if (mnemonic.starts_with("s_wait") || isOneOf(mnemonic, {"", "s_nop", "s_setprio", "v_nop"}))
    return true;
  if (mnemonic == "s_barrier") {
    emitBarrier(out);
    return true;
  }
  if (mnemonic == "s_trap") {
    out.stopIf(out.constant(1), "the kernel traps");
    return true;
  }
  if (mnemonic == "s_ttracedata") {
    trace(out.waveValue(ops::WaveValue::M0));
    return true;
  }
  const bool setsM0 = mnemonic == "s_mov_b32" && operands.consume_front("m0,");
  if (!setsM0 && mnemonic != "s_ttracedata_imm")
    return false;
  const std::optional<Part> value = scalarOperand(context, call, constraints, operands.trim());
  if (value && setsM0)
    out.emit(ops::writeM0, 0, {*value});
  else if (value)
    trace(out.resize(*value, 8));
  return value.has_value();
}

} // namespace

Parts translateAssembly(Context& context, const llvm::CallInst& call) {
  const auto& assembly = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
  std::vector<std::string_view> lines = splitLines(assembly.getAsmString());
  if (constexpr std::string_view ours = "; passtrace ";
      !lines.empty() && lines[0].starts_with(ours))
    return translateOurs(context, call, trim(lines[0].substr(ours.size())));

  const Constraints constraints = assembly.ParseConstraints();
  const auto isM0 = [](const auto& constraint) {
    return llvm::is_contained(constraint.Codes, "{m0}");
  };
  std::vector<const llvm::InlineAsm::ConstraintInfo*> outputs;
  for (unsigned index = 0; const auto& constraint : constraints) {
    if (constraint.Type == llvm::InlineAsm::isOutput)
      outputs.push_back(&constraint);
    else if (constraint.Type == llvm::InlineAsm::isInput && (++index, isM0(constraint)))
      context.out.emit(ops::writeM0, 0, {input(context, call, index - 1, 32)});
  }
  const std::optional<Part> isInScope = takeScopeCheck(context, call, constraints, lines);
  for (const std::string_view line : lines)
    if (const std::string_view code = trim(line.substr(0, line.find(';')));
        !translateLine(context, call, constraints, code, isInScope))
      fail("unsupported inline assembly: {}", printable(code));

  Parts results;
  for (const auto* output : outputs) {
    if (isM0(*output))
      results.push_back(context.out.waveValue(ops::WaveValue::M0));
    else if (output->hasMatchingInput() && !output->isIndirect)
      std::ranges::copy(context.operand(call, output->MatchingInput - outputs.size()),
                        std::back_inserter(results));
    else
      fail("unsupported inline assembly: nothing sets one of its outputs");
  }
  return results;
}

} // namespace passtrace::gpu
