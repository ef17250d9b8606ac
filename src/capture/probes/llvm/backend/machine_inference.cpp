#include "capture/probes/llvm/backend/machine_inference.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;
using Kind = MachineLine::Kind;

bool isJump(const MachineLine& line) {
  return line.kind == Kind::Jump || line.kind == Kind::ConditionalJump;
}

bool overlap(const MachineLine& line, ArrayRef<Register> a, ArrayRef<Register> b) {
  const TargetRegisterInfo& info = *line.block->getParent()->getSubtarget().getRegisterInfo();
  return any_of(a, [&](Register one) {
    return any_of(b, [&](Register other) { return info.regsOverlap(one, other); });
  });
}

/// It writes the same register, or is the same kind of jump or a call too.
constexpr int sameJob = 8;

int likenessOf(const MachineLine& made, const MachineLine& old) {
  const bool transfers = made.kind == Kind::Call || isJump(made);
  if ((transfers && old.kind != Kind::Call && !isJump(old)) ||
      (made.kind == Kind::ConditionalJump && old.kind == Kind::Jump && made.opcode != old.opcode &&
       old.uses.empty()))
    return -1;
  int likeness = made.opcode == old.opcode ? 1 : 0;
  if (overlap(made, made.definitions, old.definitions) || (transfers && made.kind == old.kind))
    likeness += sameJob;
  if (made.kind == old.kind && made.kind != Kind::Other)
    ++likeness;
  // Most accesses to memory share their base, so each register counts.
  return likeness +
         std::min<int>(
             count_if(made.uses, [&](Register use) { return overlap(made, use, old.uses); }),
             sameJob / 2);
}

class Inference {
public:
  explicit Inference(const MachineEdit& edit) : edit_(edit) {
    for (const MachineLine* line : edit.old) {
      if (line->instruction == nullptr)
        goneIn_[line->block].push_back(line);
      for (const Register defined : line->definitions)
        if (defined.isVirtual())
          definers_[defined].push_back(line);
    }
    for (const NewInstruction& made : edit.made)
      madeBy_[made.line] = &made;
  }

  void run() {
    for (NewInstruction& made : edit_.made)
      linkByJob(made);
    // A reader comes later, but for a phi's, which has its link by now.
    for (NewInstruction& made : reverse(edit_.made))
      if (made.links.empty())
        linkByNeighbours(made);
  }

private:
  Lines goneAround(const NewInstruction& made) const {
    return made.before != nullptr || made.after != nullptr ? llvm_probe::goneAround(edit_, made)
                                                           : goneIn_.lookup(made.line->block);
  }

  const MachineLine* nextInBlock(const MachineLine& old) const {
    const size_t next = old.place + 1;
    return next < edit_.old.size() && edit_.old[next]->block == old.block ? edit_.old[next]
                                                                          : nullptr;
  }

  static Lines mostAlike(const MachineLine& line, ArrayRef<const MachineLine*> among, int least) {
    Lines best;
    for (const MachineLine* old : among) {
      const int likeness = likenessOf(line, *old);
      if (likeness > least)
        best.clear();
      if (likeness >= least)
        best.push_back(old);
      least = std::max(least, likeness);
    }
    return best;
  }

  /// A value is computed again in place of a copy of it, or of a reload for the next instruction.
  void linkRematerialized(NewInstruction& made) const {
    if (made.links[0].relation != Relation::CopyOf || made.line->kind > Kind::Load)
      return;
    Lines copies = edit_.pass == MachinePassKind::Allocator ? Lines() : goneAround(made);
    erase_if(copies, [](const MachineLine* old) { return old->opcode != TargetOpcode::COPY; });
    if (copies = mostAlike(*made.line, copies, sameJob); !copies.empty()) {
      made.line->defined = {};
      return linkTo(made, Relation::Replaces, copies);
    }
    if (const Lines served = servedBy(*made.line->instruction);
        served.size() == 1 && served[0]->instruction != nullptr &&
        served[0]->block == made.line->block)
      made.links.push_back({Relation::PartOf, served[0], Evidence::Inferred});
  }

  /// True if it does the work of several loads or stores, as AArch64's `ldp` does.
  bool linkMergedAccesses(NewInstruction& made) const {
    const MachineLine& line = *made.line;
    const auto dataOf = [&](const MachineLine& access) {
      return line.kind == Kind::Load ? ArrayRef<Register>(access.definitions) : access.uses;
    };
    const int64_t place = made.before != nullptr  ? made.before->place
                          : made.after != nullptr ? made.after->place
                                                  : 0;
    Lines merged;
    const Lines gone = goneIn_.lookup(line.block);
    for (const Register data : dataOf(line)) {
      const MachineLine* nearest = nullptr;
      for (const MachineLine* old : gone)
        if (old->kind == line.kind && !dataOf(*old).empty() && !is_contained(merged, old) &&
            overlap(line, data, dataOf(*old)[0]) &&
            (nearest == nullptr || std::abs(old->place - place) < std::abs(nearest->place - place)))
          nearest = old;
      if (nearest != nullptr)
        merged.push_back(nearest);
    }
    if (merged.size() < 2)
      return false;
    for (const MachineLine* old : merged)
      linkTo(made, Relation::Replaces, old);
    return true;
  }

