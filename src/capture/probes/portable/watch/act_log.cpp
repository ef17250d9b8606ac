#include "capture/probes/portable/watch/act_log.h"

#include "capture/probes/portable/watch/object_words.h"
#include "capture/recorder/origin_requests.h"

#include <algorithm>
#include <filesystem>
#include <link.h>
#include <utility>

namespace passtrace::portable::watch {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local ActLog* currentLog;

/// It guards the traps and the last number.
std::mutex turns;
uint32_t lastNumber;

} // namespace

ActLog::ActLog(format::Stream& stream) : turn_(turns), stream_(stream) {
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t /*size*/, void* files) {
        std::error_code ignored;
        const std::string path = *file->dlpi_name != 0
                                     ? file->dlpi_name
                                     : std::filesystem::read_symlink("/proc/self/exe", ignored);
        for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum))
          if (const Address start = file->dlpi_addr + segment.p_vaddr;
              segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
            static_cast<std::vector<CodeFile>*>(files)->push_back(
                {path, file->dlpi_addr, start, start + segment.p_memsz});
        return 0;
      },
      &files_);
  currentLog = this;
}

ActLog::~ActLog() {
  currentLog = nullptr;
  for (const auto& [address, object] : objects_)
    std::ranges::for_each(object.watchedWords, unwatchWord);
  if (missedWrites())
    stream_.write(format::CaveatRecord{
        recorder::originsMissingCaveat,
        "the steps wrote too much for each change in place to be caught; ask about fewer lines"});
}

ActLog* ActLog::current() {
  return currentLog;
}

void ActLog::enterStep(uint32_t ordinal) {
  writeCaught();
  steps_.push_back(ordinal);
}

bool ActLog::leaveStep() {
  writeCaught();
  steps_.pop_back();
  return !steps_.empty();
}

void ActLog::noteLines(const recorder::ShownLines& lines) {
  format::LineObjectsRecord record{lines.unit, lines.version};
  for (const recorder::LineObject& line : lines.objects) {
    if (lines.level == Level::Llvm)
      noteLateCreation(reinterpret_cast<Address>(line.object));
    uint32_t& number = objects_[reinterpret_cast<Address>(line.object)].number;
    number = number != 0 ? number : ++lastNumber;
    record.lines.push_back(line.line);
    record.objects.push_back(number);
  }
  stream_.write(std::move(record));
}

void ActLog::catchChanges(Address address, Level level) {
  Object& object = objects_.at(address);
  object.level = level;
  for (const WatchedWord& word : wordsOf(address, level)) {
    object.watchedWords.push_back(word.address);
    watchWord(word);
  }
}

void ActLog::noteAllocation(Address block, size_t size) {
  constexpr size_t smallestInstruction = 72;
  if (size < smallestInstruction)
    return;
  allocations_.erase(allocations_.upper_bound(block), allocations_.lower_bound(block + size));
  auto& [knownSize, stack] = allocations_[block];
  knownSize = size;
  stack.take();
}

void ActLog::noteLateCreation(Address object) {
  auto block = allocations_.upper_bound(object);
  if (knows(object) || block == allocations_.begin())
    return;
  if (const auto& [size, stack] = (--block)->second; object - block->first < size) {
    objects_[object].number = ++lastNumber;
    write(ActKind::Created, object, 0, stack);
  }
}

uint32_t ActLog::numberOf(Address object) const {
  const auto found = objects_.find(object);
  return found != objects_.end() ? found->second.number : 0;
}

void ActLog::forget(Address object) {
  if (const auto gone = objects_.extract(object))
    std::ranges::for_each(gone.mapped().watchedWords, unwatchWord);
}

void ActLog::note(ActKind kind, Address object, Address other) {
  writeCaught();
  if (last_ == std::pair(kind, object))
    return;
  if (kind == ActKind::Created) {
    forget(object);
    objects_[object].number = ++lastNumber;
  }
  // What a new object is called is part of making it.
  const auto known = objects_.find(object);
  if (known == objects_.end() || (kind == ActKind::Annotated && known->second.watchedWords.empty()))
    return;
  noteLateCreation(other);
  CallStack stack;
  stack.take();
  write(kind, object, other, stack);
  if (kind == ActKind::Erased)
    forget(object);
}

ActLog::Attempt ActLog::beginAttempt(std::string pattern) {
  return resumeAttempt({++lastNumber, std::move(pattern)});
}

ActLog::Attempt ActLog::resumeAttempt(Attempt attempt) {
  writeCaught();
  last_ = {};
  return std::exchange(attempt_, std::move(attempt));
}

void ActLog::writeCaught() {
  takeCaughtWrites([&](const CaughtWrite& caught) {
    Address named = caught.role == WatchedWord::Operand ? caught.oldValue : 0;
    if (named != 0 && objects_.at(caught.object).level == Level::Mlir)
      named = definerOfValue(&caught.oldValue);
    write(caught.role == WatchedWord::Parent ? ActKind::Moved : ActKind::Changed, caught.object,
          named, caught.stack);
  });
}

void ActLog::write(ActKind kind, Address object, Address other, const CallStack& stack) {
  last_ = {kind, object};
  format::ActRecord record{.kind = kind,
                           .object = numberOf(object),
                           .other = numberOf(other),
                           .stepOrdinal = steps_.back(),
                           .attempt = attempt_.number,
                           .pattern = attempt_.pattern};
  for (const Address frame : std::span(stack.frames).first(stack.size)) {
    const auto file = std::ranges::find_if(
        files_, [&](const CodeFile& code) { return frame >= code.start && frame < code.end; });
    if (file == files_.end())
      break;
    const uint64_t index = std::ranges::find(record.files, file->path) - record.files.begin();
    if (index == record.files.size())
      record.files.emplace_back(file->path);
    record.frames.push_back(index << format::ActRecord::fileShift | (frame - file->base));
  }
  stream_.write(std::move(record));
}

} // namespace passtrace::portable::watch
