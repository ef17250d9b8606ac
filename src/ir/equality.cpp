// IR is brought to a normal form: what is ignored is left out, what may be renamed is numbered in
// order of first use, and the definitions that were used follow in that order. Numbering keeps
// cycles and `distinct` nodes apart, where hashing each node's content would not.

#include "ir/equality.h"

#include "format/checksum.h"
#include "ir/characters.h"
#include "ir/debug_info.h"
#include "ir/line_shape.h"
#include "ir/lines.h"
#include "support/key_numbers.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace passtrace::ir {
namespace {

/// Past these, an MLIR alias is treated as a reference, since sharing can make its text
/// exponential.
constexpr size_t maxAliasDepth = 64;
constexpr size_t aliasBytesPerLine = 4096;
constexpr size_t aliasBytesAtFirst = 65536;

enum class Audience : uint8_t { Hash, Reader };

bool isClangType(std::string_view name) {
  name.remove_prefix(name.starts_with("%\"") ? 2 : 1);
  return name.starts_with("struct.") || name.starts_with("class.") || name.starts_with("union.");
}

uint64_t hexAt(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return value;
}

class Normalizer {
public:
  Normalizer(Level level, Equality equality, Definitions& definitions, Audience audience)
      : level_(level), definitions_(definitions), isForHash_(audience == Audience::Hash),
        ignoresNames_(equality != Equality::UpToNumbering),
        ignoresDebugInfo_(equality == Equality::UpToNamesAndDebugInfo),
        numbersNames_(isForHash_ && (ignoresNames_ || level == Level::Mlir)) {}

  void addCode(std::string_view text) {
    out_.reserve(text.size());
    if (level_ == Level::Asm)
      for (const std::string_view line : splitLines(text))
        offsets_.push_back(hexAt(trim(line)));
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      aliasBudget_ += aliasBytesPerLine;
      if (counts(line))
        addLine(ignoresDebugInfo_ ? withoutDebugInfo(line, level_, buffer_) : line);
    }
  }

  void addDefinitions() {
    // NOLINTNEXTLINE(modernize-loop-convert): a definition makes others wanted.
    for (size_t i = 0; i < wanted_.size(); ++i) {
      const Definition definition = wanted_[i];
      lineStart_ = out_.size();
      out_ += level_ != Level::Mlir && definition.reference[0] == '#' ? "attributes " : "";
      addTokens(definition.reference);
      out_ += " = ";
      // An alias scope refers to itself, and may be named after a value.
      dropsStrings_ = ignoresNames_ && refersToItselfFirst(definition);
      addTokens(definition.body);
      out_ += '\n';
    }
  }

  std::string& text() { return out_; }
  bool lacksDefinitions() const { return lacksDefinitions_; }

private:
  static constexpr uint32_t dropped = UINT32_MAX;

  bool counts(std::string_view line) const {
    if ((ignoresDebugInfo_ && isDebugLine(line, level_)) ||
        (ignoresNames_ &&
         (line.starts_with("source_filename = ") || line.starts_with("!llvm.ident = "))))
      return false;
    return level_ == Level::Hlo || !parseDefinition(line, level_);
  }

  void addLine(std::string_view line) {
    if (level_ == Level::Mir)
      line = withoutSlotIndex(line);
    // An entry block has a label only where values keep their names.
    const bool isEntry = std::exchange(followsDefine_, line.starts_with("define "));
    if (isEntry && ignoresNames_ && level_ == Level::Llvm && !labelOf(line, level_).empty())
      return;
    const size_t indent = blanks.skip(line, 0);
    if (isForHash_ && level_ == Level::Mlir)
      line = out_.empty() ? withoutDialect(line.substr(indent)) : line.substr(indent);
    lineStart_ = out_.size();
    addTokens(line);
    while (out_.size() > lineStart_ && blanks.has(out_.back()))
      out_.pop_back();
    if (line.starts_with('!') && out_.ends_with(" = !{}"))
      out_.resize(lineStart_);
    if (out_.size() > lineStart_)
      out_ += '\n';
  }

  /// Whether an operation's name has its dialect depends on its parent.
  static std::string_view withoutDialect(std::string_view line) {
    const size_t end = wordCharacters.skip(line, 0);
    return line.substr(end).starts_with('.') ? line.substr(end + 1) : line;
  }

  void addTokens(std::string_view text) {
    for (Lexer lexer(text, level_); out_ += lexer.skipPlain(), !lexer.atEnd();)
      addToken(lexer.next(), lexer);
  }

