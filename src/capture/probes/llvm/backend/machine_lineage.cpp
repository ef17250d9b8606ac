#include "capture/probes/llvm/backend/machine_lineage.h"

#include "capture/probes/llvm/backend/machine_inference.h"
#include "capture/recorder/session.h"
#include "format/code_records.h"

#include <llvm/CodeGen/SelectionDAGISel.h>
#include <llvm/CodeGen/VirtRegMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PrintPasses.h>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

SelectionDAGISel* selectorOf(SelectionDAGISelLegacy& pass);
template <std::unique_ptr<SelectionDAGISel> SelectionDAGISelLegacy::* Member>
struct SelectorAccess {
  friend SelectionDAGISel* selectorOf(SelectionDAGISelLegacy& pass) { return (pass.*Member).get(); }
};
template struct SelectorAccess<&SelectionDAGISelLegacy::Selector>;

void noteNotFollowed(format::Stream& stream, std::string_view explanation) {
  stream.write(format::CaveatRecord{format::caveat::machineCodeNotFollowed, explanation});
}

const VirtRegMap* allocationOf(Pass& allocator, const MachineFunction& code) {
  auto* analysis = allocator.getAnalysisIfAvailable<VirtRegMapWrapperLegacy>();
  if (analysis == nullptr || &analysis->getVRM().getMachineFunction() != &code)
    return nullptr;
  analysis->getVRM().grow();
  return &analysis->getVRM();
}

} // namespace

bool MachineLineage::isWanted(format::Stream& stream) {
  const recorder::Settings& settings = recorder::settings();
  if (!settings.lineage || !settings.keepIr)
    return false;
  if (!settings.passes.selectsAll())
    noteNotFollowed(stream, "machine instructions were not followed, because of --filter-pass");
  else if (PrintChanged != ChangePrinter::None) // It prints from inside each pass.
    noteNotFollowed(stream, "machine instructions were not followed, because of -print-changed");
  else
    return true;
  return false;
}

MachineLineage::Function& MachineLineage::stateOf(const GlobalUnit& function, UnitId machineCode) {
  const auto [state, isNew] = functions_.try_emplace(machineCode);
  if (!isNew)
    return state->second;
  const auto& source = cast<llvm::Function>(*function.global());
  state->second.isFollowed = none_of(instructions(source), [](const Instruction& instruction) {
    return instruction.hasMetadata(LLVMContext::MD_pcsections);
  });
  if (!state->second.isFollowed)
    noteNotFollowed(module_.encoders().fragments.stream(),
                    "machine instructions were not followed in a function that has pcsections");
  return state->second;
}

void MachineLineage::beginPass(MachinePassKind kind, Pass& pass, const GlobalUnit& function,
                               UnitId machineCode, const MachineFunction* code) {
  kind_ = kind;
  pass_ = &pass;
  if (kind == MachinePassKind::Printer && code != nullptr)
    hideTags(*code);
  const bool usesDag = kind == MachinePassKind::SelectionDag;
  if ((usesDag || kind == MachinePassKind::IrTranslator) && (code == nullptr || code->empty()) &&
      function.kept && module_.keepsIr() && stateOf(function, machineCode).isFollowed)
    selection_.emplace(SourceTags(lines_, function, machineCode),
                       cast<llvm::Function>(*function.global()),
                       usesDag ? selectorOf(static_cast<SelectionDAGISelLegacy&>(pass)) : nullptr);
}

void MachineLineage::endPass(const MachineFunction* code) {
  if (selection_ && code != nullptr)
    selection_->finish(*code);
  selection_.reset();
  if (code != nullptr && !hidden_.empty())
    for (const MachineBasicBlock& block : *code)
      for (const MachineInstr& instruction : block.instrs())
        if (const MachineLine* line = hidden_.lookup(&instruction))
          setTag(instruction, line);
  hidden_.shrink_and_clear();
}

void MachineLineage::hideTags(const MachineFunction& code) {
  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block.instrs())
      if (const MachineLine* line = lines_.of(instruction)) {
        hidden_[&instruction] = line;
        setTag(instruction, nullptr);
      }
}

const MachineLine* MachineLineage::lineOf(const MachineInstr& instruction) const {
  return hidden_.empty() ? lines_.of(instruction) : hidden_.lookup(&instruction);
}

LineId MachineLineage::idOf(const MachineInstr& instruction) const {
  const MachineLine* line = lineOf(instruction);
  return line != nullptr ? line->id : LineId::None;
}

/// The old line that each instruction is, or null. The other old lines are then gone.
std::vector<MachineLine*> MachineLineage::findSurvivors(const Function& state,
                                                        ArrayRef<const MachineInstr*> code) const {
  std::vector<MachineLine*> survivors(code.size());
  std::vector<bool> survives(state.order.size());
  for (size_t i = 0; i < code.size(); ++i)
    if (MachineLine* line = lines_.of(*code[i]); line != nullptr && line->instruction == code[i] &&
                                                 line->place < survives.size() &&
                                                 state.order[line->place] == line)
      survives[(survivors[i] = line)->place] = true;

  DenseMap<std::pair<const void*, uint64_t>, SmallVector<MachineLine*, 1>> gone;
  for (MachineLine* line : reverse(state.order))
    if (!survives[line->place]) {
      line->instruction = nullptr;
      gone[{line->block, line->content}].push_back(line);
    }
  // Passes often take a block's branches out and put the same ones back.
  MachineLine seen;
  for (size_t i = 0; i < code.size() && !gone.empty(); ++i) {
    if (survivors[i] != nullptr)
      continue;
    seen.lookAt(*code[i]);
    const auto twins = gone.find({seen.block, seen.content});
    const MachineLine* tag = lines_.of(*code[i]);
    if (twins != gone.end() && !twins->second.empty() &&
        (tag == nullptr || tag == twins->second.back()))
      (survivors[i] = twins->second.pop_back_val())->instruction = code[i];
  }
  return survivors;
}

