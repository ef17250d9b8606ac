#pragma once

#include "gpu/markers/table.h"
#include "gpu/simulate/machine/workgroup_runner.h"

#include <optional>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace passtrace::gpu {

struct Parameter {
  enum Kind {
    Integer,
    Float,
    BFloat,
    /// A vector or structure.
    Compound,
    /// A structure that the kernel gets a pointer to.
    CompoundByReference,
    Buffer,
    LdsBuffer
  };
  Kind kind = Integer;
  /// Of the value, or of the structure.
  uint64_t bytes = 0;
  /// Empty if the IR has none.
  std::string name;
  std::string type;
};

/// A kernel in a file of LLVM IR. Each function throws an Error for what cannot be used.
class KernelModule {
public:
  /// `origin` stands for the file in messages. `name` may be empty if there is one kernel, and
  /// `target` if the IR names one.
  KernelModule(const std::string& path, const std::string& origin, const std::string& name,
               const std::string& target);
  ~KernelModule();

  std::string symbol() const;
  std::vector<Parameter> parameters() const;
  bool looksLikeTriton() const;
  bool looksLikeIree() const;
  /// Each is empty if the IR does not say. The grid comes from the ranges of workgroup ids.
  std::optional<Dimensions> requiredBlock() const;
  std::optional<uint64_t> largestBlock() const;
  std::optional<Dimensions> largestGrid() const;
  /// For IR that leaves it to the code generator's options.
  void setWaveSize(unsigned lanes);
  /// Returns a warning for a block that is larger than the kernel was compiled for, or else
  /// nothing.
  std::string checkBlock(const Launch& launch) const;

  /// Does nothing to a module that has markers.
  void instrumentForAddresses();
  /// With the target and the wave size, even where there are no markers.
  MarkerTable markerTable() const;

  /// See translateKernel.
  void translate(const std::vector<std::vector<uint8_t>>& arguments, const Launch& launch,
                 uint64_t dynamicLdsBytes, Program& program);

private:
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::Function* kernel_ = nullptr;
};

} // namespace passtrace::gpu
