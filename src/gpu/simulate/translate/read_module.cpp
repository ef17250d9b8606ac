#include "gpu/simulate/translate/read_module.h"

#include "gpu/simulate/translate/emitter.h"
#include "gpu/simulate/translate/llvm.h"
#include "gpu/simulate/translate/newer_ir.h"
#include "support/elf_file.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

namespace passtrace::gpu {
namespace {

/// For IR that was written by hand and has none.
constexpr const char* defaultDataLayout =
    "e-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-i64:64-v16:16-v24:32-v32:32-v48:64-"
    "v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1";
constexpr unsigned mostUnknownWords = 32;

std::optional<std::string> chooseDataLayout(llvm::StringRef /*triple*/, llvm::StringRef layout) {
  return layout.empty() ? std::optional<std::string>(defaultDataLayout) : std::nullopt;
}

/// A later LLVM also lists a function's static variables and types there, for which ours would
/// discard all debug info.
void pruneRetainedNodes(llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (llvm::DISubprogram* function : finder.subprograms()) {
    const auto* nodes = llvm::dyn_cast_if_present<llvm::MDTuple>(function->getRawRetainedNodes());
    if (nodes == nullptr)
      continue;
    llvm::SmallVector<llvm::Metadata*> kept;
    for (const llvm::MDOperand& node : nodes->operands())
      if (llvm::isa_and_present<llvm::DILocalVariable, llvm::DILabel, llvm::DIImportedEntity>(node))
        kept.push_back(node);
    if (kept.size() != nodes->getNumOperands())
      function->replaceRetainedNodes(llvm::MDTuple::get(module.getContext(), kept));
  }
}

/// Unlike `parseIR`, this does not verify the module.
std::unique_ptr<llvm::Module> parseText(const std::string& text, const std::string& name,
                                        llvm::SMDiagnostic& problem, llvm::LLVMContext& context) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), {});
  auto module = std::make_unique<llvm::Module>(name, context);
  if (llvm::LLParser(text, sources, problem, module.get(), nullptr, context)
          .Run(/*UpgradeDebugInfo=*/false, chooseDataLayout))
    return nullptr;
  return module;
}

std::unique_ptr<llvm::Module> parseModule(std::string bytes, bool isText, const std::string& name,
                                          llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  for (unsigned removed = 0; removed < mostUnknownWords; ++removed) {
    if (auto module = isText ? parseText(bytes, name, problem, context)
                             : llvm::parseIR({bytes, name}, problem, context,
                                             llvm::ParserCallbacks(chooseDataLayout)))
      return module;
    if (!removeUnknownWord(bytes, problem.getLineNo(), problem.getColumnNo(), problem.getMessage()))
      break;
  }
  fail("{}{}: cannot read it as IR of LLVM {} or earlier: {}{}", name,
       problem.getLineNo() > 0 ? fmt::format(":{}", problem.getLineNo()) : "", LLVM_VERSION_MAJOR,
       printable(problem.getMessage()), isText ? "" : "; from a newer LLVM, give its text");
}

/// Returns false for a call of anything but an intrinsic that our LLVM lacks.
bool replaceNewerCall(llvm::CallInst& call, llvm::StringRef callee) {
  llvm::IRBuilder<> builder(&call);
  const auto callIntrinsic = [&](llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments) {
    return builder.CreateIntrinsic(call.getType(), llvm::Intrinsic::lookupIntrinsicID(name),
                                   arguments);
  };
  if (callee.starts_with(narrowDescriptorPrefix) && call.arg_size() == 4 &&
      call.getType()->isPointerTy() && call.getOperand(0)->getType()->isPointerTy() &&
      call.getOperand(1)->getType()->isIntegerTy(16) &&
      call.getOperand(2)->getType()->isIntegerTy(32) &&
      call.getOperand(3)->getType()->isIntegerTy(32)) {
    llvm::SmallVector<llvm::Value*> arguments(call.args());
    // Before LLVM 22, the size had 32 bits as well.
    if (LLVM_VERSION_MAJOR >= 22)
      arguments[2] = builder.CreateZExt(arguments[2], builder.getInt64Ty());
    call.replaceAllUsesWith(callIntrinsic("llvm.amdgcn.make.buffer.rsrc", arguments));
    return true;
  }
  if (!call.getType()->isVoidTy())
    return false;
  // The loads that these marks count have been made ordinary ones, so a wait is for all loads.
  if (callee == "llvm.amdgcn.wait.asyncmark")
    callIntrinsic("llvm.amdgcn.s.waitcnt", {builder.getInt32(0)});
  return callee == "llvm.amdgcn.wait.asyncmark" || callee == "llvm.amdgcn.asyncmark";
}

