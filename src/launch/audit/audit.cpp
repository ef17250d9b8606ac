// `passtrace record` names this library in LD_AUDIT, so the dynamic loader runs it in every program
// of a build before it loads that program's libraries. It starts a compiler again with our
// preloaded library, and leaves every other program as it is: unlike LD_PRELOAD, it interposes
// nothing, and the loader unloads it straight away.

#include "launch/audit/freestanding.h"
#include "launch/variables.h"
#include "recorder/environment.h"

#include <ctime>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace passtrace::audit {
namespace {

uintptr_t auxiliaryValue(char** environment, uintptr_t type) {
  while (*environment != nullptr)
    ++environment;
  // The loader may have removed variables, which leaves more than one null.
  while (*environment == nullptr)
    ++environment;
  for (auto* entry = reinterpret_cast<ElfW(auxv_t)*>(environment); entry->a_type != AT_NULL;
       ++entry)
    if (entry->a_type == type)
      return entry->a_un.a_val;
  return 0;
}

/// The program's own dynamic section.
struct DynamicSection {
  const ElfW(Dyn) * entries = nullptr;
  const char* strings = nullptr;
  size_t stringsSize = 0;
};

DynamicSection findDynamicSection(char** environment) {
  const auto* headers = reinterpret_cast<ElfW(Phdr)*>(auxiliaryValue(environment, AT_PHDR));
  const uintptr_t count = headers != nullptr ? auxiliaryValue(environment, AT_PHNUM) : 0;
  const ElfW(Phdr)* own = nullptr;
  const ElfW(Phdr)* dynamic = nullptr;
  for (uintptr_t i = 0; i < count; ++i) {
    own = headers[i].p_type == PT_PHDR ? &headers[i] : own;
    dynamic = headers[i].p_type == PT_DYNAMIC ? &headers[i] : dynamic;
  }
  if (own == nullptr || dynamic == nullptr)
    return {};
  const uintptr_t base = reinterpret_cast<uintptr_t>(headers) - own->p_vaddr;
  DynamicSection section{reinterpret_cast<ElfW(Dyn)*>(base + dynamic->p_vaddr)};
  for (const auto* entry = section.entries; entry->d_tag != DT_NULL; ++entry) {
    const uintptr_t value = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRTAB) // The loader relocates it in place where it can.
      section.strings = reinterpret_cast<const char*>(value < base ? base + value : value);
    else if (entry->d_tag == DT_STRSZ)
      section.stringsSize = value;
  }
  return section;
}

/// Whether the first number in a library's name is in a list such as ",19,22,".
bool hasMajorIn(const char* library, const char* majors) {
  while (*library != 0 && !isDigit(*library))
    ++library;
  for (; majors != nullptr && *majors != 0; ++majors) {
    size_t same = 0;
    while (*majors == ',' && isDigit(library[same]) && library[same] == majors[same + 1])
      ++same;
    if (same != 0 && !isDigit(library[same]) && majors[same + 1] == ',')
      return true;
  }
  return false;
}

bool isClang(const char* name) {
  const char* version = after(name, "clang++") ? after(name, "clang++") : after(name, "clang");
  return version != nullptr && (*version == 0 || (*version == '-' && isDigit(version[1])));
}

struct Program {
  bool recordable = false;
  /// A sanitizer's runtime, which insists on being loaded first.
  const char* sanitizer = nullptr;
};

Program inspect(char** environment, const char* name) {
  Program program;
  const char* majors = variable(environment, environment::llvmMajors);
  const DynamicSection section = findDynamicSection(environment);
  for (const auto* entry = section.entries; section.strings && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED)
      continue;
    const char* path = section.strings + entry->d_un.d_val;
    const char* library = baseName(path);
    if (after(library, "libLLVM") || after(library, "libclang-cpp") || after(library, "libMLIR"))
      program.recordable |= hasMajorIn(library, majors);
    else if (after(library, "librustc_driver") || after(library, "libpasstrace.so"))
      program.recordable = true;
    else if (after(library, "libasan") || after(library, "libtsan") || after(library, "liblsan") ||
             after(library, "libclang_rt.asan"))
      program.sanitizer = path;
  }
  // A clang that has LLVM linked in takes plugins only if it exports it: megabytes of names.
  if (isClang(name) && section.stringsSize > (1 << 20))
    program.recordable |= hasMajorIn(name, majors);
  return program;
}

