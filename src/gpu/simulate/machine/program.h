#pragma once

#include "format/gpu_access.h"

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

/// A kernel in the form that the CPU runs. Each IR value is split into parts of at most 64 bits,
/// each part lives in a register, and one operation computes it for a whole wave.
namespace passtrace::gpu {

struct Wave;
struct Op;

constexpr unsigned mostLanes = 64;

/// Runs one operation and returns the next, or null when the wave ends or has to wait.
using Handler = const Op* (*)(Wave&, const Op*);

/// An index into a function's registers. Register 0 always holds zero.
using RegisterId = uint32_t;

struct Op {
  Handler run = nullptr;
  RegisterId result = 0;
  std::array<RegisterId, 4> inputs{};
  /// How many IR instructions of its block have run once this one has.
  uint32_t tick = 0;
  /// Its meaning is the handler's: an offset, a selector or an index into a table.
  uint32_t detail = 0;
  /// An index into Program::texts.
  uint32_t location = 0;
};

/// A part of a value. The bits above `bits` are zero.
struct Part {
  RegisterId id = 0;
  unsigned bits = 32;

  bool isWide() const { return bits > 32; }
};

struct Move {
  RegisterId to = 0;
  RegisterId from = 0;
  bool isWide = false;
};

/// A way out of a block, with the moves that give the target's phi nodes their values.
struct Edge {
  /// An index into Function::ops.
  uint32_t target = 0;
  std::vector<Move> moves;
};

struct Signature {
  std::vector<Part> parameters;
  std::vector<Part> results;
};

struct ConstantRegister {
  RegisterId id = 0;
  uint64_t value = 0;
};

/// Blocks lie in topological order, with the blocks of each loop together. A wave always runs the
/// earliest block at which lanes wait, so lanes reconverge as soon as they can.
struct Function {
  std::string name;
  Signature signature;
  std::vector<Op> ops;
  std::vector<Edge> edges;
  std::vector<Signature> calls;
  std::vector<ConstantRegister> constants;
  uint32_t registerCount = 1;
};

/// A block of memory that the kernel can address.
struct Allocation {
  /// For messages: "argument 2 (out)".
  std::string name;
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  bool isReadOnly = false;
  /// Each CPU thread works on a copy of its own.
  bool isPerThread = false;
};

/// An operation with more inputs or results than an Op has room for. They pass through a staging
/// area, and the results start as zeros.
using Lanes = std::array<uint64_t, mostLanes>;
using StagedFunction =
    std::function<void(Wave&, const Op*, std::span<const Lanes> inputs, std::span<Lanes> results)>;
struct StagedOperation {
  size_t inputCount = 0;
  size_t resultCount = 0;
  StagedFunction run;
};

/// An access that is checked for races.
struct LdsAccess {
  /// `Atomic` is an update. An atomic load or store only has `isAtomic`.
  Operation operation = Operation::Load;
  bool isAtomic = false;
  bool isVolatile = false;
  /// Whether it is a fault if nothing wrote one of its elements. 0 bytes make it all one element.
  bool needsValue = false;
  uint32_t elementBytes = 0;
  /// Added to its address.
  uint32_t offset = 0;
  /// Its location as an index into Program::texts, and as data: its line, then the calls through
  /// which it was inlined.
  uint32_t text = 0;
  std::vector<std::string> files;
  std::vector<uint32_t> lines;
  uint32_t column = 0;
  std::string directory;
};

/// What a fence or an atomic access does to the order of accesses.
struct Synchronization {
  bool reads = false;
  bool writes = false;
  bool acquires = false;
  bool releases = false;
};

/// How the device library hands packets to the host. See hostcalls.h.
enum class HostcallProtocol : uint8_t { Stacks, Phases };

struct Program {
  /// The kernel comes first.
  std::vector<Function> functions;
  /// Source locations and messages.
  std::vector<std::string> texts;
  std::vector<Allocation> globals;
  std::vector<Allocation> lds;
  std::vector<StagedOperation> stagedOperations;
  std::vector<LdsAccess> ldsAccesses;
  /// The module's `llvm.printf.fmts`.
  std::vector<std::string> printfFormats;
  HostcallProtocol hostcalls{};
  unsigned waveSize = 64;
  bool checksRaces = true;
  /// Whether a wave may turn on FP16_OVFL, which makes narrow floats saturate.
  bool maySaturate = false;
  /// Each byte of LDS, when a workgroup starts.
  uint8_t ldsFill = 0;
};

} // namespace passtrace::gpu
