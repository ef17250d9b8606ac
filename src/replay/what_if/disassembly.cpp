#include "replay/what_if/disassembly.h"

#include "ir/lexer.h"
#include "model/disassembler.h"
#include "support/mapped_file.h"
#include "support/text.h"

#include <fmt/format.h>

namespace passtrace {
namespace {

/// Divides all code among the symbols, so that none escapes the comparison for want of one. What
/// precedes a section's first goes by the section's name.
std::vector<ElfFile::Symbol> divideCode(const ElfFile& elf, const Listings& listings) {
  const std::vector<ElfFile::Section> sections = elf.sectionsByIndex();
  std::map<std::pair<uint32_t, uint64_t>, std::string_view> starts;
  for (const ElfFile::Symbol& symbol : elf.symbols()) {
    if (symbol.size == 0 || symbol.section >= sections.size() || !sections[symbol.section].isCode)
      continue;
    // An alias has no code size of its own.
    std::string_view& name = starts[{symbol.section, symbol.value}];
    if (name.empty() || listings.codeSizes.contains(std::string(symbol.name)))
      name = symbol.name;
  }
  for (uint32_t i = 0; i < sections.size(); ++i)
    if (sections[i].isCode && !sections[i].content.empty())
      starts.try_emplace({i, sections[i].address}, sections[i].name);

  std::vector<ElfFile::Symbol> functions;
  for (const auto& [place, name] : starts) {
    const auto [index, start] = place;
    if (!functions.empty() && functions.back().section == index)
      functions.back().size = start - functions.back().value;
    const uint64_t sectionEnd = sections[index].address + sections[index].content.size();
    functions.push_back({name, index, start, sectionEnd - start});
  }
  return functions;
}

/// The offset in the function that `<+0x30>` stands for.
uint64_t offsetOf(const ir::Token& place) {
  return std::strtoull(std::string(place.text.substr(2)).c_str(), nullptr, 16);
}

void addFunction(std::vector<AssemblyLine> code, uint64_t start, IrText& text) {
  const auto isPadding = [](const AssemblyLine& line) {
    const std::string_view instruction = std::string_view(line.text).substr(0, line.text.find('<'));
    return contains(instruction, "nop") || instruction.ends_with(" int3");
  };
  while (!code.empty() && isPadding(code.back()))
    code.pop_back();

  std::map<uint64_t, size_t> labels;
  for (const AssemblyLine& line : code)
    for (ir::Lexer lexer(line.text, Level::Asm); !lexer.atEnd();)
      if (const ir::Token token = lexer.next(); token.kind == ir::TokenKind::Block)
        labels[offsetOf(token)];
  for (size_t number = 0; auto& [offset, label] : labels)
    label = ++number;

  for (const AssemblyLine& line : code) {
    if (const auto label = labels.find(line.offset - start); label != labels.end())
      text.push_back({.text = fmt::format("bb.{}:", label->second), .role = LineRole::Label});
    std::string instruction = "  ";
    for (ir::Lexer lexer(line.text, Level::Asm); !lexer.atEnd();)
      if (const ir::Token token = lexer.next(); token.kind == ir::TokenKind::Block)
        instruction += fmt::format("%bb.{}", labels[offsetOf(token)]);
      else if (token.kind != ir::TokenKind::SlotIndex)
        instruction += token.text;
    text.push_back({.text = std::move(instruction), .role = LineRole::Instruction});
  }
}

} // namespace

void disassemble(const std::filesystem::path& object, Listings& listings) {
  const MappedFile file(object);
  const ElfFile elf(file.bytes());
  Disassembler disassembler(file.bytes());
  for (const ElfFile::Symbol& function : divideCode(elf, listings)) {
    const std::string name(function.name);
    IrText& text = listings.functions[name];
    addFunction(disassembler.linesOf(function), function.value, text);
    listings.instructions[name] = std::ranges::count(text, LineRole::Instruction, &IrLine::role);
  }
}

} // namespace passtrace
