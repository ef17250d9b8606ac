#include "capture/probes/mlir/printout.h"

#include "support/text.h"

#include <llvm/Support/Threading.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Verifier.h>

namespace passtrace::mlir_probe {
namespace {

using namespace mlir;

Printout printWith(Operation* op, const OpPrintingFlags& flags, Findings& findings,
                   Elements& elements) {
  Printout printout;
  printout.references.distincts = findings.distincts;
  AsmState::LocationMap& lines = printout.starts;
  const bool needsLines = findings.constants.size() > 1 || recorder::irWatcher != nullptr;
  AsmState state(op, flags, needsLines ? &lines : nullptr);
  {
    const AliasNames::Loan loan(elements.sharedNames(), state);
    // A state numbers distinct attributes as it meets them.
    for (const DistinctAttr distinct : findings.distincts)
      distinct.print(llvm::nulls(), state);
    printout.local = textOf(*op, state);
  }
  elements.findReferences(printout.local, state, printout.references);

  if (findings.hasFileAliases) {
    const AliasNames::Loan loan(elements.allNames(), state);
    if (std::string inFile = textOf(*op, state); inFile != printout.local)
      printout.inFile = std::move(inFile);
    elements.findReferences(printout.inFile, state, printout.references);
  }

  llvm::stable_sort(findings.constants, [&](const auto& a, const auto& b) {
    return lines.lookup(a.user) < lines.lookup(b.user);
  });
  for (const Findings::Constant& constant : findings.constants)
    printout.constants.push_back(constant.value);
  return printout;
}

bool elidesExactly(const Printout& printout) {
  const auto matches = [&](StringRef text) {
    return text.count(elidedConstant) == printout.constants.size();
  };
  return matches(printout.local) && (printout.inFile.empty() || matches(printout.inFile));
}

} // namespace

OpPrintingFlags recordingFlags() {
  OpPrintingFlags flags;
  // The pretty form of locations does not parse.
  flags.enableDebugInfo(flags.shouldPrintDebugInfo());
  return flags.useLocalScope()
      .assumeVerified()
      .skipRegions(false)
      .printLargeElementsAttrWithHex()
      .elideLargeElementsAttrs(INT64_MAX);
}

std::string firstLineInParent(Operation* op, StringRef line) {
  auto parent = dyn_cast_if_present<OpAsmOpInterface>(op->getParentOp());
  const StringRef name = op->getName().getStringRef();
  const auto [dialect, shortName] = name.split('.');
  const bool isDefault = parent && parent.getDefaultDialect() == dialect;
  if (op->getParentOp() == nullptr || shortName.contains('.'))
    return line.str();
  if (dialect == "builtin" && !isDefault && line.starts_with(shortName))
    return "builtin." + line.str();
  return (isDefault && line.starts_with(name) ? line.drop_front(dialect.size() + 1) : line).str();
}

bool isValid(Operation* op, bool withRegions) {
  const ScopedDiagnosticHandler quiet(op->getContext(),
                                      [thread = llvm::get_threadid()](Diagnostic&) {
                                        return success(thread == llvm::get_threadid());
                                      });
  return succeeded(verify(op, withRegions));
}

Printout print(Operation* op, const OpPrintingFlags& flags, Surveyor& surveyor) {
  if (std::optional<std::string> text =
          recorder::irWatcher == nullptr ? surveyor.flatPrinter().print(op, flags) : std::nullopt) {
    Printout printout;
    printout.local = std::move(*text);
    return printout;
  }
  Findings findings = surveyor.survey(op, !flags.shouldSkipRegions(), flags.shouldPrintDebugInfo());
  if (!findings.constants.empty() && !findings.constantsAreAmbiguous) {
    Printout printout =
        printWith(op, OpPrintingFlags(flags).elideLargeElementsAttrs(largestInlineConstant),
                  findings, surveyor.elements());
    if (elidesExactly(printout))
      return printout;
  }
  findings.constants.clear();
  return printWith(op, flags, findings, surveyor.elements());
}

std::vector<recorder::LineObject> linesOfOperations(const Printout& printout) {
  std::vector<std::pair<Operation*, std::pair<unsigned, unsigned>>> starts(printout.starts.begin(),
                                                                           printout.starts.end());
  llvm::sort(starts, llvm::less_second());
  const std::vector<std::string_view> lines = splitLines(printout.local);
  std::vector<recorder::LineObject> objects;
  // MLIR does not count the newlines that a dialect's printer writes for itself.
  size_t uncounted = 0;
  for (const auto& [op, start] : starts) {
    const auto startsIt = [&](std::string_view line) {
      return line.find_first_not_of(' ') == start.second &&
             contains(line, op->getName().stripDialect());
    };
    size_t line = start.first - 1 + uncounted;
    for (; line < lines.size() && !startsIt(lines[line]); ++line)
      ++uncounted;
    if (line >= lines.size())
      break;
    objects.push_back({op, static_cast<uint32_t>(line),
                       op->getName().getStringRef() == StringRef(recorder::conversionCastName)});
  }
  return objects;
}

bool printsTerminator(Operation* op, const OpPrintingFlags& flags, Surveyor& surveyor) {
  surveyor.survey(op, /*withRegions=*/true, flags.shouldPrintDebugInfo());
  AsmState::LocationMap printed;
  AsmState state(op, OpPrintingFlags(flags).elideLargeElementsAttrs(), &printed);
  const AliasNames::Loan loan(surveyor.elements().allNames(), state);
  op->print(llvm::nulls(), state);
  return printed.contains(&op->getRegion(0).front().back());
}

} // namespace passtrace::mlir_probe
