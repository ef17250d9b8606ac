#include "gpu/instrument/trial_compile.h"

#include "gpu/instrument/access_follower.h"
#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/source_markers.h"
#include "gpu/instrument/target.h"
#include "support/text.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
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

std::optional<Trial> compileCopy(Module& module, const TrialOptions& options) {
  SmallString<0> bitcode, object;
  raw_svector_ostream bitcodeStream(bitcode), objectStream(object);
  WriteBitcodeToFile(module, bitcodeStream, /*ShouldPreserveUseListOrder=*/true);

  Trial trial;
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<ResourceCollector>(trial.resources));
  const auto parsed = expectedToOptional(parseBitcodeFile({bitcode, "kernels"}, context));
  const std::unique_ptr<TargetMachine> machine = machineFor(module, options.level);
  if (!parsed || !machine)
    return std::nullopt;
  Module& copy = **parsed;
  copy.setDataLayout(machine->createDataLayout());
  if (!options.keepsDebugInfo)
    StripDebugInfo(copy);
  AccessTags tags(module, copy);
  for (Function& function : copy) {
    removeSourceMarkers(function);
    if (options.kernel && isKernel(function) && function.getName() != options.kernel->getName())
      function.deleteBody();
  }

  AccessFollower passes(tags, *machine);
  passes.add(new TargetLibraryInfoWrapperPass(Triple(tripleOf(copy))));
  if (machine->addPassesToEmitFile(passes, objectStream, nullptr, CodeGenFileType::ObjectFile))
    return std::nullopt;
  passes.run(copy);
  if (context.getDiagHandlerPtr()->HasErrors || !passes.finish(trial))
    return std::nullopt;
  addCodeSizes(object, trial.resources);
  return trial;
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

/// Carries a Trial out of the child, byte for byte. The child is a fork, so its pointers into the
/// module are ours too.
class Transfer {
public:
  Transfer() = default;
  explicit Transfer(std::string received) : bytes(std::move(received)), isReading_(true) {}

  void operator()(Trial& trial) {
    (*this)(trial.resources);
    (*this)(trial.accesses);
    (*this)(trial.untraced);
  }
  bool isComplete() const { return position_ == bytes.size(); }

  std::string bytes;

private:
  void operator()(EmittedAccess& access) {
    auto& [name, offset, width, parts, isAssumed] = access.instruction;
    std::apply([&](auto&... fields) { ((*this)(fields), ...); },
               std::tie(name, offset, width, parts, isAssumed, access.writes, access.anchor,
                        access.members, access.block));
  }

  template <typename Value> void operator()(std::map<std::string, Value>& map) {
    std::vector<std::pair<std::string, Value>> entries(map.begin(), map.end());
    (*this)(entries);
    map.insert(entries.begin(), entries.end());
  }

  template <typename Value> void operator()(std::pair<std::string, Value>& entry) {
    (*this)(entry.first);
    (*this)(entry.second);
  }

  template <typename Value> void operator()(Value& value) {
    if constexpr (!std::is_scalar_v<Value>) {
      size_t size = value.size();
      (*this)(size);
      value.resize(size);
      for (auto& element : value)
        (*this)(element);
    } else if (!isReading_) {
      const auto raw = std::bit_cast<std::array<char, sizeof(Value[1])>>(value);
      bytes.append(raw.begin(), raw.end());
    } else {
      std::array<char, sizeof(Value[1])> raw{};
      bytes.copy(raw.data(), raw.size(), std::min(position_, bytes.size()));
      position_ += raw.size();
      value = std::bit_cast<Value>(raw);
    }
  }

  bool isReading_ = false;
  size_t position_ = 0;
};

} // namespace

std::unique_ptr<TargetMachine> machineFor(const Module& module, CodeGenOptLevel level) {
  std::string error;
  const Target* backEnd = TargetRegistry::lookupTarget(tripleOf(module), error);
  return std::unique_ptr<TargetMachine>(
      backEnd ? backEnd->createTargetMachine(tripleOf(module), targetOf(module).name, "", {},
                                             Reloc::PIC_, std::nullopt, level)
              : nullptr);
}

std::optional<Trial> compileTrial(Module& module, const TrialOptions& options) {
  Transfer answer(runApart([&] {
    Transfer transfer;
    if (std::optional<Trial> trial = compileCopy(module, options))
      transfer(*trial);
    return transfer.bytes;
  }));
  Trial trial;
  answer(trial);
  return answer.isComplete() ? std::optional(std::move(trial)) : std::nullopt;
}

} // namespace passtrace::gpu