  /// True if it is a jump that a block needs for being merged with or copied into another.
  bool linkNewJump(NewInstruction& made, const Lines& gone) const {
    const MachineLine& line = *made.line;
    if (line.kind == Kind::Jump && made.line->instruction->isUnconditionalBranch() &&
        !all_of(gone, [](const MachineLine* old) { return isJump(*old); })) {
      made.links.push_back({Relation::MadeFromNothing, nullptr, Evidence::Inferred});
      return true;
    }
    const NewInstruction* previous = &made != edit_.made.begin() ? &made - 1 : nullptr;
    if (previous == nullptr || previous->line->block != line.block || previous->links.empty() ||
        previous->links[0].relation != Relation::CopyOf)
      return false;
    const MachineLine& copied = *previous->links[0].from;
    if (copied.block == line.block || copied.unit != line.unit)
      return false;
    for (const MachineLine* next = nextInBlock(copied); next != nullptr && made.links.empty();
         next = nextInBlock(*next))
      if (next->kind == line.kind)
        linkTo(made, Relation::CopyOf, next);
    return !made.links.empty();
  }

  /// A load that is folded into its user gives the new instruction most of its operands.
  Lines withoutFoldedLoads(const MachineLine& line, Lines alike) const {
    for (const MachineLine*& load : alike)
      if (load->kind == Kind::Load && !overlap(line, line.definitions, load->definitions))
        for (const MachineLine* user : goneIn_.lookup(line.block))
          if (user->place > load->place && overlap(line, user->uses, load->definitions)) {
            load = user;
            break;
          }
    return alike;
  }

  void linkByJob(NewInstruction& made) const {
    const MachineInstr& instruction = *made.line->instruction;
    if (!made.links.empty())
      return linkRematerialized(made);
    if (instruction.getFlag(MachineInstr::FrameSetup) ||
        instruction.getFlag(MachineInstr::FrameDestroy) || instruction.isPosition() ||
        instruction.isBundle() || instruction.isImplicitDef() || instruction.isKill()) {
      made.links.push_back({Relation::MadeFromNothing});
      return;
    }
    const Lines gone = goneAround(made);
    if ((isJump(*made.line) && linkNewJump(made, gone)) ||
        (instruction.getNumMemOperands() > 1 && linkMergedAccesses(made)))
      return;
    Lines alike = mostAlike(*made.line, gone, sameJob);
    if (alike.empty() && made.line->definitions.size() == 1)
      if (const Lines definers = definers_.lookup(made.line->definitions[0]); definers.size() == 1)
        alike = definers;
    if (!alike.empty())
      linkTo(made, alike[0]->instruction == nullptr ? Relation::Replaces : Relation::PartOf, alike);
  }

  /// The instructions that read what it defines: the next in its block, or else all.
  SmallVector<const MachineInstr*, 4> readersOf(const MachineInstr& instruction) const {
    constexpr size_t furthest = 32;
    const MachineRegisterInfo& registers = edit_.code.getRegInfo();
    const TargetRegisterInfo* info = registers.getTargetRegisterInfo();
    const auto definitions = instruction.all_defs();
    if (definitions.begin() == definitions.end())
      return {};
    const Register defined = definitions.begin()->getReg();
    if (defined.isPhysical() && registers.reservedRegsFrozen() && registers.isReserved(defined))
      return {};
    size_t distance = 0;
    for (const MachineInstr* next = instruction.getNextNode();
         next != nullptr && distance < furthest; next = next->getNextNode()) {
      if (next->isDebugInstr() || next->isBundle())
        continue;
      if (next->readsRegister(defined, info))
        return {next};
      if (defined.isPhysical() && next->modifiesRegister(defined, info))
        break;
      ++distance;
    }
    if (defined.isPhysical())
      return {};
    return to_vector_of<const MachineInstr*, 4>(
        make_pointer_range(registers.use_nodbg_instructions(defined)));
  }

  /// What the instruction serves: its readers, or for new ones what those came from.
  Lines servedBy(const MachineInstr& instruction) const {
    SmallSetVector<const MachineLine*, 4> served;
    for (const MachineInstr* reader : readersOf(instruction)) {
      const MachineLine* line = edit_.lines.of(*reader);
      const NewInstruction* made = madeBy_.lookup(line);
      if (made == nullptr)
        served.insert(line);
      else
        for (const NewInstruction::Link& link : made->links)
          if (link.from != nullptr && link.relation == made->links[0].relation &&
              link.relation != Relation::Spills && link.relation != Relation::Reloads)
            served.insert(link.from);
    }
    return Lines(served.getArrayRef());
  }

