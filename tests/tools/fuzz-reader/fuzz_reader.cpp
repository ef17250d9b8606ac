// Runs the queries on damaged records. An input is the size of its events, in 4 bytes, then records
// of the events lane, then records of the IR lane. They are put into chunks with good checksums, as
// the reader would otherwise look no further. It needs no corpus:
//
//   cmake -B build -DPASSTRACE_FUZZ=ON && ninja -C build fuzz-reader
//   build/tests/bin/fuzz-reader -max_len=65536 -len_control=0 -rss_limit_mb=4096

#include "format/process_writer.h"
#include "model/process_with_ir.h"
#include "queries/report.h"
#include "queries/step_diff.h"
#include "queries/steps.h"
#include "support/error.h"
#include "support/files.h"

#include <cstring>

using namespace passtrace;
using namespace passtrace::format;

namespace {

/// The first chunk of each lane of a real recording.
std::string makeSeed() {
  const Recording recording(PASSTRACE_SEED);
  const auto recordsOf = [&](Lane lane) {
    return std::string(recording.file(0).read(lane).streams.at(0).chunks.at(0).records);
  };
  const std::string events = recordsOf(Lane::Events);
  return std::string(bytesOf(static_cast<uint32_t>(events.size()))) + events + recordsOf(Lane::Ir);
}

std::string fileOf(std::string_view input) {
  uint32_t size = 0;
  input.remove_prefix(input.copy(reinterpret_cast<char*>(&size), sizeof(size)));
  const std::string_view events = input.substr(0, size);
  FileHeader header;
  header.checksum = checksumOf(header);
  const auto mostSteps = static_cast<uint32_t>(events.size() / 3);
  return std::string(bytesOf(header)) +
         makeChunk({.lane = Lane::Ir, .stream = 1}, input.substr(events.size()), 1) +
         makeChunk({.stream = 1, .stepsBegun = mostSteps}, events, 1);
}

/// Refusing is the right answer to most of these inputs.
void attempt(const std::function<void()>& query) try { query(); } catch (const Error&) {
  return;
} catch (const Malformed&) {
  return;
}

void runQueries(const Recording& recording, size_t choice) {
  Json json;
  json.value(makeReport(recording, 3)).take();
  rank(recording, RankBy::TemplateSet, RankOrder::Growth, 3);
  ProcessWithIr loaded(recording, 0);
  IrStore& store = loaded.store();
  const Process& process = store.process();
  // A share of the steps, which differs from input to input, keeps each run short.
  constexpr size_t stride = 16;
  for (StepIndex step = choice % stride; step < process.steps.size(); step += stride) {
    json.value(StepRow{process, step}).take();
    if (!process.steps[step].changedItself)
      continue;
    attempt([&] { showStep(store, step, {.side = Side::Before, .definitions = true}); });
    attempt([&] { showStep(store, step, {.wholeModule = true}); });
    attempt([&] { showStep(store, step, {.unit = "sum"}); });
    attempt([&] {
      for (const UnitDiff& diff : diffStep(store, step))
        json.value(DiffHunks{diff}).take();
    });
  }
}

} // namespace

#pragma GCC visibility push(default)

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize,
                                          unsigned /*random*/) {
  static const std::string seed = makeSeed();
  return size < sizeof(uint32_t) ? seed.copy(data, maxSize) : LLVMFuzzerMutate(data, size, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const TemporaryDirectory folder;
  const std::string_view input(data, size);
  writeFile(folder.path() / "a.ptrace", fileOf(input));
  attempt([&] { runQueries(Recording(folder.path()), hashBytes(input)); });
  return 0;
}

#pragma GCC visibility pop