bool isOtherCompiler(const char* name) {
  return isClang(name) || equals(name, "cc1") || equals(name, "cc1plus") || equals(name, "f951") ||
         equals(name, "ccache") || equals(name, "sccache");
}

/// Lets `report` say why a build recorded less than its user expects.
void noteUnrecorded(char** environment, const char* name) {
  const char* runFile = variable(environment, environment::runFile);
  rlimit fileSize;
  char line[64];
  if (runFile == nullptr || lengthOf(name) > 40 ||
      systemCall(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &fileSize) != 0 ||
      fileSize.rlim_cur != RLIM_INFINITY)
    return;
  const long file = systemCall(SYS_openat, AT_FDCWD, runFile, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0)
    return;
  char* end = line;
  join(end, {"unrecorded ", name, "\n"});
  systemCall(SYS_write, file, line, end - line - 1);
  systemCall(SYS_close, file);
}

const char* monotonicNow(char (&digits)[24]) {
  timespec now;
  systemCall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  char* first = &digits[sizeof(digits) - 1];
  *first = 0;
  for (uint64_t left = now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec; left != 0; left /= 10)
    *--first = static_cast<char>('0' + left % 10);
  return first;
}

/// Returns only if the program could not be started again, and it then runs unrecorded.
void restartWithPreload(char** arguments, char** environment, const char* path, const char* library,
                        const char* sanitizer) {
  const char* userPreload = variable(environment, "LD_PRELOAD");
  size_t count = 0;
  while (environment[count] != nullptr)
    ++count;
  const size_t listSize = (count + 4) * sizeof(char*);
  const size_t size = listSize + 256 + lengthOf(library) + (sanitizer ? lengthOf(sanitizer) : 0) +
                      (userPreload ? 2 * lengthOf(userPreload) : 0);
  const long memory =
      systemCall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory < 0)
    return;
  auto** entries = reinterpret_cast<char**>(memory);
  char* text = reinterpret_cast<char*>(memory) + listSize;
  char** next = entries;
  for (size_t i = 0; i < count; ++i)
    if (valueOf(environment[i], "LD_PRELOAD") == nullptr)
      *next++ = environment[i];
  // Ours goes last, so that an allocator that the user preloads stays in charge.
  *next++ = join(text, {"LD_PRELOAD=", sanitizer ? sanitizer : "", sanitizer ? ":" : "",
                        userPreload ? userPreload : "", userPreload ? ":" : "", library});
  if (userPreload != nullptr)
    *next++ = join(text, {environment::userPreload, "=", userPreload});
  char digits[24];
  *next = join(text, {environment::started, "=", monotonicNow(digits)});
  systemCall(SYS_execve, path, arguments, entries);
  systemCall(SYS_munmap, memory, size);
}

/// Starting a script again would give its interpreter the script's name twice.
bool isElfFile(const char* path) {
  const long file = systemCall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  char magic[SELFMAG + 1];
  const bool whole = file >= 0 && systemCall(SYS_read, file, magic, SELFMAG) == SELFMAG;
  if (file >= 0)
    systemCall(SYS_close, file);
  magic[SELFMAG] = 0;
  return whole && equals(magic, ELFMAG);
}

[[gnu::constructor]] void start(int /*count*/, char** arguments, char** environment) {
  const char* library = variable(environment, environment::preload);
  const auto* path = reinterpret_cast<const char*>(auxiliaryValue(environment, AT_EXECFN));
  if (library == nullptr || path == nullptr || variable(environment, environment::started))
    return;
  // Build systems reach compilers and caches through links with other names.
  char realPath[4096];
  const long length =
      systemCall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", realPath, sizeof(realPath) - 1);
  realPath[length > 0 ? length : 0] = 0;
  const char* name = baseName(realPath);
  const Program program = inspect(environment, name);
  if (program.recordable && systemCall(SYS_faccessat, AT_FDCWD, library, R_OK) == 0)
    restartWithPreload(arguments, environment, isElfFile(path) ? path : "/proc/self/exe", library,
                       program.sanitizer);
  if (isOtherCompiler(name))
    noteUnrecorded(environment, isClang(name) && isClang(baseName(path)) ? baseName(path) : name);
}

} // namespace
} // namespace passtrace::audit

/// 0 tells the loader that we want no auditing.
extern "C" [[gnu::visibility("default")]] unsigned la_version(unsigned /*version*/) {
  return 0;
}
