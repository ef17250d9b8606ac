#include "model/ir_printer.h"

#include "model/assembly_store.h"
#include "model/line_buffer.h"
#include "model/local_names.h"
#include "model/sections.h"
#include "support/byte_block.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace passtrace {
namespace {

using namespace format;

constexpr uint32_t maxNesting = 256;
constexpr uint64_t maxTextSize = uint64_t{1} << 30;
/// What each piece and each line count as, so that endless empty ones reach the limit too.
constexpr uint64_t pieceCost = 4;
constexpr uint64_t lineCost = sizeof(IrLine);
constexpr size_t joinedEntrySize = size_t{64} << 10;

/// What a pattern is filled in from.
struct Filling {
  std::span<const Argument> arguments;
  LocalNames* locals = nullptr;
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

  IrText printUnit(UnitId unit, bool joined) && {
    root_ = unit;
    joined_ = joined;
    if (!joined)
      text_.reserve(store_.linesAt(unit, moment_).size() * 5 / 4);
    if (file_)
      appendAliases();
    appendUnit(unit);
    // Few operations name an alias, so only those pay for a plan.
    if (namedAlias_ && !file_ && definitions_ != Definitions::Never) {
      Job again(printer_, moment_, definitions_, embedded_);
      again.file_ =
          planMlirFile(store_, unit, moment_, MlirScope::Operation, embedded_ == Embedded::InFull);
      return std::move(again).printUnit(unit, joined);
    }
    if (isWholeFile_)
      appendResources();
    endEntry();
    if (definitions_ != Definitions::Never)
      placeDefinitions();
    return std::move(text_);
  }

  IrText printSome(UnitId unit, std::span<const uint32_t> indexes) && {
    const UnitLines& lines = store_.linesAt(unit, moment_);
    LocalNames locals(lines);
    splitLines_ = false;
    text_.reserve(indexes.size());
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
    out_.endLine();
    return out_.takeWhole();
  }

  std::string printAliasBody(FragmentId alias) && {
    splitLines_ = false;
    writeBody("", alias);
    out_.endLine();
    return out_.takeWhole();
  }

private:
  /// The stored line that is being printed.
  struct Origin {
    UnitId unit{};
    LineId id{};
    LineRole role{};
    uint32_t index = 0;
  };

  void appendUnit(UnitId unit) {
    const UnitLines& lines = store_.linesAt(unit, moment_);
    LocalNames locals(lines);
    for (size_t i = 0; i < lines.size(); ++i)
      if (lines.head(i).pattern != FragmentId::None)
        appendLine(unit, lines, locals, i);
  }

  void appendLine(UnitId unit, const UnitLines& lines, LocalNames& locals, size_t index) {
    const LineHead& head = lines.head(index);
    line_.unit = unit;
    line_.id = head.id;
    line_.role = head.role;
    line_.index = index;
    lineIsTaken_ = false;
    Filling filling{lines.arguments(index), &locals, head.id};
    if (store_.process().unit(unit).level == Level::Asm)
      write(AssemblyStore::of(store_).textOf(unit, index));
    else if (head.pattern != FragmentId::None)
      expand(head.pattern, filling);
    if (!lineIsTaken_ || !splitLines_)
      endLine();
  }

  void endLine() {
    spend(lineCost);
    // A blank line before a label, say, is no part of it.
    const bool isBlank = out_.line().empty() && splitLines_;
    for (Indent& indent : std::views::reverse(indents_)) {
      spend(indent.text.size());
      if (indent.isForFirstLine || !out_.line().empty())
        out_.prependToLine(indent.text);
      if (std::exchange(indent.isForFirstLine, false))
        std::ranges::fill(indent.text, ' ');
    }
    out_.endLine();
    if (!joined_)
      text_.push_back({out_.takeWhole(), line_.unit, isBlank ? LineId::None : line_.id,
                       isBlank ? LineRole::Other : line_.role, line_.index});
    else if (out_.wholeSize() >= joinedEntrySize)
      endEntry();
  }

