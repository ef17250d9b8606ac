#pragma once

#include "capture/probes/clang/frontend_steps.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/TargetInfo.h>

namespace passtrace::clang_probe {

/// Clang instantiates an inline function, or one whose type it must deduce, whatever is declared.
inline bool externTemplatePrevents(const clang::FunctionDecl& function) {
  return !function.isInlined() && !function.isInvalidDecl() &&
         function.getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation &&
         function.getDeclaredReturnType()->getContainedAutoType() == nullptr &&
         function.isExternallyVisible();
}

inline clang::GlobalDecl emittedFormOf(const clang::FunctionDecl& function) {
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    return {constructor, clang::Ctor_Base};
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function))
    return {destructor, clang::Dtor_Base};
  return {&function};
}

/// Gives each such function its symbol, which ties it to the back end's steps and spells its
/// declaration.
inline void recordExternCandidates(clang::ASTContext& context,
                                   llvm::ArrayRef<InstantiatedFunction> functions) {
  clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
  recorder::Thread* thread = recorder::startedThread();
  if (thread == nullptr || functions.empty() || diagnostics.hasErrorOccurred() ||
      context.getLangOpts().CUDA || !context.getTargetInfo().getCXXABI().isItaniumFamily())
    return;
  const Hook hook(*thread);
  // The mangler complains of what it cannot mangle, which clang may never have asked of it.
  const bool wasSuppressing = diagnostics.getSuppressAllDiagnostics();
  diagnostics.setSuppressAllDiagnostics(true);
  const std::unique_ptr<clang::MangleContext> mangler(context.createMangleContext());
  llvm::SmallString<512> name;
  llvm::raw_svector_ostream out(name);
  for (const InstantiatedFunction& function : functions) {
    if (!externTemplatePrevents(*function.decl))
      continue;
    const auto addPart = [&](std::string_view kind) {
      hook.stream().defineUnit({.parent = function.unit,
                                .kind = kind,
                                .name = name.str(),
                                .level = Level::Frontend,
                                .flags = format::UnitRecord::Part | format::UnitRecord::Symbol});
      name.clear();
    };
    mangler->mangleName(emittedFormOf(*function.decl), out);
    addPart(format::unit_kind::externSymbol);
    if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl, clang::CXXConversionDecl>(
            function.decl))
      continue;
    mangler->mangleCXXRTTIName(function.decl->getReturnType().getCanonicalType(), out);
    addPart(format::unit_kind::externResult);
  }
  diagnostics.setSuppressAllDiagnostics(wasSuppressing);
}

} // namespace passtrace::clang_probe
