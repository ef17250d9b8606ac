#include "model/comparable_ir.h"

#include "format/checksum.h"
#include "model/mlir_file.h"
#include "support/text.h"

#include <fmt/core.h>

namespace passtrace {
namespace {

/// A blob is stored in parts, which the resource's own fragment includes.
uint64_t hashResource(const IrStore& store, FragmentId resource) {
  uint64_t hash = 0;
  for (format::Cursor in(store.fragment(resource).value_or("")); !in.atEnd();) {
    const format::FragmentPiece piece = format::readPiece(in);
    const bool isPart = piece.hasEscape && piece.escape == format::Escape::Include;
    const std::string_view data =
        isPart ? store.fragment(static_cast<FragmentId>(piece.operand)).value_or("") : piece.bytes;
    hash = ir::mixHash(ir::mixHash(hash, format::hashBytes(piece.text)), format::hashBytes(data));
  }
  return hash;
}

/// Only a whole file prints its resources, so a hash stands for those that an operation uses.
void appendResourceHashes(IrStore& store, UnitId unit, Moment moment, std::string& text) {
  for (const auto& [dialect, entries] :
       planMlirFile(store, unit, moment, MlirScope::File, /*withEmbedded=*/false).resources)
    for (const FragmentId entry : entries)
      text += fmt::format("resource with the hash {:016x}\n", hashResource(store, entry));
}

/// As an operand or a comdat, and in the first and last lines of MIR.
std::string withSymbolRenamed(std::string text, std::string_view symbol, std::string_view name) {
  for (size_t at = text.find(symbol); at != std::string::npos && !symbol.empty();
       at = text.find(symbol, at + 1)) {
    const std::string_view before = std::string_view(text).substr(0, at);
    const std::string_view after = std::string_view(text).substr(at + symbol.size(), 2);
    const bool starts = before.ends_with('@') || before.ends_with("@\"") || before.ends_with('$') ||
                        before.ends_with("function ");
    if (starts && (after == ".\n" || contains("\"(), :\n", after.substr(0, 1)))) {
      text.replace(at, symbol.size(), name);
      at += name.size();
    }
  }
  return text;
}

template <typename Use>
auto withComparableText(DefinitionTexts& texts, UnitId unit, Moment moment,
                        const OrderedUnits& ordered, std::string_view ownName, Use use) {
  IrStore& store = texts.store();
  const Level level = store.process().unit(unit).level;
  IrPrinter printer(store);
  std::string text;
  for (const IrLine& line : printer.print(unit, moment, IrPrinter::Definitions::AllButDebugInfo,
                                          IrPrinter::Embedded::AsOneLine))
    if (const std::string_view bare = trim(line.text);
        !bare.starts_with('<') || !bare.ends_with('>') ||
        ordered.contains(bare.substr(1, bare.size() - 2)))
      (text += line.text) += '\n';
  if (!ownName.empty())
    text = withSymbolRenamed(text, store.process().nameAt(unit, moment), ownName);
  if (level == Level::Mlir && contains(text, "_resource<"))
    appendResourceHashes(store, unit, moment, text);

  ir::Definitions::Lookup lookup = [&](std::string_view reference) {
    return printer.definitionOf(reference, moment);
  };
  if (std::shared_ptr<const DefinitionText> module = texts.printedWith(unit, moment))
    lookup = lookupIn(std::move(module));
  ir::Definitions definitions(text, level, std::move(lookup));
  return use(text, level, definitions);
}

} // namespace

ir::Fingerprint fingerprintAt(DefinitionTexts& texts, UnitId unit, Moment moment,
                              ir::Equality equality, const OrderedUnits& ordered,
                              std::string_view ownName) {
  if (unit == UnitId::None)
    return {};
  return withComparableText(texts, unit, moment, ordered, ownName,
                            [&](auto& text, Level level, auto& definitions) {
                              return ir::fingerprintOf(text, level, equality, definitions);
                            });
}

IrText normalizedAt(DefinitionTexts& texts, UnitId unit, Moment moment, ir::Equality equality,
                    const OrderedUnits& ordered, std::string_view ownName) {
  if (unit == UnitId::None)
    return {};
  const std::string normalized = withComparableText(
      texts, unit, moment, ordered, ownName, [&](auto& text, Level level, auto& definitions) {
        return ir::normalizeForComparison(text, level, equality, definitions);
      });
  IrText lines;
  for (const std::string_view line : splitLines(normalized))
    lines.push_back({std::string(line)});
  return lines;
}

} // namespace passtrace
