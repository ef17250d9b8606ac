#include "probes/llvm/line_history.h"

#include <cstring>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

const Value* localValueOf(const Sighting& line) {
  const LineKind kind = line.kind();
  return kind == LineKind::Header || kind == LineKind::DebugRecord ? nullptr : &line.as<Value>();
}

} // namespace

void LineHandle::deleted() {
  setValPtr(nullptr);
  history_.noteFreed(id_);
}

void LineHistory::noteFreed(LineId id) {
  lines_[placeOf(id)].freed = true;
  if (!std::exchange(anyFreed_, true))
    lineFreed();
}

bool LineHistory::hasHeader(const GlobalValue& global) const {
  return !sightings_.empty() &&
         sightings_[0] == Sighting(&global, LineKind::Header, headerSignature(global));
}

bool LineHistory::update(const GlobalValue& global) {
  // Three tests, each dearer and each needed less often: the words in memory that the text comes
  // from, the signature of every line, and the encoding of the lines whose signature is new.
  const bool trusted = !distrusted_ && !anyFreed_;
  if (workspace_.watched == this) {
    if (trusted && workspace_.words.areUnchanged() && hasHeader(global))
      return false;
    workspace_.watched = nullptr;
  }
  const ArrayRef<Sighting> now = workspace_.sightings.take(global, sightings_);
  const bool inHand = now.size() > 1 && std::exchange(workspace_.lastUpdated, this) == this;
  if (trusted && now.size() == sightings_.size() &&
      std::memcmp(now.data(), sightings_.data(), now.size() * sizeof(Sighting)) == 0) {
    // Changes come in runs, so watching pays only once a pass has left the function alone.
    if (inHand) {
      workspace_.words.watch(now);
      workspace_.watched = this;
    }
    return false;
  }

  if (const auto* function = dyn_cast<Function>(&global))
    workspace_.encoders.constants.verifyBlockAddresses(*function);
  identify(now);
  dropMissing();
  encode(global, now);
  shrinkTo(now.size());
  sightings_.assign(now.begin(), now.end());
  lines_.assign(workspace_.current.begin(), workspace_.current.end());
  distrusted_ = anyFreed_ = suspectRecords_ = suspectEdges_ = false;
  const format::EditWriter& edits = workspace_.edits;
  return !edits.changesNothing(std::exchange(storedCount_, edits.lineCount()));
}

TrackedLine LineHistory::startLine(const Sighting& sighting) {
  TrackedLine line{.id = static_cast<LineId>(places_.size()), .suspect = true};
  places_.push_back(0);
  if (const Value* value = localValueOf(sighting)) {
    line.type = value->getType();
    line.handle = new (workspace_.handles.Allocate()) LineHandle(*this, value, line.id);
  }
  return line;
}

/// Moves each line that is still there from `lines_` to the workspace, and starts the new ones.
void LineHistory::identify(ArrayRef<Sighting> now) {
  std::vector<TrackedLine>& current = workspace_.current;
  current.resize(now.size());
  workspace_.origins.resize(now.size());
  uint32_t* origins = workspace_.origins.data();
  SmallVector<const Value*> doubted;
  uint32_t expected = 0;
  for (uint32_t i = 0; i < now.size(); ++i) {
    const Sighting& sighting = now[i];
    // Most lines follow the one that they followed before, and need no look-up.
    if (expected >= sightings_.size() || sightings_[expected] != sighting ||
        lines_[expected].freed) {
      const Value* value = localValueOf(sighting);
      LineId& id = byAddress_[sighting.object()];
      const uint32_t place = placeOf(id);
      if (id == LineId::None || lines_[place].freed ||
          sightings_[place].kind() != sighting.kind()) {
        if (id != LineId::None && value != nullptr)
          doubted.push_back(value);
        current[i] = startLine(sighting);
        id = current[i].id;
        placeOf(id) = i;
        continue;
      }
      expected = place;
      lines_[place].suspect |= sightings_[place] != sighting;
      if (value != nullptr &&
          std::exchange(lines_[place].type, value->getType()) != value->getType())
        doubted.push_back(value);
    }
    current[i] = lines_[expected];
    placeOf(std::exchange(lines_[expected].id, LineId::None)) = i;
    origins[i] = expected++;
  }
  for (const Value* value : doubted)
    suspectUsersOf(*value);
}

