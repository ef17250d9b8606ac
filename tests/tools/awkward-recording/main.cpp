// Writes a recording with known times and every shape that an exporter must cope with.

#include "format/stream.h"

#include <filesystem>

using namespace passtrace;
using namespace passtrace::format;

namespace {

void at(Stream& stream, uint64_t time, const auto& record) {
  stream.setTime(time);
  stream.write(record);
}

StepRef begin(Stream& stream, uint64_t time, const StepBeginRecord& step) {
  stream.setTime(time);
  return stream.beginStep(step);
}

void end(Stream& stream, uint64_t time, const StepEndRecord& step = {}) {
  stream.setTime(time);
  stream.endStep(step);
}

/// Two threads, phases that cross, odd names, and a step that never ends.
void writeKilledCompile(const std::string& directory) {
  ProcessWriter file(directory, "killed", 5'000'000);
  Stream main(file);
  Stream worker(file);
  main.write(ProcessRecord{"cc", 7, {"cc", "a b.c"}});
  main.write(ThreadRecord{7, "main"});
  main.write(PropertyRecord{property::file, "a b.c"});
  worker.write(ThreadRecord{8, "worker"});
  const PassId manager = main.definePass({.name = "Manager", .level = Level::Mlir});
  const PassId odd = main.definePass({.name = "a;b\n\"c\"\xff", .level = Level::Mlir});
  const UnitId module = main.defineUnit({.kind = "module"});
  const UnitId function = main.defineUnit(
      {.parent = module, .kind = "func", .name = "_Z1fi", .flags = UnitRecord::Symbol});

  at(main, 0, PhaseBeginRecord{"first"});
  at(main, 50, HeapRecord{4096});
  const StepRef parent = begin(main, 100, {manager, module});
  begin(worker, 200, {.pass = odd, .unit = function, .parent = parent});
  end(worker, 500, {.hasMemory = true, .memory = {1, 64, -32, 64}});
  begin(main, 1100, {odd, function});
  end(main, 1100, {.status = StepStatus::Failed});
  end(main, 1100);
  at(main, 1200, PhaseBeginRecord{"second"});
  at(main, 1300, PhaseEndRecord{"first"});
  begin(main, 1500, {manager, module});
  at(main, 2000, HeapRecord{8192});
}

/// The same pid again, and times that only give the order.
void writeImport(const std::string& directory) {
  ProcessWriter file(directory, "imported", 6'000'000);
  Stream stream(file);
  stream.write(ProcessRecord{"log", 7});
  stream.write(ThreadRecord{7});
  const PassId pass = stream.definePass({.name = "CSE"});
  for (const uint64_t time : {0, 1}) {
    begin(stream, time, {.pass = pass, .flags = StepBeginRecord::Untimed});
    end(stream, time + 1);
  }
  stream.write(ProcessEndRecord{});
}

} // namespace

int main(int count, char** arguments) {
  if (count != 2)
    return 2;
  std::filesystem::create_directories(arguments[1]);
  writeKilledCompile(arguments[1]);
  writeImport(arguments[1]);
}
