#include "support/elf_file.h"

#include "support/error.h"

#include <gelf.h>

namespace passtrace {
namespace {

template <typename T> T* checked(T* result) {
  if (result == nullptr)
    fail("it is cut short or damaged: {}", elf_errmsg(-1));
  return result;
}

Elf* openElf(std::string_view bytes) {
  elf_version(EV_CURRENT);
  // libelf only reads the image.
  return checked(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
}

GElf_Shdr headerOf(Elf_Scn* section) {
  GElf_Shdr header;
  return *checked(gelf_getshdr(section, &header));
}

bool hasBytes(const GElf_Shdr& header) {
  return header.sh_type != SHT_NULL && header.sh_type != SHT_NOBITS;
}

ElfFile::Section readSection(Elf* elf, Elf_Scn* section) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  const GElf_Shdr header = headerOf(section);
  ElfFile::Section found{.name = checked(elf_strptr(elf, names, header.sh_name)),
                         .address = header.sh_addr,
                         .isCode = (header.sh_flags & SHF_EXECINSTR) != 0};
  if (hasBytes(header)) {
    const Elf_Data* data = checked(elf_rawdata(section, nullptr));
    found.content = {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return found;
}

} // namespace

ElfFile::ElfFile(std::string_view bytes) : elf_(openElf(bytes), elf_end) {
  if (elf_kind(elf_.get()) != ELF_K_ELF)
    fail("it is cut short or damaged: its ELF header is not valid");
  GElf_Ehdr header;
  checked(gelf_getehdr(elf_.get(), &header));
  // libelf takes a file whose section headers are cut off for one that has none.
  if (size_t count = 0;
      header.e_shoff != 0 && (elf_getshdrnum(elf_.get(), &count) != 0 || count == 0))
    fail("it is cut short or damaged: its section headers are missing");
}

std::vector<ElfFile::Section> ElfFile::sections() const {
  std::vector<Section> found;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;)
    if (hasBytes(headerOf(section)))
      found.push_back(readSection(elf_.get(), section));
  return found;
}

std::vector<ElfFile::Section> ElfFile::sectionsByIndex() const {
  std::vector<Section> found(1);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;)
    found.push_back(readSection(elf_.get(), section));
  return found;
}

std::vector<ElfFile::Symbol> ElfFile::symbols() const {
  Elf_Scn* table = nullptr;
  Elf_Data* largeIndexes = nullptr;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    const uint32_t type = headerOf(section).sh_type;
    if (type == SHT_SYMTAB || (type == SHT_DYNSYM && table == nullptr))
      table = section;
    else if (type == SHT_SYMTAB_SHNDX)
      largeIndexes = elf_getdata(section, nullptr);
  }
  std::vector<Symbol> found;
  if (table == nullptr)
    return found;
  GElf_Ehdr file;
  const bool isArm = checked(gelf_getehdr(elf_.get(), &file))->e_machine == EM_ARM;
  const size_t strings = headerOf(table).sh_link;
  Elf_Data* data = elf_getdata(table, nullptr);
  GElf_Sym symbol;
  Elf32_Word largeIndex = 0;
  for (int i = 0; gelf_getsymshndx(data, largeIndexes, i, &symbol, &largeIndex) != nullptr; ++i) {
    const bool marksThumb = isArm && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
    found.push_back({checked(elf_strptr(elf_.get(), strings, symbol.st_name)),
                     symbol.st_shndx == SHN_XINDEX     ? largeIndex
                     : symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx
                                                       : UINT32_MAX,
                     symbol.st_value & ~uint64_t{marksThumb}, symbol.st_size});
  }
  return found;
}

std::string_view ElfFile::section(std::string_view name) const {
  for (const Section& section : sections())
    if (section.name == name)
      return section.content;
  return {};
}

std::set<std::string_view> ElfFile::relocatedSymbols() const {
  std::set<std::string_view> names;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    const GElf_Shdr header = headerOf(section);
    if (header.sh_type != SHT_RELA || (header.sh_flags & SHF_ALLOC) == 0)
      continue;
    Elf_Scn* table = checked(elf_getscn(elf_.get(), header.sh_link));
    const size_t strings = headerOf(table).sh_link;
    Elf_Data* symbols = elf_getdata(table, nullptr);
    Elf_Data* relocations = checked(elf_getdata(section, nullptr));
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(relocations, i, &relocation) != nullptr; ++i)
      if (gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) != nullptr)
        names.insert(checked(elf_strptr(elf_.get(), strings, symbol.st_name)));
  }
  return names;
}

} // namespace passtrace
