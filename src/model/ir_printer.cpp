#include "model/ir_printer.h"

#include "model/assembly_store.h"
#include "model/ir_output.h"
#include "model/local_names.h"
#include "model/sections.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace {
namespace {

using namespace format;

constexpr uint32_t maxNesting = 256;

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
    out_.joinsLines = joined;
    if (!joined)
      out_.text.reserve(store_.linesAt(unit, moment_).size() * 5 / 4);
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
    out_.endEntry();
    if (definitions_ != Definitions::Never)
      placeDefinitions();
    return std::move(out_.text);
  }

  IrText printSome(UnitId unit, std::span<const uint32_t> indexes) && {
    const UnitLines& lines = store_.linesAt(unit, moment_);
    LocalNames locals(lines);
    out_.splitsLines = false;
    out_.text.reserve(indexes.size());
    for (const uint32_t index : indexes)
      appendLine(unit, lines, locals, index);
    return std::move(out_.text);
  }

  std::string printDefinition(FragmentId id) {
    const std::optional<DefinitionRecord> definition = store_.definition(id, moment_);
    std::vector<Argument> arguments;
    auto lastNear = static_cast<uint32_t>(id);
    for (Cursor in(definition->arguments); !in.atEnd();)
      arguments.push_back(readArgument(in, LineId::None, lastNear));
    Filling filling{.arguments = arguments, .number = printer_.numberOf(definition->section, id)};
    out_.splitsLines = false;
    expand(definition->pattern, filling);
    return out_.takeLine();
  }

  std::string printAliasBody(FragmentId alias) && {
    out_.splitsLines = false;
    writeBody("", alias);
    return out_.takeLine();
  }

