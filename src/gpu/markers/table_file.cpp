#include "gpu/markers/table_file.h"

#include "gpu/markers/containers.h"
#include "support/elf_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"
#include "support/text_file.h"

#include <charconv>
#include <utility>

namespace passtrace::gpu {
namespace {

/// An archive of objects with compressed bundles of code objects nests five deep.
constexpr unsigned maxNesting = 8;

bool isBitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xc0\xde");
}

std::string disassemble(std::string_view bitcode) {
  const TemporaryDirectory folder;
  const std::string input = folder.path() / "module.bc", output = folder.path() / "module.ll";
  writeFile(input, bitcode);
  std::string complaint;
  for (const char* tool : {PASSTRACE_LLVM_BINDIR "/llvm-dis", "llvm-dis"}) {
    const Outcome outcome = run({.command = {tool, input, "-o", output}, .captureOutput = true});
    if (outcome.status == 0)
      return readFile(output);
    if (complaint.empty())
      complaint = trim(outcome.output);
  }
  if (complaint.empty())
    fail("it holds bitcode; put llvm-dis on the PATH to read that");
  fail("llvm-dis cannot read its bitcode: {}", printable(complaint));
}

/// The bytes of the `c"..."` constant on a line of IR.
std::string stringConstant(std::string_view line) {
  const size_t start = line.find("] c\"");
  if (start == std::string_view::npos)
    fail("its {} global is not a string", tableSection);
  line.remove_prefix(start + 4);
  line = line.substr(0, line.find('"'));
  std::string bytes;
  for (size_t i = 0; i < line.size(); ++i) {
    unsigned char byte = line[i];
    if (line.substr(i).starts_with("\\\\"))
      ++i;
    else if (byte == '\\' && i + 2 < line.size())
      i = std::from_chars(&line[i + 1], &line[i + 2] + 1, byte, 16).ptr - &line[1];
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

class TableFinder {
public:
  /// False if the bytes are of no binary format that we know.
  bool searchBinary(std::string_view bytes, unsigned depth) {
    if (depth > maxNesting)
      fail("it nests containers more than {} deep", maxNesting);
    if (ElfFile::isElf(bytes))
      searchElf(bytes, depth);
    else if (isContainer(bytes))
      searchContainer(bytes, depth);
    else if (isBitcode(bytes))
      searchIr(disassemble(bytes));
    else
      return false;
    return true;
  }

  /// False if the text is not IR. A bundle of text holds one module after another.
  bool searchIr(std::string_view text) {
    const std::string section = fmt::format("section \"{}\"", tableSection);
    bool isIr = false;
    std::string moduleTables;
    const auto endModule = [&] {
      if (!moduleTables.empty())
        tables.push_back(parseTable(std::exchange(moduleTables, {})));
    };
    for (std::string_view line : splitLines(text)) {
      line = trim(line);
      if (line.starts_with("@") && contains(line, section)) {
        moduleTables += stringConstant(line);
        isIr = true;
      } else if (line.starts_with("target triple")) {
        endModule();
        isIr = true;
      }
    }
    endModule();
    return isIr;
  }

  std::vector<MarkerTable> tables;

private:
  void searchElf(std::string_view bytes, unsigned depth) {
    uint64_t searched = 0;
    const ElfFile elf(bytes);
    for (const auto& [name, content, address, isCode] : elf.sections()) {
      if (name != tableSection && name != ".hip_fatbin" && name != ".llvm.offloading" &&
          !name.starts_with("__CLANG_OFFLOAD_BUNDLE__"))
        continue;
      // Sections that share their bytes would multiply the work at each level.
      searched += content.size();
      if (searched > bytes.size())
        fail("it is damaged: its sections overlap");
      if (name == tableSection)
        tables.push_back(parseTable(content));
      else
        searchBinary(content, depth + 1);
    }
  }

  void searchContainer(std::string_view bytes, unsigned depth) {
    for (const Member& member : containerMembers(bytes)) {
      if (member.packing == Member::Stored) {
        searchBinary(member.bytes, depth + 1);
        continue;
      }
      if (std::exchange(isUnpacking_, true))
        fail("it holds a compressed bundle inside another, which no compiler writes");
      searchBinary(unpack(member), depth + 1);
      isUnpacking_ = false;
    }
  }

  bool isUnpacking_ = false;
};

} // namespace

std::vector<MarkerTable> readTables(const std::filesystem::path& path) {
  const std::string bytes = readText(path);
  try {
    TableFinder finder;
    if (!finder.searchBinary(bytes, 0) && !finder.searchIr(bytes))
      fail("it is not a code object, a fat binary or LLVM IR");
    return std::move(finder.tables);
  } catch (const Error& error) {
    fail("cannot read markers from {}: {}", printable(path.string()), error.what());
  }
}

} // namespace passtrace::gpu
