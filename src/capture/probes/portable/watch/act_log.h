#pragma once

#include "capture/probes/portable/watch/write_traps.h"
#include "capture/recorder/ir_watcher.h"
#include "format/origin_records.h"

#include <map>
#include <mutex>
#include <unordered_map>

namespace passtrace::portable::watch {

/// Records what one thread does to the IR, and from which code, while it is in a step whose
/// origins were asked for. Another thread that makes one waits until this one has gone.
class ActLog {
public:
  explicit ActLog(format::Stream& stream);
  ActLog(const ActLog&) = delete;
  ActLog& operator=(const ActLog&) = delete;
  ~ActLog();

  /// This thread's, or null.
  static ActLog* current();

  void enterStep(uint32_t ordinal);
  /// Says whether any step is still open.
  bool leaveStep();

  void noteLines(const recorder::ShownLines& lines);
  void catchChanges(Address object, Level level);

  bool knows(Address object) const { return objects_.contains(object); }
  /// The calling code does this. Call it before an erasure.
  void note(ActKind kind, Address object, Address other = 0);

  /// An instruction that proves to lie in this block, and whose making went unseen, was made here.
  void noteAllocation(Address block, size_t size);

  struct Attempt {
    uint32_t number = 0;
    std::string pattern;
  };
  /// What follows is the work of an MLIR pattern or fold. These return the attempt that was open.
  Attempt beginAttempt(std::string pattern);
  Attempt resumeAttempt(Attempt attempt);
  bool isInAttempt() const { return attempt_.number != 0; }

  /// For MLIR, finds the operation that defines a value.
  static inline Address (*definerOfValue)(const Address* value);

private:
  struct Object {
    uint32_t number = 0;
    Level level{};
    std::vector<Address> watchedWords;
  };
  struct CodeFile {
    std::string path;
    Address base;
    Address start;
    Address end;
  };

  void noteLateCreation(Address object);
  uint32_t numberOf(Address object) const;
  void forget(Address object);
  void writeCaught();
  void write(ActKind kind, Address object, Address other, const CallStack& stack);

  std::unique_lock<std::mutex> turn_;
  format::Stream& stream_;
  std::vector<CodeFile> files_;
  std::vector<uint32_t> steps_;
  std::unordered_map<Address, Object> objects_;
  /// By their start, with their size.
  std::map<Address, std::pair<size_t, CallStack>> allocations_;
  Attempt attempt_;
  /// One hooked function often calls another for the same purpose.
  std::pair<ActKind, Address> last_;
};

} // namespace passtrace::portable::watch
