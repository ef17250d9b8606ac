#include "analysis/assembly/addresses.h"

#include "analysis/queries/selection.h"
#include "ir/characters.h"
#include "ir/lines.h"
#include "model/assembly_store.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>

namespace passtrace {
namespace {

std::optional<uint64_t> readNumber(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  uint64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

/// Takes the address's function from the program, by its name or else by the address.
void findInProgram(std::string_view program, CodeAddress& address) {
  if (!ElfFile::isElf(program))
    fail("it is not an ELF file");
  const ElfFile elf(program);
  const std::vector<ElfFile::Section> sections = elf.sectionsByIndex();
  std::vector<ElfFile::Symbol> functions = elf.symbols();
  std::erase_if(functions, [&](const ElfFile::Symbol& symbol) {
    return symbol.size == 0 || symbol.section >= sections.size() ||
           !sections[symbol.section].isCode;
  });
  const bool byName = !address.functions.empty();
  std::vector<ElfFile::Symbol> found;
  std::ranges::copy_if(functions, std::back_inserter(found), [&](const ElfFile::Symbol& symbol) {
    return byName ? namesSymbol(address.functions[0], symbol.name)
                  : address.offset - symbol.value < symbol.size;
  });
  if (found.empty() && byName)
    fail("it has no function '{}'", printable(address.functions[0]));
  if (found.empty())
    fail("none of its functions lies at {:#x}; it must have its symbols, and for an address in a "
         "running process, subtract where the file was loaded or give FUNCTION+OFFSET",
         address.offset);
  const auto placeOf = [](const ElfFile::Symbol& symbol) {
    return std::pair(symbol.section, symbol.value);
  };
  const ElfFile::Symbol function = found[0];
  if (std::ranges::count(found, placeOf(function), placeOf) != std::ssize(found))
    fail("several of its functions fit; give {}", byName ? "an address" : "FUNCTION+OFFSET");

  address.offset -= byName ? 0 : function.value;
  address.functions.clear();
  for (const ElfFile::Symbol& alias : functions)
    if (placeOf(alias) == placeOf(function))
      address.functions.emplace_back(alias.name);
  // A file of debug information alone has the symbols and no code.
  const ElfFile::Section& section = sections[function.section];
  if (function.value - section.address < section.content.size())
    address.code = section.content.substr(function.value - section.address, function.size);
}

/// Whether a linker could have made `linked` of the function.
bool isLinkedFrom(std::string_view linked, const FunctionCode& code,
                  std::span<const AssemblyLine> lines) {
  return std::ranges::all_of(lines, [&](const AssemblyLine& line) {
    const uint64_t at = line.offset - code.start;
    return line.isRelocated || linked.substr(at, line.size) == code.bytes.substr(at, line.size);
  });
}

/// With single blanks, and each number in decimal between two bytes that no search text has.
std::string withPlainNumbers(std::string_view text) {
  std::string plain;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    if (end = ir::blanks.skip(text, at); end != at) {
      plain += plain.ends_with(',') ? "" : " ";
      continue;
    }
    end = std::max(ir::wordCharacters.skip(text, at), at + 1);
    const std::string_view word = text.substr(at, end - at);
    const std::optional<uint64_t> number = readNumber(word, 10);
    plain += number ? fmt::format("\1{}\2", *number) : word;
  }
  return plain;
}

} // namespace

CodeAddress parseAddress(std::string_view text,
                         const std::optional<std::filesystem::path>& program) {
  std::string_view rest = trim(text);
  if (rest.starts_with('<') && rest.ends_with('>'))
    rest = rest.substr(1, rest.size() - 2);
  if (rest.ends_with(':'))
    rest.remove_suffix(1);
  CodeAddress address;
  int base = 16;
  if (const size_t plus = rest.rfind('+'); plus != std::string_view::npos && plus != 0) {
    address.functions.emplace_back(rest.substr(0, plus));
    rest.remove_prefix(plus + 1);
    base = 10; // As gdb prints it.
  }
  const std::optional<uint64_t> offset = readNumber(rest, base);
  if (!offset)
    fail("'{}' is not an address; write it as 0x4c or FUNCTION+0x4c", printable(text));
  address.offset = *offset;
  if (!program)
    return address;
  const MappedFile file(*program);
  try {
    findInProgram(file.bytes(), address);
  } catch (const Error& problem) {
    fail("{}: {}", printable(program->native()), problem.what());
  }
  return address;
}

std::vector<AssemblyPlace> findAddress(IrStore& store, const CodeAddress& address,
                                       std::span<const UnitId> among) {
  const Process& process = store.process();
  AssemblyStore& assembly = AssemblyStore::of(store);
  std::vector<AssemblyPlace> places;
  for (size_t i = 1; i < process.units.size(); ++i) {
    const auto unit = static_cast<UnitId>(i);
    const auto isNamed = [&](const std::string& name) {
      return namesSymbol(name, process.unit(unit).name);
    };
    if (process.unit(unit).level != Level::Asm ||
        (!among.empty() && std::ranges::find(among, unit) == among.end()) ||
        (!address.functions.empty() && std::ranges::none_of(address.functions, isNamed)))
      continue;
    const std::optional<FunctionCode> code = assembly.codeOf(unit);
    if (!code || (address.code && address.code->size() != code->bytes.size()))
      continue;
    const uint64_t offset = address.offset + (address.functions.empty() ? 0 : code->start);
    if (offset - code->start >= code->bytes.size())
      continue;
    const std::vector<AssemblyLine>& lines = assembly.requireLines(unit);
    const auto next = std::ranges::upper_bound(lines, offset, {}, &AssemblyLine::offset);
    if (next != lines.begin() && (!address.code || isLinkedFrom(*address.code, *code, lines)))
      places.push_back({unit, static_cast<uint32_t>(next - lines.begin() - 1)});
  }
  return places;
}

bool matchesAssembly(std::string_view line, std::string_view text) {
  // A line may be pasted with its offset.
  const std::string_view bare = ir::withoutOffset(text);
  if (bare.size() != text.size())
    return withPlainNumbers(trim(line)).starts_with(withPlainNumbers(trim(text)));
  return contains(withPlainNumbers(ir::withoutOffset(line)), withPlainNumbers(text));
}

} // namespace passtrace
