#pragma once

#include "support/elf_file.h"

#include <map>
#include <span>
#include <string>

namespace passtrace {

struct AssemblyLine {
  /// From the start of its section.
  uint64_t offset = 0;
  uint32_t size = 0;
  /// A linker will change its bytes.
  bool isRelocated = false;
  /// `      4c: jne 0x30 <+0x30>`
  std::string text;
};

/// Runs llvm-objdump on an object, for some of its functions or all. Throws an Error that names
/// the cause.
class Disassembler {
public:
  explicit Disassembler(std::string_view object);

  const ElfFile::Symbol& symbol(uint32_t index) const;
  std::string_view bytesOf(const ElfFile::Symbol& function) const;

  /// The first call disassembles one function, and the second all the others.
  std::vector<AssemblyLine> linesOf(const ElfFile::Symbol& function);

private:
  struct Relocation {
    uint64_t offset = 0;
    std::string type;
    std::string target;
  };
  struct Instruction {
    uint64_t offset = 0;
    std::string text;
    /// The `f+0x44` that AMDGPU's branches have in a comment.
    std::string branchTarget;
    std::vector<Relocation> relocations;
  };

  void disassemble(std::vector<std::string> options, std::span<const uint32_t> sections);
  std::string nameTarget(const Relocation& relocation, int64_t bias);
  std::string textOf(const Instruction& instruction, const ElfFile::Symbol& function, uint64_t end,
                     uint64_t pcBase);

  std::string_view object_;
  ElfFile elf_;
  std::vector<ElfFile::Section> sections_;
  std::vector<ElfFile::Symbol> symbols_;
  /// Those that have a size, by their section's name and their offset. Made on first need.
  std::map<std::pair<std::string_view, uint64_t>, const ElfFile::Symbol*> byPlace_;
  /// By section.
  std::map<uint32_t, std::vector<Instruction>> code_;
  bool ranOnce_ = false;
  bool hasAll_ = false;
};

} // namespace passtrace
