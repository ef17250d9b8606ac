#include "capture/probes/llvm/line_history.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

constexpr uint32_t absent = UINT32_MAX;
/// In an origin: the line must be encoded again.
constexpr uint32_t suspectBit = uint32_t{1} << 31;

const Value* localValueOf(const Sighting& line) {
  const LineKind kind = line.kind();
  return kind == LineKind::Header || kind == LineKind::DebugRecord ? nullptr : &line.as<Value>();
}

const Function* definitionOf(const GlobalValue& global) {
  const auto* function = dyn_cast<Function>(&global);
  return function != nullptr && !function->isDeclaration() ? function : nullptr;
}

void prefetchAttachments(const Value* line, const AttachmentTable* table) {
  const auto* next = dyn_cast_or_null<Instruction>(line);
  if (next != nullptr && table != nullptr && next->hasMetadataOtherThanDebugLoc())
    prefetchBucket(*table, next);
}

} // namespace

void LineHandle::deleted() {
  setValPtr(nullptr);
  history_.noteFreed(id_);
}

void LineHandle::allUsesReplacedWith(Value* replacement) {
  if (!history_.workspace_.stopped && isa<Instruction>(getValPtr()))
    history_.lineReplaced(id_, *replacement);
}

LineId LineHistory::idOf(const Value& value) const {
  const LineId id = byAddress_.lookup(&value);
  return id == LineId::None || lines_.byId(id).freed ? LineId::None : id;
}

const Value* LineHistory::following(const Value& line) {
  const auto* instruction = dyn_cast<Instruction>(&line);
  const BasicBlock& block = instruction ? *instruction->getParent() : cast<BasicBlock>(line);
  const auto next = instruction ? std::next(instruction->getIterator()) : block.begin();
  return next != block.end() ? static_cast<const Value*>(&*next) : block.getNextNode();
}

std::pair<const void*, size_t> LineHistory::bucketsOf(const AttachmentTable* table) {
  return {table != nullptr ? table->getPointerIntoBucketsArray() : nullptr,
          table != nullptr ? table->getMemorySize() : 0};
}

void LineHistory::noteFreed(LineId id) {
  if (workspace_.stopped)
    return;
  lines_.markFreed(id);
  if (freedCount_++ == 0)
    lineFreed();
}

bool LineHistory::hasHeader(const GlobalValue& global) const {
  return lines_.size() != 0 && lines_[0].sighting == sightingOf(global);
}

/// Whether what no watch covers is the same: the header, the arguments and the ends of the body.
bool LineHistory::hasOutline(const GlobalValue& global) const {
  const Function* function = definitionOf(global);
  if (function == nullptr)
    return lines_.size() == 1 && hasHeader(global);
  if (lines_.size() <= 1 + function->arg_size() || lastBlock_ != &function->back() ||
      !hasHeader(global))
    return false;
  uint32_t place = 1;
  for (const Argument& argument : function->args())
    if (lines_[place++].sighting != sightingOf(argument))
      return false;
  return lines_[place].sighting.object() == &function->front();
}

void LineHistory::findBroken() {
  // A table that grows moves every entry.
  if (const auto buckets = bucketsOf(workspace_.attachments);
      std::exchange(buckets_, buckets) != buckets)
    for (uint32_t place = 0; place < lines_.size(); ++place)
      if (lines_[place].sighting.hasAttachments())
        lines_.abandon(place);
  workspace_.broken.clear();
  if (!workspace_.watchesWords) [[unlikely]]
    lines_.breakAll(workspace_.broken);
  else if (lines_.size() > 1)
    lines_.findBroken(workspace_.attachments, std::exchange(workspace_.lastSeen, this) == this,
                      workspace_.broken);
}

