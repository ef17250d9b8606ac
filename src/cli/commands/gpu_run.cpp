#include "analysis/queries/recorded_kernels.h"
#include "cli/command.h"
#include "cli/replaying.h"
#include "format/directory.h"
#include "gpu/simulate/run/request.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"
#include "support/text_file.h"

namespace passtrace::cli {
namespace {

namespace fs = std::filesystem;

/// A module that the user may mean, and the words that would choose it.
struct KernelChoice {
  std::vector<std::string> kernels;
  std::string label;
};

size_t chooseModule(const std::vector<KernelChoice>& choices, const gpu::RunRequest& request) {
  const auto isWanted = [&](const std::string& symbol) {
    return request.kernel.empty() || symbol == request.kernel ||
           demangleName(symbol) == request.kernel || demangle(symbol) == request.kernel;
  };
  std::vector<size_t> matches;
  std::string all;
  std::string matching;
  for (size_t index = 0; index < choices.size(); ++index) {
    std::string names;
    for (const std::string& symbol : choices[index].kernels)
      names += (names.empty() ? "" : ", ") + symbol;
    const std::string entry = fmt::format("{} ({})", choices[index].label, names);
    all += (all.empty() ? "" : "; ") + entry;
    if (std::ranges::any_of(choices[index].kernels, isWanted)) {
      matches.push_back(index);
      matching += (matching.empty() ? "" : "; ") + entry;
    }
  }
  const std::string place = printable(request.file);
  if (choices.empty())
    fail("{} holds the LLVM IR of no AMDGPU kernel", place);
  if (matches.empty())
    fail("{} has no kernel {}; it has {}", place, printable(request.kernel), printable(all));
  if (matches.size() > 1)
    fail("{} has several kernels; choose with --kernel, or among {}", place, printable(matching));
  return matches[0];
}

/// In Triton's cache, or in the files that IREE dumps.
std::string chooseFileInFolder(const gpu::RunRequest& request) {
  std::vector<KernelChoice> choices;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           request.file, fs::directory_options::skip_permission_denied))
    if (const std::string path = entry.path();
        entry.is_regular_file() && (path.ends_with(".llir") || path.ends_with(".optimized.ll")))
      choices.push_back({kernelsDefinedIn(readText(path)), path});
  std::erase_if(choices, [](const KernelChoice& choice) { return choice.kernels.empty(); });
  std::ranges::sort(choices, {}, &KernelChoice::label);
  return choices[chooseModule(choices, request)].label;
}

class GpuRun : public Command {
public:
  void declare(Options& options) override {
    options
        .positional(
            "KERNEL", &request_.file,
            "AMDGPU IR as .ll, .llir or .bc, a folder of Triton's or IREE's, or a recording")
        .required();
    options.option("--kernel", &request_.kernel, "K", "The kernel, if there are several");
    options.option("--step", &step_, "N", "From a recording, the IR after this step");
    options.option("--grid", &request_.grid, "X,Y,Z", "Workgroups (default: 1, or IREE's own)");
    options.option("--block", &request_.block, "X,Y,Z",
                   "Work-items in each, unless the kernel says");
    options.option("--arg", &request_.arguments, "SPEC",
                   "The next argument: i32:7, f32:1.5, f32[1024]:zero, f32[1024]:iota, "
                   "f32[32,32]:random or FILE.npy");
    options.option("--save", &request_.saves, "ARG=FILE",
                   "Write a buffer as .npy; ARG is its position from 0, or its name");
    options.option("--lds-bytes", &request_.ldsBytes, "N", "The size of the dynamic LDS");
    options.option("--target", &request_.target, "GPU", "The GPU, for IR that names none");
    options.option("--wave-size", &request_.waveSize, "N", "32 or 64, for IR that does not say");
    options.flag("--no-race-check", request_.skipsRaceCheck,
                 "Do not stop at LDS races and reads of unwritten LDS");
    options.flag("--no-instrument", request_.skipsInstrumenting,
                 "Leave IR that has no markers as it is");
    options.option("--att", &request_.capture, "DIR",
                   "Also write the markers in rocprofv3's layout");
    options.option("--markers", &request_.markerLog, "FILE",
                   "Also write every marker, with its addresses, as JSON Lines");
    options.option("--max-instructions", &request_.instructionLimit, "N",
                   "Stop a workgroup that runs more (default: 100000000)");
    options.option("-j,--jobs", &request_.jobs, "N", "CPU threads (default: one for each core)");
    options.outputRecording(request_.recording);
    replaying_.declare(options);
  }

  int run() override {
    if (request_.waveSize != 0 && request_.waveSize != 32 && request_.waveSize != 64)
      fail("--wave-size must be 32 or 64");
    std::optional<TemporaryDirectory> folder;
    const bool isFolder = fs::is_directory(request_.file);
    if (isFolder && format::listRecording(request_.file).isRecording())
      takeFromRecording(folder.emplace().path());
    else if (step_)
      fail("--step needs a recording, and {} is none", printable(request_.file));
    else if (isFolder)
      request_.file = chooseFileInFolder(request_);
    const Outcome outcome = startRunner();
    folder.reset();
    return exitLike(outcome);
  }

private:
  RecordedKernels chooseRecorded() const {
    const Recording recording = replaying_.open(request_.file, {.step = step_});
    if (step_)
      return kernelsAfterStep(recording, static_cast<StepId>(*step_));
    std::vector<RecordedKernels> modules = findRecordedKernels(recording);
    std::vector<KernelChoice> choices;
    choices.reserve(modules.size());
    for (const RecordedKernels& module : modules)
      choices.push_back(
          {module.kernels, fmt::format("--step {}", static_cast<uint64_t>(module.step))});
    return std::move(modules[chooseModule(choices, request_)]);
  }

  void takeFromRecording(const fs::path& folder) {
    if (std::error_code absent; fs::equivalent(request_.file, request_.recording, absent))
      fail("the run would replace {}, which holds the kernel; name another recording with -o",
           printable(request_.file));
    const RecordedKernels module = chooseRecorded();
    request_.origin =
        fmt::format("step {} of {}", static_cast<uint64_t>(module.step), request_.file);
    request_.file = folder / "kernel.ll";
    request_.mlirFile = folder / "kernel.mlir";
    writeFile(request_.file, module.text);
    writeFile(request_.mlirFile, module.mlir);
  }

  Outcome startRunner() {
    Invocation runner{.command = {libraryDirectory() / gpu::runnerName}};
    request_.forEachField([&]<typename Field>(std::string_view name, const Field& field) {
      if constexpr (std::is_same_v<Field, std::vector<std::string>>)
        for (const std::string& item : field)
          runner.command.push_back(fmt::format("{}={}", name, item));
      else if constexpr (std::is_integral_v<Field>)
        runner.command.push_back(fmt::format("{}={:d}", name, field));
      else
        runner.command.push_back(fmt::format("{}={}", name, field));
    });
    Outcome outcome = passtrace::run(runner);
    if (!outcome.startFailure.empty())
      fail("{}; `gpu run` is built only where LLVM's development files are installed",
           outcome.startFailure);
    return outcome;
  }

  gpu::RunRequest request_;
  std::optional<uint64_t> step_;
  Replaying replaying_;
};

const Registration<GpuRun> registration(
    {"gpu run", "Run a GPU kernel's IR on the CPU, and record its markers",
     "passtrace gpu run scale.ll --grid 4 --block 256 --arg 'f32[1024]:iota' --arg f32:2"});

} // namespace
} // namespace passtrace::cli
