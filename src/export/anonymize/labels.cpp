#include "export/anonymize/labels.h"

#include "export/anonymize/rewriter.h"
#include "format/decision_records.h"
#include "format/folds.h"
#include "ir/characters.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::anonymize {
namespace {

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return (letter & 0x80) == 0; });
}

bool isWordless(std::string_view text) {
  return isAscii(text) && std::ranges::none_of(text, [](char letter) {
           return isWordCharacter(letter) && !isDigit(letter);
         });
}

bool isCompilerString(std::string_view text, const Vocabulary& vocabulary) {
  return vocabulary.hasEnding(WordSource::Llvm, text) ||
         vocabulary.hasEnding(WordSource::Mlir, text);
}

bool isPublicToken(std::string_view token, const Vocabulary& vocabulary) {
  if (token.starts_with("no-"))
    token.remove_prefix(3);
  return Vocabulary::isTrivial(token) || vocabulary.isLiteral(token) ||
         vocabulary.has(WordSource::Words, token) ||
         (token.find_first_of("-.") != std::string_view::npos &&
          isCompilerString(token, vocabulary));
}

template <typename Keeps>
std::string scrubTokens(std::string_view text, Renamer& rename, Keeps keeps) {
  static constexpr ir::CharacterSet nameCharacters = ir::wordCharacters.with("-.");
  static constexpr ir::CharacterSet valueCharacters = nameCharacters.with("/");
  // This is no IR, but its strings are quoted in the same way.
  Rewriter in(text, Level::Halide);
  while (!in.atEnd()) {
    const std::string_view before = in.before();
    if (in.rest().starts_with('"')) {
      in.emitString(rename(unescape(ir::contentOf(in.next().text))), {});
    } else if (isWordCharacter(in.rest()[0])) {
      const std::string_view token =
          in.take((before.ends_with('=') ? valueCharacters : nameCharacters).skip(in.rest(), 0));
      in.emit(keeps(token, before) ? std::string(token) : rename(token));
    } else {
      in.copyOther({ir::TokenKind::Punctuation, in.take(1)});
    }
  }
  return in.finish();
}

/// A sentence that a pass put together from its own strings.
bool isSentence(std::string_view text, const Vocabulary& vocabulary) {
  bool known = isAscii(text) && !contains(text, "::") && !contains(text, "/");
  size_t words = 0;
  forEachRun(text, isWordCharacter, [&](std::string_view word) {
    known &= Vocabulary::isTrivial(word) || vocabulary.has(WordSource::Words, word);
    ++words;
  });
  return known && words >= 3 && contains(text, " ");
}

} // namespace

std::string keepIfOwn(std::string_view text, Context context) {
  return context.vocabulary.has(WordSource::Own, text) || context.vocabulary.isKept(text)
             ? std::string(text)
             : context.rename.whole(text);
}

std::string keepIfLiteral(std::string_view text, Context context) {
  return context.vocabulary.isLiteral(text) ? std::string(text) : context.rename.whole(text);
}

std::string scrubClassName(std::string_view name, Context context) {
  const Vocabulary& vocabulary = context.vocabulary;
  if (vocabulary.isLiteral(name) || (contains(name, " ") && isCompilerString(name, vocabulary)))
    return std::string(name);
  if (name.starts_with(format::foldPrefix))
    return std::string(format::foldPrefix) +
           scrubOperationName(name.substr(format::foldPrefix.size()), context);
  // Public words can spell a private phrase.
  if (contains(name, " ") && name.find_first_of("<:(") == std::string_view::npos)
    return context.rename.whole(name);
  return scrubTokens(name, context.rename, [&](std::string_view token, std::string_view) {
    return isPublicToken(token, vocabulary);
  });
}

std::string scrubPassName(std::string_view name, Level level, Context context) {
  if (level == Level::Halide && isHalidePassName(name))
    return std::string(name);
  // These levels' passes are the user's own markers.
  if (level == Level::Gpu || level == Level::Other)
    return keepIfOwn(name, context);
  return scrubClassName(name, context);
}

std::string scrubPipelineText(std::string_view text, Context context) {
  return scrubTokens(text, context.rename, [&](std::string_view token, std::string_view before) {
    // An option's value may be a symbol that happens to be a public word too.
    return isWordless(token) || (isPublicToken(token, context.vocabulary) &&
                                 !(before.ends_with('=') && context.rename.knows(token)));
  });
}

