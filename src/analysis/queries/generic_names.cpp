#include "analysis/queries/generic_names.h"

#include "analysis/queries/source_files.h"
#include "support/demangle.h"

namespace passtrace {
namespace {

/// Whether the `<` that follows `before` starts a list of arguments. It may also belong to a C++
/// operator, or start Rust's `<T as Trait>` or `<impl Trait for T>`.
bool startsArguments(std::string_view before, std::string_view after) {
  return !before.empty() && !before.ends_with("operator") && !before.ends_with("operator<") &&
         before != "<" && !after.starts_with("impl ");
}

} // namespace

bool hidesTypeArguments(std::string_view symbol) {
  constexpr size_t hashSize = std::string_view("17h0123456789abcdefE").size();
  return symbol.starts_with("_ZN") && symbol.size() > hashSize &&
         symbol.substr(symbol.size() - hashSize).starts_with("17h");
}

std::string withoutTypeArguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const char letter = name[i];
    if (letter == '<' && (depth > 0 || startsArguments(bare, name.substr(i + 1))))
      bare += depth++ == 0 ? "<$>" : "";
    else if (letter == '>' && depth > 0)
      depth -= name[i - 1] != '-' ? 1 : 0;
    else if (depth == 0)
      bare += letter;
  }
  return bare;
}

GenericName genericNameOf(std::string_view symbol) {
  symbol = originalSymbol(symbol);
  std::string name = demangleName(symbol);
  if (hidesTypeArguments(symbol) && !name.starts_with("core::ptr::drop_in_place<"))
    return {std::move(name)};
  std::string definition = withoutTypeArguments(name);
  if (definition == name)
    name.clear();
  return {std::move(definition), std::move(name)};
}

} // namespace passtrace
