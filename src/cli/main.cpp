#include "cli/output.h"
#include "cli/parser.h"
#include "support/large_heap.h"

#include <exception>
#include <new>

int main(int argc, char** argv) {
  using namespace passtrace::cli;
  try {
    Command* command = parseCommandLine({argv, static_cast<size_t>(argc)});
    passtrace::prepareLargeHeap();
    const int status = command != nullptr ? command->run() : Done;
    finishOutput();
    return status;
  } catch (const std::bad_alloc&) {
    printError("out of memory");
  } catch (const std::exception& problem) {
    printError(problem.what());
  }
  return WrongUsage;
}
