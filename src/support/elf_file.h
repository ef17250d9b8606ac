#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

struct Elf;

namespace passtrace {

/// An ELF file in memory. The bytes must outlive it, and it must outlive the names that it returns.
/// Damage throws an Error whose message starts with "it", for the caller to name the file.
class ElfFile {
public:
  struct Section {
    std::string_view name;
    std::string_view content;
    uint64_t address = 0;
    bool isCode = false;
  };
  struct Symbol {
    std::string_view name;
    /// An index, which is past all sections if it lies in none.
    uint32_t section = 0;
    uint64_t value = 0;
    uint64_t size = 0;
  };

  static bool isElf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }
  explicit ElfFile(std::string_view bytes);

  /// Those that have bytes in the file.
  std::vector<Section> sections() const;
  std::vector<Section> sectionsByIndex() const;
  /// In the order of their table. For a stripped file, the dynamic ones.
  std::vector<Symbol> symbols() const;
  /// Empty if there is none of that name.
  std::string_view section(std::string_view name) const;
  /// The symbols that the file leaves for the dynamic loader to bind.
  std::set<std::string_view> relocatedSymbols() const;

private:
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

} // namespace passtrace