std::string scrubUnitName(std::string_view name, const format::UnitRecord& unit, Context context) {
  if ((unit.flags & format::UnitRecord::Symbol) != 0)
    return scrubSymbol(name, context);
  if ((unit.flags & format::UnitRecord::File) != 0)
    return context.rename(name);
  if (unit.kind != "loop" && unit.kind != "scc" && unit.level != Level::Gpu)
    return context.rename(name);
  // `%for.cond at line 7`, `(f, g and 2 more)`, `wave 3`.
  Rewriter in(name, Level::Other);
  while (!in.atEnd()) {
    if (contains(" ,()%#\0"sv, in.rest().substr(0, 1))) {
      in.emit(in.take(1));
    } else if (!in.before().ends_with(' ') || in.before().ends_with(", ") ||
               !(in.copyIf("at line ") || in.copyIf("and ") || in.copyIf("more)"))) {
      const std::string_view part = in.takeUntil(" ,()");
      in.emit(isWordless(part) ? std::string(part) : scrubSymbol(part, context));
    }
  }
  return in.finish();
}

std::string scrubTool(std::string_view tool, Context context) {
  constexpr std::string_view tools =
      " clang clang++ flang opt llc lld ld ld.lld llvm-lto mlir-opt rustc halide python "
      "iree-compile "
      "iree-opt triton triton-opt tensorflow tf-opt llvm mlir gpu passtrace ";
  return isListed(tools, tool.substr(0, tool.find_last_not_of("0123456789.-") + 1)) ||
                 context.vocabulary.isKept(tool)
             ? std::string(tool)
             : context.rename.whole(tool);
}

std::string scrubCommandArgument(std::string_view argument, Context context) {
  const size_t dashes = std::min(argument.find_first_not_of('-'), argument.size());
  if (dashes == 0)
    return context.rename(argument);
  const std::string_view flag = argument.substr(0, argument.find('='));
  const std::string_view name = flag.substr(dashes);
  // A macro or a folder follows these letters directly.
  const bool isJoined = dashes == 1 && name.size() > 1 && contains("DUILl", name.substr(0, 1));
  if (isJoined || !(Vocabulary::isTrivial(name) || context.vocabulary.isLiteral(name) ||
                    context.vocabulary.isLiteral(flag)))
    return std::string(dashes, '-') + context.rename.whole(argument.substr(dashes));
  return std::string(flag) +
         (flag == argument ? "" : "=" + context.rename(argument.substr(flag.size() + 1)));
}

bool isCompilerVersion(std::string_view text) {
  return std::ranges::all_of(split(text, ' '), [](std::string_view word) {
    return isListed(" LLVM MLIR Halide IREE Triton TensorFlow clang ", word) ||
           word.find_first_not_of("0123456789.") == std::string_view::npos;
  });
}

std::string scrubTarget(std::string_view target, Context context) {
  constexpr std::string_view halideFeatures =
      " no_runtime no_asserts no_bounds_query jit user_context sse41 avx512_skylake "
      "avx512_cannonlake avx512_sapphirerapids avx512_zen4 c_plus_plus_name_mangling strict_float "
      "large_buffers profile osx hvx arm_dot_prod arm_fp16 ";
  std::string safe;
  for (const std::string_view part : split(target, '-'))
    safe += (isListed(halideFeatures, part) || isPublicTarget(part, context.vocabulary)
                 ? std::string(part)
                 : context.rename.whole(part)) +
            "-";
  return safe.substr(0, safe.size() - 1);
}

std::string scrubRemarkArgument(std::string_view key, std::string_view value, bool trusted,
                                Context context) {
  const Vocabulary& vocabulary = context.vocabulary;
  if (key == format::argument_key::operation)
    return scrubOperationName(value, context);
  if (key == "Type")
    return scrubLlvm(value, context);
  if (ir::Lexer lexer(value, Level::Llvm);
      !lexer.atEnd() && lexer.next().kind == ir::TokenKind::Number && lexer.atEnd())
    return context.constants.replaceIfConstant(value);
  const bool isOneName = std::ranges::all_of(
      value, [](char letter) { return isWordCharacter(letter) || letter == '.' || letter == '$'; });
  // These hold an opcode, or the name of a variable or function.
  const bool isOpcode = isListed(" Call Inst InfavorOfValue ClobberedBy OtherAccess ", key) &&
                        !context.rename.knows(value) && vocabulary.has(WordSource::Words, value);
  if (isWordless(value) || isListed(" true false ", value) || (trusted && isOpcode) ||
      (!isOneName &&
       (vocabulary.has(WordSource::Own, value) ||
        (trusted && (isCompilerString(value, vocabulary) || isSentence(value, vocabulary))))))
    return std::string(value);
  return scrubSymbol(value, context);
}

} // namespace passtrace::anonymize
