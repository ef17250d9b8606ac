#include "capture/probes/portable/host/decoder.h"

#include "support/error.h"

#include <Zydis/Zydis.h>
#include <array>
#include <utility>

namespace passtrace::portable {
namespace {

ZydisDecoder makeDecoder() {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return decoder;
}

ZydisDecodedInstruction decodeAt(Address address, Address end) {
  static const ZydisDecoder decoder = makeDecoder();
  ZydisDecodedInstruction instruction;
  if (address >= end ||
      ZYAN_FAILED(ZydisDecoderDecodeInstruction(
          &decoder, nullptr, reinterpret_cast<const void*>(address), end - address, &instruction)))
    fail("its code does not decode");
  return instruction;
}

std::optional<Address> branchTarget(const ZydisDecodedInstruction& instruction, Address address) {
  if (instruction.raw.imm[0].is_relative == 0)
    return std::nullopt;
  return address + instruction.length + instruction.raw.imm[0].value.s;
}

template <typename T> void appendBytes(std::string& code, T value) {
  code.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

int32_t distance(Address target, Address from) {
  const auto wide = static_cast<int64_t>(target - from);
  if (!std::in_range<int32_t>(wide))
    fail("there is no free memory within reach of its code");
  return static_cast<int32_t>(wide);
}

/// Puts a return address on the stack, so that unwinding and backtraces never see moved code.
void appendPush(std::string& code, Address value) {
  code += '\x68'; // push imm32
  appendBytes(code, static_cast<uint32_t>(value));
  code += "\xC7\x44\x24\x04"; // mov [rsp+4], imm32
  appendBytes(code, static_cast<uint32_t>(value >> 32));
}

void appendMoved(std::string& code, Address to, const ZydisDecodedInstruction& instruction,
                 Address from) {
  const std::optional<Address> target = branchTarget(instruction, from);
  const bool isCall = instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
  if (target && (isCall || instruction.mnemonic == ZYDIS_MNEMONIC_JMP)) {
    if (isCall)
      appendPush(code, from + instruction.length);
    code += jumpTo(*target, to + code.size());
  } else if (target &&
             ((instruction.opcode & 0xF0) == 0x70 || (instruction.opcode & 0xF0) == 0x80)) {
    code += {'\x0F', static_cast<char>(0x80 | (instruction.opcode & 0x0F))}; // jcc rel32
    appendBytes(code, distance(*target, to + code.size() + sizeof(int32_t)));
  } else if (target || isCall || instruction.mnemonic == ZYDIS_MNEMONIC_INT3) {
    fail("it starts with a breakpoint, or an instruction that cannot be moved");
  } else {
    const size_t start = code.size();
    code.append(reinterpret_cast<const char*>(from), instruction.length);
    if ((instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
      const int32_t moved = distance(from + instruction.raw.disp.value, to + start);
      std::memcpy(&code[start + instruction.raw.disp.offset], &moved, sizeof(moved));
    }
  }
}

} // namespace

std::string jumpTo(Address target, Address from) {
  std::string code = "\xE9";
  appendBytes(code, distance(target, from + jumpSize));
  return code;
}

MovedPrologue movePrologue(Address function, size_t size, Address to) {
  const Address end = function + size;
  MovedPrologue moved{.entry = function};
  if (const auto first = decodeAt(function, end); first.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
    moved.entry += first.length;
  if (end - moved.entry < jumpSize)
    fail("it is too short to hold a jump");

  Address rest = moved.entry;
  while (rest < moved.entry + jumpSize) {
    const ZydisDecodedInstruction instruction = decodeAt(rest, end);
    appendMoved(moved.code, to, instruction, rest);
    rest += instruction.length;
  }
  moved.size = rest - moved.entry;
  moved.code += jumpTo(rest, to + moved.code.size());

  for (Address at = moved.entry; at < end;) {
    const ZydisDecodedInstruction instruction = decodeAt(at, end);
    const std::optional<Address> target = branchTarget(instruction, at);
    if (target && *target >= moved.entry && *target < rest &&
        !(instruction.mnemonic == ZYDIS_MNEMONIC_CALL && *target == function))
      fail("it jumps back into its first instructions");
    at += instruction.length;
  }
  return moved;
}

std::optional<size_t> forwardedMember(Address function) {
  constexpr size_t mostInstructions = 16;
  const ZydisDecoder decoder = makeDecoder();
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
  for (size_t i = 0; i < mostInstructions; ++i, function += instruction.length) {
    if (!isReadable(function, ZYDIS_MAX_INSTRUCTION_LENGTH) ||
        ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, reinterpret_cast<const void*>(function),
                                           ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction,
                                           operands.data())) ||
        branchTarget(instruction, function))
      break;
    const ZydisDecodedOperand& source = operands[1];
    if (instruction.operand_count_visible != 2 || operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
        operands[0].size != 64 || operands[0].reg.value == ZYDIS_REGISTER_RSP)
      continue;
    const bool isImmediate = source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_ADD && isImmediate)
      return source.imm.value.s;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_SUB && isImmediate)
      return -source.imm.value.s;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_LEA && source.mem.disp.value > 0)
      return source.mem.disp.value;
  }
  return std::nullopt;
}

} // namespace passtrace::portable
