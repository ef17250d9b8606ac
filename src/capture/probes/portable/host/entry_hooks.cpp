#include "capture/probes/portable/host/entry_hooks.h"

#include "capture/probes/portable/host/decoder.h"
#include "support/demangle.h"
#include "support/error.h"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <sys/mman.h>

// Makes a Call on the stack, of the argument registers and the Site in r11, and calls its handler.
// Its frame is described, so that exceptions and backtraces pass through it.
extern "C" [[gnu::visibility("hidden")]] void passtraceEnterHook();
asm(R"(
  .pushsection .text
  .globl passtraceEnterHook
  .hidden passtraceEnterHook
  .type passtraceEnterHook, @function
passtraceEnterHook:
  .cfi_startproc
  endbr64
  sub $56, %rsp
  .cfi_adjust_cfa_offset 56
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  mov %rdx, 16(%rsp)
  mov %rcx, 24(%rsp)
  mov %r8, 32(%rsp)
  mov %r9, 40(%rsp)
  mov %r11, 48(%rsp)
  mov %rsp, %rdi
  call *(%r11)
  add $56, %rsp
  .cfi_adjust_cfa_offset -56
  ret
  .cfi_endproc
  .size passtraceEnterHook, . - passtraceEnterHook
  .popsection
)");

namespace passtrace::portable {
namespace {

constexpr Address codePage = 4096;
constexpr size_t stubSize = 32;
constexpr size_t roomForEachSite = stubSize + longestMovedPrologue;

/// A jump reaches 2 GiB. We look below the image, since a program's heap grows above it.
Address mapNear(const Image& image, size_t size) {
  constexpr Address lowest = 0x10000;
  constexpr Address farthest = Address{1} << 30;
  const Address top = image.start & -codePage;
  for (Address below = size; below < farthest && below + lowest <= top; below += size + below / 4) {
    void* wanted = reinterpret_cast<void*>((top - below) & -codePage);
    void* got = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (got == MAP_FAILED)
      break;
    if (std::abs(static_cast<int64_t>(reinterpret_cast<Address>(got) - top)) < int64_t{farthest})
      return reinterpret_cast<Address>(got);
    munmap(got, size);
  }
  fail("there is no free memory within reach of its code");
}

void writeStub(Address stub, const Site& site) {
  const auto word = [](const auto* pointer) {
    return std::string(reinterpret_cast<const char*>(&pointer), sizeof(Address));
  };
  using namespace std::string_literals;
  // mov r11, site; jmp [rip]; and the address to jump to.
  const std::string code = "\x49\xBB" + word(&site) + "\xFF\x25\0\0\0\0"s +
                           word(reinterpret_cast<const void*>(&passtraceEnterHook));
  code.copy(reinterpret_cast<char*>(stub), code.size());
}

struct Patch {
  Address place;
  std::string jump;
};

void protectCode(const Image& image, int protection) {
  for (const Image::Range& range : image.code) {
    const Address start = range.start & -codePage;
    if (mprotect(reinterpret_cast<void*>(start), range.end - start, protection) != 0 &&
        (protection & PROT_WRITE) != 0) {
      const int problem = errno;
      protectCode(image, PROT_READ | PROT_EXEC);
      fail("the system does not let its code be changed: {}", std::strerror(problem));
    }
  }
}

} // namespace

void EntryHooks::add(const WantedName& name, Handler handler, const void* data) {
  for (const FoundSymbol& symbol : image_.find(name))
    add(symbol, handler, data);
}

void EntryHooks::add(const FoundSymbol& symbol, Handler handler, const void* data) {
  sites_.push_back({handler, &host_, &symbol, data});
}

void EntryHooks::install() {
  if (sites_.empty())
    return;
  // A linker may give one body several names.
  const auto addressOf = [](const Site& site) { return site.symbol->address; };
  std::ranges::stable_sort(sites_, {}, addressOf);
  sites_.erase(std::ranges::unique(sites_, {}, addressOf).begin(), sites_.end());

  const size_t size = sites_.size() * roomForEachSite;
  const auto unmap = [size](void* start) { munmap(start, size); };
  std::unique_ptr<void, decltype(unmap)> room(reinterpret_cast<void*>(mapNear(image_, size)),
                                              unmap);
  auto sites = std::make_unique<std::vector<Site>>(std::move(sites_));

  std::vector<Patch> patches;
  auto stub = reinterpret_cast<Address>(room.get());
  for (Site& site : *sites) {
    const FoundSymbol& symbol = *site.symbol;
    try {
      if (!image_.holdsCode(symbol.address, symbol.size))
        fail("it lies outside the code");
      const MovedPrologue moved = movePrologue(symbol.address, symbol.size, stub + stubSize);
      moved.code.copy(reinterpret_cast<char*>(stub + stubSize), longestMovedPrologue);
      patches.push_back({moved.entry, jumpTo(stub, moved.entry)});
      // With no half instruction left behind, the function can be hooked again.
      patches.back().jump.resize(moved.size, '\x90');
    } catch (const Error& doubt) {
      fail("{} cannot be hooked: {}", demangleName(symbol.name), doubt.what());
    }
    site.original = reinterpret_cast<decltype(site.original)>(stub + stubSize);
    writeStub(stub, site);
    stub += roomForEachSite;
  }

  if (mprotect(room.get(), size, PROT_READ | PROT_EXEC) != 0)
    fail("the system does not let new code run: {}", std::strerror(errno));
  protectCode(image_, PROT_READ | PROT_WRITE | PROT_EXEC);
  for (const Patch& patch : patches)
    patch.jump.copy(reinterpret_cast<char*>(patch.place), patch.jump.size());
  protectCode(image_, PROT_READ | PROT_EXEC);
  // The host's code now points at both.
  static auto& installed = *new std::vector<std::pair<void*, std::vector<Site>*>>;
  installed.emplace_back(room.release(), sites.release());
}

} // namespace passtrace::portable