  void linkByNeighbours(NewInstruction& made) const {
    const MachineLine& line = *made.line;
    const Lines gone = goneAround(made);
    // What a selector leaves without a tag serves another only if it is a copy or a constant.
    const bool mayServe = !edit_.old.empty() || line.instruction->isCopy() || line.uses.empty();
    const Lines served =
        mayServe && line.kind != Kind::Call ? servedBy(*line.instruction) : Lines();
    const bool makesTemporary = !line.definitions.empty() && line.definitions[0].isVirtual();
    // It has a new register, and has been given the uses of the old one.
    for (const MachineLine* old : gone)
      if (makesTemporary && !served.empty() && served[0]->instruction != nullptr &&
          overlap(line, served[0]->uses, old->definitions) && old->opcode != TargetOpcode::COPY &&
          !served[0]->instruction->readsVirtualRegister(old->definitions[0]))
        return linkTo(made, Relation::Replaces, old);
    if (makesTemporary && !served.empty())
      return linkTo(made, Relation::PartOf, served);
    // A jump to the next block that is needed once the blocks are in another order.
    if (line.kind == Kind::Jump && none_of(gone, [](auto* old) { return isJump(*old); }))
      return made.links.push_back({Relation::MadeFromNothing, nullptr, Evidence::Inferred});
    if (const Lines alike = mostAlike(line, gone, gone.size() == 1 ? 0 : 1); !alike.empty())
      return linkTo(made, Relation::PartOf, withoutFoldedLoads(line, alike));
    if (edit_.pass == MachinePassKind::FrameBuilder && gone.empty() &&
        (served.empty() || served[0]->kind >= Kind::Call))
      return made.links.push_back({Relation::MadeFromNothing, nullptr, Evidence::Inferred});
    const Lines goneInBlock = goneIn_.lookup(line.block);
    if (const Lines alike = mostAlike(line, goneInBlock, 2); !alike.empty())
      return linkTo(made, Relation::Replaces, withoutFoldedLoads(line, alike));
    if (!served.empty())
      return linkTo(made, Relation::PartOf, served);
    // An argument on the stack.
    for (const MachineLine* next = made.after; line.kind == Kind::Store && next != nullptr;
         next = nextInBlock(*next))
      if (next->kind == Kind::Call)
        return linkTo(made, Relation::PartOf, next);
    if (!gone.empty() && (!isJump(line) || none_of(gone, [](auto* old) { return isJump(*old); })))
      return linkTo(made, Relation::PartOf, gone);
    // Waits and other hints have no operands to go by, and the pass took nothing away for them.
    if (goneInBlock.empty() && line.kind == Kind::Other && line.uses.empty() && !edit_.old.empty())
      made.links.push_back({Relation::MadeFromNothing, nullptr, Evidence::Inferred});
  }

  const MachineEdit& edit_;
  DenseMap<const MachineBasicBlock*, Lines> goneIn_;
  DenseMap<Register, Lines> definers_;
  DenseMap<const MachineLine*, const NewInstruction*> madeBy_;
};

} // namespace

Lines goneAround(const MachineEdit& edit, const NewInstruction& made) {
  Lines gone;
  const auto addRun = [&](size_t place, int direction, const MachineBasicBlock* block) {
    for (; place < edit.old.size() && edit.old[place]->instruction == nullptr &&
           edit.old[place]->block == block && !is_contained(gone, edit.old[place]);
         place += direction)
      gone.push_back(edit.old[place]);
  };
  if (made.before != nullptr)
    addRun(made.before->place + 1, 1, made.before->block);
  if (made.after != nullptr)
    addRun(size_t{made.after->place} - 1, -1, made.after->block);
  return gone;
}

void linkTo(NewInstruction& made, Relation relation, ArrayRef<const MachineLine*> from,
            Evidence evidence) {
  if (from.empty())
    return;
  if (!from[0]->sources.empty() &&
      all_of(from, [&](const MachineLine* other) { return other->sources == from[0]->sources; }))
    from = from.take_front();
  MachineLine& line = *made.line;
  line.sources.clear();
  for (const MachineLine* old : from) {
    made.links.push_back({relation, old, from.size() > 1 ? Evidence::Candidate : evidence});
    for (const LineId source : old->sources)
      if (!is_contained(line.sources, source))
        line.sources.push_back(source);
    line.inSlot.add(old->inSlot);
    // A phi's inputs become its value.
    if (old->id == LineId::None || relation != Relation::PartOf ||
        old->opcode == TargetOpcode::PHI || overlap(line, line.definitions, old->definitions))
      line.defined.add(old->defined);
    else
      line.defined.add({.intermediates = old->sources});
  }
}

void inferLinks(const MachineEdit& edit) {
  Inference(edit).run();
}

} // namespace passtrace::llvm_probe
