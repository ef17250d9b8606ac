#include "replay/what_if/listings.h"

#include "model/ir_printer.h"
#include "replay/what_if/disassembly.h"
#include "support/elf_file.h"
#include "support/mapped_file.h"

namespace passtrace {
namespace {

void printLastIr(const Recording& recording, const Process& process, Listings& listings) {
  IrStore store(recording.file(process.index), process);
  const bool hasMir = std::ranges::count(process.units, Level::Mir, &Unit::level) != 0;
  listings.kind = hasMir ? "MIR" : "IR";
  for (size_t i = 1; i < process.units.size(); ++i) {
    const Unit& unit = process.units[i];
    if (!unit.isSymbol || unit.changes.empty() || (unit.level == Level::Mir) != hasMir)
      continue;
    listings.level = unit.level;
    // Machine code is freed once it has been written.
    const uint32_t last = unit.changes.back();
    const bool wasFreed = hasMir && process.changes[last].kind == ChangeKind::Deleted;
    const Moment moment = wasFreed ? static_cast<Moment>(last) : process.lastMoment();
    const auto id = static_cast<UnitId>(i);
    if (!store.keptAt(id, moment))
      continue;
    const std::string& name = process.nameAt(id, moment);
    std::ranges::move(IrPrinter(store).print(id, moment, IrPrinter::Definitions::Never,
                                             IrPrinter::Embedded::AsOneLine),
                      std::back_inserter(listings.functions[name]));
    listings.instructions[name] += process.changeAt(id, moment)->size;
  }
}

} // namespace

Listings finalListings(const Recording& recording, const Process& process,
                       std::span<const std::filesystem::path> outputs) {
  Listings listings;
  for (const Counter& counter : process.counters)
    if (counter.name == format::counter::codeSize && process.unit(counter.unit).isSymbol)
      listings.codeSizes[process.nameAt(counter.unit, process.lastMoment())] += counter.value;
  for (const std::filesystem::path& output : outputs)
    if (ElfFile::isElf(MappedFile(output).bytes())) {
      listings.kind = "assembly";
      disassemble(output, listings);
    }
  if (listings.kind.empty())
    printLastIr(recording, process, listings);
  return listings;
}

} // namespace passtrace
