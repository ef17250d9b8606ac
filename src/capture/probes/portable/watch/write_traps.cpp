#include "capture/probes/portable/watch/write_traps.h"

#include "capture/recorder/heap.h"
#include "support/error.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <sys/mman.h>
#include <ucontext.h>

namespace passtrace::portable::watch {
namespace {

constexpr Address trappedPageSize = 4096;
constexpr greg_t singleStepFlag = 0x100;
/// Each takes a few microseconds.
constexpr uint64_t mostFaults = 2'000'000;

/// Entries are never removed. Any thread may look one up.
template <typename Value, size_t Bits> struct AddressTable {
  static constexpr size_t capacity = size_t{1} << Bits;
  struct Entry {
    std::atomic<Address> key;
    Value value;
  };

  Entry& slotOf(Address key) {
    size_t slot = key * 0x9E3779B97F4A7C15U >> (64 - Bits);
    while (entries[slot].key != 0 && entries[slot].key != key)
      slot = (slot + 1) % capacity;
    return entries[slot];
  }
  Value* find(Address key) {
    Entry& entry = slotOf(key);
    return entry.key != 0 ? &entry.value : nullptr;
  }
  /// Null if it is full.
  Value* add(Address key) {
    Entry& entry = slotOf(key);
    if (entry.key == 0 && ++size > capacity / 2)
      return nullptr;
    entry.key = key;
    return &entry.value;
  }

  size_t size;
  std::array<Entry, capacity> entries;
};

/// All that the handlers write to. It lies outside the heap, whose pages may be read-only, and
/// starts as zeros.
struct Traps {
  /// An object of 0 marks a word that was let go.
  AddressTable<WatchedWord, 20> words;
  /// How many watched words each page has.
  AddressTable<std::atomic<uint32_t>, 17> pages;
  std::array<CaughtWrite, size_t{1} << 18> writes;
  size_t writeCount;
  std::atomic<uint64_t> faults;
  bool overflowed;
};
Traps* traps;

/// A page that is open for one instruction, and the words that it may write: a vector at most.
struct OpenPage {
  Address start;
  size_t count;
  std::array<Address, 9> before;
};
struct Stepping {
  bool catchesWrites;
  size_t count;
  std::array<OpenPage, 2> pages;
};
[[gnu::tls_model("initial-exec")]] thread_local Stepping stepping;

Address pageOf(Address address) {
  return address & -trappedPageSize;
}

void setWritable(Address page, bool writable) {
  const int hostError = errno;
  if (mprotect(reinterpret_cast<void*>(page), trappedPageSize,
               PROT_READ | (writable ? PROT_WRITE : 0)) != 0)
    traps->overflowed = true;
  errno = hostError;
}

greg_t& flagsOf(void* context) {
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
}

void onFault(int number, siginfo_t* info, void* context) {
  const Address start = reinterpret_cast<Address>(info->si_addr) & -sizeof(Address);
  const std::atomic<uint32_t>* watched = traps->pages.find(pageOf(start));
  if (watched == nullptr || info->si_code != SEGV_ACCERR) {
    signal(number, SIG_DFL); // The compiler's own crash happens again as we return.
    return;
  }
  setWritable(pageOf(start), true);
  if (*watched == 0 || ++traps->faults > mostFaults)
    return;
  if (stepping.count == stepping.pages.size()) {
    traps->overflowed = true;
    return;
  }
  OpenPage& open = stepping.pages[stepping.count++];
  open.start = start;
  open.count =
      std::min(open.before.size(), (pageOf(start) + trappedPageSize - start) / sizeof(Address));
  for (size_t i = 0; i < open.count; ++i)
    open.before[i] = load(start + i * sizeof(Address));
  flagsOf(context) |= singleStepFlag;
}

void catchWrite(Address address, Address before) {
  const uint64_t changed = load(address) ^ before;
  const WatchedWord* word = changed != 0 ? traps->words.find(address) : nullptr;
  if (word == nullptr || word->object == 0 || (changed & word->mask) == 0 ||
      (word->arrayPointer != 0 && load(word->arrayPointer) != word->array))
    return;
  if (traps->writeCount == traps->writes.size()) {
    traps->overflowed = true;
    return;
  }
  CaughtWrite& write = traps->writes[traps->writeCount++];
  write.object = word->object;
  write.role = word->role;
  write.oldValue = before;
  write.stack.take();
}

void afterStep(int number, siginfo_t* /*info*/, void* context) {
  if (stepping.count == 0) {
    signal(number, SIG_DFL);
    raise(number);
  }
  flagsOf(context) &= ~singleStepFlag;
  const bool catches = stepping.catchesWrites && recorder::heapCounters.paused == 0;
  for (; stepping.count != 0; --stepping.count) {
    const OpenPage& open = stepping.pages[stepping.count - 1];
    for (size_t i = 0; catches && i < open.count; ++i)
      catchWrite(open.start + i * sizeof(Address), open.before[i]);
    if (*traps->pages.find(pageOf(open.start)) != 0)
      setWritable(pageOf(open.start), false);
  }
}

/// Not on the host's signal stack, which is in the heap.
void handle(int number, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  sigaction(number, &action, nullptr);
}

size_t watchedWordCount;

void startTrapping() {
  if (traps == nullptr) {
    void* memory = mmap(nullptr, sizeof(Traps), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      fail("there is no memory to catch changes with");
    traps = static_cast<Traps*>(memory);
    // The unwinder sets itself up at its first use.
    traps->writes[0].stack.take();
  }
  // Hosts set their own handlers as they start each compile.
  handle(SIGSEGV, onFault);
  handle(SIGTRAP, afterStep);
  stepping.catchesWrites = true;
}

} // namespace

void watchWord(const WatchedWord& word) {
  if (watchedWordCount == 0)
    startTrapping();
  std::atomic<uint32_t>* onPage = traps->pages.add(pageOf(word.address));
  WatchedWord* entry = onPage != nullptr ? traps->words.add(word.address) : nullptr;
  traps->overflowed |= entry == nullptr;
  if (entry == nullptr || entry->object != 0)
    return;
  *entry = word;
  ++watchedWordCount;
  if (++*onPage == 1)
    setWritable(pageOf(word.address), false);
}

void unwatchWord(Address address) {
  WatchedWord* word = traps->words.find(address);
  if (word == nullptr || word->object == 0)
    return;
  word->object = 0;
  if (--*traps->pages.find(pageOf(address)) == 0)
    setWritable(pageOf(address), true);
  stepping.catchesWrites = --watchedWordCount != 0;
}

void takeCaughtWrites(const std::function<void(const CaughtWrite&)>& visit) {
  if (traps == nullptr)
    return;
  std::for_each_n(traps->writes.begin(), traps->writeCount, visit);
  traps->writeCount = 0;
}

bool missedWrites() {
  return traps != nullptr && (traps->overflowed || traps->faults > mostFaults);
}

} // namespace passtrace::portable::watch
