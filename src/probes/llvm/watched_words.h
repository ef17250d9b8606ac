#pragma once

#include "probes/llvm/attachment_table.h"
#include "probes/llvm/signature.h"

#include <vector>

namespace passtrace::llvm_probe {

/// The words of memory that a function's text comes from, with their values. Most passes change
/// nothing, and checking a flat list shows that several times faster than walking the function:
/// no load waits for another, and no branch depends on the IR.
///
/// The list is in the order of a walk, so each address is reached through words before it, and the
/// check stops at the first difference. So it never reads freed memory, provided that no
/// instruction or block has been freed: the caller knows that from their handles.
class WatchedWords {
public:
  /// `lines` are the sightings of a function as it is now.
  void watch(llvm::ArrayRef<Sighting> lines);
  /// It leaves the function's header to the caller.
  bool areUnchanged() const;

private:
  struct Word {
    const void* address;
    uint64_t value;
  };
  /// An instruction, with a hash of the words that every instruction has.
  struct Core {
    const llvm::Instruction* instruction;
    uint64_t hash;
  };
  struct Name {
    const llvm::Value* value;
    uint64_t hash;
  };

  void add(const void* base, size_t offset = 0);
  template <typename Iterator> void addLink(Iterator position);
  void addBlock(const llvm::BasicBlock& block);
  void addInstruction(const Sighting& line);
  void addAttachments(const llvm::Instruction& instruction);
  void addRecord(const Sighting& line);

  std::vector<Core> cores_;
  std::vector<Word> words_;
  std::vector<Name> names_;
  /// Lines that are checked by their signatures, once the words have shown that they are there.
  std::vector<Sighting> others_;
  const AttachmentTable* attachments_ = nullptr;
};

} // namespace passtrace::llvm_probe