bool LineHistory::update(const GlobalValue& global) {
  const bool confined = workspace_.confinement.history == this;
  if (confined) [[unlikely]] {
    workspace_.confinement.history = nullptr;
    if (const std::optional<bool> changed = updateConfined(cast<Function>(global)))
      return *changed;
  }
  lines_.unpark();
  // Three tests, each dearer and each on fewer lines: the words in memory that a line's text comes
  // from, its signature, and its encoding.
  findBroken();
  if (std::exchange(unchecked_, false)) [[unlikely]]
    findStrays(confined);
  if (workspace_.broken.empty() && !distrusted_ && freedCount_ == 0 && hasOutline(global))
    return false;

  const Function* function = definitionOf(global);
  if (function != nullptr)
    workspace_.encoders.constants.verifyBlockAddresses(*function);
  walk(global);
  return finishUpdate(function);
}

bool LineHistory::finishUpdate(const Function* function) {
  lines_.forEachDropped(workspace_.rewrite, [&](const TrackedLine& line) {
    // A new line may have taken the address over.
    if (const auto entry = byAddress_.find(line.sighting.object()); entry->second == line.id)
      byAddress_.erase(entry);
    release(line);
  });
  if (lines_.apply(workspace_.rewrite))
    byAddress_ = decltype(byAddress_)(byAddress_.begin(), byAddress_.end());
  for (const Value* value : workspace_.doubted)
    suspectUsersOf(*value);
  checkLabelsOfSuccessors();
  suspectDoubtedKinds();
  distrusted_ = suspectRecords_ = suspectEdges_ = false;

  const uint32_t previousCount = storedCount_ + (storedBrace_ ? 1 : 0);
  encode(function != nullptr);
  lastBlock_ = function != nullptr ? &function->back() : nullptr;
  freedCount_ = 0;
  return !workspace_.edits.changesNothing(previousCount);
}

/// The place of `object` in the last version. Most lines follow the one that they followed before,
/// and need no look-up.
uint32_t LineHistory::find(const void* object, LineKind kind, uint32_t expected) const {
  if (expected >= lines_.size() || lines_[expected].sighting.object() != object) {
    const LineId id = byAddress_.lookup(object);
    if (id == LineId::None)
      return absent;
    expected = lines_.placeOf(id);
  }
  return lines_[expected].freed || lines_[expected].sighting.kind() != kind ? absent : expected;
}

/// An instruction's debug records print before it.
uint32_t LineHistory::startOfRecords(uint32_t place) const {
  while (lines_[place - 1].sighting.kind() == LineKind::DebugRecord)
    --place;
  return place;
}

uint32_t LineHistory::nextValue(uint32_t place) const {
  while (place < lines_.size() &&
         (lines_[place].freed || lines_[place].sighting.kind() == LineKind::DebugRecord))
    ++place;
  return place;
}

void LineHistory::startRewrite(uint32_t first) {
  workspace_.rewrite.clear();
  workspace_.first = first;
  workspace_.origins.clear();
  workspace_.doubted.clear();
  workspace_.terminators.clear();
}

/// Makes the rewrite.
void LineHistory::walk(const GlobalValue& global) {
  startRewrite(0);
  LineRewrite& rewrite = workspace_.rewrite;
  rewrite.add(identify(sightingOf(global), find(&global, LineKind::Header, 0)), 0);
  const Function* function = definitionOf(global);
  if (function == nullptr)
    return;
  uint32_t expected = 1;
  for (const Argument& argument : function->args())
    rewrite.add(identify(sightingOf(argument), find(&argument, LineKind::Argument, expected++)), 0);
  walkBody(&function->front(), nullptr, expected);
}

/// Steps over each run of lines whose watches hold without reading their IR.
void LineHistory::walkBody(const Value* start, const Value* stop, uint32_t expected) {
  LineRewrite& rewrite = workspace_.rewrite;
  for (const Value* line = start; line != stop; line = following(*line)) {
    const auto* block = dyn_cast<BasicBlock>(line);
    prefetchAttachments(following(*line), workspace_.attachments);
    uint32_t place = find(line, block ? LineKind::Label : LineKind::Instruction, expected);
    if (place != absent && !lines_[place].broken) {
      place = keepRunFrom(place);
      line = &lines_[place].sighting.as<Value>();
    } else if (block != nullptr) {
      const TrackedLine label = identify(sightingOf(*block), place);
      const uint32_t firstWatch = rewrite.watches.size();
      if (workspace_.watchesWords)
        watchLabel(rewrite.watches, *block);
      rewrite.add(label, firstWatch);
    } else {
      lookAt(*cast<Instruction>(line), place);
    }
    if (place != absent)
      expected = nextValue(place + 1);
  }
}

