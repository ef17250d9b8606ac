#include "gpu/simulate/translate/kernel_module.h"

#include "gpu/simulate/translate/back_end_view.h"
#include "gpu/simulate/translate/emitter.h"
#include "gpu/simulate/translate/module_layout.h"
#include "gpu/simulate/translate/read_module.h"
#include "gpu/simulate/translate/translate.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>
#include <llvm/Transforms/Scalar.h>

namespace passtrace::gpu {
namespace {

llvm::Function& findKernel(llvm::Module& module, const std::string& name) {
  std::vector<llvm::Function*> matches;
  std::string all;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL)
      continue;
    const std::string_view symbol = function.getName();
    if (symbol == name)
      return function;
    if (name.empty() || demangleName(symbol) == name || demangle(symbol) == name)
      matches.push_back(&function);
    all += (all.empty() ? "" : ", ") + printable(symbol);
  }
  const std::string& path = module.getModuleIdentifier();
  if (all.empty())
    fail("{} defines no kernel", path);
  if (matches.empty())
    fail("{} has no kernel {}; it has {}", path, printable(name), all);
  if (matches.size() > 1)
    fail("{} has several kernels; choose with --kernel among {}", path, all);
  return *matches[0];
}

std::string_view attribute(const llvm::Function& function, llvm::StringRef name) {
  return function.getFnAttribute(name).getValueAsString();
}

/// clang drops the names of values, but debug info keeps them.
std::string parameterName(const llvm::Argument& argument) {
  const llvm::DISubprogram* source = argument.getParent()->getSubprogram();
  if (source != nullptr)
    for (const auto* node : source->getRetainedNodes())
      if (const auto* variable = llvm::dyn_cast<llvm::DILocalVariable>(node);
          variable != nullptr && variable->getArg() == argument.getArgNo() + 1)
        return variable->getName().str();
  return argument.getName().str();
}

Parameter::Kind kindOf(const llvm::Argument& argument) {
  const llvm::Type* type = argument.getType();
  if (argument.hasByRefAttr())
    return Parameter::CompoundByReference;
  if (type->isPointerTy()) {
    const unsigned space = type->getPointerAddressSpace();
    if (space != FlatSpace && space != GlobalSpace && space != ConstantSpace && space != LdsSpace)
      fail("parameter {} of the kernel points into address space {}, which is unsupported",
           argument.getArgNo(), space);
    return space == LdsSpace ? Parameter::LdsBuffer : Parameter::Buffer;
  }
  if (type->isFloatingPointTy())
    return type->isBFloatTy() ? Parameter::BFloat : Parameter::Float;
  return type->isIntegerTy() ? Parameter::Integer : Parameter::Compound;
}

/// Expands variadic functions and masked accesses, as the back end does first.
void expandForBackEnd(llvm::Module& module) {
  llvm::legacy::PassManager passes;
  if (llvm::any_of(module, [](const llvm::Function& function) {
        return function.isVarArg() && !function.isDeclaration();
      }))
    passes.add(llvm::createExpandVariadicsPass(llvm::ExpandVariadicsMode::Lowering));
  if (llvm::any_of(module, [](const llvm::Function& function) {
        return function.getName().starts_with("llvm.masked.");
      }))
    passes.add(llvm::createScalarizeMaskedMemIntrinLegacyPass());
  passes.run(module);
}

} // namespace

KernelModule::KernelModule(const std::string& path, const std::string& origin,
                           const std::string& name, const std::string& target)
    : context_(std::make_unique<llvm::LLVMContext>()), module_(readModule(path, origin, *context_)),
      kernel_(&findKernel(*module_, name)) {
  const std::string own(attribute(*kernel_, "target-cpu"));
  if (own.empty() && target.empty())
    fail("{} does not say which GPU it is for; give one, as in --target gfx942", origin);
  if (!own.empty() && !target.empty() && own != target)
    fail("{} was compiled for {}, not for {}", origin, printable(own), printable(target));
  for (llvm::Function& function : *module_)
    if (!function.isDeclaration() && attribute(function, "target-cpu").empty())
      function.addFnAttr("target-cpu", own.empty() ? target : own);
  expandForBackEnd(*module_);
}

KernelModule::~KernelModule() = default;

std::string KernelModule::symbol() const {
  return kernel_->getName().str();
}

std::vector<Parameter> KernelModule::parameters() const {
  const llvm::DataLayout& data = module_->getDataLayout();
  std::vector<Parameter> parameters;
  for (const llvm::Argument& argument : kernel_->args()) {
    llvm::Type* type = argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
    if (!type->isSized() || type->isScalableTy())
      fail("parameter {} of the kernel has the unsupported type {}", argument.getArgNo(),
           describe(*type));
    parameters.push_back(
        {kindOf(argument), data.getTypeStoreSize(type), parameterName(argument), describe(*type)});
  }
  return parameters;
}