void replaceNewerIntrinsics(llvm::Module& module) {
  for (llvm::Function& callee : llvm::make_early_inc_range(module)) {
    bool wasReplaced = false;
    for (llvm::User* user : llvm::make_early_inc_range(callee.users()))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user);
          call != nullptr && replaceNewerCall(*call, callee.getName())) {
        call->eraseFromParent();
        wasReplaced = true;
      }
    if (wasReplaced && callee.use_empty())
      callee.eraseFromParent();
  }
}

/// Gives what `tl.sum` and its like do the line of the user's call, as `nodebug` does in C.
void skipTritonLibrary(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function))
    while (instruction.getDebugLoc() && instruction.getDebugLoc()->getInlinedAt() != nullptr &&
           instruction.getDebugLoc()->getDirectory().contains("/triton/language"))
      instruction.setDebugLoc(instruction.getDebugLoc()->getInlinedAt());
}

void requireValid(llvm::Module& module, const std::string& name) {
  std::string complaint;
  bool hasBadDebugInfo = false;
  if (llvm::raw_string_ostream stream(complaint);
      llvm::verifyModule(module, &stream, &hasBadDebugInfo))
    fail("{} is not valid IR: {}", name, printable(splitLines(complaint).at(0)));
  if (contains(complaint, "invalid retained nodes"))
    pruneRetainedNodes(module);
  // This discards debug info that is still bad, or has no version, with a warning.
  if (hasBadDebugInfo || llvm::getDebugMetadataVersionFromModule(module) == 0)
    llvm::UpgradeDebugInfo(module);
}

void requireAmdgpu(const llvm::Module& module, const std::string& name) {
  if (const auto& triple = llvm::Triple(module.getTargetTriple()); !triple.isAMDGCN())
    fail("{} is IR for '{}', not for amdgcn; for HIP, compile with --offload-device-only", name,
         printable(triple.str()));
  if (const llvm::DataLayout& data = module.getDataLayout();
      data.getPointerSize(FlatSpace) != 8 || data.getPointerSize(GlobalSpace) != 8 ||
      data.getPointerSize(ConstantSpace) != 8 || data.getPointerSize(LdsSpace) != 4 ||
      data.getPointerSize(ScratchSpace) != 4 || data.isBigEndian())
    fail("{} has a data layout that is not that of amdgcn", name);
}

} // namespace

std::unique_ptr<llvm::Module> readModule(const std::string& path, const std::string& name,
                                         llvm::LLVMContext& context) {
  const std::string bytes = readText(path);
  if (trim(bytes).empty())
    fail("{} is empty", name);
  if (ElfFile::isElf(bytes) || bytes.starts_with("__CLANG_OFFLOAD_BUNDLE__"))
    fail("{} is not LLVM IR; compile it with -S -emit-llvm, and for HIP with --offload-device-only",
         name);
  const bool isText = !bytes.starts_with("BC\xc0\xde") && !bytes.starts_with("\xde\xc0\x17\x0b");
  const OlderIr older = isText ? rewriteNewerIr(bytes) : OlderIr{bytes};
  std::unique_ptr<llvm::Module> module = parseModule(older.text, isText, name, context);
  requireValid(*module, name);
  requireAmdgpu(*module, name);
  replaceNewerIntrinsics(*module);
  for (llvm::Function& function : *module) {
    skipTritonLibrary(function);
    if (!older.target.empty() && !function.isDeclaration() &&
        !function.hasFnAttribute("target-cpu"))
      function.addFnAttr("target-cpu", older.target);
  }
  return module;
}

} // namespace passtrace::gpu
