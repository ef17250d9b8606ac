// Fragments are rewritten and keep their ids, so versions, and each line's identity, stay as they
// are. A fragment does not say what language it is in: that comes from the units that reach it.

#include "export/anonymize/lanes.h"
#include "format/code_records.h"
#include "format/ir_text.h"
#include "ir/characters.h"
#include "support/text.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace passtrace::anonymize {
namespace {

using namespace format;

/// Calls `visit` with the fragments among `count` arguments, and writes the arguments out again.
/// Of the numbers at the places in `fractions` it keeps two digits.
template <typename Visit>
void copyArguments(Cursor& in, uint64_t count, uint32_t& lastNear, std::string& out, Visit visit,
                   std::span<const uint64_t> fractions = {}) {
  for (uint64_t i = 0; i < count && !in.atEnd(); ++i) {
    uint32_t writtenNear = lastNear;
    Argument argument = readArgument(in, LineId::None, lastNear);
    if (argument.kind == Argument::Number && std::ranges::binary_search(fractions, i))
      while (argument.value >= 100)
        argument.value /= 10;
    appendArguments(out, {&argument, 1}, LineId::None, writtenNear);
    if (argument.kind == Argument::Fragment || argument.kind == Argument::NearFragment)
      visit(argument.value);
  }
}

bool endsWithDecimalPoint(std::string_view text) {
  static constexpr ir::CharacterSet inName = ir::identifierCharacters.with("%");
  if (text.size() < 2 || !text.ends_with('.'))
    return false;
  const size_t lead = text.find_last_not_of("0123456789", text.size() - 2);
  return lead != text.size() - 2 && !inName.isAt(text, lead);
}

class IrCopy {
public:
  IrCopy(const Process& process, LaneCopy& lane) : process_(process), lane_(lane) {}

  void run(const LaneContent& content) {
    for (const StreamChunks& stream : content.streams)
      index(stream);
    spreadLanguages();
    uint32_t current = 0;
    lane_.copyAll(content, LaneCopy::AtGap::Stop, [&](uint32_t stream, const RawRecord& record) {
      if (std::exchange(current, stream) != stream)
        id_ = 0;
      return copy(record);
    });
  }

private:
  struct Entry {
    /// The fragments and definitions that its text needs.
    std::vector<uint32_t> uses;
    std::optional<Level> language;
    /// Some line is named by it.
    bool isName = false;
    /// A function's or file's name, which machine IR prints with no sigil and no quotes.
    bool isBare = false;
    /// Which of its arguments are the digits after a decimal point. Version 0.1.0 stored them so.
    std::vector<uint64_t> fractions;
  };

  void index(const StreamChunks& stream) {
    id_ = 0;
    for (const Chunk& chunk : stream.chunks) {
      if (chunk.afterGap)
        return;
      try {
        RecordReader reader(chunk.records);
        for (RawRecord record; reader.next(record);)
          index(record);
      } catch (const Malformed&) {
        return; // Copying stops at the same place, and says so.
      }
    }
  }

  void index(const RawRecord& record) {
    if (record.is<FragmentRecord>()) {
      const auto fragment = record.as<FragmentRecord>();
      Entry& entry = entries_[id_ += fragment.idDelta];
      uint64_t arguments = 0;
      for (Cursor in(fragment.body); !in.atEnd();) {
        const FragmentPiece piece = readPiece(in);
        lane_.context().constants.keepSizesIn(piece.text);
        if (piece.hasEscape && piece.escape == Escape::Argument) {
          if (endsWithDecimalPoint(piece.text))
            entry.fractions.push_back(arguments);
          ++arguments;
        }
        if (!piece.hasEscape || !namesFragment(piece.escape))
          continue;
        entry.uses.push_back(piece.operand);
        const std::string_view next = Cursor(in).until('\0');
        if (piece.text.ends_with("for function ") ||
            (piece.text.empty() && next.size() > 1 && next[0] == ':' && isDigit(next[1])))
          entries_[piece.operand].isBare = true;
      }
    } else if (record.is<DefinitionRecord>()) {
      const auto definition = record.as<DefinitionRecord>();
      Entry& entry = entries_[id_ += definition.idDelta];
      entry.uses.push_back(static_cast<uint32_t>(definition.pattern));
      argumentsOf(definition, [&](uint32_t id) { entry.uses.push_back(id); });
    } else if (record.is<VersionRecord>()) {
      const auto version = record.as<VersionRecord>();
      const bool known = static_cast<size_t>(version.unit) < process_.units.size();
      const Level language = known ? process_.unit(version.unit).level : Level::Other;
      editsOf(version, [&](uint32_t id) { reach(id, language); });
    }
  }

  void reach(uint32_t id, Level language) {
    Entry& entry = entries_[id];
    if (!entry.language) {
      entry.language = language;
      reached_.push_back(id);
    }
  }

