#include "replay/origins/compiler_code.h"

#include "support/demangle.h"
#include "support/elf_file.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <fmt/ranges.h>

namespace passtrace {
namespace {

namespace fs = std::filesystem;

std::string functionName(std::string_view symbol) {
  // After a dot comes the kind of clone, such as `.cold`.
  return withoutCommonNamespaces(
      demangleName(symbol.starts_with("_Z") ? split(symbol, '.')[0] : symbol));
}

/// Where a distribution, or `objcopy --add-gnu-debuglink`, has put what was stripped.
std::optional<fs::path> debugFileOf(const ElfFile& elf, const fs::path& path) {
  constexpr size_t noteHeader = 16;
  const std::string_view note = elf.section(".note.gnu.build-id");
  const std::string_view link = elf.section(".gnu_debuglink");
  std::vector<fs::path> places;
  if (note.size() > noteHeader + 1) {
    const std::vector<uint8_t> id(note.begin() + noteHeader, note.end());
    places.emplace_back(fmt::format("/usr/lib/debug/.build-id/{:02x}/{:02x}.debug", id[0],
                                    fmt::join(id.begin() + 1, id.end(), "")));
  }
  if (!link.empty())
    places.push_back(path.parent_path() / link.substr(0, link.find('\0')));
  for (const fs::path& place : places)
    if (std::error_code ignored;
        fs::is_regular_file(place, ignored) &&
        ElfFile(MappedFile(place).bytes()).section(".note.gnu.build-id") == note)
      return place;
  return std::nullopt;
}

void nameBySymbols(CodeFile& code, const ElfFile& elf) {
  const std::vector<ElfFile::Section> sections = elf.sectionsByIndex();
  for (const ElfFile::Symbol& symbol : elf.symbols())
    for (auto entry = code.frames.lower_bound(symbol.value);
         symbol.section < sections.size() && sections[symbol.section].isCode &&
         entry != code.frames.end() && entry->first - symbol.value < symbol.size;
         ++entry)
      if (std::string& function = entry->second.back().function; function.empty())
        function = functionName(symbol.name);
}

/// `lines` has a function and then a `file:line:column` for each frame, from the innermost.
void addDebugFrames(std::vector<CompilerFrame>& frames, std::span<const std::string_view> lines) {
  const CompilerFrame holder = frames.back();
  std::vector<CompilerFrame> found;
  for (size_t i = 0; i + 1 < lines.size(); i += 2) {
    const std::string_view place = lines[i + 1].substr(0, lines[i + 1].rfind(':'));
    const size_t colon = place.rfind(':');
    if (colon == std::string_view::npos || place.starts_with("??"))
      return;
    CompilerFrame& frame = found.emplace_back(holder);
    // Without debug information for it, the symbolizer would make do with any symbol.
    if (i + 2 < lines.size())
      frame.function = lines[i] == "??" ? "" : functionName(lines[i]);
    frame.line = parseUnsigned(place.substr(colon + 1)).value_or(0);
    if (frame.line != 0 || found.size() > 1 || i + 2 < lines.size())
      frame.file = fs::path(place.substr(0, colon)).lexically_normal();
  }
  if (!found.empty())
    frames = std::move(found);
}

void nameByDebugInfo(CodeFile& code, const fs::path& file, const std::string& symbolizer) {
  constexpr size_t addressesInCommand = 4096;
  for (auto next = code.frames.begin(); next != code.frames.end();) {
    Invocation invocation{{symbolizer, "--obj=" + file.string(), "--inlines", "--no-demangle",
                           "--no-debuginfod", "--print-address"},
                          {{"LLVM_SYMBOLIZER_OPTS", std::nullopt}},
                          {},
                          /*captureOutput=*/true};
    const auto first = next;
    for (size_t i = 0; i < addressesInCommand && next != code.frames.end(); ++i, ++next)
      invocation.command.push_back(fmt::format("{:#x}", next->first));
    const Outcome outcome = run(invocation);
    if (outcome.status != 0)
      fail("{} failed: {}{}", symbolizer, outcome.startFailure,
           printable(trim(outcome.output).substr(0, 300)));
    const std::vector<std::string_view> lines = splitLines(outcome.output);
    auto line = lines.begin();
    for (auto entry = first; entry != next && line != lines.end(); ++entry) {
      const auto start = std::find(line, lines.end(), fmt::format("{:#x}", entry->first));
      line = std::find(start, lines.end(), "");
      if (start != line)
        addDebugFrames(entry->second, {start + 1, line});
    }
  }
}

} // namespace

std::string withoutCommonNamespaces(std::string name) {
  for (const std::string_view noise : {"(anonymous namespace)::", "llvm::", "mlir::"})
    for (size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
      if (at == 0 || contains("(< ", name.substr(at - 1, 1)) || noise[0] == '(')
        name.erase(at, noise.size());
      else
        ++at;
  return name;
}

void nameAddresses(CodeFile& code, const std::string& path, const fs::path& content,
                   const std::string& symbolizer) {
  for (auto& [address, frames] : code.frames)
    frames = {{.library = path, .address = address}};
  try {
    const fs::path fullest =
        debugFileOf(ElfFile(MappedFile(content).bytes()), fs::weakly_canonical(path))
            .value_or(content);
    const MappedFile bytes(fullest);
    const ElfFile elf(bytes.bytes());
    code.isStripped = elf.section(".symtab").empty();
    nameBySymbols(code, elf);
    if (!elf.section(".debug_line").empty())
      nameByDebugInfo(code, fullest, symbolizer);
  } catch (const Error& problem) {
    code.problem = problem.what();
  }
}

std::string adviseOnSymbols(const std::string& path) {
  const fs::path file = fs::weakly_canonical(path);
  const Outcome owner = run({.command = {"dpkg-query", "--search", file}, .captureOutput = true});
  const std::string remedy =
      owner.status == 0
          ? fmt::format("the package {}-dbgsym, in the distribution's archive of debug symbols, "
                        "has the rest, as do conda-forge's builds",
                        owner.output.substr(0, owner.output.find_first_of(":,")))
          : "a build that keeps its symbols, such as conda-forge's, has the rest";
  return printable(
      fmt::format("{} is stripped, so only the functions that it exports have names; {}",
                  file.filename().string(), remedy));
}

} // namespace passtrace
