// Usage: passtrace-gpu-mark FILE NAME
// Adds markers to the IR text in FILE, which may be of a newer LLVM, as the environment asks. If it
// cannot, it prints why and exits with 1.

#include "gpu/instrument/summary.h"
#include "gpu/simulate/mark_ir/graft.h"
#include "gpu/simulate/translate/back_end_view.h"
#include "gpu/simulate/translate/read_module.h"
#include "support/error.h"
#include "support/files.h"

namespace passtrace::gpu {
namespace {

void markFile(const std::string& path, const std::string& name) {
  auto [settings, problem] = parseSettings(settingFromEnvironment);
  if (!problem.empty())
    fail("{}", problem);
  // Only the kernel's own compiler can tell what the markers cost.
  settings.reportResources = false;

  Graft graft(readFile(path));
  writeFile(path, graft.numberedText());
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = readModule(path, name, context);
  module->setSourceFileName(name);
  graft.noteOriginal(*module);
  const Summary summary = instrumentWithOurBackEnd(*module, settings, nullptr);
  if (!summary.privateArrays.empty())
    fail("it has a private array that the back end moves to LDS");
  writeFile(path, graft.apply(*module));
  reportSummary(*module, summary);
}

} // namespace
} // namespace passtrace::gpu

int main(int argc, char** argv) {
  try {
    if (argc != 3)
      passtrace::fail("this program is started by `passtrace gpu instrument`");
    passtrace::gpu::markFile(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& problem) {
    llvm::outs() << problem.what() << '\n';
    return 1;
  }
}