bool KernelModule::looksLikeTriton() const {
  return module_->getNamedGlobal("global_smem") != nullptr ||
         llvm::any_of(module_->debug_compile_units(), [](const llvm::DICompileUnit* unit) {
           return unit->getProducer() == "triton";
         });
}

bool KernelModule::looksLikeIree() const {
  return kernel_->getName().contains("_dispatch_") && kernel_->hasMetadata("reqd_work_group_size");
}

std::optional<Dimensions> KernelModule::requiredBlock() const {
  const llvm::MDNode* required = kernel_->getMetadata("reqd_work_group_size");
  if (required == nullptr)
    return std::nullopt;
  Dimensions block{1, 1, 1};
  for (unsigned axis = 0; axis < std::min(3U, required->getNumOperands()); ++axis)
    if (const auto* size =
            llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(required->getOperand(axis)))
      block[axis] = size->getLimitedValue(UINT32_MAX);
  return block;
}

std::optional<uint64_t> KernelModule::largestBlock() const {
  const std::string_view range = attribute(*kernel_, "amdgpu-flat-work-group-size");
  return parseUnsigned(trim(range.substr(range.find(',') + 1)));
}

std::optional<Dimensions> KernelModule::largestGrid() const {
  Dimensions grid{1, 1, 1};
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel_)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    llvm::StringRef axis = call != nullptr ? call->getCalledOperand()->getName() : "";
    if (!axis.consume_front("llvm.amdgcn.workgroup.id.") || axis < "x" || axis > "z")
      continue;
    const std::optional<llvm::ConstantRange> range = call->getRange();
    if (!range || range->getUnsignedMax().uge(INT32_MAX - 1))
      return std::nullopt;
    grid[axis[0] - 'x'] = range->getUnsignedMax().getZExtValue() + 1;
  }
  return grid;
}

void KernelModule::setWaveSize(unsigned lanes) {
  const std::string_view target = attribute(*kernel_, "target-cpu");
  const std::string_view own = attribute(*kernel_, "target-features");
  if (contains(own, "+wavefrontsize") ? !contains(own, fmt::format("+wavefrontsize{}", lanes))
                                      : lanes != 64 && !target.starts_with("gfx1"))
    fail("the kernel was not compiled for waves of {}", lanes);
  for (llvm::Function& function : *module_)
    if (const std::string_view features = attribute(function, "target-features");
        !function.isDeclaration() && !contains(features, "+wavefrontsize"))
      function.addFnAttr("target-features", fmt::format("{}{}+wavefrontsize{}", features,
                                                        features.empty() ? "" : ",", lanes));
}

std::string KernelModule::checkBlock(const Launch& launch) const {
  const std::optional<uint64_t> most = largestBlock();
  if (!most || launch.workgroupSize() <= *most)
    return "";
  return fmt::format("the kernel was compiled for at most {} work-items, and --block gives {}",
                     *most, launch.workgroupSize());
}

void KernelModule::instrumentForAddresses() {
  const Settings settings{.barriers = true,
                          .memoryAddresses = true,
                          .ldsAddresses = true,
                          .scope = Scope::all(),
                          .ordering = Ordering::None};
  for (auto* array : instrumentWithOurBackEnd(*module_, settings, kernel_).privateArrays)
    checkBoundsOf(*array);
}

MarkerTable KernelModule::markerTable() const {
  std::string text;
  for (const llvm::GlobalVariable& variable : module_->globals())
    if (std::string_view(variable.getSection()) == tableSection && variable.hasInitializer())
      if (const auto* bytes =
              llvm::dyn_cast<llvm::ConstantDataSequential>(variable.getInitializer()))
        text += bytes->getRawDataValues();
  MarkerTable table = parseTable(text);
  table.target = attribute(*kernel_, "target-cpu");
  const bool isWave32 = table.target.starts_with("gfx1") &&
                        !contains(attribute(*kernel_, "target-features"), "+wavefrontsize64");
  const unsigned waveSize = isWave32 ? 32 : 64;
  if (table.waveSize != 0 && table.waveSize != waveSize)
    fail("the kernel has waves of {}, but its markers are for waves of {}", waveSize,
         table.waveSize);
  table.waveSize = waveSize;
  return table;
}

void KernelModule::translate(const ArgumentBytes& arguments, const Launch& launch,
                             uint64_t dynamicLdsBytes, Program& program) {
  translateKernel(*kernel_, arguments, launch, dynamicLdsBytes, program);
}

} // namespace passtrace::gpu
