#include "ir/live_registers.h"

#include "support/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <map>
#include <ranges>
#include <unordered_map>
#include <utility>
#include <vector>

namespace passtrace::ir {
namespace {

enum RegisterFile : uint8_t { Vgpr, Agpr, Sgpr };
/// A bit for each 32-bit part of a register.
using Parts = uint32_t;
constexpr Parts allParts = UINT32_MAX;

struct Register {
  RegisterFile file{};
  bool isPhysical = false;
  /// Those of its class, and those that anything writes.
  Parts whole = 1;
  Parts written = 0;
};

struct RegisterOperand {
  uint32_t index;
  Parts parts;
  bool isWrite = false;
  /// What the register held before is dead in these parts.
  Parts overwritten = 0;
};

struct MachineBlock {
  std::vector<uint32_t> successors;
  /// Each instruction's.
  std::vector<std::vector<RegisterOperand>> operands;
  /// What the PHIs of its successors take from it.
  std::vector<RegisterOperand> phiInputs;
  std::unordered_map<uint32_t, Parts> liveIn;
};

/// The first number in the text, or 0.
uint32_t numberIn(std::string_view text) {
  uint32_t number = 0;
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// `sub2_sub3`, `sub1_hi16`, `lo16`
Parts partsNamed(std::string_view subregister) {
  Parts parts = 0;
  for (const std::string_view name : split(subregister, '_'))
    parts |= name.starts_with("sub") ? Parts{1} << numberIn(name) % 32 : 0;
  return parts != 0 ? parts : 1;
}

class MirReader {
public:
  /// False if the pressure cannot be known.
  bool read(std::string_view mir) {
    for (std::string_view line : splitLines(mir)) {
      // A slot index, as in `16B`, comes before a tab.
      if (const size_t tab = line.find('\t'); tab < 12)
        line.remove_prefix(tab + 1);
      if (line.starts_with("bb.")) {
        block_ = &blocks[numberIn(line)];
        available_.clear();
      } else if (block_ != nullptr && line.starts_with("  ")) {
        readLine(trim(line));
      }
    }
    return !registers.empty() && !hasOtherClass_;
  }

  std::vector<Register> registers;
  std::map<uint32_t, MachineBlock> blocks;

private:
  void readLine(std::string_view line) {
    line = line.substr(0, std::min(line.find(" :: "), line.find(", debug-location")));
    if (line.starts_with("DBG_") || line.starts_with(";") || line.ends_with("{") ||
        contains(line, "BUNDLE "))
      return;
    const std::vector<std::string_view> words = split(line, ' ');
    if (words[0] == "successors:") {
      for (const std::string_view word : words)
        if (word.starts_with("%bb."))
          block_->successors.push_back(numberIn(word));
      return;
    }
    std::vector<RegisterOperand> operands = readOperands(words);
    for (RegisterOperand& operand : operands)
      // An implicit read of a tuple may name registers that hold nothing.
      if (registers[operand.index].isPhysical && !operand.isWrite && words[0] != "liveins:")
        operand.parts &= available_[operand.index];
    for (const RegisterOperand& operand : operands)
      if (operand.isWrite || words[0] == "liveins:") {
        registers[operand.index].written |= operand.parts;
        if (registers[operand.index].isPhysical)
          available_[operand.index] = 1;
      }
    if (words[0] != "liveins:")
      block_->operands.push_back(std::move(operands));
  }

  std::vector<RegisterOperand> readOperands(const std::vector<std::string_view>& words) {
    std::vector<RegisterOperand> operands;
    const auto equals = std::ranges::find(words, "=");
    const auto isResult = [&](auto word) {
      return equals != words.end() && word < equals && !words[0].starts_with("INLINEASM");
    };
    bool isWrite = false, isUndefined = false, isPhi = false;
    size_t phiStart = 0;
    for (auto word = words.begin(); word != words.end(); ++word) {
      isWrite |= *word == "implicit-def" || *word == "def";
      isUndefined |= *word == "undef";
      if (*word == "PHI") {
        isPhi = true;
        phiStart = operands.size();
      } else if (isPhi && word->starts_with("%bb.")) {
        std::vector<RegisterOperand>& inputs = blocks[numberIn(*word)].phiInputs;
        inputs.insert(inputs.end(), operands.begin() + phiStart, operands.end());
        operands.resize(phiStart);
      } else if (word->starts_with('%') || word->starts_with('$')) {
        isWrite |= isResult(word);
        if (isWrite || !isUndefined)
          readRegister(word->substr(0, word->find_first_of("(,")), isWrite, isUndefined, operands);
        isWrite = isUndefined = false;
      }
    }
    return operands;
  }

  void readRegister(std::string_view name, bool isWrite, bool isUndefined,
                    std::vector<RegisterOperand>& operands) {
    const bool isHalf = contains(name, "lo16") || contains(name, "hi16");
    const auto add = [&](uint32_t index, Parts parts) {
      const Parts overwritten = isUndefined ? allParts : isHalf ? 0 : parts;
      operands.push_back({index, parts, isWrite, isWrite ? overwritten : 0});
    };
    if (name[0] == '$') {
      for (const std::string_view part : split(name.substr(1, name.find(':') - 1), '_'))
        if (part.size() > 4 && part.substr(1, 3) == "gpr")
          add(indexOf(part, {part[0] == 's' ? Sgpr : part[0] == 'a' ? Agpr : Vgpr, true}), 1);
      return;
    }
    // `%7.sub1:vreg_64_align2`. Blocks, stack slots and the like have no class.
    const size_t colon = name.find(':');
    if (colon == std::string_view::npos)
      return;
    const std::string_view kind = name.substr(colon + 1);
    const size_t dot = name.substr(0, colon).find('.');
    const uint32_t count = (numberIn(kind) + 31) / 32;
    const bool isScalar = kind.starts_with("sreg_") || contains(kind, "sgpr_") || kind == "vreg_1";
    const bool isAccumulator = kind.starts_with("areg_") || kind.starts_with("agpr_");
    if (count == 0 || count > 32 ||
        !(isScalar || isAccumulator || kind.starts_with("av_") || kind.starts_with("vreg_") ||
          kind.starts_with("vgpr_") || kind.starts_with("vs_"))) {
      hasOtherClass_ = true;
      return;
    }
    const Register described{isScalar        ? Sgpr
                             : isAccumulator ? Agpr
                                             : Vgpr,
                             false, allParts >> (32 - count)};
    add(indexOf(name.substr(0, std::min(dot, colon)), described),
        dot == std::string_view::npos ? described.whole
                                      : partsNamed(name.substr(dot + 1, colon - dot - 1)));
  }

  uint32_t indexOf(std::string_view name, const Register& described) {
    const auto [found, isNew] = indexes_.try_emplace(name, registers.size());
    if (isNew)
      registers.push_back(described);
    return found->second;
  }

  MachineBlock* block_ = nullptr;
  std::unordered_map<std::string_view, uint32_t> indexes_;
  /// The physical registers that are live into the block, or have been written in it.
  std::unordered_map<uint32_t, Parts> available_;
  bool hasOtherClass_ = false;
};

/// Walks blocks from their ends, and keeps count of what is live.
class LivenessWalk {
public:
  explicit LivenessWalk(MirReader& code) : code_(code), live_(code.registers.size()) {}

  /// True if more is live into the block than was known.
  bool walk(MachineBlock& block) {
    for (const uint32_t number : block.successors)
      if (const auto successor = code_.blocks.find(number); successor != code_.blocks.end())
        for (const auto& [index, parts] : successor->second.liveIn)
          add(index, parts);
    for (const RegisterOperand& input : block.phiInputs)
      add(input.index, input.parts);
    for (const auto& operands : std::views::reverse(block.operands)) {
      // A result needs a register even if nothing reads it.
      for (const RegisterOperand& operand : operands)
        if (operand.isWrite && operand.overwritten != 0)
          add(operand.index, operand.parts);
      noteCounts();
      for (const RegisterOperand& operand : operands)
        set(operand.index, live_[operand.index] & ~operand.overwritten);
      for (const RegisterOperand& operand : operands)
        if (!operand.isWrite)
          add(operand.index, operand.parts);
    }
    noteCounts();
    bool hasGrown = false;
    for (const uint32_t index : std::exchange(touched_, {}))
      if (live_[index] != 0) {
        Parts& known = block.liveIn[index];
        hasGrown |= (live_[index] & ~known) != 0;
        known |= live_[index];
        set(index, 0);
      }
    return hasGrown;
  }

  std::array<uint32_t, 3> highest{};

private:
  void add(uint32_t index, Parts parts) {
    touched_.push_back(index);
    set(index, live_[index] | (parts & code_.registers[index].written));
  }

  void set(uint32_t index, Parts parts) {
    counts_[code_.registers[index].file] += std::popcount(parts) - std::popcount(live_[index]);
    live_[index] = parts;
  }

  void noteCounts() {
    for (size_t file = 0; file < counts_.size(); ++file)
      highest[file] = std::max(highest[file], counts_[file]);
  }

  MirReader& code_;
  std::vector<Parts> live_;
  std::vector<uint32_t> touched_;
  std::array<uint32_t, 3> counts_{};
};

} // namespace

std::optional<RegisterPressure> highestPressure(std::string_view mir) {
  MirReader code;
  if (!code.read(mir))
    return std::nullopt;
  // Liveness only grows from round to round, so the highest counts are those of the last.
  LivenessWalk liveness(code);
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (auto& [number, block] : std::views::reverse(code.blocks))
      hasGrown |= liveness.walk(block);
  return RegisterPressure{liveness.highest[Vgpr], liveness.highest[Agpr], liveness.highest[Sgpr]};
}

} // namespace passtrace::ir
