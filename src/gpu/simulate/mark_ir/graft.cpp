#include "gpu/simulate/mark_ir/graft.h"

#include "support/text.h"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

constexpr const char* lineTag = "passtrace.line";

std::optional<size_t> lineOf(const Instruction& instruction) {
  const MDNode* tag = instruction.getMetadata(lineTag);
  if (tag == nullptr)
    return std::nullopt;
  return mdconst::extract<ConstantInt>(tag->getOperand(0))->getZExtValue();
}

std::string operandText(const Value& value, ModuleSlotTracker& slots) {
  std::string text;
  raw_string_ostream stream(text);
  value.printAsOperand(stream, false, slots);
  return text;
}

/// For tuples of strings.
std::string metadataText(const Metadata& node) {
  if (const auto* string = dyn_cast<MDString>(&node))
    return ("!\"" + string->getString() + "\"").str();
  std::string text;
  for (const MDOperand& operand : cast<MDNode>(node).operands())
    text += (text.empty() ? "" : ", ") + metadataText(*operand);
  return "!{" + text + "}";
}

/// It must not refer to attributes or metadata by number, as the text has numbers of its own.
std::string instructionText(Instruction& instruction, ModuleSlotTracker& slots) {
  std::string rest;
  if (auto* call = dyn_cast<CallInst>(&instruction)) {
    rest = " " + call->getAttributes().getFnAttrs().getAsString();
    call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
  }
  if (const MDNode* spaces = instruction.getMetadata(LLVMContext::MD_mmra))
    rest += ", !mmra " + metadataText(*spaces);
  instruction.setDebugLoc({});
  instruction.dropUnknownNonDebugMetadata();
  std::string text;
  raw_string_ostream stream(text);
  instruction.print(stream, slots);
  return text + rest;
}

/// ", !dbg !7", or nothing.
StringRef locationIn(StringRef line) {
  constexpr StringRef prefix = ", !dbg !";
  const size_t start = line.rfind(prefix);
  return line.slice(start, line.find(',', start + 1));
}

} // namespace

Graft::Graft(std::string_view text) {
  for (const std::string_view line : splitLines(text))
    lines_.emplace_back(line);
}

std::string Graft::numberedText() const {
  std::string text;
  size_t start = 0;
  for (const auto [number, line] : enumerate(lines_)) {
    // A switch goes on to its `]`. Its cases and debug records have a deeper indent.
    const bool isCode = line.starts_with("  ") && !line.starts_with("   ");
    start = isCode && !line.starts_with("  ]") ? number : start;
    text += line;
    if (isCode && !line.ends_with('['))
      text += fmt::format(", !{} !{{i64 {}}}", lineTag, start);
    text += '\n';
  }
  return text;
}

void Graft::noteOriginal(const Module& module) {
  for (const GlobalVariable& variable : module.globals())
    original_.insert(&variable);
  for (const Function& function : module)
    for (const BasicBlock& block : function) {
      original_.insert(&block);
      for (const Instruction& instruction : block)
        original_.insert(&instruction);
    }
}

/// New blocks lie between the pieces of the block that they split, so the order of the text holds.
void Graft::addFunction(Function& function, ModuleSlotTracker& slots) {
  slots.incorporateFunction(function);
  std::vector<std::string> waiting;
  DenseMap<const BasicBlock*, const BasicBlock*> firstPieces;
  const BasicBlock* firstPiece = nullptr;
  for (BasicBlock& block : function) {
    if (original_.contains(&block))
      firstPiece = &block;
    else
      waiting.push_back(block.getName().str() + ":");
    firstPieces[&block] = firstPiece;
    for (Instruction& instruction : block) {
      if (!original_.contains(&instruction))
        waiting.push_back(instructionText(instruction, slots));
      else if (const std::optional<size_t> line = lineOf(instruction))
        for (const std::string& added : std::exchange(waiting, {}))
          additions_[*line] +=
              added + (added.ends_with(':') ? "" : locationIn(lines_[*line]).str()) + "\n";
    }
  }
  for (BasicBlock& block : function)
    for (const PHINode& phi : block.phis())
      for (const BasicBlock* from : phi.blocks()) {
        std::string& line = lines_[*lineOf(phi)];
        const std::string before = ", " + operandText(*firstPieces[from], slots) + " ]";
        if (const size_t found = line.find(before); found != std::string::npos)
          line.replace(found, before.size(), ", " + operandText(*from, slots) + " ]");
      }
}

std::string Graft::apply(Module& module) {
  // With names for the new values, the others keep their numbers.
  for (Function& function : module)
    for (BasicBlock& block : function) {
      if (!original_.contains(&block))
        block.setName("passtrace");
      for (Instruction& instruction : block)
        if (!original_.contains(&instruction) && !instruction.getType()->isVoidTy())
          instruction.setName("passtrace");
    }
  ModuleSlotTracker slots(&module);
  for (Function& function : module)
    if (!function.isDeclaration())
      addFunction(function, slots);

  std::string text;
  raw_string_ostream stream(text);
  for (const auto [number, line] : enumerate(lines_))
    stream << (additions_.contains(number) ? additions_[number] : "") << line << '\n';
  for (const GlobalVariable& variable : module.globals())
    if (!original_.contains(&variable))
      stream << variable << '\n';
  return text;
}

} // namespace passtrace::gpu
