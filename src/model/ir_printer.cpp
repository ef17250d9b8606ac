#include "model/ir_printer.h"

#include "model/mlir_file.h"
#include "support/error.h"

#include <algorithm>
#include <charconv>

namespace passtrace {
namespace {

using namespace format;

constexpr uint32_t maxNesting = 256;
constexpr uint64_t maxTextSize = uint64_t{1} << 30;
/// What each piece and each line count as, so that endless empty ones reach the limit too.
constexpr uint64_t pieceCost = 4;
constexpr uint64_t lineCost = sizeof(IrLine);

/// The names and numbers of one version's values, by line id.
class LocalNames {
public:
  struct Name {
    LineId id{};
    FragmentId name{};
    uint32_t number = 0;
  };

  explicit LocalNames(const UnitLines& lines) : table_(std::bit_ceil(2 * lines.size() + 1)) {
    uint32_t next = 0;
    for (size_t i = 0; i < lines.size(); ++i)
      if (const LineHead& head = lines.head(i); head.numbered || head.name != FragmentId::None)
        table_[placeOf(head.id)] = {head.id, head.name, head.numbered ? next++ : 0};
  }

  const Name* find(LineId id) const {
    const Name& name = table_[placeOf(id)];
    return name.id != LineId::None ? &name : nullptr;
  }

private:
  size_t placeOf(LineId id) const {
    size_t place = (static_cast<uint64_t>(id) * 0x9E3779B97F4A7C15U >> 32) & (table_.size() - 1);
    while (table_[place].id != LineId::None && table_[place].id != id)
      place = (place + 1) & (table_.size() - 1);
    return place;
  }

  std::vector<Name> table_;
};

/// What a pattern is filled in from.
struct Filling {
  std::span<const Argument> arguments;
  const LocalNames* locals = nullptr;
  LineId line{};
  /// For a definition, which has a number in place of a name.
  std::optional<uint32_t> number;
};

} // namespace

/// The making of one text.
class IrPrinter::Job {
public:
  Job(IrPrinter& printer, Moment moment, Definitions definitions, Embedded embedded)
      : printer_(printer), store_(printer.store_), moment_(moment), definitions_(definitions),
        embedded_(embedded), seen_(definitions == Definitions::Never ? 0 : store_.idCount()) {}

  IrText printUnit(UnitId unit) && {
    root_ = unit;
    appendUnit(unit);
    if (file_)
      appendResources();
    if (definitions_ != Definitions::Never)
      placeDefinitions();
    return std::move(text_);
  }

  IrText printSome(UnitId unit, std::span<const uint32_t> indexes) && {
    const UnitLines& lines = store_.linesAt(unit, moment_);
    const LocalNames locals(lines);
    splitLines_ = false;
    for (const uint32_t index : indexes)
      appendLine(unit, lines, locals, index);
    return std::move(text_);
  }

  std::string printDefinition(FragmentId id) {
    const std::optional<DefinitionRecord> definition = store_.definition(id, moment_);
    std::vector<Argument> arguments;
    auto lastNear = static_cast<uint32_t>(id);
    for (Cursor in(definition->arguments); !in.atEnd();)
      arguments.push_back(readArgument(in, LineId::None, lastNear));
    Filling filling{.arguments = arguments, .number = printer_.numberOf(definition->section, id)};
    splitLines_ = false;
    expand(definition->pattern, filling);
    return std::exchange(line_.text, {});
  }

private:
  void appendUnit(UnitId unit) {
    const UnitLines& lines = store_.linesAt(unit, moment_);
    const LocalNames locals(lines);
    for (size_t i = 0; i < lines.size(); ++i)
      if (lines.head(i).pattern != FragmentId::None)
        appendLine(unit, lines, locals, i);
  }

  void appendLine(UnitId unit, const UnitLines& lines, const LocalNames& locals, size_t index) {
    const LineHead& head = lines.head(index);
    line_.unit = unit;
    line_.id = head.id;
    line_.role = head.role;
    line_.index = index;
    lineIsTaken_ = false;
    Filling filling{lines.arguments(index), &locals, head.id};
    if (head.pattern != FragmentId::None)
      expand(head.pattern, filling);
    if (!lineIsTaken_ || !splitLines_)
      endLine();
  }

  void endLine() {
    spend(lineCost);
    text_.push_back(line_);
    // A blank line before a label, say, is no part of it.
    if (line_.text.empty() && splitLines_) {
      text_.back().id = LineId::None;
      text_.back().role = LineRole::Other;
    }
    line_.text.clear();
  }

  void spend(uint64_t bytes) {
    spent_ += bytes;
    if (spent_ > maxTextSize)
      fail("this IR expands past the limit of 1 GiB; choose one unit with --unit");
  }

  void write(std::string_view text) {
    spend(text.size() + pieceCost);
    if (text.empty())
      return;
    for (size_t end = 0; splitLines_ && (end = text.find('\n')) != std::string_view::npos;) {
      line_.text += text.substr(0, end);
      endLine();
      text.remove_prefix(end + 1);
    }
    line_.text += text;
  }

