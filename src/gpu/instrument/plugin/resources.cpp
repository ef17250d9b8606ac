#include "gpu/instrument/plugin/resources.h"

#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/source_markers.h"
#include "gpu/instrument/target.h"
#include "support/text.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/SymbolSize.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Target/TargetMachine.h>

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

constexpr const char* codeBytesKey = "CodeBytes";

/// Takes the figures from the back end's remarks, and keeps its other messages from the user, who
/// gets them from the real compile.
class ResourceCollector : public DiagnosticHandler {
public:
  explicit ResourceCollector(ModuleResources& resources) : resources_(resources) {}

  bool isAnalysisRemarkEnabled(StringRef pass) const override { return pass == remarkPass; }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo& message) override {
    if (message.getKind() != DK_MachineOptimizationRemarkAnalysis)
      return true;
    const auto& remark = static_cast<const DiagnosticInfoOptimizationBase&>(message);
    if (remark.getPassName() == remarkPass && isKernel(remark.getFunction()))
      for (const DiagnosticInfoOptimizationBase::Argument& argument : remark.getArgs())
        if (const std::optional<uint64_t> figure = parseUnsigned(argument.Val))
          resources_[remark.getFunction().getName().str()][argument.Key] = *figure;
    return true;
  }

private:
  static constexpr StringRef remarkPass = "kernel-resource-usage";
  ModuleResources& resources_;
};

bool compile(Module& module, CodeGenOptLevel level, SmallVectorImpl<char>& object) {
  std::string error;
  const Target* backEnd = TargetRegistry::lookupTarget(tripleOf(module), error);
  if (!backEnd)
    return false;
  const std::unique_ptr<TargetMachine> machine(backEnd->createTargetMachine(
      tripleOf(module), targetOf(module).name, "", {}, Reloc::PIC_, std::nullopt, level));
  module.setDataLayout(machine->createDataLayout());
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(Triple(tripleOf(module))));
  if (machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    return false;
  passes.run(module);
  return !module.getContext().getDiagHandlerPtr()->HasErrors;
}

/// The remarks have no code size, and the back end's estimate counts assembly by its lines.
void addCodeSizes(StringRef bytes, ModuleResources& resources) {
  auto file = expectedToOptional(object::ObjectFile::createObjectFile({bytes, "kernels"}));
  if (!file)
    return;
  for (const auto& [symbol, size] : object::computeSymbolSizes(**file))
    if (const std::optional<StringRef> name = expectedToOptional(symbol.getName()))
      if (const auto kernel = resources.find(name->str()); kernel != resources.end())
        kernel->second[codeBytesKey] = size;
}

ModuleResources measureCopy(const Module& module, CodeGenOptLevel level, SourceMarkers markers) {
  SmallString<0> bitcode, object;
  raw_svector_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);

  ModuleResources resources;
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<ResourceCollector>(resources));
  auto copy = expectedToOptional(parseBitcodeFile({bitcode, "kernels"}, context));
  if (!copy)
    return {};
  if (markers == SourceMarkers::Remove)
    for (Function& function : **copy)
      removeSourceMarkers(function);
  if (!compile(**copy, level, object))
    return {};
  addCodeSizes(object, resources);
  return resources;
}

/// Keeps a failure from running the compiler's handlers, which print and delete its output files.
void leaveFailuresUnhandled() {
  for (int number = 1; number < NSIG; ++number)
    std::signal(number, SIG_DFL);
  remove_fatal_error_handler();
  install_fatal_error_handler([](void*, const char*, bool) { _exit(1); });
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

/// What `work` returns in a child process, or nothing if that dies.
std::string runApart(function_ref<std::string()> work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return {};
  const pid_t child = fork();
  if (child == 0) {
    leaveFailuresUnhandled();
    raw_fd_ostream(ends[1], true) << work();
    _exit(0);
  }
  close(ends[1]);
  SmallString<0> answer;
  consumeError(sys::fs::readNativeFileToEOF(ends[0], answer));
  close(ends[0]);
  if (child > 0)
    sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  return answer.str().str();
}

} // namespace

ModuleResources measureResources(const Module& module, CodeGenOptLevel level,
                                 SourceMarkers markers) {
  const std::string answer = runApart([&] {
    std::string fields;
    for (const auto& [kernel, figures] : measureCopy(module, level, markers))
      for (const auto& [key, figure] : figures)
        for (const std::string& field : {kernel, key, std::to_string(figure)})
          fields.append(field).push_back('\0');
    return fields;
  });
  ModuleResources resources;
  const std::vector<std::string_view> fields = split(answer, '\0');
  for (size_t i = 0; i + 3 < fields.size(); i += 3)
    resources[std::string(fields[i])][std::string(fields[i + 1])] = *parseUnsigned(fields[i + 2]);
  return resources;
}

std::string describeChange(const KernelResources& before, const KernelResources& after) {
  struct Figure {
    const char *key, *label;
    bool showsZero;
  };
  constexpr Figure figures[] = {{"NumVGPR", "VGPRs", true},
                                {"NumAGPR", "AGPRs", false},
                                {"NumSGPR", "SGPRs", true},
                                {codeBytesKey, "code bytes", true},
                                {"ScratchSize", "scratch bytes", false},
                                {"BytesLDS", "LDS bytes", true},
                                {"Occupancy", "occupancy", true}};
  std::string text;
  for (const auto& [key, label, showsZero] : figures) {
    const auto describe = [&](const KernelResources& resources) {
      const auto found = resources.find(key);
      return found != resources.end() ? formatCount(found->second) : showsZero ? "unknown" : "0";
    };
    const std::string from = describe(before), to = describe(after);
    if (from == "0" && to == "0" && !showsZero)
      continue;
    text.append(text.empty() ? "" : ", ").append(label).append(" ").append(from);
    if (from != to)
      text.append(" -> ").append(to);
  }
  return text;
}

} // namespace passtrace::gpu