  /// The next line starts a new entry of `text_`.
  void endEntry() {
    if (out_.wholeSize() != 0)
      text_.push_back({out_.takeWhole()});
  }

  [[noreturn, gnu::noinline]] static void failTooLarge() {
    fail("this IR expands past the limit of 1 GiB; choose one unit with --unit");
  }

  [[noreturn, gnu::noinline]] static void failTooDeep() {
    fail("this IR nests more than {} levels deep", maxNesting);
  }

  void spend(uint64_t bytes) {
    spent_ += bytes;
    if (spent_ > maxTextSize)
      failTooLarge();
  }

  void write(std::string_view text) {
    spend(text.size() + pieceCost);
    for (size_t end = 0; splitLines_ && (end = text.find('\n')) != std::string_view::npos;) {
      out_.append(text.substr(0, end));
      endLine();
      text.remove_prefix(end + 1);
    }
    out_.append(text);
  }

  void writeByte(char byte) {
    *out_.room(1) = byte;
    out_.advance(1);
  }

  void writeNumber(uint32_t number) {
    constexpr size_t mostDigits = 10;
    char* const digits = out_.room(mostDigits);
    const size_t size = std::to_chars(digits, digits + mostDigits, number).ptr - digits;
    out_.advance(size);
    spend(size + pieceCost);
  }

  void expand(FragmentId id, Filling& filling) {
    if (++nesting_ > maxNesting)
      failTooDeep();
    if (!seen_.empty())
      need(id);
    if (const std::optional<std::string_view> body = store_.fragment(id))
      expandBody(*body, filling);
    else
      writeReference(id);
    --nesting_;
  }

  [[gnu::noinline]] void writeReference(FragmentId id) {
    if (const auto definition = store_.definition(id, moment_)) {
      writeByte(definition->section == Section::Attributes ? '#' : '!');
      writeNumber(printer_.numberOf(definition->section, id));
    }
  }

  void expandBody(std::string_view body, Filling& filling) {
    while (!body.empty()) {
      const ByteBlock block = copyBlock(&body.front(), out_.room(sizeof(ByteBlock)));
      const size_t plain = std::min(firstTrue((block == 0) | (block == '\n')), body.size());
      out_.advance(plain);
      spend(plain + (plain == sizeof(ByteBlock) ? 0 : pieceCost));
      body.remove_prefix(plain);
      if (body.empty() || plain == sizeof(ByteBlock))
        continue;
      if (body[0] == '\n') {
        splitLines_ ? endLine() : writeByte('\n');
        body.remove_prefix(1);
      } else if (body.size() >= 2 && static_cast<Escape>(body[1]) == Escape::Argument) {
        expandArgument(filling);
        body.remove_prefix(2);
      } else if (body.size() >= 2 && static_cast<Escape>(body[1]) == Escape::OwnName) {
        writeOwnName(filling);
        body.remove_prefix(2);
      } else {
        body = expandFirstEscape(body, filling);
      }
    }
  }

  /// Returns what is left to print of the body.
  [[gnu::noinline]] std::string_view expandFirstEscape(std::string_view body, Filling& filling) {
    Cursor in(body);
    const FragmentPiece piece = readPiece(in);
    if (replacesRest(piece.escape)) {
      expand(static_cast<FragmentId>(piece.operand), filling);
      return {};
    }
    expandEscape(piece, filling);
    return in.bytes(in.remaining());
  }

  bool replacesRest(Escape escape) const {
    return (escape == Escape::InFile && isWholeFile_) ||
           (escape == Escape::WhenEmbedded && root_ != UnitId::None && line_.unit != root_);
  }

