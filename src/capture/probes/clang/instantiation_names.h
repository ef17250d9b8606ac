#pragma once

// All inline: clang's headers are slow to compile, so the probe is one translation unit.

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include <string>
#include <unordered_map>

namespace passtrace::clang_probe {

/// Spells out instantiations, such as `std::vector<int>::push_back`. Clang's own printer takes
/// exponential time on a type like `pair<T, T>` nested in itself. This one remembers each name and
/// cuts long argument lists, so a name costs about the same whatever it stands for.
class InstantiationNames {
public:
  explicit InstantiationNames(const clang::LangOptions& language) : policy_(language) {}

  const std::string& of(const clang::NamedDecl& decl) {
    if (const auto known = names_.find(&decl); known != names_.end())
      return known->second;
    std::string name = scopeOf(decl);
    appendOwnName(name, decl);
    if (const clang::TemplateArgumentList* list = argumentsOf(decl)) {
      std::string arguments;
      appendArguments(arguments, list->asArray());
      if (arguments.size() > maxArgumentsLength)
        arguments.replace(maxArgumentsLength, std::string::npos, "...");
      name.append("<").append(arguments).append(">");
    }
    return names_[&decl] = std::move(name);
  }

private:
  static constexpr size_t maxArgumentsLength = 200;
  static constexpr unsigned maxTypeDepth = 16;

  static const clang::TemplateArgumentList* argumentsOf(const clang::NamedDecl& decl) {
    if (const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(&decl))
      return &record->getTemplateArgs();
    if (const auto* variable = dyn_cast<clang::VarTemplateSpecializationDecl>(&decl))
      return &variable->getTemplateArgs();
    const auto* function = dyn_cast<clang::FunctionDecl>(&decl);
    return function != nullptr ? function->getTemplateSpecializationArgs() : nullptr;
  }

  std::string scopeOf(const clang::NamedDecl& decl) {
    for (const clang::DeclContext* scope = decl.getDeclContext(); scope; scope = scope->getParent())
      if (const auto* named = dyn_cast<clang::NamedDecl>(scope);
          named != nullptr && !scope->isInlineNamespace())
        return of(*named) + "::";
    return {};
  }

  void appendOwnName(std::string& text, const clang::NamedDecl& decl) {
    const auto* record = dyn_cast<clang::CXXRecordDecl>(&decl);
    if (const clang::IdentifierInfo* identifier = decl.getIdentifier()) {
      text += identifier->getName();
    } else if (const auto* pattern = dyn_cast<clang::FunctionTemplateDecl>(&decl)) {
      appendOwnName(text, *pattern->getTemplatedDecl());
    } else if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(decl)) {
      text += isa<clang::CXXDestructorDecl>(decl) ? "~" : "";
      appendOwnName(text, *cast<clang::NamedDecl>(decl.getDeclContext()));
    } else if (const auto* conversion = dyn_cast<clang::CXXConversionDecl>(&decl)) {
      text += "operator ";
      appendType(text, conversion->getConversionType());
    } else if (isa<clang::FunctionDecl>(decl)) {
      text += decl.getNameAsString();
    } else {
      text += record != nullptr && record->isLambda() ? "(lambda)" : "(anonymous)";
    }
  }

  void appendArguments(std::string& text, llvm::ArrayRef<clang::TemplateArgument> arguments) {
    while (!arguments.empty() && arguments.back().getIsDefaulted())
      arguments = arguments.drop_back();
    for (const clang::TemplateArgument& argument : arguments) {
      if (text.size() > maxArgumentsLength)
        return;
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        appendArguments(text, argument.pack_elements());
        continue;
      }
      text += text.empty() ? "" : ", ";
      appendArgument(text, argument);
    }
  }

  void appendArgument(std::string& text, const clang::TemplateArgument& argument) {
    const clang::NamedDecl* named = nullptr;
    switch (argument.getKind()) {
    case clang::TemplateArgument::Type: return appendType(text, argument.getAsType());
    case clang::TemplateArgument::Integral:
      if (argument.getIntegralType()->isBooleanType())
        text += argument.getAsIntegral().getBoolValue() ? "true" : "false";
      else
        text += llvm::toString(argument.getAsIntegral(), 10);
      return;
    case clang::TemplateArgument::NullPtr: text += "nullptr"; return;
    case clang::TemplateArgument::Declaration: named = argument.getAsDecl(); break;
    case clang::TemplateArgument::Template:
      named = argument.getAsTemplate().getAsTemplateDecl();
      break;
    default: break;
    }
    ++depth_;
    text += named != nullptr && depth_ < maxTypeDepth ? of(*named) : "...";
    --depth_;
  }

  void appendType(std::string& text, clang::QualType written) {
    const clang::QualType type = written.getCanonicalType();
    const bool isPointer = isa<clang::PointerType>(type);
    text += type.isLocalConstQualified() && !isPointer ? "const " : "";
    if (++depth_ < maxTypeDepth && text.size() <= maxArgumentsLength)
      appendUnqualified(text, *type);
    else
      text += "...";
    --depth_;
    text += type.isLocalConstQualified() && isPointer ? "const" : "";
  }

  void appendUnqualified(std::string& text, const clang::Type& type) {
    if (const auto* tag = dyn_cast<clang::TagType>(&type)) {
      text += of(*tag->getDecl());
    } else if (const auto* builtin = dyn_cast<clang::BuiltinType>(&type)) {
      text += builtin->getName(policy_);
    } else if (isa<clang::PointerType, clang::ReferenceType, clang::MemberPointerType>(type)) {
      appendType(text, type.getPointeeType());
      text += text.back() == '*' ? "" : " ";
      text += type.isRValueReferenceType() ? "&&"
              : type.isReferenceType()     ? "&"
              : type.isPointerType()       ? "*"
                                           : "...::*";
    } else if (const auto* array = dyn_cast<clang::ArrayType>(&type)) {
      appendType(text, array->getElementType());
      const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
      text += "[" + (sized != nullptr ? std::to_string(sized->getZExtSize()) : "") + "]";
    } else if (const auto* function = dyn_cast<clang::FunctionProtoType>(&type)) {
      appendType(text, function->getReturnType());
      text += " (";
      for (unsigned i = 0; i < function->getNumParams(); ++i) {
        text += i != 0 ? ", " : "";
        appendType(text, function->getParamType(i));
      }
      text += ")";
    } else {
      text += "...";
    }
  }

  clang::PrintingPolicy policy_;
  std::unordered_map<const clang::NamedDecl*, std::string> names_;
  unsigned depth_ = 0;
};

} // namespace passtrace::clang_probe
