#pragma once

#include "capture/probes/mlir/survey.h"
#include "capture/recorder/ir_watcher.h"

namespace passtrace::mlir_probe {

/// What MLIR prints in place of a large constant.
constexpr std::string_view elidedConstant = "dense_resource<__elided__>";

/// One operation as MLIR's own printer writes it, and the keys to what that text refers to.
struct Printout {
  /// The operation by itself, as in `--mlir-print-ir-after-all`, but for the shared aliases.
  std::string local;
  /// The same lines with all aliases, as in a whole file. Empty if that makes no difference.
  std::string inFile;
  References references;
  /// One for each `elidedConstant`.
  std::vector<mlir::Attribute> constants;
  /// The line, from 1, and the column at which each operation starts, if anyone watches them.
  mlir::AsmState::LocationMap starts;
};

/// Runs the verifier and keeps what it says from the user.
bool isValid(mlir::Operation* op, bool withRegions);

/// The operation must be valid, unless the flags ask for the generic form. Throws `TooLarge`.
Printout print(mlir::Operation* op, const mlir::OpPrintingFlags& flags, Surveyor& surveyor);

/// The line of the printout, from 0, at which each operation starts.
std::vector<recorder::LineObject> linesOfOperations(const Printout& printout);

/// Whether a valid operation with one block prints that block's terminator. Throws `TooLarge`.
bool printsTerminator(mlir::Operation* op, const mlir::OpPrintingFlags& flags, Surveyor& surveyor);

} // namespace passtrace::mlir_probe