void MachineLineage::linkByTags(MutableArrayRef<NewInstruction> made,
                                ArrayRef<const MachineLine*> tags) const {
  DenseMap<const MachineLine*, unsigned> heirs;
  for (const MachineLine* tag : tags)
    ++heirs[tag];
  for (const auto [heir, tag] : zip(made, tags)) {
    if (tag == nullptr || (tag->id == LineId::None && tag->sources.empty()))
      continue;
    // GlobalISel's builder hands on the tag of wherever it last stood.
    const bool mayBeStale =
        tag->id != LineId::None && isPreISelGenericOpcode(tag->opcode) &&
        (isPreISelGenericOpcode(heir.line->opcode) || heir.line->opcode == TargetOpcode::COPY);
    const bool takesItsPlace = tag->instruction == nullptr && heirs[tag] == 1;
    linkTo(heir,
           takesItsPlace                      ? Relation::Replaces
           : tag->opcode == heir.line->opcode ? Relation::CopyOf
                                              : Relation::PartOf,
           tag, mayBeStale ? Evidence::Inferred : Evidence::Observed);
  }
}

void MachineLineage::keepLinks(const NewInstruction& made, UnitId function) {
  const auto refer = [](UnitId unit, LineId line) {
    return format::LineRef{unit, 0, static_cast<uint32_t>(line)};
  };
  const format::LineRef to = refer(made.line->unit, made.line->id);
  for (const auto& [relation, from, evidence] : made.links)
    if (from == nullptr || from->takesArgument)
      links_.push_back({Relation::MadeFromNothing, to, {}, evidence});
    else if (from->id != LineId::None)
      links_.push_back({relation, to, refer(from->unit, from->id), evidence});
    else
      for (const LineId source : from->sources)
        links_.push_back({Relation::SelectedFrom, to, refer(function, source),
                          std::max(evidence, from->evidence)});
}

bool MachineLineage::update(const GlobalUnit& function, UnitId machineCode,
                            const MachineFunction& code) {
  Function& state = stateOf(function, machineCode);
  if (!state.isFollowed)
    return false;
  bool retagged = false;
  std::vector<const MachineInstr*> instructions;
  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block.instrs())
      if (!instruction.isDebugInstr()) {
        instructions.push_back(&instruction);
      } else if (lines_.of(instruction) != nullptr) {
        setTag(instruction, nullptr);
        retagged = true;
      }

  std::vector<MachineLine*> order = findSurvivors(state, instructions);
  std::vector<NewInstruction> made;
  std::vector<const MachineLine*> inherited;
  const MachineLine* before = nullptr;
  size_t firstSinceSurvivor = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const MachineInstr& instruction = *instructions[i];
    if (i != 0 && instructions[i - 1]->getParent() != instruction.getParent()) {
      before = nullptr;
      firstSinceSurvivor = made.size();
    }
    const MachineLine* tag = lines_.of(instruction);
    if (order[i] != nullptr) {
      before = order[i];
      for (; firstSinceSurvivor < made.size(); ++firstSinceSurvivor)
        made[firstSinceSurvivor].after = before;
    } else {
      order[i] = &lines_.add(machineCode);
      order[i]->id = static_cast<LineId>(++state.lastId);
      order[i]->lookAt(instruction);
      made.push_back({order[i], before});
      inherited.push_back(tag);
    }
    if (tag != order[i]) {
      setTag(instruction, order[i]);
      retagged = true;
    }
  }

  // Code that was read from a file comes from nothing that we know.
  if (!made.empty() && pass_ != nullptr) {
    const bool allocates = kind_ == MachinePassKind::Allocator;
    const MachineEdit edit{code, lines_, state.order,
                           made, kind_,  allocates ? allocationOf(*pass_, code) : nullptr};
    linkByTags(made, inherited);
    linkSpills(edit);
    inferLinks(edit);
    for (const NewInstruction& instruction : made)
      keepLinks(instruction, function.id);
  }
  for (uint32_t i = 0; i < order.size(); ++i) {
    order[i]->lookAt(*instructions[i]);
    order[i]->place = i;
  }
  state.order = std::move(order);
  return retagged;
}

void MachineLineage::writeLinks(format::Stream& stream, uint32_t version) {
  for (format::LinkRecord& link : std::exchange(links_, {})) {
    link.version = link.relation == Relation::Replaces ? version : 0;
    stream.write(link);
  }
}

void MachineLineage::release(UnitId machineCode) {
  if (functions_.erase(machineCode) != 0)
    lines_.release(machineCode);
}

} // namespace passtrace::llvm_probe