  void addToken(const Token& token, Lexer& lexer) {
    switch (token.kind) {
    case TokenKind::Comment: return addComment(token);
    case TokenKind::Value: return addValue(token);
    case TokenKind::Block:
    case TokenKind::MachineObject: return addBlockOrObject(token, lexer);
    case TokenKind::IrReference: return addName(token.text);
    case TokenKind::SlotIndex:
      if (isForHash_ && level_ == Level::Asm)
        return;
      break;
    case TokenKind::Distinct:
      out_ += "distinct[";
      addNumber(distinct_.add(format::hashBytes(token.text)));
      out_ += ']';
      return;
    case TokenKind::Metadata:
    case TokenKind::Attribute:
      if (level_ == Level::Mlir)
        return addAlias(token, lexer);
      if (isNumbered(token))
        return addReference(token.text, lexer);
      break;
    case TokenKind::String:
      if (dropsStrings_ && out_.ends_with(", !"))
        return out_.resize(out_.size() - 3);
      break;
    default: break;
    }
    out_ += token.text;
  }

  /// Without definitions, these two comments are all that a text shows of attributes and locations.
  void addComment(const Token& comment) {
    if (comment.text.starts_with("; Function Attrs:") ||
        (level_ == Level::Mir && contains(currentLine(), " debug-location !")))
      out_ += comment.text;
  }

  void addValue(const Token& value) {
    if (level_ == Level::Llvm && ignoresNames_ && !isNumbered(value))
      noteIfType(value.text);
    addName(value.text);
  }

  void noteIfType(std::string_view name) {
    const size_t known = maybeTypes_.size();
    if (maybeTypes_.add(format::hashBytes(name)) < known)
      return;
    if (const std::optional<std::string_view> body = definitions_.find(name)) {
      wanted_.push_back({keepCopy(name), *body});
    } else if (isClangType(name)) {
      // Its name is then all that there is to go by, but for a number that keeps it unique.
      lacksDefinitions_ = true;
      if (isForHash_)
        wanted_.push_back(
            {keepCopy(name), keepCopy(name.substr(1, name.find_last_not_of("\".0123456789")))});
    }
  }

  void addBlockOrObject(const Token& token, Lexer& lexer) {
    std::string_view name = token.text;
    if (level_ == Level::Asm && isForHash_)
      return addNumber(lineAtTarget(name));
    if (level_ == Level::Mir && ignoresNames_) {
      name.remove_suffix(irNameSuffix(token).size());
      if (name.starts_with("bb."))
        return addMachineLabel(name, lexer);
    }
    if (token.kind == TokenKind::Block)
      addName(name);
    else
      out_ += name;
  }

  /// Assembly has no labels, so the target `<+0x30>` goes by the number of its line.
  uint32_t lineAtTarget(std::string_view target) const {
    const uint64_t offset = offsets_.front() + hexAt(target.substr(target.find('x') + 1));
    return std::ranges::lower_bound(offsets_, offset) - offsets_.begin();
  }

  /// A block that came from one with no name says so first in its brackets.
  void addMachineLabel(std::string_view name, Lexer& lexer) {
    addName(name);
    if (!lexer.rest().starts_with(" (%ir-block."))
      return;
    lexer.takeIf(" (");
    lexer.next();
    if (!lexer.takeIf(")") && lexer.takeIf(", "))
      out_ += " (";
  }

  void addName(std::string_view name) {
    if (!numbersNames_) {
      out_ += name;
      return;
    }
    const uint32_t number = names_.add(hashName(name));
    out_ += '%';
    addNumber(number);
  }