  void writeNumber(uint32_t number) {
    std::array<char, 10> digits;
    const size_t size = std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data();
    spend(size + pieceCost);
    line_.text.append(digits.data(), size);
  }

  void expand(FragmentId id, Filling& filling) {
    if (++nesting_ > maxNesting)
      fail("this IR nests more than {} levels deep", maxNesting);
    need(id);
    if (const std::optional<std::string_view> body = store_.fragment(id)) {
      for (Cursor in(*body); !in.atEnd();) {
        const FragmentPiece piece = readPiece(in);
        write(piece.text);
        if (piece.hasEscape && replacesRest(piece.escape)) {
          expand(static_cast<FragmentId>(piece.operand), filling);
          break;
        }
        if (piece.hasEscape)
          expandEscape(piece, filling);
      }
    } else if (const auto definition = store_.definition(id, moment_)) {
      write(definition->section == Section::Attributes ? "#" : "!");
      writeNumber(printer_.numberOf(definition->section, id));
    }
    --nesting_;
  }

  bool replacesRest(Escape escape) const {
    return (escape == Escape::InFile && file_) ||
           (escape == Escape::WhenEmbedded && root_ != UnitId::None && line_.unit != root_);
  }

  void expandEscape(const FragmentPiece& piece, Filling& filling) {
    switch (piece.escape) {
    case Escape::Zero: return write(std::string(1, '\0'));
    case Escape::Argument: return expandArgument(filling);
    case Escape::Include: return expand(static_cast<FragmentId>(piece.operand), filling);
    case Escape::Mention: return need(static_cast<FragmentId>(piece.operand));
    case Escape::PadToColumn: return padTo(piece.operand);
    case Escape::OwnName:
      return filling.number ? writeNumber(*filling.number) : writeLocal(filling, filling.line, "");
    case Escape::Embed: return embed(static_cast<UnitId>(piece.operand));
    case Escape::Definitions:
      if (piece.operand < sectionCount)
        marks_.emplace_back(text_.size(), static_cast<Section>(piece.operand));
      lineIsTaken_ = true;
      return;
    case Escape::Hex: return writeHex(piece.bytes);
    case Escape::WholeFile: return beginFile();
    case Escape::Alias:
      return write(file_ ? file_->nameOf(static_cast<FragmentId>(piece.operand)) : "#<badref>");
    case Escape::Body: line_.text = bodyPrefix_; return;
    case Escape::Distinct:
      return writeNumber(distinct_.emplace(piece.operand, distinct_.size()).first->second);
    case Escape::InFile:
    case Escape::WhenEmbedded:
    case Escape::Resource: return;
    }
  }

  void writeHex(std::string_view bytes) {
    spend(2 * bytes.size());
    size_t next = line_.text.size();
    line_.text.resize(next + 2 * bytes.size());
    for (const unsigned char byte : bytes) {
      line_.text[next++] = "0123456789ABCDEF"[byte >> 4];
      line_.text[next++] = "0123456789ABCDEF"[byte & 15];
    }
  }

  void beginFile() {
    if (definitions_ != Definitions::Never && line_.unit == root_ && !file_) {
      file_ = planMlirFile(store_, root_, moment_, embedded_ == Embedded::InFull);
      for (const FragmentId alias : file_->aliases) {
        writeBody(std::string(file_->nameOf(alias)) + " = ", alias);
        endLine();
      }
    }
    lineIsTaken_ = true;
  }

  void writeBody(std::string prefix, FragmentId definition) {
    bodyPrefix_ = std::move(prefix);
    Filling nothing;
    expand(definition, nothing);
  }

  void appendResources() {
    if (file_->resources.empty())
      return;
    line_ = {.unit = root_};
    write("\n{-#\n  dialect_resources: {");
    std::string_view separator = "\n    ";
    for (const auto& [dialect, entries] : file_->resources) {
      write(std::exchange(separator, ",\n    "));
      write(dialect);
      std::string_view entrySeparator = ": {\n";
      for (const FragmentId entry : entries) {
        write(std::exchange(entrySeparator, ",\n"));
        writeBody("      ", entry);
      }
      write("\n    }");
    }
    write("\n  }\n#-}\n");
  }

  void expandArgument(Filling& filling) {
    if (filling.arguments.empty())
      throw Malformed("a line of IR has too few arguments");
    const Argument argument = filling.arguments.front();
    filling.arguments = filling.arguments.subspan(1);
    if (argument.kind == Argument::Number)
      writeNumber(argument.value);
    else if (argument.kind == Argument::Local)
      writeLocal(filling, static_cast<LineId>(argument.value), "%");
    else
      expand(static_cast<FragmentId>(argument.value), filling);
  }

  void writeLocal(Filling& filling, LineId id, std::string_view sigil) {
    const LocalNames::Name* local = filling.locals ? filling.locals->find(id) : nullptr;
    if (local == nullptr)
      return write("<badref>");
    write(sigil);
    if (local->name != FragmentId::None)
      expand(local->name, filling);
    else
      writeNumber(local->number);
  }

  void padTo(uint64_t column) {
    const size_t width = line_.text.size() - (line_.text.rfind('\n') + 1);
    const uint64_t spaces = column > width ? std::min(column - width, maxTextSize) : 1;
    spend(spaces);
    line_.text.append(spaces, ' ');
  }

