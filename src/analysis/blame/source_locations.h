#pragma once

#include "ir/locations.h"
#include "model/definition_texts.h"

namespace passtrace {

/// A `FILE:LINE` from the command line. The file may be any tail of the path.
class SourceLine {
public:
  /// Throws an Error for other text.
  explicit SourceLine(std::string_view text);

  bool isAmong(const ir::SourceLocations& locations) const;

private:
  std::string file_;
  std::string absolute_;
  uint64_t line_ = 0;
};

/// Reads source locations from the lines that one printer gives.
class SourceReader {
public:
  SourceReader(IrPrinter& printer, DefinitionTexts& texts);
  SourceReader(const SourceReader&) = delete;

  /// Nothing if the line has a location that the recording does not define, as in a log of dumps
  /// of single functions.
  std::optional<ir::SourceLocations> locationsOf(const IrLine& line, Moment moment);

  /// The body of a node that the line names, or empty.
  std::string definitionOf(std::string_view reference, const IrLine& line, Moment moment);

private:
  IrPrinter& printer_;
  DefinitionTexts& texts_;
  Moment moment_{};
  ir::LocationReader ofPrinter_;
  /// For the version that was asked about last.
  std::pair<UnitId, Moment> version_;
  std::shared_ptr<const DefinitionText> text_;
  std::optional<ir::LocationReader> ofText_;
};

} // namespace passtrace