/// The users' signatures hold only the value's address, which has not changed.
void LineHistory::suspectUsersOf(const Value& value) {
  std::vector<TrackedLine>& current = workspace_.current;
  for (const User* user : value.users())
    if (const LineId id = byAddress_.lookup(user);
        id != LineId::None && placeOf(id) < current.size())
      current[placeOf(id)].suspect = true;
  suspectRecords_ |= value.isUsedByMetadata();
  suspectEdges_ |= isa<BasicBlock>(value);
  distrusted_ |= isa<Argument>(value);
}

void LineHistory::encode(const GlobalValue& global, ArrayRef<Sighting> now) {
  const auto idOf = [&](const Value* value) { return byAddress_.lookup(value); };
  const auto inDoubt = [&](const Sighting& sighting) {
    const bool isInstruction = sighting.kind() == LineKind::Instruction;
    return distrusted_ ||
           (suspectRecords_ &&
            (sighting.kind() == LineKind::DebugRecord ||
             (isInstruction && isa<IntrinsicInst>(sighting.as<Instruction>())))) ||
           (suspectEdges_ && (sighting.kind() == LineKind::Label ||
                              (isInstruction && isa<PHINode>(sighting.as<Instruction>()))));
  };

  format::EditWriter& edits = workspace_.edits;
  edits.clear();
  uint32_t instructions = 0;
  for (uint32_t i = 0; i < now.size(); ++i) {
    TrackedLine& line = workspace_.current[i];
    instructions += now[i].kind() == LineKind::Instruction ? 1 : 0;
    if (line.suspect || ((distrusted_ || suspectRecords_ || suspectEdges_) && inDoubt(now[i]))) {
      const EncodedLine& encoded = workspace_.lines.encode(now[i], idOf);
      line.suspect = encoded.holdsNumbers;
      if (const uint64_t hash = encoded.hash() | 1; std::exchange(line.hash, hash) != hash) {
        format::LineHead head = encoded.head;
        head.id = line.id;
        edits.add(head, encoded.arguments);
        continue;
      }
    }
    edits.copy(workspace_.origins[i]);
  }
  instructionCount_ = instructions;
  if (!isa<Function>(global) || global.isDeclaration())
    return;
  if (storedCount_ > sightings_.size())
    edits.copy(sightings_.size());
  else
    edits.add({.pattern = workspace_.lines.closingBrace()});
}

void LineHistory::dropMissing() {
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (lines_[i].id == LineId::None)
      continue;
    // A new line may have taken the address over.
    if (const auto entry = byAddress_.find(sightings_[i].object()); entry->second == lines_[i].id)
      byAddress_.erase(entry);
    release(lines_[i]);
  }
}

/// A function is often at its largest early on, and that room would be held to the end.
void LineHistory::shrinkTo(size_t lines) {
  if (2 * sightings_.capacity() <= 3 * lines)
    return;
  sightings_ = decltype(sightings_)();
  lines_ = decltype(lines_)();
  byAddress_ = decltype(byAddress_)(byAddress_.begin(), byAddress_.end());
}

void LineHistory::release(const TrackedLine& line) {
  if (line.handle == nullptr)
    return;
  line.handle->~LineHandle();
  workspace_.handles.Deallocate(line.handle);
}

void LineHistory::forget() {
  for (const TrackedLine& line : lines_)
    release(line);
  lines_ = decltype(lines_)();
  sightings_ = decltype(sightings_)();
  byAddress_ = decltype(byAddress_)();
  places_ = {0};
  if (workspace_.watched == this)
    workspace_.watched = nullptr;
}

} // namespace passtrace::llvm_probe
