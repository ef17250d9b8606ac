#include "model/disassembler.h"

#include "support/error.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <mutex>

namespace passtrace {
namespace {

constexpr size_t npos = std::string_view::npos;

std::optional<uint64_t> readHex(std::string_view text) {
  uint64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

/// The newest knows the most instructions, and a distribution's plain name is often an old one.
std::string findObjdump() {
  const std::optional<std::filesystem::path> plain = findProgram("llvm-objdump");
  if (plain && !contains(std::filesystem::weakly_canonical(*plain).native(), "/usr/lib/llvm-"))
    return *plain;
  for (int major = 40; major >= 14; --major)
    if (const auto versioned = findProgram(fmt::format("llvm-objdump-{}", major)))
      return *versioned;
  if (!plain)
    fail("llvm-objdump is needed to show assembly, and is not in PATH; install LLVM's tools");
  return *plain;
}

/// Splits `name+0x10` and `name-0x4`.
std::pair<std::string_view, int64_t> splitAddend(std::string_view target) {
  const size_t number = target.rfind("0x");
  if (number != npos && number > 1 && (target[number - 1] == '+' || target[number - 1] == '-'))
    if (const std::optional<uint64_t> size = readHex(target.substr(number + 2)))
      return {target.substr(0, number - 1), target[number - 1] == '+' ? *size : -*size};
  return {target, 0};
}

std::string bracketed(std::string_view name, int64_t addend) {
  return addend == 0 ? fmt::format("<{}>", name) : fmt::format("<{}{:+#x}>", name, addend);
}

/// x86-64's, which count from the end of their instruction.
bool countsFromEnd(std::string_view type) {
  return type.starts_with("R_X86_64_") &&
         std::ranges::any_of(std::array{"PC", "PLT32", "GOTTPOFF", "TLSGD", "TLSLD"},
                             [&](const char* part) { return contains(type, part); });
}

/// Takes the `0x4c <f+0x4c>` off the end of an instruction, with the `#` of a comment that it is.
std::optional<std::pair<uint64_t, std::string_view>> takeTarget(std::string_view& text) {
  const size_t symbol = text.ends_with('>') ? text.find(" <") : npos;
  const size_t number = symbol != npos ? text.rfind("0x", symbol) : npos;
  const auto address =
      number != npos ? readHex(text.substr(number + 2, symbol - number - 2)) : std::nullopt;
  if (!address)
    return std::nullopt;
  const std::string_view name = text.substr(symbol + 1);
  text = text.substr(0, text.substr(0, number).find_last_not_of(" \t#") + 1);
  return std::pair(*address, name);
}

std::string_view withoutComment(std::string_view text) {
  return trim(text.substr(0, std::min({text.find(" # "), text.find(" // "), text.find(" @ ")})));
}

std::string withSingleBlanks(std::string_view text) {
  std::string single;
  for (const char letter : text)
    if (letter != ' ' && letter != '\t')
      single += letter;
    else if (!single.ends_with(' '))
      single += ' ';
  return single;
}

} // namespace

Disassembler::Disassembler(std::string_view object)
    : object_(object), elf_(object), sections_(elf_.sectionsByIndex()), symbols_(elf_.symbols()) {}

const ElfFile::Symbol& Disassembler::symbol(uint32_t index) const {
  if (index >= symbols_.size() || symbols_[index].section >= sections_.size() ||
      symbols_[index].value > sections_[symbols_[index].section].content.size())
    fail("it is damaged: a function lies outside its sections");
  return symbols_[index];
}

std::string_view Disassembler::bytesOf(const ElfFile::Symbol& function) const {
  return sections_[function.section].content.substr(function.value, function.size);
}

/// `sections` are those that it will print, in their order.
void Disassembler::disassemble(std::vector<std::string> options,
                               std::span<const uint32_t> sections) {
  const TemporaryDirectory scratch;
  writeFile(scratch.path() / "code.o", object_);
  options.insert(options.begin(), {findObjdump(), "--disassemble", "--disassemble-zeroes",
                                   "--reloc", "--no-show-raw-insn", scratch.path() / "code.o"});
  // `run` takes over the process's signals.
  static std::mutex oneAtATime;
  std::unique_lock guard(oneAtATime);
  const Outcome outcome = run({.command = options, .captureOutput = true});
  guard.unlock();
  if (outcome.status != 0)
    fail("{} failed: {}{}", options[0], outcome.startFailure,
         printable(trim(outcome.output).substr(0, 300)));

  code_.clear();
  std::vector<Instruction>* code = nullptr;
  for (const std::string_view line : splitLines(outcome.output)) {
    if (line.starts_with("Disassembly of section ") && code_.size() < sections.size())
      code = &code_[sections[code_.size()]];
    if (code == nullptr)
      continue;
    // A second comment has a line of its own.
    if (trim(line).starts_with("# 0x") && !code->empty()) {
      code->back().text += line;
      continue;
    }
    // AMDGPU's offsets come in a comment.
    const size_t comment = line.starts_with('\t') ? line.find("// ") : npos;
    const std::string_view rest = comment != npos ? line.substr(comment + 3) : line;
    const size_t colon = rest.find(':');
    const auto offset = colon != npos ? readHex(trim(rest.substr(0, colon))) : std::nullopt;
    if (!offset)
      continue;
    const std::string_view text = trim(rest.substr(colon + 1));
    if (comment != npos) {
      const size_t target = text.ends_with('>') ? text.find('<') : npos;
      code->push_back({*offset, std::string(trim(line.substr(0, comment))),
                       std::string(target != npos ? text.substr(target + 1) : "")});
    } else if (!text.starts_with("R_")) {
      code->push_back({*offset, std::string(text)});
    } else if (const size_t tab = text.find('\t');
               tab != npos && !code->empty() && !text.substr(tab + 1).starts_with("*ABS*")) {
      code->back().relocations.push_back(
          {*offset, std::string(text.substr(0, tab)), std::string(text.substr(tab + 1))});
    }
  }
}

/// An assembler refers to what is local to the object by its section and offset.
std::string Disassembler::nameTarget(const Relocation& relocation, int64_t bias) {
  if (byPlace_.empty())
    for (const ElfFile::Symbol& symbol : symbols_)
      if (symbol.size != 0 && symbol.section != 0 && symbol.section < sections_.size())
        byPlace_.try_emplace({sections_[symbol.section].name, symbol.value}, &symbol);
  auto [name, addend] = splitAddend(relocation.target);
  addend += bias;
  if (auto found = byPlace_.upper_bound({name, addend}); addend >= 0 && found != byPlace_.begin()) {
    const auto& [place, symbol] = *--found;
    if (place.first == name && addend - symbol->value < symbol->size)
      return bracketed(symbol->name, addend - symbol->value);
  }
  return bracketed(name, addend);
}

/// `end` is where the instruction ends, and `pcBase` what AMDGPU's last `s_getpc` gave.
std::string Disassembler::textOf(const Instruction& instruction, const ElfFile::Symbol& function,
                                 uint64_t end, uint64_t pcBase) {
  std::string_view bare = instruction.text;
  auto target = takeTarget(bare);
  if (const std::string_view branch = instruction.branchTarget; !branch.empty())
    if (const auto [name, addend] = splitAddend(branch.substr(0, branch.size() - 1));
        name == function.name) {
      bare = bare.substr(0, bare.rfind(' '));
      target.emplace(function.value + addend, branch);
    }

  std::string named;
  for (const Relocation& relocation : instruction.relocations) {
    const bool countsFromPc =
        relocation.type.starts_with("R_AMDGPU_") && contains(relocation.type, "REL32");
    const uint64_t base = countsFromEnd(relocation.type) ? end
                          : countsFromPc                 ? pcBase
                                                         : relocation.offset;
    named += ' ' + nameTarget(relocation, base - relocation.offset);
  }
  // Without its relocation, the address that llvm-objdump works out means nothing.
  if (target && named.empty()) {
    const uint64_t inFunction = target->first - function.value;
    named = inFunction < function.size ? fmt::format(" {:#x} <+{:#x}>", target->first, inFunction)
                                       : fmt::format(" {:#x} {}", target->first, target->second);
  }
  std::string text = withSingleBlanks(withoutComment(bare));
  const size_t base = target ? text.find("(%rip)") : npos;
  if (base == npos || instruction.relocations.size() > 1)
    return text + named;
  const size_t displacement = text.find_last_of(" *:", base) + 1;
  return text.replace(displacement, base - displacement, named.substr(1));
}

std::vector<AssemblyLine> Disassembler::linesOf(const ElfFile::Symbol& function) {
  const uint64_t functionEnd = function.value + function.size;
  const std::string_view sectionName = sections_[function.section].name;
  if (function.size == 0)
    return {};
  if (!ranOnce_ && std::ranges::count(sections_, sectionName, &ElfFile::Section::name) == 1) {
    disassemble({fmt::format("--section={}", sectionName),
                 fmt::format("--start-address={}", function.value),
                 fmt::format("--stop-address={}", functionEnd)},
                {&function.section, 1});
  } else if (!hasAll_) {
    std::vector<uint32_t> printed;
    for (uint32_t i = 0; i < sections_.size(); ++i)
      if (sections_[i].isCode && !sections_[i].content.empty())
        printed.push_back(i);
    disassemble({}, printed);
    hasAll_ = true;
  }
  ranOnce_ = true;

  const std::vector<Instruction>& code = code_[function.section];
  std::vector<AssemblyLine> lines;
  uint64_t pcBase = 0;
  for (auto at = std::ranges::lower_bound(code, function.value, {}, &Instruction::offset);
       at != code.end() && at->offset < functionEnd; ++at) {
    const uint64_t end = std::min(at + 1 != code.end() ? at[1].offset : functionEnd, functionEnd);
    if (at->text.starts_with("s_getpc"))
      pcBase = end;
    lines.push_back(
        {at->offset, static_cast<uint32_t>(end - at->offset), !at->relocations.empty(),
         fmt::format("{:8x}: {}", at->offset, printable(textOf(*at, function, end, pcBase)))});
  }
  return lines;
}

} // namespace passtrace
