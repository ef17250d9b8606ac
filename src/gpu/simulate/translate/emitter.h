#pragma once

#include "gpu/simulate/machine/number_formats.h"
#include "gpu/simulate/machine/operations.h"
#include "gpu/simulate/machine/program.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <span>
#include <string_view>

namespace passtrace::gpu {

using Parts = std::vector<Part>;

enum AddressSpace : unsigned {
  FlatSpace = 0,
  GlobalSpace = 1,
  LdsSpace = 3,
  ConstantSpace = 4,
  ScratchSpace = 5,
  /// A buffer descriptor and an offset.
  BufferPointerSpace = 7,
  DescriptorSpace = 8
};

/// The null pointer of LDS and scratch.
constexpr uint64_t segmentNull = UINT32_MAX;

inline bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Appends operations to a function, and builds what the machine lacks from what it has, such as
/// integers of any width. Until `finish`, each result gets a new register.
class Emitter {
public:
  Emitter(Program& program, Function& function) : program_(program), function_(function) {}

  /// Later operations belong to this IR instruction.
  void moveTo(uint32_t tick, uint32_t location);
  void startBlock() { blockStarts_.push_back(function_.ops.size()); }
  /// Turns block numbers in edges into positions, and lets short-lived values share registers.
  void finish();

  Part newRegister(unsigned bits) { return {function_.registerCount++, bits}; }
  Part constant(uint64_t value, unsigned bits = 32);
  Part like(Part model, uint64_t value) { return constant(value, model.bits); }
  /// A `resultBits` of 0 means that there is no result.
  Part emit(Handler handler, unsigned resultBits, std::span<const Part> inputs,
            uint32_t detail = 0);
  Part emit(Handler handler, unsigned resultBits, std::initializer_list<Part> inputs = {},
            uint32_t detail = 0) {
    return emit(handler, resultBits, std::span(inputs), detail);
  }
  /// `shape` has the width of each result.
  Parts staged(std::span<const Part> inputs, std::span<const unsigned> shape, StagedFunction run);
  Part waveValue(ops::WaveValue which);
  uint32_t addText(std::string text);
  void stopIf(Part condition, std::string message);
  void refuseIf(Part condition, std::string message);

  /// An operation from ops::integerOperation whose inputs and result have one width.
  Part integer(std::string_view name, std::initializer_list<Part> inputs);
  Part integer(std::string_view name, Part a, Part b) { return integer(name, {a, b}); }
  Part integer(std::string_view name, Part a, uint64_t b) { return integer(name, a, like(a, b)); }
  /// `predicate` is one of icmp's.
  Part compare(std::string_view predicate, Part a, Part b);
  Part select(Part condition, Part ifTrue, Part ifFalse);
  Part resize(Part value, unsigned bits, bool isSigned = false);
  /// Bits of the number that `parts` make up, low part first. Bits outside it are zero.
  Part extractBits(std::span<const Part> parts, int64_t offset, unsigned bits);
  /// The same number, or a shifted one, split up like `shape`.
  Parts repack(std::span<const Part> parts, std::span<const unsigned> shape, int64_t offset = 0);

  /// Limits a double that is about to be narrowed, if the wave's mode says so.
  Part saturateFor(NumberFormat format, Part value);

  /// For use as an address. A null pointer stays out of bounds, but is not zero.
  Part flatAddress(Part pointer, unsigned space);
  Part isInAperture(Part flat, uint64_t aperture);

private:
  Part maskTo(Part value, unsigned bits);
  void shareRegisters();

  Program& program_;
  Function& function_;
  std::vector<uint32_t> blockStarts_;
  std::map<std::pair<uint64_t, bool>, RegisterId> constants_;
  uint32_t tick_ = 0;
  uint32_t location_ = 0;
};

} // namespace passtrace::gpu