private:
  void appendUnit(UnitId unit) {
    const UnitLines& lines = store_.linesAt(unit, moment_);
    LocalNames locals(lines);
    for (size_t i = 0; i < lines.size(); ++i)
      if (lines.head(i).pattern != FragmentId::None)
        appendLine(unit, lines, locals, i);
  }

  void appendLine(UnitId unit, const UnitLines& lines, LocalNames& locals, size_t index) {
    const LineHead& head = lines.head(index);
    out_.origin = {unit, head.id, head.role, static_cast<uint32_t>(index)};
    lineIsTaken_ = false;
    Filling filling{lines.arguments(index), &locals, head.id};
    if (store_.process().unit(unit).level == Level::Asm)
      out_.write(AssemblyStore::of(store_).textOf(unit, index));
    else if (head.pattern != FragmentId::None)
      expand(head.pattern, filling);
    if (!lineIsTaken_ || !out_.splitsLines)
      out_.endLine();
  }

  [[noreturn, gnu::noinline]] static void failTooDeep() {
    fail("this IR nests more than {} levels deep", maxNesting);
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
      out_.writeByte(definition->section == Section::Attributes ? '#' : '!');
      out_.writeNumber(printer_.numberOf(definition->section, id));
    }
  }

  void expandBody(std::string_view body, Filling& filling) {
    while (!body.empty()) {
      const size_t plain = out_.writePlainStart(body);
      body.remove_prefix(plain);
      if (body.empty() || plain == sizeof(ByteBlock))
        continue;
      if (body[0] == '\n') {
        out_.splitsLines ? out_.endLine() : out_.writeByte('\n');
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
           (escape == Escape::WhenEmbedded && root_ != UnitId::None && out_.origin.unit != root_);
  }

  void expandEscape(const FragmentPiece& piece, Filling& filling) {
    switch (piece.escape) {
    case Escape::Zero: return out_.writeByte('\0');
    case Escape::Argument: return expandArgument(filling);
    case Escape::Include: return expand(static_cast<FragmentId>(piece.operand), filling);
    case Escape::Mention: return mention(static_cast<FragmentId>(piece.operand));
    case Escape::PadToColumn: return out_.padTo(piece.operand);
    case Escape::OwnName: return writeOwnName(filling);
    case Escape::Embed: return embed(static_cast<UnitId>(piece.operand));
    case Escape::Definitions:
      out_.endEntry();
      if (piece.operand < sectionCount)
        marks_.emplace_back(out_.text.size(), static_cast<Section>(piece.operand));
      lineIsTaken_ = true;
      return;
    case Escape::Hex: return out_.writeHex(piece.bytes);
    case Escape::WholeFile: return beginFile();
    case Escape::Alias: return writeAlias(static_cast<FragmentId>(piece.operand));
    case Escape::Body: return out_.restartLine(bodyPrefix_);
    case Escape::Distinct:
      return out_.writeNumber(distinct_.emplace(piece.operand, distinct_.size()).first->second);
    case Escape::InFile:
    case Escape::WhenEmbedded:
    case Escape::Resource: return;
    }
  }

  void beginFile() {
    if (definitions_ != Definitions::Never && out_.origin.unit == root_ && !file_) {
      file_ = planMlirFile(store_, root_, moment_, MlirScope::File, embedded_ == Embedded::InFull);
      isWholeFile_ = true;
      appendAliases();
    }
    lineIsTaken_ = true;
  }

  void appendAliases() {
    out_.origin.unit = root_;
    for (const FragmentId alias : file_->aliases) {
      writeBody(std::string(file_->nameOf(alias)) + " = ", alias);
      out_.endLine();
    }
  }

  void writeAlias(FragmentId alias) {
    namedAlias_ = true;
    out_.write(file_ ? file_->nameOf(alias) : printer_.aliases_.nameOf(store_, alias));
  }

  void writeBody(std::string prefix, FragmentId definition) {
    bodyPrefix_ = std::move(prefix);
    Filling nothing;
    expand(definition, nothing);
  }

  void appendResources() {
    if (file_->resources.empty())
      return;
    out_.origin = {.unit = root_};
    out_.restartLine();
    out_.write("\n{-#\n  dialect_resources: {");
    std::string_view separator = "\n    ";
    for (const auto& [dialect, entries] : file_->resources) {
      out_.write(std::exchange(separator, ",\n    "));
      out_.write(dialect);
      std::string_view entrySeparator = ": {\n";
      for (const FragmentId entry : entries) {
        out_.write(std::exchange(entrySeparator, ",\n"));
        writeBody("      ", entry);
      }
      out_.write("\n    }");
    }
    out_.write("\n  }\n#-}\n");
  }

  void expandArgument(Filling& filling) {
    if (filling.arguments.empty())
      throw Malformed("a line of IR has too few arguments");
    const Argument argument = filling.arguments.front();
    filling.arguments = filling.arguments.subspan(1);
    if (argument.kind == Argument::Number)
      out_.writeNumber(argument.value);
    else if (argument.kind == Argument::Local)
      writeLocal(filling, static_cast<LineId>(argument.value), true);
    else
      expand(static_cast<FragmentId>(argument.value), filling);
  }

  void writeOwnName(Filling& filling) {
    filling.number ? out_.writeNumber(*filling.number) : writeLocal(filling, filling.line, false);
  }

  void writeLocal(Filling& filling, LineId id, bool withSigil) {
    const LocalNames::Name* local = filling.locals ? filling.locals->find(id) : nullptr;
    if (local == nullptr)
      return out_.write("<badref>");
    if (withSigil)
      out_.writeByte('%');
    if (local->name != FragmentId::None)
      expand(local->name, filling);
    else
      out_.writeNumber(local->number);
  }

  void embed(UnitId unit) {
    const Process& process = store_.process();
    if (static_cast<size_t>(unit) >= process.units.size() || unit == UnitId::None)
      return out_.write("(a unit that was lost)");
    if (embedded_ == Embedded::AsOneLine)
      return out_.write("<" + process.labelAt(unit, moment_) + ">");
    if (!store_.keptAt(unit, moment_)) {
      out_.write(process.unit(unit).level == Level::Llvm ? "; " : "// ");
      return out_.write(process.labelAt(unit, moment_) + ": its IR was not kept");
    }
    out_.indented([&] { appendUnit(unit); });
    lineIsTaken_ = true;
  }

  void mention(FragmentId id) {
    need(id);
    if (!seen_.empty() && store_.process().unit(out_.origin.unit).kind == "function")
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
                {out_.text.size(), Section::Attributes},
                {out_.text.size(), Section::Metadata}};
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
    out_.text = withSections(std::move(out_.text), marks_, std::move(sections));
  }

  IrPrinter& printer_;
  IrStore& store_;
  Moment moment_;
  Definitions definitions_;
  Embedded embedded_;

  IrOutput out_;
  /// The stored line stood for other lines, or for none, and leaves no text of its own.
  bool lineIsTaken_ = false;
  uint32_t nesting_ = 0;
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
