#pragma once

#include "analysis/blame/rows.h"
#include "format/lineage_records.h"
#include "model/ir_printer.h"

#include <functional>

namespace passtrace {

/// The units that stood for one symbol in turn, oldest first. A pass may replace a function with
/// another of the same name, as argument promotion and the lowering of `func.func` do.
using Succession = std::vector<UnitId>;

/// A symbol without the `.llvm.123` that ThinLTO adds to one that it exports.
inline std::string_view withoutLtoSuffix(std::string_view symbol) {
  return symbol.substr(0, symbol.find(".llvm."));
}

/// Each unit that has IR of its own is in exactly one.
std::vector<Succession> successionsOf(const Process& process);

struct Happening {
  LineEvent event{};
  /// Indexes into `History::lives` and `History::authors`.
  uint32_t life = 0;
  uint32_t author = 0;
  LinePlace place;
};

struct History {
  /// How each line that ever existed was followed.
  std::vector<Matching> lives;
  /// One for each version, with the moment at which it came to be.
  std::vector<std::pair<Moment, Author>> authors;
  /// In order of time.
  std::vector<Happening> happenings;
  /// The lines of the last version, and the life of each.
  std::vector<std::pair<LinePlace, uint32_t>> last;
};

/// Takes the life of each of a version's stored lines.
using VersionVisitor = std::function<void(UnitId, Moment, std::span<const uint32_t>)>;

/// The recorded links to a unit's lines. Those of MLIR say which operation each line is.
using LinksOfUnit = std::function<std::span<const format::LinkRecord>(UnitId)>;

/// What happened to each line, up to `until`.
History traceHistory(IrStore& store, IrPrinter& printer, const Succession& succession, Moment until,
                     const VersionVisitor& onVersion = {}, const LinksOfUnit& linksOf = {});

/// The text at each place. They must be in order of time.
IrText printPlaces(IrPrinter& printer, std::span<const LinePlace> places);

} // namespace passtrace