  void embed(UnitId unit) {
    const Process& process = store_.process();
    if (static_cast<size_t>(unit) >= process.units.size() || unit == UnitId::None)
      return write("(a unit that was lost)");
    if (embedded_ == Embedded::AsOneLine)
      return write("<" + process.labelAt(unit, moment_) + ">");
    if (!store_.keptAt(unit, moment_)) {
      write(process.unit(unit).level == Level::Llvm ? "; " : "// ");
      return write(process.labelAt(unit, moment_) + ": its IR was not kept");
    }
    const std::string indent = std::exchange(line_.text, {});
    const IrLine outer = line_;
    const size_t first = text_.size();
    appendUnit(unit);
    for (size_t i = first; !indent.empty() && i < text_.size(); ++i) {
      spend(indent.size());
      if (i == first)
        text_[i].text.insert(0, indent);
      else if (!text_[i].text.empty())
        text_[i].text.insert(0, indent.size(), ' ');
    }
    line_ = outer;
    lineIsTaken_ = true;
  }

  /// Notes the definitions that a fragment depends on.
  void need(FragmentId id) {
    if (const auto index = static_cast<size_t>(id); index < seen_.size() && !seen_[index]) {
      seen_[index] = true;
      needed_.push_back(id);
    }
  }

  void placeDefinitions() {
    if (marks_.empty() && definitions_ == Definitions::Always)
      marks_ = {{0, Section::Types},
                {0, Section::Comdats},
                {text_.size(), Section::Attributes},
                {text_.size(), Section::Metadata}};
    if (marks_.empty())
      return;
    // Printing a definition makes others needed.
    std::array<std::vector<std::pair<uint32_t, std::string>>, sectionCount> sections;
    for (size_t i = 0; i < needed_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
      const FragmentId id = needed_[i];
      if (const auto definition = store_.definition(id, moment_)) {
        const uint32_t number = printer_.numberOf(definition->section, id);
        sections[static_cast<size_t>(definition->section)].emplace_back(number,
                                                                        printDefinition(id));
      }
    }
    IrText whole;
    whole.reserve(text_.size() + needed_.size());
    size_t next = 0;
    for (const auto& [place, section] : marks_) {
      if (next == 0 && place > 0 && !whole.empty())
        whole.emplace_back();
      for (; next < std::min(place, text_.size()); ++next)
        whole.push_back(std::move(text_[next]));
      auto lines = std::exchange(sections[static_cast<size_t>(section)], {});
      std::ranges::sort(lines);
      if (!lines.empty() && !whole.empty())
        whole.emplace_back();
      for (auto& [number, text] : lines)
        whole.push_back({std::move(text)});
    }
    std::move(text_.begin() + next, text_.end(), std::back_inserter(whole));
    text_ = std::move(whole);
  }

  IrPrinter& printer_;
  IrStore& store_;
  Moment moment_;
  Definitions definitions_;
  Embedded embedded_;

  IrText text_;
  IrLine line_;
  /// The stored line stood for other lines, or for none, and leaves no text of its own.
  bool lineIsTaken_ = false;
  bool splitLines_ = true;
  uint32_t nesting_ = 0;
  uint64_t spent_ = 0;
  std::vector<std::pair<size_t, Section>> marks_;
  /// By id. Empty when no definitions are wanted.
  std::vector<bool> seen_;
  std::vector<FragmentId> needed_;

  /// The unit that was asked for as a whole.
  UnitId root_{};
  std::optional<MlirFile> file_;
  /// Takes the place of what precedes a definition's `Body` escape.
  std::string bodyPrefix_;
  std::unordered_map<uint64_t, size_t> distinct_;
};

std::string joinLines(const IrText& text) {
  size_t size = text.size();
  for (const IrLine& line : text)
    size += line.text.size();
  std::string joined;
  joined.reserve(size);
  for (const IrLine& line : text)
    (joined += line.text) += '\n';
  return joined;
}

IrText IrPrinter::print(UnitId unit, Moment moment, Definitions definitions, Embedded embedded) {
  return Job(*this, moment, definitions, embedded).printUnit(unit);
}

IrText IrPrinter::printSome(UnitId unit, Moment moment, std::span<const uint32_t> indexes) {
  return Job(*this, moment, Definitions::Never, Embedded::AsOneLine).printSome(unit, indexes);
}

std::string IrPrinter::metadataText(uint32_t number, Moment moment) {
  const std::vector<FragmentId>& nodes = numbered_[static_cast<size_t>(Section::Metadata)];
  if (number >= nodes.size() || !store_.definition(nodes[number], moment))
    return {};
  return Job(*this, moment, Definitions::Never, Embedded::AsOneLine).printDefinition(nodes[number]);
}

uint32_t IrPrinter::numberOf(Section section, FragmentId id) {
  std::vector<FragmentId>& order = numbered_[static_cast<size_t>(section)];
  const auto [entry, isNew] = numbers_.try_emplace(id, order.size());
  if (isNew)
    order.push_back(id);
  return entry->second;
}

} // namespace passtrace