/// Keeps the lines up to the next broken one, and returns the place of the last.
uint32_t LineHistory::keepRunFrom(uint32_t place) {
  const auto broken = std::ranges::upper_bound(workspace_.broken, place);
  const uint32_t from = startOfRecords(place);
  const uint32_t end = broken != workspace_.broken.end() ? startOfRecords(*broken) : lines_.size();
  lines_.keep(from, end, workspace_.rewrite);
  std::vector<uint32_t>& origins = workspace_.origins;
  origins.resize(origins.size() + end - from);
  std::iota(origins.end() - (end - from), origins.end(), from);
  return end - 1;
}

void LineHistory::lookAt(const Instruction& instruction, uint32_t place) {
  LineRewrite& rewrite = workspace_.rewrite;
  const uint32_t firstWatch = rewrite.watches.size();
  workspace_.encoders.metadata.expect(instruction.getDebugLoc().getAsMDNode());
  if (instruction.DebugMarker != nullptr) {
    uint32_t expected = place != absent ? startOfRecords(place) : absent;
    for (const DbgRecord& record : instruction.DebugMarker->StoredDbgRecords) {
      workspace_.encoders.metadata.expect(locationOf(record));
      const uint32_t found = find(&record, LineKind::DebugRecord, expected);
      rewrite.add(identify(sightingOf(record), found), firstWatch);
      expected = found != absent ? found + 1 : expected;
    }
  }
  // Its handle comes first, as that sets a bit in a watched word.
  const TrackedLine line = identify(sightingOf(instruction, workspace_.attachments), place);
  if (workspace_.watchesWords)
    watchInstruction(rewrite.watches, instruction, workspace_.attachments);
  rewrite.add(line, firstWatch);
  if (instruction.isTerminator() && storedCount_ != 0)
    workspace_.terminators.push_back(&instruction);
}

/// Takes the line at `place` out of the last version, or starts a new one, and notes its origin.
TrackedLine LineHistory::identify(const Sighting& sighting, uint32_t place) {
  const Value* value = localValueOf(sighting);
  if (place != absent) {
    TrackedLine line = lines_[place];
    lines_[place].id = LineId::None;
    line.broken = false;
    workspace_.origins.push_back(
        std::exchange(line.sighting, sighting) == sighting ? place : place | suspectBit);
    if (value != nullptr && std::exchange(line.type, value->getType()) != value->getType())
      workspace_.doubted.push_back(value);
    return line;
  }

  TrackedLine line{.sighting = sighting, .id = lines_.newId()};
  const bool addressUsedAgain =
      std::exchange(byAddress_[sighting.object()], line.id) != LineId::None;
  if (value != nullptr) {
    line.type = value->getType();
    line.handle = new (workspace_.handles.Allocate()) LineHandle(*this, value, line.id);
    if (addressUsedAgain)
      workspace_.doubted.push_back(value);
  }
  instructionCount_ += sighting.kind() == LineKind::Instruction ? 1 : 0;
  workspace_.origins.push_back(suspectBit);
  return line;
}

/// The users' signatures hold only the value's address, which has not changed.
void LineHistory::suspectUsersOf(const Value& value) {
  for (const User* user : value.users())
    if (const LineId id = byAddress_.lookup(user);
        id != LineId::None && isInWindow(id, workspace_.first))
      workspace_.origins[lines_.placeOf(id) - workspace_.first] |= suspectBit;
  suspectRecords_ |= value.isUsedByMetadata();
  suspectEdges_ |= isa<BasicBlock>(value);
  distrusted_ |= isa<Argument>(value);
}