  void expandEscape(const FragmentPiece& piece, Filling& filling) {
    switch (piece.escape) {
    case Escape::Zero: return writeByte('\0');
    case Escape::Argument: return expandArgument(filling);
    case Escape::Include: return expand(static_cast<FragmentId>(piece.operand), filling);
    case Escape::Mention: return mention(static_cast<FragmentId>(piece.operand));
    case Escape::PadToColumn: return padTo(piece.operand);
    case Escape::OwnName: return writeOwnName(filling);
    case Escape::Embed: return embed(static_cast<UnitId>(piece.operand));
    case Escape::Definitions:
      endEntry();
      if (piece.operand < sectionCount)
        marks_.emplace_back(text_.size(), static_cast<Section>(piece.operand));
      lineIsTaken_ = true;
      return;
    case Escape::Hex: return writeHex(piece.bytes);
    case Escape::WholeFile: return beginFile();
    case Escape::Alias: return writeAlias(static_cast<FragmentId>(piece.operand));
    case Escape::Body: out_.clearLine(); return out_.append(bodyPrefix_);
    case Escape::Distinct:
      return writeNumber(distinct_.emplace(piece.operand, distinct_.size()).first->second);
    case Escape::InFile:
    case Escape::WhenEmbedded:
    case Escape::Resource: return;
    }
  }

  void writeHex(std::string_view bytes) {
    spend(2 * bytes.size());
    char* next = out_.room(2 * bytes.size());
    for (const unsigned char byte : bytes) {
      *next++ = "0123456789ABCDEF"[byte >> 4];
      *next++ = "0123456789ABCDEF"[byte & 15];
    }
    out_.advance(2 * bytes.size());
  }

  void beginFile() {
    if (definitions_ != Definitions::Never && line_.unit == root_ && !file_) {
      file_ = planMlirFile(store_, root_, moment_, MlirScope::File, embedded_ == Embedded::InFull);
      isWholeFile_ = true;
      appendAliases();
    }
    lineIsTaken_ = true;
  }

  void appendAliases() {
    line_.unit = root_;
    for (const FragmentId alias : file_->aliases) {
      writeBody(std::string(file_->nameOf(alias)) + " = ", alias);
      endLine();
    }
  }

  void writeAlias(FragmentId alias) {
    namedAlias_ = true;
    write(file_ ? file_->nameOf(alias) : printer_.aliases_.nameOf(store_, alias));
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
    out_.clearLine();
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
      writeLocal(filling, static_cast<LineId>(argument.value), true);
    else
      expand(static_cast<FragmentId>(argument.value), filling);
  }

  void writeOwnName(Filling& filling) {
    filling.number ? writeNumber(*filling.number) : writeLocal(filling, filling.line, false);
  }

  void writeLocal(Filling& filling, LineId id, bool withSigil) {
    const LocalNames::Name* local = filling.locals ? filling.locals->find(id) : nullptr;
    if (local == nullptr)
      return write("<badref>");
    if (withSigil)
      writeByte('%');
    if (local->name != FragmentId::None)
      expand(local->name, filling);
    else
      writeNumber(local->number);
  }

  void padTo(uint64_t column) {
    const size_t width = out_.line().size() - (out_.line().rfind('\n') + 1);
    const uint64_t spaces = column > width ? std::min(column - width, maxTextSize) : 1;
    spend(spaces);
    std::fill_n(out_.room(spaces), spaces, ' ');
    out_.advance(spaces);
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
    const bool isIndented = !out_.line().empty();
    if (isIndented)
      indents_.push_back({std::string(out_.line())});
    out_.clearLine();
    const Origin outer = line_;
    appendUnit(unit);
    if (isIndented)
      indents_.pop_back();
    out_.clearLine();
    line_ = outer;
    lineIsTaken_ = true;
  }

  void mention(FragmentId id) {
    need(id);
    if (!seen_.empty() && store_.process().unit(line_.unit).kind == "function")
      mentionedByFunctions_.try_emplace(id, mentionedByFunctions_.size());
  }

  /// Its place in its section. LLVM lists the comdats of functions before those of variables.
  size_t rankOf(FragmentId id, Section section, size_t firstUse) {
    if (section == Section::Attributes || section == Section::Metadata)
      return printer_.numberOf(section, id);
    const auto mention = mentionedByFunctions_.find(id);
    return section == Section::Comdats && mention != mentionedByFunctions_.end()
               ? mention->second
               : store_.idCount() + firstUse;
  }

