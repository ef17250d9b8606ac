#include "analysis/blame/source_locations.h"

#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace passtrace {
namespace {

namespace fs = std::filesystem;

bool endsWithPath(std::string_view path, std::string_view tail) {
  return path.ends_with(tail) &&
         (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

} // namespace

SourceLine::SourceLine(std::string_view text) {
  const ir::SourceLocations locations = ir::parseLocations(text);
  if (locations.size() != 1 || locations[0].file.empty() || locations[0].line == 0)
    fail("--line takes FILE:LINE, such as main.c:12, not '{}'", printable(text));
  file_ = fs::path(locations[0].file).lexically_normal();
  absolute_ = fs::absolute(file_).lexically_normal();
  line_ = locations[0].line;
}

bool SourceLine::isAmong(const ir::SourceLocations& locations) const {
  return std::ranges::any_of(locations, [&](const ir::SourceLocation& location) {
    if (location.line != line_)
      return false;
    const fs::path path = (fs::path(location.directory) / location.file).lexically_normal();
    return endsWithPath(path.native(), file_) || endsWithPath(absolute_, path.native());
  });
}

SourceReader::SourceReader(IrPrinter& printer, DefinitionTexts& texts)
    : printer_(printer), texts_(texts),
      ofPrinter_(ir::Definitions([this, &printer](std::string_view reference) {
        return printer.definitionOf(reference, moment_);
      })) {}

std::optional<ir::SourceLocations> SourceReader::locationsOf(const IrLine& line, Moment moment) {
  const Level level = texts_.store().process().unit(line.unit).level;
  moment_ = moment;
  if (std::optional<ir::SourceLocations> found = ofPrinter_.locationsOf(line.text, level))
    return found;
  if (const std::pair version(line.unit, moment); std::exchange(version_, version) != version) {
    const std::shared_ptr<const DefinitionText> text = texts_.definitionsFor(line.unit, moment);
    if (std::exchange(text_, text) != text && text)
      ofText_.emplace(ir::Definitions(lookupIn(text)));
  }
  return text_ && ofText_ ? ofText_->locationsOf(line.text, level) : std::nullopt;
}

std::string SourceReader::definitionOf(std::string_view reference, const IrLine& line,
                                       Moment moment) {
  if (std::string body = printer_.definitionOf(reference, moment); !body.empty())
    return body;
  const std::shared_ptr<const DefinitionText> text = texts_.definitionsFor(line.unit, moment);
  return text ? lookupIn(text)(reference) : "";
}

} // namespace passtrace
