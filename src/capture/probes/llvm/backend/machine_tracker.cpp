#include "capture/probes/llvm/backend/machine_tracker.h"

#include "capture/probes/llvm/backend/machine_instruction.h"
#include "capture/probes/llvm/backend/machine_outline.h"
#include "capture/recorder/ir_watcher.h"

#include <bit>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

constexpr uint32_t noMatch = UINT32_MAX;
constexpr uint32_t nearby = 8;
/// Indexing this many lines costs about as much as encoding one.
constexpr size_t linesPerMiss = 64;

bool isInstruction(MachinePart part) {
  return part == MachinePart::Instruction || part == MachinePart::BundleHead ||
         part == MachinePart::Bundled;
}

} // namespace

MachineTracker::History& MachineTracker::historyOf(const GlobalUnit& function) {
  History& history = histories_[&function];
  if (history.id == UnitId::None)
    history.id =
        module_.encoders().fragments.stream().defineUnit({.parent = module_.id(),
                                                          .kind = "machine function",
                                                          .name = function.name,
                                                          .level = Level::Mir,
                                                          .flags = format::UnitRecord::Symbol});
  return history;
}

void MachineTracker::release(const GlobalUnit& function) {
  const auto found = histories_.find(&function);
  if (found == histories_.end())
    return;
  found->second = {found->second.id, found->second.version};
  // One that was given up on lives on, with its tags.
  if (lineage_ != nullptr && function.kept)
    lineage_->release(found->second.id);
}

uint32_t MachineTracker::findInPrevious(const History& history, uint64_t signature,
                                        uint32_t expected) {
  const std::vector<uint64_t>& previous = history.signatures;
  // Most edits replace, insert or remove a few lines, so the match is at hand.
  for (uint32_t i = expected; i < std::min<size_t>(expected + nearby, previous.size()); ++i)
    if (previous[i] == signature)
      return i;
  // Storing a few lines again is cheaper than indexing them all.
  if (++misses_ * linesPerMiss < previous.size())
    return noMatch;
  const auto slotOf = [&](uint64_t wanted) -> uint32_t& {
    const size_t mask = previousLines_.size() - 1;
    size_t slot = (wanted >> 8) & mask;
    while (previousLines_[slot] != noMatch && previous[previousLines_[slot]] != wanted)
      slot = (slot + 1) & mask;
    return previousLines_[slot];
  };
  if (previousLines_.empty()) {
    previousLines_.assign(std::bit_ceil(2 * previous.size() + 1), noMatch);
    for (uint32_t i = 0; i < previous.size(); ++i)
      slotOf(previous[i]) = i;
  }
  return slotOf(signature);
}

/// Their text is new although their signatures are not, so they must match no earlier line.
void MachineTracker::forgetUsersOfChangedRegisters(History& history) {
  SmallDenseSet<uint64_t, 16> stale;
  for (const auto [index, signature] : enumerate(sightings_.signatures()))
    if (const auto place = sightings_.place(index);
        isInstruction(place.part) &&
        history.registers.changedFor(*static_cast<const MachineInstr*>(place.object)))
      stale.insert(signature);
  for (uint64_t& signature : history.signatures)
    if (stale.contains(signature))
      signature = Hasher().add(signature).value();
}

void MachineTracker::encodeLine(MachineSightings::Place place) {
  text_.line.head = {};
  text_.line.arguments.clear();
  if (!isInstruction(place.part))
    return encodeMachineOutline(text_, place);
  const auto& instruction = *static_cast<const MachineInstr*>(place.object);
  const auto encode = [&] { encodeMachineInstruction(text_, instruction, place.part); };
  if (lineage_ == nullptr)
    return encode();
  lineage_->withoutTag(instruction, encode);
  text_.line.head.id = lineage_->idOf(instruction);
}

void MachineTracker::capture(const GlobalUnit& function, const MachineFunction& code,
                             ModuleTracker::Blame blame) {
  update(function, code, blame);
  if (recorder::irWatcher == nullptr)
    return;
  const History& history = historyOf(function);
  if (!recorder::irWatcher->wantsLines(history.id, Level::Mir))
    return;
  std::vector<recorder::LineObject> objects;
  for (uint32_t line = 0; line < sightings_.signatures().size(); ++line)
    if (const auto place = sightings_.place(line); isInstruction(place.part))
      objects.push_back({place.object, line});
  recorder::irWatcher->seeLines(module_.encoders().fragments.stream(),
                                {history.id, history.version, Level::Mir, objects});
}

void MachineTracker::update(const GlobalUnit& function, const MachineFunction& code,
                            ModuleTracker::Blame blame) {
  History& history = historyOf(function);
  sightings_.take(code);
  // A signature has the instruction's tag in it.
  if (lineage_ != nullptr && sightings_.signatures() != ArrayRef(history.signatures) &&
      lineage_->update(function, history.id, code))
    sightings_.take(code);
  if (history.registers.update(code.getRegInfo()))
    forgetUsersOfChangedRegisters(history);
  const ArrayRef<uint64_t> signatures = sightings_.signatures();
  const std::vector<uint64_t>& previous = history.signatures;
  if (signatures == ArrayRef(previous))
    return;

  text_.enter(code, history.id, module_.unnamedRevision());
  edits_.clear();
  hashes_.clear();
  previousLines_.clear();
  misses_ = 0;
  uint32_t expected = 0;
  for (size_t i = 0; i < signatures.size();) {
    const uint32_t same = findInPrevious(history, signatures[i], expected);
    if (same != noMatch) {
      const size_t count =
          std::mismatch(&signatures[i], signatures.end(), previous.begin() + same, previous.end())
              .first -
          &signatures[i];
      hashes_.insert(hashes_.end(), history.hashes.begin() + same,
                     history.hashes.begin() + same + count);
      edits_.copy(same, count);
      expected = same + count;
      i += count;
      continue;
    }
    if (constexpr size_t ahead = 2; i + ahead < signatures.size())
      if (const auto place = sightings_.place(i + ahead); isInstruction(place.part))
        module_.encoders().metadata.expect(
            static_cast<const MachineInstr*>(place.object)->getDebugLoc().getAsMDNode());
    encodeLine(sightings_.place(i++));
    hashes_.push_back(text_.line.hash() ^ static_cast<uint64_t>(text_.line.head.id));
    if (expected < history.hashes.size() && history.hashes[expected] == hashes_.back())
      edits_.copy(expected++);
    else
      edits_.add(text_.line.head, text_.line.arguments);
  }

  history.signatures.assign(signatures.begin(), signatures.end());
  if (hashes_ == history.hashes)
    return;
  history.hashes = hashes_;
  const ChangeKind kind = blame == ModuleTracker::Blame::Nobody ? ChangeKind::Seen
                          : history.version == 0                ? ChangeKind::Created
                                                                : ChangeKind::Changed;
  module_.encoders().metadata.flush();
  module_.encoders().fragments.stream().writeVersion(
      {history.id, kind, ++history.version, sightings_.instructionCount()}, edits_.finish());
  if (lineage_ != nullptr)
    lineage_->writeLinks(module_.encoders().fragments.stream(), history.version);
}

} // namespace passtrace::llvm_probe
