#include "probes/llvm/line_history.h"

#include <cstring>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

bool isLocalValue(LineKind kind) {
  return kind == LineKind::Argument || kind == LineKind::Label || kind == LineKind::Instruction;
}

} // namespace

void TrackedLine::deleted() {
  freed = true;
  setValPtr(nullptr);
  if (!std::exchange(history_.anyFreed_, true))
    history_.lineFreed();
}

bool LineHistory::hasHeader(const GlobalValue& global) const {
  return !sightings_.empty() &&
         sightings_[0] == Sighting(&global, LineKind::Header, headerSignature(global));
}

bool LineHistory::update(const GlobalValue& global) {
  const ArrayRef<Sighting> now = workspace_.sightings.take(global, sightings_);
  if (!distrusted_ && !anyFreed_ && now.size() == sightings_.size() &&
      std::memcmp(now.data(), sightings_.data(), now.size() * sizeof(Sighting)) == 0)
    return false;

  if (const auto* function = dyn_cast<Function>(&global))
    workspace_.encoders.constants.verifyBlockAddresses(*function);
  identify(now);
  encode(global, now);
  dropMissing();
  sightings_.assign(now.begin(), now.end());
  lines_.assign(workspace_.current.begin(), workspace_.current.end());
  distrusted_ = anyFreed_ = suspectRecords_ = suspectEdges_ = false;
  const format::EditWriter& edits = workspace_.edits;
  return !edits.changesNothing(std::exchange(storedCount_, edits.lineCount()));
}

/// Finds the TrackedLine of each sighting, and takes the old ones out of `lines_`.
void LineHistory::identify(ArrayRef<Sighting> now) {
  std::vector<TrackedLine*>& current = workspace_.current;
  current.clear();
  SmallVector<const Value*> doubted;
  size_t expected = 0;
  for (const Sighting& sighting : now) {
    // Most lines follow the one that they followed before, and need no look-up.
    const bool inOrder = expected < sightings_.size() && lines_[expected] != nullptr &&
                         sightings_[expected].object() == sighting.object();
    TrackedLine* line = inOrder ? lines_[expected] : byAddress_.lookup(sighting.object());
    const Value* value = isLocalValue(sighting.kind()) ? &sighting.as<Value>() : nullptr;
    const bool reused =
        line != nullptr && (line->freed || sightings_[line->index].kind() != sighting.kind());
    if (line == nullptr || reused) {
      line = new (workspace_.allocator.Allocate())
          TrackedLine(*this, value, static_cast<LineId>(++lastId_));
      line->type = value != nullptr ? value->getType() : nullptr;
      byAddress_[sighting.object()] = line;
      if (reused && value != nullptr)
        doubted.push_back(value);
    } else {
      lines_[line->index] = nullptr;
      expected = line->index + 1;
      if (sighting != sightings_[line->index]) {
        line->suspect = true;
        if (value != nullptr && std::exchange(line->type, value->getType()) != value->getType())
          doubted.push_back(value);
      }
    }
    current.push_back(line);
  }
  for (const Value* value : doubted)
    suspectUsersOf(*value);
}

/// The users' signatures hold only the value's address, which has not changed.
void LineHistory::suspectUsersOf(const Value& value) {
  for (const User* user : value.users())
    if (TrackedLine* line = byAddress_.lookup(user))
      line->suspect = true;
  suspectRecords_ |= value.isUsedByMetadata();
  suspectEdges_ |= isa<BasicBlock>(value);
  distrusted_ |= isa<Argument>(value);
}

void LineHistory::encode(const GlobalValue& global, ArrayRef<Sighting> now) {
  const auto idOf = [&](const Value* value) {
    const TrackedLine* line = byAddress_.lookup(value);
    return line != nullptr && !line->freed ? line->id : LineId::None;
  };
  const auto inDoubt = [&](const Sighting& sighting) {
    const bool isInstruction = sighting.kind() == LineKind::Instruction;
    return (suspectRecords_ &&
            (sighting.kind() == LineKind::DebugRecord ||
             (isInstruction && isa<IntrinsicInst>(sighting.as<Instruction>())))) ||
           (suspectEdges_ && (sighting.kind() == LineKind::Label ||
                              (isInstruction && isa<PHINode>(sighting.as<Instruction>()))));
  };

  format::EditWriter& edits = workspace_.edits;
  edits.clear();
  instructionCount_ = 0;
  for (uint32_t i = 0; i < now.size(); ++i) {
    TrackedLine& line = *workspace_.current[i];
    const uint32_t oldIndex = std::exchange(line.index, i);
    instructionCount_ += now[i].kind() == LineKind::Instruction ? 1 : 0;
    if (line.hash != 0 && !line.suspect && !distrusted_ && !inDoubt(now[i])) {
      edits.copy(oldIndex);
      continue;
    }
    const EncodedLine& encoded = workspace_.lines.encode(now[i], idOf);
    line.suspect = encoded.holdsNumbers;
    if (const uint64_t hash = encoded.hash() | 1; std::exchange(line.hash, hash) == hash) {
      edits.copy(oldIndex);
    } else {
      format::LineHead head = encoded.head;
      head.id = line.id;
      edits.add(head, encoded.arguments);
    }
  }
  if (!isa<Function>(global) || global.isDeclaration())
    return;
  if (storedCount_ > sightings_.size())
    edits.copy(sightings_.size());
  else
    edits.add({.pattern = workspace_.lines.closingBrace()});
}

void LineHistory::dropMissing() {
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (lines_[i] == nullptr)
      continue;
    // A new line may have taken the address over.
    if (const auto entry = byAddress_.find(sightings_[i].object()); entry->second == lines_[i])
      byAddress_.erase(entry);
    destroy(lines_[i]);
  }
}

void LineHistory::destroy(TrackedLine* line) {
  line->~TrackedLine();
  workspace_.allocator.Deallocate(line);
}

void LineHistory::forget() {
  for (TrackedLine* line : lines_)
    destroy(line);
  lines_ = decltype(lines_)();
  sightings_ = decltype(sightings_)();
  byAddress_ = decltype(byAddress_)();
}

} // namespace passtrace::llvm_probe
