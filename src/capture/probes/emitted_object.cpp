#include "capture/probes/emitted_object.h"

#include "format/code_records.h"

#include <algorithm>
#include <cstring>
#include <elf.h>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>

namespace passtrace::probes {
namespace {

/// LLVM's compact relocations.
constexpr uint32_t crelType = 0x40000014;

/// Reads and trims an object of either word size and byte order. libelf is not loaded into
/// compilers that have a native probe.
template <typename Header, typename Section, typename Symbol> class Object {
public:
  explicit Object(std::string_view bytes) : bytes_(bytes), header_(read<Header>(bytes, 0)) {
    const uint64_t table = get(header_.e_shoff);
    const uint64_t count =
        header_.e_shnum != 0 ? get(header_.e_shnum) : get(read<Section>(bytes, table).sh_size);
    for (uint64_t i = 0; i < count && table + (i + 1) * sizeof(Section) <= bytes.size(); ++i)
      sections_.push_back(read<Section>(bytes, table + i * sizeof(Section)));
  }

  void record(format::Stream& stream, UnitId module,
              const std::function<EmittedUnits(std::string_view)>& unitsOf) const {
    const auto writeSize = [&](UnitId unit, uint64_t size) {
      stream.write(
          format::CounterRecord{format::counter::codeSize, unit, static_cast<int64_t>(size)});
    };
    uint64_t total = 0;
    for (size_t i = 0; i < sections_.size(); ++i)
      total += isCode(i) ? get(sections_[i].sh_size) : 0;
    writeSize(module, total);

    format::ObjectRecord kept;
    forEachFunction([&](uint32_t index, std::string_view name, uint64_t size) {
      const EmittedUnits units = unitsOf(name);
      if (units.function != UnitId::None)
        writeSize(units.function, size);
      if (units.assembly != UnitId::None) {
        kept.units.push_back(units.assembly);
        kept.symbols.push_back(index);
      }
    });
    if (kept.units.empty())
      return;
    const std::string code = withCodeOnly();
    kept.bytes = code;
    stream.write(std::move(kept));
  }

private:
  template <typename T> static T read(std::string_view bytes, uint64_t offset) {
    T value{};
    if (offset <= bytes.size() && sizeof(T) <= bytes.size() - offset)
      std::memcpy(&value, bytes.data() + offset, sizeof(T));
    return value;
  }

  /// From the object's byte order to ours, or back.
  template <typename T> T get(T field) const {
    if (header_.e_ident[EI_DATA] == ELFDATA2MSB)
      std::ranges::reverse(std::as_writable_bytes(std::span(&field, 1)));
    return field;
  }
  template <typename T> void set(T& field, uint64_t value) const {
    field = get(static_cast<T>(value));
  }

  bool isCode(size_t index) const {
    return index < sections_.size() && (get(sections_[index].sh_flags) & SHF_EXECINSTR) != 0;
  }

  std::string_view contentOf(const Section& section) const {
    if (get(section.sh_type) == SHT_NOBITS || get(section.sh_offset) > bytes_.size())
      return {};
    return bytes_.substr(get(section.sh_offset), get(section.sh_size));
  }

  template <typename Visit> void forEachFunction(const Visit& visit) const {
    for (const Section& table : sections_) {
      if (get(table.sh_type) != SHT_SYMTAB || get(table.sh_link) >= sections_.size())
        continue;
      const std::string_view names = contentOf(sections_[get(table.sh_link)]);
      const std::string_view symbols = contentOf(table);
      for (uint32_t i = 1; i < symbols.size() / sizeof(Symbol); ++i) {
        const auto symbol = read<Symbol>(symbols, i * sizeof(Symbol));
        const std::string_view rest =
            names.substr(std::min<size_t>(get(symbol.st_name), names.size()));
        if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) != STT_FILE)
          visit(i, rest.substr(0, rest.find('\0')), get(symbol.st_size));
      }
    }
  }

  bool disassemblerNeeds(size_t index) const {
    const Section& section = sections_[index];
    switch (get(section.sh_type)) {
    case SHT_SYMTAB:
    case SHT_STRTAB:
    case SHT_SYMTAB_SHNDX:
    case SHT_ARM_ATTRIBUTES: return true; // RISC-V's have the same number.
    case SHT_REL:
    case SHT_RELA:
    case crelType: return isCode(get(section.sh_info));
    default: return isCode(index);
    }
  }

  /// Sections keep their indexes, and the others lose their bytes.
  std::string withCodeOnly() const {
    std::string out(sizeof(Header), '\0');
    const auto align = [&] { out.resize((out.size() + 7) / 8 * 8); };
    std::vector<Section> sections = sections_;
    for (size_t i = 1; i < sections.size(); ++i) {
      align();
      set(sections[i].sh_offset, out.size());
      if (disassemblerNeeds(i))
        out += contentOf(sections_[i]);
      else
        set(sections[i].sh_type, SHT_NOBITS);
    }
    align();
    Header header = header_;
    set(header.e_shoff, out.size());
    std::memcpy(out.data(), &header, sizeof(header));
    return out.append(reinterpret_cast<const char*>(sections.data()),
                      sections.size() * sizeof(Section));
  }

  std::string_view bytes_;
  Header header_;
  std::vector<Section> sections_;
};

} // namespace

std::string findWrittenFile(uint64_t size) {
  namespace fs = std::filesystem;
  std::string found;
  std::error_code problem;
  for (fs::directory_iterator entry("/proc/self/fd", problem), end; !problem && entry != end;
       entry.increment(problem)) {
    const int file = std::stoi(entry->path().filename());
    struct stat status{};
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        static_cast<uint64_t>(status.st_size) != size ||
        (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY)
      continue;
    if (!found.empty())
      return {};
    found = entry->path();
  }
  return found;
}

UnitId createAssemblyUnit(format::Stream& stream, UnitId module, std::string_view name,
                          uint32_t instructions) {
  const UnitId unit = stream.defineUnit({.parent = module,
                                         .kind = "assembly",
                                         .name = name,
                                         .level = Level::Asm,
                                         .flags = format::UnitRecord::Symbol});
  stream.write(format::ChangeRecord{
      .unit = unit, .kind = ChangeKind::Created, .version = 1, .size = instructions});
  return unit;
}

bool recordObject(format::Stream& stream, std::string_view object, UnitId module,
                  const std::function<EmittedUnits(std::string_view symbol)>& unitsOf) {
  if (!object.starts_with(ELFMAG) || object.size() < EI_NIDENT)
    return false;
  if (object[EI_CLASS] == ELFCLASS64)
    Object<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>(object).record(stream, module, unitsOf);
  else
    Object<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>(object).record(stream, module, unitsOf);
  return true;
}

} // namespace passtrace::probes