  /// Notes the definitions that a fragment depends on.
  void need(FragmentId id) {
    if (const auto index = static_cast<size_t>(id); index < seen_.size() && !seen_[index]) {
      seen_[index] = true;
      needed_.push_back(id);
    }
  }

  void placeDefinitions() {
    if (marks_.empty() && definitions_ != Definitions::WhereMarked)
      marks_ = {{0, Section::Types},
                {0, Section::Comdats},
                {text_.size(), Section::Attributes},
                {text_.size(), Section::Metadata}};
    if (marks_.empty())
      return;
    // Printing a definition makes others needed.
    Sections sections;
    for (size_t i = 0; i < needed_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
      const FragmentId id = needed_[i];
      if (const auto definition = store_.definition(id, moment_)) {
        if (definitions_ == Definitions::AllButDebugInfo && store_.isDebugNode(*definition))
          continue;
        const size_t rank = rankOf(id, definition->section, i);
        sections[static_cast<size_t>(definition->section)].emplace_back(rank, printDefinition(id));
      }
    }
    text_ = withSections(std::move(text_), marks_, std::move(sections));
  }

  IrPrinter& printer_;
  IrStore& store_;
  Moment moment_;
  Definitions definitions_;
  Embedded embedded_;

  IrText text_;
  bool joined_ = false;
  LineBuffer out_;
  Origin line_;
  /// What stood before each unit that is being embedded, outermost first. Later lines get spaces.
  struct Indent {
    std::string text;
    bool isForFirstLine = true;
  };
  std::vector<Indent> indents_;
  /// The stored line stood for other lines, or for none, and leaves no text of its own.
  bool lineIsTaken_ = false;
  bool splitLines_ = true;
  uint32_t nesting_ = 0;
  uint64_t spent_ = 0;
  SectionMarks marks_;
  /// By id. Empty when no definitions are wanted.
  std::vector<bool> seen_;
  std::vector<FragmentId> needed_;
  std::unordered_map<FragmentId, size_t> mentionedByFunctions_;

  /// The unit that was asked for as a whole.
  UnitId root_{};
  std::optional<MlirFile> file_;
  bool isWholeFile_ = false;
  bool namedAlias_ = false;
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
  return Job(*this, moment, definitions, embedded).printUnit(unit, false);
}

IrText IrPrinter::printJoined(UnitId unit, Moment moment, Definitions definitions) {
  store_.replayEmbedded(unit, moment);
  return Job(*this, moment, definitions, Embedded::InFull).printUnit(unit, true);
}

IrText IrPrinter::printSome(UnitId unit, Moment moment, std::span<const uint32_t> indexes) {
  return Job(*this, moment, Definitions::Never, Embedded::AsOneLine).printSome(unit, indexes);
}

std::string IrPrinter::definitionOf(std::string_view reference, Moment moment) {
  if (const FragmentId alias = aliases_.find(reference); alias != FragmentId::None)
    return Job(*this, moment, Definitions::Never, Embedded::AsOneLine).printAliasBody(alias);
  const std::vector<FragmentId>& nodes = numbered_[static_cast<size_t>(Section::Metadata)];
  const uint64_t number =
      reference.starts_with('!') ? parseUnsigned(reference.substr(1)).value_or(SIZE_MAX) : SIZE_MAX;
  if (number >= nodes.size() || !store_.definition(nodes[number], moment))
    return {};
  std::string line =
      Job(*this, moment, Definitions::Never, Embedded::AsOneLine).printDefinition(nodes[number]);
  line.erase(0, reference.size() + std::string_view(" = ").size());
  return line;
}

uint32_t IrPrinter::numberOf(Section section, FragmentId id) {
  std::vector<FragmentId>& order = numbered_[static_cast<size_t>(section)];
  const auto [entry, isNew] = numbers_.try_emplace(id, order.size());
  if (isNew)
    order.push_back(id);
  return entry->second;
}

} // namespace passtrace