  void spreadLanguages() {
    while (!reached_.empty()) {
      const Entry& entry = entries_[reached_.back()];
      reached_.pop_back();
      for (const uint32_t id : entry.uses)
        reach(id, *entry.language);
    }
  }

  /// Numbers are read and written again, so that no other bytes can pass as such.
  template <typename Visit>
  std::string argumentsOf(const DefinitionRecord& definition, Visit visit) {
    std::string out;
    Cursor in(definition.arguments);
    uint32_t lastNear = id_;
    copyArguments(in, UINT64_MAX, lastNear, out, visit);
    return out;
  }

  template <typename Visit> std::string editsOf(const VersionRecord& version, Visit visit) {
    constexpr uint64_t namedFlag = 2;
    std::string out;
    Cursor in(version.edits);
    const auto copyNumber = [&] {
      const uint64_t number = in.varint();
      appendVarint(out, number);
      return number;
    };
    for (uint32_t lastNear = 0; !in.atEnd();) {
      const uint64_t edit = copyNumber();
      if ((edit & 1) == 0) {
        copyNumber();
        continue;
      }
      for (uint64_t lines = edit >> 1; lines > 0; --lines) {
        copyNumber();
        if ((copyNumber() & namedFlag) != 0)
          entries_[copyNumber()].isName = true;
        const uint32_t pattern = copyNumber();
        visit(pattern);
        copyArguments(in, copyNumber(), lastNear, out, visit, entries_[pattern].fractions);
      }
    }
    return out;
  }

  bool copy(const RawRecord& raw) {
    if (raw.is<ObjectRecord>()) {
      lane_.noteLeftOut("the machine code of an object, and so its assembly");
      return true;
    }
    const auto ignore = [](uint32_t /*id*/) {};
    return lane_.copy<FragmentRecord>(raw, [&](FragmentRecord& fragment) {
      id_ += fragment.idDelta;
      lane_.set(fragment.body, scrub(fragment.body, entries_[id_]));
    }) || lane_.copy<DefinitionRecord>(raw, [&](DefinitionRecord& definition) {
      id_ += definition.idDelta;
      lane_.set(definition.arguments, argumentsOf(definition, ignore));
    }) || lane_.copy<VersionRecord>(raw, [&](VersionRecord& version) {
      lane_.set(version.edits, editsOf(version, ignore));
    });
  }

  std::string scrubText(std::string_view text, const Entry& entry) {
    const Context context = lane_.context();
    if (entry.isBare)
      return context.rename(text);
    if (!entry.language)
      return scrubLlvmName(text, context);
    switch (*entry.language) {
    case Level::Llvm: return scrubLlvm(text, context);
    case Level::Mir: return scrubMir(text, context);
    case Level::Mlir: return scrubMlir(text, context);
    case Level::Halide: return scrubHalideStatement(text, context);
    default: break;
    }
    lane_.noteLeftOut("the text of IR in a language that this version does not know");
    std::string safe;
    for (const std::string_view part : split(text, '\0'))
      (safe += context.rename.whole(part)) += '\0';
    return safe.substr(0, safe.size() - 1);
  }

  std::string scrub(std::string_view body, const Entry& entry) {
    if (!entry.language && !entry.isName)
      return {};
    std::string text;
    std::vector<FragmentPiece> escapes;
    for (Cursor in(body); !in.atEnd();) {
      const FragmentPiece piece = readPiece(in);
      text += piece.text;
      if (piece.hasEscape && piece.escape > Escape::Distinct) {
        lane_.noteLeftOut("an escape in IR that this version does not know");
      } else if (piece.hasEscape) {
        text += '\0';
        escapes.push_back(piece);
      }
    }
    const std::string safe = scrubText(text, entry);
    const std::vector<std::string_view> parts = split(safe, '\0');
    FragmentBuilder builder;
    for (size_t i = 0; i < std::max(parts.size(), escapes.size()); ++i) {
      builder.text(i < parts.size() ? parts[i] : "");
      if (i < escapes.size())
        append(builder, escapes[i]);
    }
    return std::string(builder.body());
  }

  static void append(FragmentBuilder& builder, const FragmentPiece& piece) {
    switch (piece.escape) {
    case Escape::Zero: builder.text("\0"sv); break;
    case Escape::Argument: builder.argument(); break;
    case Escape::OwnName: builder.ownName(); break;
    case Escape::Hex: builder.hex(std::string(piece.bytes.size(), '\0')); break;
    default: builder.escape(piece.escape, piece.operand);
    }
  }

  const Process& process_;
  LaneCopy& lane_;
  std::unordered_map<uint32_t, Entry> entries_;
  std::vector<uint32_t> reached_;
  uint32_t id_ = 0;
};

} // namespace

void copyIr(const LaneContent& content, const Process& process, LaneCopy& lane) {
  IrCopy(process, lane).run(content);
}

} // namespace passtrace::anonymize
