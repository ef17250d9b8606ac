#pragma once

#include "gpu/simulate/translate/emitter.h"
#include "gpu/simulate/translate/module_layout.h"
#include "support/error.h"

#include <optional>

/// Each `translate` function emits the operations for an instruction and returns the parts of its
/// result. It throws an Error for what the machine cannot do, which stops the run only if a wave
/// gets there. Those that return an optional give none for what is not theirs.
namespace passtrace::gpu {

/// The state of one function's translation.
struct Context {
  ModuleLayout& layout;
  Function& function;
  Emitter out;
  llvm::DenseMap<const llvm::Value*, Parts> values{0};
  /// The one that is being translated.
  const llvm::Instruction* instruction = nullptr;

  Parts parts(const llvm::Value* value);
  /// For a value that has one part.
  Part part(const llvm::Value* value);
  Parts operand(const llvm::User& user, unsigned index) { return parts(user.getOperand(index)); }
  Part scalar(const llvm::User& user, unsigned index) { return part(user.getOperand(index)); }
  Parts newRegisters(llvm::Type* type);

  /// Applies `compute` to each element of the first `count` operands. Scalars go with every
  /// element.
  template <typename Compute>
  Parts eachElement(const llvm::User& user, unsigned count, const Compute& compute) {
    std::vector<Parts> operands;
    size_t length = 1;
    for (unsigned index = 0; index < count; ++index) {
      operands.push_back(elements(user.getOperand(index)));
      length = std::max(length, operands.back().size());
    }
    Parts results;
    for (size_t element = 0; element < length; ++element) {
      Parts inputs;
      for (const Parts& operand : operands)
        inputs.push_back(operand[element % operand.size()]);
      results.push_back(compute(inputs));
    }
    return results;
  }
  /// The parts of a scalar or vector whose elements have one part each.
  Parts elements(const llvm::Value* value);
  /// The parts of each element, which may have more than 64 bits. A scalar has one element.
  std::vector<Parts> splitVector(const llvm::Value* vector);
};

/// An operand that has to be a constant integer.
uint64_t immediate(const llvm::User& user, unsigned index);
/// "gfx942".
std::string_view targetName(const llvm::Instruction& instruction);

// arithmetic.cpp
/// To a float or a double.
Part widenFloat(Emitter& out, const llvm::Type* type, Part value);
/// An operation from ops::floatOperation. The types of 16 bits go through double.
Part floatOperation(Emitter& out, std::string_view name, const llvm::Type* type,
                    std::initializer_list<Part> inputs);
Part compareFloats(Emitter& out, llvm::CmpInst::Predicate predicate, const llvm::Type* type, Part a,
                   Part b);
/// A call or instruction whose operands are those of a floating-point operation.
std::optional<Parts> translateMaths(Context& context, const llvm::Instruction& instruction,
                                    std::string_view name);
std::optional<Parts> translateArithmetic(Context& context, const llvm::Instruction& instruction);

// arithmetic_intrinsics.cpp
std::optional<Parts> translateArithmeticIntrinsic(Context& context, const llvm::CallInst& call,
                                                  std::string_view name);

// rare_arithmetic.cpp
/// `name` is that of an instruction or an intrinsic that has operands.
std::optional<Parts> translateRareArithmetic(Context& context, const llvm::Instruction& instruction,
                                             std::string_view name);

// packed_intrinsics.cpp
/// By the name that intrinsics use. What "fp8" and "bf8" mean depends on the target.
NumberFormat formatNamed(std::string_view name, std::string_view target);
std::optional<Parts> translatePackedIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name);

// matrix_intrinsics.cpp
std::optional<Parts> translateMatrixIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name);

// aggregates.cpp
std::optional<Parts> translateAggregate(Context& context, const llvm::Instruction& instruction);

// memory_access.cpp
/// By the name that atomicrmw or a buffer intrinsic uses.
std::optional<ops::Atomic> atomicNamed(std::string_view name);
Parts emitAtomic(Context& context, ops::Atomic kind, const llvm::Value* pointer,
                 const Parts& values, const Parts& expected = {},
                 llvm::AtomicOrdering ordering = llvm::AtomicOrdering::Monotonic);
std::optional<Parts> translateMemory(Context& context, const llvm::Instruction& instruction);
std::optional<Parts> translateMemoryIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name);

// race_checks.cpp. Each check comes after its access.
/// Marks a variable in LDS that stands for a private array.
constexpr const char* privateArrayMetadata = "passtrace.private";
/// Fills in the location. Only lanes in which `condition` holds make the access.
void emitRaceCheck(Context& context, LdsAccess access, Part address, Part length,
                   std::optional<Part> condition = std::nullopt);
void checkAtomicUpdate(Context& context, const llvm::Value* pointer, unsigned bytes,
                       bool needsValue, llvm::AtomicOrdering ordering);
void checkFence(Context& context, llvm::AtomicOrdering ordering);
/// For loads, stores, memcpy and memset. It ignores other instructions.
void checkForRaces(Context& context, const llvm::Instruction& instruction);

// printf_calls.cpp
std::optional<Parts> translatePrintfCall(Context& context, const llvm::CallInst& call,
                                         std::string_view symbol);

// wave_intrinsics.cpp
void emitBarrier(Emitter& out);
std::optional<Parts> translateWaveIntrinsic(Context& context, const llvm::CallInst& call,
                                            std::string_view name);

// calls.cpp
Parts translateCall(Context& context, const llvm::CallInst& call);

// inline_assembly.cpp
Parts translateAssembly(Context& context, const llvm::CallInst& call);

} // namespace passtrace::gpu
