#pragma once

// Records an MLIR compiler. Link the CMake target `passtrace::mlir`.

#include <passtrace/passtrace.h>

#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

#include <memory>
#include <string>

namespace passtrace {

/// Records every run of this pass manager, if a recording is asked for. A second call does nothing.
#ifdef PASSTRACE_DISABLED
inline void attach(mlir::PassManager& /*manager*/) {}
#else
void attach(mlir::PassManager& manager);
#endif

namespace detail {

template <bool Begins>
class PhasePass : public mlir::PassWrapper<PhasePass<Begins>, mlir::OperationPass<>> {
public:
  explicit PhasePass(llvm::StringRef name = "") { name_ = name.str(); }
  /// MLIR copies the options afterwards.
  PhasePass(const PhasePass& other) : mlir::PassWrapper<PhasePass, mlir::OperationPass<>>(other) {}

  llvm::StringRef getName() const override { return Begins ? "PhaseBegin" : "PhaseEnd"; }
  llvm::StringRef getArgument() const override {
    return Begins ? "passtrace-phase-begin" : "passtrace-phase-end";
  }
  llvm::StringRef getDescription() const override {
    return Begins ? "Begin a named phase in the recording" : "End a named phase in the recording";
  }

  void runOnOperation() override {
    (Begins ? passtrace_phase_begin : passtrace_phase_end)(name_.getValue().c_str());
    this->markAllAnalysesPreserved();
  }

private:
  mlir::Pass::Option<std::string> name_{*this, "name", llvm::cl::desc("The phase's name")};
};

} // namespace detail

/// Passes that mark a phase. They run on any operation, keep a copy of the name and change no IR.
inline std::unique_ptr<mlir::Pass> createPhaseBeginPass(llvm::StringRef name) {
  return std::make_unique<detail::PhasePass<true>>(name);
}
inline std::unique_ptr<mlir::Pass> createPhaseEndPass(llvm::StringRef name) {
  return std::make_unique<detail::PhasePass<false>>(name);
}

/// Makes `passtrace-phase-begin{name=...}` and `passtrace-phase-end{name=...}` known to pipelines.
inline void registerPhasePasses() {
  if (mlir::PassInfo::lookup("passtrace-phase-begin") != nullptr)
    return;
  mlir::registerPass([] { return createPhaseBeginPass(""); });
  mlir::registerPass([] { return createPhaseEndPass(""); });
}

} // namespace passtrace
