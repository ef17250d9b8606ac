#pragma once

#include "capture/probes/clang/instantiation_names.h"
#include "capture/recorder/thread.h"
#include "format/source_units.h"

#include <clang/Basic/SourceManager.h>

namespace passtrace::clang_probe {

using recorder::Hook;

enum Activity : uint8_t {
  ParseHeader,
  InstantiateClass,
  InstantiateFunction,
  InstantiateVariable,
  CheckConstraints,
  EvaluateConstant,
};

struct ActivityNames {
  std::string_view pass;
  std::string_view unitKind;
};

constexpr std::array<ActivityNames, 6> activityNames{{
    {"ParseHeader", format::unit_kind::header},
    {"InstantiateClass", format::unit_kind::instantiation},
    {"InstantiateFunction", format::unit_kind::instantiation},
    {"InstantiateVariable", format::unit_kind::instantiation},
    {"CheckConstraints", format::unit_kind::constraint},
    {"EvaluateConstant", format::unit_kind::constant},
}};

struct InstantiatedFunction {
  const clang::FunctionDecl* decl;
  UnitId unit;
};

/// The steps of one translation unit, or of a module that is built for it.
class FrontendSteps {
public:
  FrontendSteps(const clang::LangOptions& language, const clang::SourceManager& sources)
      : names_(language), sources_(sources) {}

  void enterHeader(clang::FileEntryRef header, clang::SourceLocation include) {
    begin(ParseHeader, &header.getFileEntry(), include, [&] { return pathOf(header); });
  }

  void begin(Activity activity, const clang::NamedDecl& decl, clang::SourceLocation use) {
    const UnitId unit =
        begin(activity, &decl, use, [&] { return std::string_view(names_.of(decl)); });
    if (activity == InstantiateFunction && unit != UnitId::None)
      functions_.push_back({cast<clang::FunctionDecl>(&decl), unit});
  }

  /// Does nothing if `subject` has no open step.
  void end(const void* subject, StepStatus status = StepStatus::Ok) {
    if (!open_.empty() && open_.back().subject == subject)
      endDownTo(open_.size() - 1, status);
  }

  /// A fatal error stops the parser inside a header.
  void endAll() { endDownTo(0, StepStatus::Failed); }

  llvm::ArrayRef<InstantiatedFunction> instantiatedFunctions() const { return functions_; }

private:
  struct OpenStep {
    const void* subject;
    Activity activity;
  };

  /// One name for a file, however each compile of a build reaches it.
  static llvm::StringRef pathOf(clang::FileEntryRef file) {
    const llvm::StringRef path = file.getFileEntry().tryGetRealPathName();
    return path.empty() ? file.getName() : path;
  }

  UnitId begin(Activity activity, const void* subject, clang::SourceLocation use,
               const auto& name) {
    recorder::Thread* thread = recorder::currentThread();
    if (thread == nullptr)
      return UnitId::None;
    const Hook hook(*thread);
    PassId& pass = passes_[activity];
    if (pass == PassId::None)
      pass = hook.stream().definePass(
          {.name = activityNames[activity].pass, .level = Level::Frontend});
    const size_t known = units_.size() + places_.size();
    UnitId& unit = units_[{subject, activity}];
    if (unit == UnitId::None)
      unit = hook.stream().defineUnit(
          {.kind = activityNames[activity].unitKind, .name = name(), .level = Level::Frontend});
    const UnitId place = isWorthPlacing(activity, use) ? placeOf(hook, unit, use) : unit;
    if (units_.size() + places_.size() != known)
      hook.restamp();
    hook.beginStep({.pass = pass, .unit = place});
    open_.push_back({subject, activity});
    return unit;
  }

  /// Within a system header, the place of the step around this one says more.
  bool isWorthPlacing(Activity activity, clang::SourceLocation use) const {
    // To look into a precompiled header, clang would read files that it has no need of.
    if (use.isInvalid() || !sources_.isLocalSourceLocation(use))
      return false;
    const bool isOutermost =
        activity != ParseHeader && (open_.empty() || open_.back().activity == ParseHeader);
    return isOutermost || !sources_.isInSystemHeader(use);
  }

  /// A part of `unit` that is named after the line, or `unit` itself if that is in no file.
  UnitId placeOf(const Hook& hook, UnitId unit, clang::SourceLocation use) {
    const auto [id, offset] = sources_.getDecomposedExpansionLoc(use);
    const clang::OptionalFileEntryRef file = sources_.getFileEntryRefForID(id);
    if (!file)
      return unit;
    const unsigned line = sources_.getLineNumber(id, offset);
    UnitId& place = places_[{static_cast<uint32_t>(unit), id, line}];
    if (place == UnitId::None) {
      llvm::SmallString<256> name;
      llvm::raw_svector_ostream(name) << pathOf(*file) << ':' << line;
      place = hook.stream().defineUnit({.parent = unit,
                                        .kind = format::unit_kind::place,
                                        .name = name.str(),
                                        .level = Level::Frontend,
                                        .flags = format::UnitRecord::Part});
    }
    return place;
  }

  void endDownTo(size_t depth, StepStatus status) {
    for (; open_.size() > depth; open_.pop_back())
      if (recorder::Thread* thread = recorder::startedThread())
        Hook(*thread).endStep(status);
  }

  InstantiationNames names_;
  const clang::SourceManager& sources_;
  std::array<PassId, activityNames.size()> passes_{};
  llvm::DenseMap<std::pair<const void*, unsigned>, UnitId> units_;
  llvm::DenseMap<std::tuple<uint32_t, clang::FileID, unsigned>, UnitId> places_;
  std::vector<OpenStep> open_;
  std::vector<InstantiatedFunction> functions_;
};

} // namespace passtrace::clang_probe
