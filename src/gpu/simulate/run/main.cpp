#include "gpu/simulate/run/arguments.h"
#include "gpu/simulate/run/kernel_metadata.h"
#include "gpu/simulate/run/padding_reads.h"
#include "gpu/simulate/run/run_recorder.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>

#include <cstdio>
#include <sched.h>

namespace passtrace::gpu {
namespace {

enum ExitStatus { Done = 0, KernelFailed = 1, WrongUsage = 2 };

constexpr uint64_t largestWorkgroup = 1024;
constexpr uint64_t mostThreads = 1024;

void say(std::string_view text) {
  std::fputs(fmt::format("passtrace: {}\n", printable(text)).c_str(), stderr);
}

RunRequest readRequest(std::span<char*> words) {
  RunRequest request;
  for (const std::string_view word : words) {
    const std::string_view value = word.substr(word.find('=') + 1);
    request.forEachField([&]<typename Field>(std::string_view name, Field& field) {
      if (word.substr(0, word.find('=')) != name)
        return;
      if constexpr (std::is_integral_v<Field>)
        field = parseUnsigned(value).value_or(0);
      else if constexpr (std::is_same_v<Field, std::string>)
        field = value;
      else
        field.emplace_back(value);
    });
  }
  if (request.recording.empty())
    fail("this program is started by `passtrace gpu run`, with the name of a recording");
  return request;
}

Dimensions parseDimensions(std::string_view option, std::string_view text) {
  Dimensions sizes{1, 1, 1};
  const std::vector<std::string_view> items = split(text, ',');
  for (size_t axis = 0; axis < items.size(); ++axis) {
    const uint64_t size = parseUnsigned(trim(items[axis])).value_or(0);
    if (axis == sizes.size() || size == 0 || size > UINT32_MAX)
      fail("{} {}: expected X, X,Y or X,Y,Z, each from 1 to {}", option, text, UINT32_MAX);
    sizes[axis] = size;
  }
  return sizes;
}

Launch chooseLaunch(const RunRequest& request, const KernelMetadata& metadata) {
  if (request.block.empty() && !metadata.block)
    fail("the kernel does not say how many work-items a workgroup has; give --block");
  if (request.grid.empty() && !metadata.grid)
    fail("the kernel's number of workgroups depends on its arguments; give --grid");
  const Launch launch{
      request.grid.empty() ? *metadata.grid : parseDimensions("--grid", request.grid),
      request.block.empty() ? *metadata.block : parseDimensions("--block", request.block),
      request.instructionLimit};
  if (std::ranges::max(launch.block) > largestWorkgroup ||
      launch.workgroupSize() > largestWorkgroup || launch.workgroupSize() == 0)
    fail("--block {}: a workgroup has at most {} work-items", request.block, largestWorkgroup);
  for (size_t axis = 0; metadata.block && axis < launch.block.size(); ++axis)
    if (launch.block[axis] != (*metadata.block)[axis])
      fail("the kernel requires {} work-items in dimension {}, and --block gives {}",
           (*metadata.block)[axis], axis, launch.block[axis]);
  uint64_t workgroups = 1;
  for (size_t axis = 0; axis < launch.grid.size(); ++axis) {
    workgroups *= launch.grid[axis];
    if (workgroups > UINT32_MAX || uint64_t{launch.grid[axis]} * launch.block[axis] > UINT32_MAX)
      fail("--grid {}: the limits are {} workgroups, and as many work-items in each dimension",
           request.grid, UINT32_MAX);
  }
  return launch;
}

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Reports each race, and throws if there is any or the workgroup failed.
void stopIfWrong(const WorkgroupTrace& trace, const Program& program, RunRecorder& recorder) {
  // A race may be the cause of a fault, so it comes first.
  for (const Race& race : trace.races) {
    recorder.addRace(program, race, trace.id);
    const std::string text = describeRace(program, race, trace.id);
    if (&race == &trace.races.back() && !trace.failure)
      throw KernelFault(text);
    say("error: " + text);
  }
  if (trace.failure)
    std::rethrow_exception(trace.failure);
}

void runAndCheck(Program& program, const Launch& launch, const Codebook& codebook,
                 const GridOptions& options, bool readsPadding, RunRecorder& recorder) {
  std::optional<PaddingReads> padding;
  if (readsPadding && !program.ldsAccesses.empty())
    padding.emplace(program);
  runGrid(program, launch, codebook, options, [&](WorkgroupTrace& trace) {
    std::fwrite(trace.printed.output.data(), 1, trace.printed.output.size(), stdout);
    std::fflush(stdout);
    std::fwrite(trace.printed.errors.data(), 1, trace.printed.errors.size(), stderr);
    if (!trace.failure)
      recorder.add(trace);
    if (padding)
      padding->setAside(trace);
    stopIfWrong(trace, program, recorder);
  });
  if (padding)
    stopIfWrong(padding->findHarmful(program, launch, codebook, options.threads), program,
                recorder);
}

/// With the names that the metadata gives them.
std::vector<Parameter> parametersOf(const KernelModule& module, const KernelMetadata& metadata) {
  std::vector<Parameter> parameters = module.parameters();
  const std::vector<std::string>& names = metadata.parameterNames;
  if (names.size() == parameters.size() ||
      names.size() + metadata.hiddenBuffers.size() == parameters.size())
    for (size_t position = 0; position < names.size(); ++position)
      parameters[position].name = names[position];
  return parameters;
}

void run(const RunRequest& request) {
  KernelModule module(request.file, request.origin.empty() ? request.file : request.origin,
                      request.kernel, request.target);
  const KernelMetadata metadata = readMetadata(module, request);
  const Launch launch = chooseLaunch(request, metadata);
  const uint64_t ldsBytes = request.ldsBytes != 0 ? request.ldsBytes : metadata.ldsBytes;
  if (const uint64_t lanes = request.waveSize != 0 ? request.waveSize : metadata.waveSize)
    module.setWaveSize(lanes);
  if (const std::string warning = module.checkBlock(launch); !warning.empty())
    say("warning: " + warning);

  Program program{.checksRaces = !request.skipsRaceCheck};
  addFixedAllocations(program);
  describeLaunch(launch, ldsBytes, program);
  const std::vector<Parameter> parameters = parametersOf(module, metadata);
  std::vector<uint64_t> hiddenBytes = metadata.hiddenBuffers;
  for (uint64_t& bytes : hiddenBytes)
    bytes = llvm::SaturatingMultiply(bytes, launch.workgroupCount());
  const BoundArguments arguments =
      bindArguments(parameters, request.arguments, hiddenBytes, program);
  std::vector<Save> saves;
  saves.reserve(request.saves.size());
  for (const std::string& save : request.saves)
    saves.push_back(parseSave(save, parameters, arguments));

  if (!request.skipsInstrumenting)
    module.instrumentForAddresses();
  const Codebook codebook(1, module.markerTable());
  program.waveSize = codebook.table().waveSize;
  module.translate(arguments.bytes, launch, ldsBytes, program);

  RunRecorder recorder(request, module.symbol(), codebook.table());
  const GridOptions options{
      .threads = request.jobs != 0 ? static_cast<unsigned>(std::min(request.jobs, mostThreads))
                                   : usableCores(),
      .keepsRecords = !request.capture.empty(),
      .keepsAddresses = !request.markerLog.empty()};
  try {
    runAndCheck(program, launch, codebook, options, metadata.readsPadding, recorder);
  } catch (const Error& failure) {
    recorder.finish(failure.what());
    throw;
  }
  for (const Save& save : saves)
    writeNpy(save.path, save.buffer.layout, program.globals[save.buffer.allocation].bytes);
  const DecodedDispatch dispatch = recorder.finish("");
  say(fmt::format("ran {} of {} on the CPU, and recorded {} in {}", plural(dispatch.waves, "wave"),
                  dispatch.name, plural(dispatch.records, "marker word"), request.recording));
}

} // namespace
} // namespace passtrace::gpu

int main(int argc, char** argv) {
  using namespace passtrace::gpu;
  llvm::install_fatal_error_handler([](void* /*data*/, const char* reason, bool /*isCrash*/) {
    say(fmt::format("error: LLVM cannot use the IR: {}", reason));
    std::_Exit(WrongUsage);
  });
  try {
    run(readRequest(std::span(argv, argc).subspan(1)));
    return Done;
  } catch (const KernelFault& fault) {
    say(fmt::format("error: {}", fault.what()));
    return KernelFailed;
  } catch (const std::bad_alloc&) {
    say("error: out of memory");
  } catch (const std::exception& problem) {
    say(fmt::format("error: {}", problem.what()));
  }
  return WrongUsage;
}