  void addNumber(uint32_t number) {
    std::array<char, 10> text{};
    out_.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr - text.data());
  }

  void addReference(std::string_view reference, Lexer& lexer) {
    const uint32_t index = references_.add(format::hashBytes(reference));
    if (index == numbers_.size())
      numbers_.push_back(numberNewReference(reference));
    if (numbers_[index] == dropped)
      return dropOperand(lexer);
    out_ += reference[0];
    out_ += level_ == Level::Mlir ? "alias" : "";
    addNumber(numbers_[index]);
  }

  uint32_t numberNewReference(std::string_view reference) {
    const std::optional<std::string_view> body = definitions_.find(reference);
    if (body && ignoresDebugInfo_ && level_ != Level::Mlir &&
        holdsOnlyDebugInfo({reference, *body}))
      return dropped;
    if (body && !(ignoresNames_ && isDebugNode(*body) && !contains(*body, "!DILocation(")))
      wanted_.push_back({keepCopy(reference), *body});
    lacksDefinitions_ |= !body;
    return (reference[0] == '#' ? attributeCount_ : metadataCount_)++;
  }

  static bool refersToItselfFirst(const Definition& node) {
    Lexer lexer(node.body, Level::Llvm);
    return lexer.takeIf("distinct !{") && !lexer.atEnd() && lexer.next().text == node.reference;
  }

  /// With `-g`, a loop that has no properties gets a node for its locations.
  bool holdsOnlyDebugInfo(const Definition& node) {
    if (!refersToItselfFirst(node))
      return isDebugNode(node.body);
    size_t locations = 0;
    for (Lexer lexer(node.body, level_); lexer.skipPlain(), !lexer.atEnd();) {
      const Token operand = lexer.next();
      if (operand.isPlain() || operand.text == node.reference)
        continue;
      if (!isDebugNode(definitions_.find(operand.text).value_or("")))
        return false;
      ++locations;
    }
    return locations != 0;
  }

  /// Takes back what led up to a reference: the name of its attachment, and a comma.
  void dropOperand(Lexer& lexer) {
    std::string_view line = currentLine();
    if (line.ends_with(' ') && !line.ends_with(", "))
      if (const size_t name = line.rfind(' ', line.size() - 2) + 1;
          line.substr(name).starts_with('!'))
        line = line.substr(0, name);
    if (line.ends_with(", "))
      line.remove_suffix(2);
    else if (line.ends_with(' '))
      line.remove_suffix(1);
    else
      lexer.takeIf(", ");
    out_.resize(lineStart_ + line.size());
  }

  void addAlias(const Token& token, Lexer& lexer) {
    if (contains(token.text, ".") || lexer.rest().starts_with('<')) {
      out_ += token.text;
      return;
    }
    std::string_view body = definitions_.find(token.text).value_or("");
    if (body.empty() || aliasDepth_ == maxAliasDepth || body.size() > aliasBudget_)
      return addReference(token.text, lexer);
    aliasBudget_ -= body.size();
    // A location inside another has no `loc(...)` of its own.
    if (body.starts_with("loc(") && body.ends_with(')') && !out_.ends_with("= "))
      body = body.substr(4, body.size() - 5);
    ++aliasDepth_;
    addTokens(body);
    --aliasDepth_;
  }

  std::string_view currentLine() const { return std::string_view(out_).substr(lineStart_); }
  /// The text that a name was found in may be `buffer_`.
  std::string_view keepCopy(std::string_view name) { return keptNames_.emplace_back(name); }

  Level level_;
  Definitions& definitions_;
  bool isForHash_;
  bool ignoresNames_;
  bool ignoresDebugInfo_;
  bool numbersNames_;

  std::string out_;
  std::string buffer_;
  size_t lineStart_ = 0;
  bool followsDefine_ = false;
  bool dropsStrings_ = false;
  bool lacksDefinitions_ = false;
  size_t aliasDepth_ = 0;
  size_t aliasBudget_ = aliasBytesAtFirst;

  /// Of each line of assembly.
  std::vector<uint64_t> offsets_;
  KeyNumbers names_;
  KeyNumbers maybeTypes_;
  KeyNumbers distinct_;
  KeyNumbers references_;
  /// By index in `references_`.
  std::vector<uint32_t> numbers_;
  uint32_t metadataCount_ = 0;
  uint32_t attributeCount_ = 0;
  std::vector<Definition> wanted_;
  std::deque<std::string> keptNames_;
};

} // namespace

std::string_view whatIsIgnored(Equality equality) {
  switch (equality) {
  case Equality::UpToNumbering: return "numbering";
  case Equality::UpToNames: return "names, numbering and debug types and scopes";
  default: return "names, numbering and debug information";
  }
}

Fingerprint fingerprintOf(std::string_view text, Level level, Equality equality,
                          Definitions& definitions) {
  Normalizer normalizer(level, equality, definitions, Audience::Hash);
  normalizer.addCode(text);
  const uint64_t code = format::hashBytes(normalizer.text());
  normalizer.text().clear();
  normalizer.addDefinitions();
  return {code, format::hashBytes(normalizer.text()), normalizer.lacksDefinitions()};
}

uint64_t hashIr(std::string_view text, Level level, Equality equality, Definitions& definitions) {
  const Fingerprint fingerprint = fingerprintOf(text, level, equality, definitions);
  return mixHash(fingerprint.code, fingerprint.definitions);
}

uint64_t hashIr(std::string_view text, Level level, Equality equality) {
  Definitions none;
  return hashIr(text, level, equality, none);
}

std::string normalizeForComparison(std::string_view text, Level level, Equality equality,
                                   Definitions& definitions) {
  Normalizer normalizer(level, equality, definitions, Audience::Reader);
  normalizer.addCode(text);
  normalizer.addDefinitions();
  return std::move(normalizer.text());
}

} // namespace passtrace::ir
