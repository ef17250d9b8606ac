#include "replay/origins/plumbing.h"

#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

using Names = std::initializer_list<std::string_view>;

bool isAmong(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

bool startsWithAny(std::string_view name, Names starts) {
  return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

/// A function's name without template arguments, cut at its last `::`. A lambda counts as the
/// function that holds it.
struct QualifiedName {
  explicit QualifiedName(std::string_view name) {
    int depth = 0;
    // What follows may be an unpaired bracket.
    constexpr std::string_view keyword = "::operator";
    if (const size_t at = name.find(keyword); at != std::string_view::npos)
      name = name.substr(0, at + keyword.size());
    for (const char c : name) {
      if (depth == 0 && c == '(')
        break;
      depth += c == '<' ? 1 : 0;
      if (depth == 0)
        whole += c;
      depth -= c == '>' ? 1 : 0;
    }
    const size_t cut = whole.rfind("::");
    scope = cut == std::string::npos ? "" : whole.substr(0, cut);
    member = cut == std::string::npos ? whole : whole.substr(cut + 2);
  }

  std::string whole;
  std::string scope;
  std::string member;
};

bool isLlvmPlumbing(const QualifiedName& name) {
  return name.scope.ends_with("Inst") ||
         isAmong(name.scope, {"Value",
                              "User",
                              "Use",
                              "Instruction",
                              "UnaryInstruction",
                              "UnaryOperator",
                              "BinaryOperator",
                              "PHINode",
                              "CallBase",
                              "BasicBlock",
                              "Function",
                              "GlobalValue",
                              "Constant",
                              "ConstantExpr",
                              "DebugLoc",
                              "TrackingMDRef",
                              "MetadataTracking",
                              "ReplaceableMetadataImpl",
                              "ValueMapper",
                              "Mapper",
                              "SymbolTableListTraits",
                              "InstVisitor",
                              "InstructionWorklist",
                              "ValueHandleBase"}) ||
         startsWithAny(name.whole,
                       {"IRBuilder", "RecursivelyDelete", "operator new", "ReplaceInstWith"}) ||
         isAmong(name.member, {"replaceInstUsesWith", "replaceOperand", "replaceUse",
                               "RemapInstruction", "cloneImpl", "eraseInstFromFunction",
                               "InsertNewInstBefore", "InsertNewInstWith"});
}

bool isMachinePlumbing(const QualifiedName& name) {
  return isAmong(name.scope,
                 {"MachineInstr", "MachineInstrBuilder", "MachineOperand", "MachineRegisterInfo",
                  "MachineFunction", "MachineIRBuilder", "CSEMIRBuilder"}) ||
         name.member == "BuildMI" ||
         (name.scope == "MachineBasicBlock" &&
          isAmong(name.member, {"erase", "insert", "remove", "splice", "remove_instr", "clear"}));
}

bool isMlirPlumbing(const QualifiedName& name) {
  return (name.scope.ends_with("Op") && isAmong(name.member, {"create", "build"})) ||
         (name.scope.ends_with("Op") && name.member.starts_with("set")) ||
         name.member == "ensureRegionTerminator" ||
         isAmong(name.scope,
                 {"Operation", "Block", "Region", "OpBuilder", "ImplicitLocOpBuilder", "OpState",
                  "RewriterBase", "IRRewriter", "PatternRewriter", "ConversionPatternRewriter",
                  "detail::ConversionPatternRewriterImpl", "detail::OperandStorage", "OpOperand",
                  "MutableOperandRange", "ResultRange", "IROperand", "IRObjectWithUseList",
                  "RegisteredOperationName::Model"});
}

} // namespace

bool isForeignLibrary(std::string_view path) {
  return startsWithAny(path.substr(path.rfind('/') + 1),
                       {"libpasstrace.", "libpasstrace-", "libc.so", "libgcc_s.so"});
}

bool isPlumbing(const CompilerFrame& frame) {
  // Line tables alone give inlined functions no class.
  for (const std::string_view folder : {"/llvm/IR/", "/llvm/ADT/", "/mlir/IR/", "/include/c++/"})
    if (contains(frame.file, folder))
      return true;
  const QualifiedName name(frame.function);
  return startsWithAny(name.whole, {"std::", "function_ref::", "ilist_", "iplist", "simple_ilist",
                                    "SmallVector", "detail::walk"}) ||
         isLlvmPlumbing(name) || isMachinePlumbing(name) || isMlirPlumbing(name);
}

bool isDriver(const CompilerFrame& frame) {
  const QualifiedName name(frame.function);
  return isAmong(name.scope,
                 {"PassManager", "detail::PassModel", "FPPassManager", "MachineFunctionPass",
                  "detail::OpToOpPassAdaptor", "PatternApplicator", "GreedyPatternRewriteDriver",
                  "OperationLegalizer", "OperationFolder"});
}

} // namespace passtrace