/// A label lists its predecessors, which can change while its own watches hold.
void LineHistory::checkLabelsOfSuccessors() {
  SmallPtrSet<const BasicBlock*, 16> checked;
  for (const Instruction* terminator : workspace_.terminators)
    for (const Value* operand : terminator->operand_values()) {
      const auto* block = dyn_cast_or_null<BasicBlock>(operand);
      const LineId id = block != nullptr ? byAddress_.lookup(block) : LineId::None;
      if (id == LineId::None || !isInWindow(id, workspace_.first))
        continue;
      const uint32_t place = lines_.placeOf(id);
      uint32_t& origin = workspace_.origins[place - workspace_.first];
      if ((origin & suspectBit) != 0 || !checked.insert(block).second)
        continue;
      if (const Sighting now = sightingOf(*block);
          std::exchange(lines_[place].sighting, now) != now)
        origin |= suspectBit;
    }
}

void LineHistory::suspectDoubtedKinds() {
  if (!std::exchange(anyHoldsNumbers_, false) && !distrusted_ && !suspectRecords_ && !suspectEdges_)
    return;
  const auto inDoubt = [&](const Sighting& line) {
    const bool isInstruction = line.kind() == LineKind::Instruction;
    return (suspectRecords_ && (line.kind() == LineKind::DebugRecord ||
                                (isInstruction && isa<IntrinsicInst>(line.as<Instruction>())))) ||
           (suspectEdges_ && (line.kind() == LineKind::Label ||
                              (isInstruction && isa<PHINode>(line.as<Instruction>()))));
  };
  for (uint32_t place = workspace_.first; place < lines_.size(); ++place)
    if (distrusted_ || lines_[place].holdsNumbers || inDoubt(lines_[place].sighting))
      workspace_.origins[place - workspace_.first] |= suspectBit;
}

void LineHistory::encode(bool hasBody) {
  const auto idOf = [&](const Value* value) {
    const LineId id = byAddress_.lookup(value);
    // A confined look may have missed the operand's line, which the next whole look finds.
    distrusted_ |= unchecked_ && id == LineId::None;
    return id;
  };
  const uint32_t first = workspace_.first;
  const std::vector<uint32_t>& origins = workspace_.origins;
  format::EditWriter& edits = workspace_.edits;
  edits.clear();
  if (first != 0)
    edits.copy(0, first);
  for (uint32_t place = 0; place < origins.size();) {
    const uint32_t origin = origins[place];
    uint32_t count = 1;
    if ((origin & suspectBit) == 0) {
      while (place + count < origins.size() && origins[place + count] == origin + count)
        ++count;
      edits.copy(origin, count);
    } else {
      TrackedLine& line = lines_[first + place];
      const EncodedLine& encoded = workspace_.lines.encode(line.sighting, idOf);
      line.holdsNumbers = encoded.holdsNumbers;
      anyHoldsNumbers_ |= encoded.holdsNumbers;
      if (const uint64_t hash = encoded.hash() | 1; std::exchange(line.hash, hash) != hash) {
        format::LineHead head = encoded.head;
        head.id = line.id;
        edits.add(head, encoded.arguments);
      } else {
        edits.copy(origin & ~suspectBit);
      }
    }
    place += count;
  }
  const uint32_t parked = lines_.parkedCount();
  if (parked != 0)
    edits.copy(storedCount_ - parked, parked);
  if (hasBody && storedBrace_)
    edits.copy(storedCount_);
  else if (hasBody)
    edits.add({.pattern = workspace_.lines.closingBrace()});
  storedCount_ = lines_.size() + parked;
  storedBrace_ = hasBody;
}

void LineHistory::release(const TrackedLine& line) {
  instructionCount_ -= line.sighting.kind() == LineKind::Instruction ? 1 : 0;
  if (line.handle == nullptr)
    return;
  line.handle->~LineHandle();
  workspace_.handles.Deallocate(line.handle);
}

void LineHistory::forget() {
  if (!workspace_.stopped)
    lines_.forEach([&](const TrackedLine& line) { release(line); });
  if (workspace_.confinement.history == this)
    workspace_.confinement.history = nullptr;
  unchecked_ = false;
  lines_ = {};
  byAddress_ = decltype(byAddress_)();
}

} // namespace passtrace::llvm_probe
