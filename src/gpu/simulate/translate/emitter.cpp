#include "gpu/simulate/translate/emitter.h"

#include "gpu/simulate/machine/memory.h"
#include "support/error.h"

#include <bit>

namespace passtrace::gpu {
namespace {

unsigned laneBits(unsigned bits) {
  return bits > 32 ? 64 : 32;
}

uint64_t lowMask(unsigned bits) {
  return ~uint64_t{0} >> (64 - bits);
}

Handler integerHandler(std::string_view name, bool isWide) {
  const Handler handler = ops::integerOperation(name, isWide).run;
  if (handler == nullptr)
    fail("unsupported integer operation {}", name);
  return handler;
}

/// Calls `visit` with each mention of a register outside the operations.
template <typename Visit> void forEachLastingRegister(Function& function, Visit visit) {
  const auto visitSignature = [&](Signature& signature) {
    for (Parts* parts : {&signature.parameters, &signature.results})
      for (Part& part : *parts)
        visit(part.id);
  };
  visitSignature(function.signature);
  std::ranges::for_each(function.calls, visitSignature);
  for (ConstantRegister& constant : function.constants)
    visit(constant.id);
  for (Edge& edge : function.edges)
    for (Move& move : edge.moves) {
      visit(move.to);
      visit(move.from);
    }
}

} // namespace

void Emitter::moveTo(uint32_t tick, uint32_t location) {
  tick_ = tick;
  location_ = location;
}

void Emitter::finish() {
  for (Edge& edge : function_.edges)
    edge.target = blockStarts_[edge.target];
  shareRegisters();
}

void Emitter::shareRegisters() {
  struct Life {
    size_t block = SIZE_MAX;
    size_t lastUse = 0;
    bool lasts = false;
    RegisterId assigned = 0;
  };
  std::vector<Life> lives(function_.registerCount);
  forEachLastingRegister(function_, [&](RegisterId id) { lives[id].lasts = true; });
  for (size_t position = 0, block = 0; position < function_.ops.size(); ++position) {
    if (block + 1 < blockStarts_.size() && blockStarts_[block + 1] == position)
      ++block;
    const Op& op = function_.ops[position];
    for (const RegisterId input : op.inputs) {
      lives[input].lasts |= lives[input].block != block;
      lives[input].lastUse = position;
    }
    lives[op.result].block = block;
    lives[op.result].lastUse = position;
  }

  RegisterId count = 1;
  lives[0].lasts = true;
  for (size_t id = 1; id < lives.size(); ++id)
    if (lives[id].lasts)
      lives[id].assigned = count++;
  forEachLastingRegister(function_, [&](RegisterId& id) { id = lives[id].assigned; });

  std::vector<RegisterId> unused;
  for (size_t position = 0; position < function_.ops.size(); ++position) {
    Op& op = function_.ops[position];
    // The result comes first, so that it never shares a register with an input.
    if (Life& result = lives[op.result]; !result.lasts) {
      if (unused.empty())
        unused.push_back(count++);
      result.assigned = unused.back();
      unused.pop_back();
    }
    const auto assign = [&](RegisterId& id) {
      Life& life = lives[id];
      id = life.assigned;
      if (!life.lasts && life.lastUse == position) {
        unused.push_back(id);
        life.lastUse = SIZE_MAX;
      }
    };
    assign(op.result);
    std::ranges::for_each(op.inputs, assign);
  }
  function_.registerCount = count;
}

Part Emitter::constant(uint64_t value, unsigned bits) {
  value &= lowMask(bits);
  const auto [found, isNew] = constants_.try_emplace({value, bits > 32});
  if (isNew) {
    found->second = newRegister(bits).id;
    function_.constants.push_back({found->second, value});
  }
  return {found->second, bits};
}

Part Emitter::emit(Handler handler, unsigned resultBits, std::span<const Part> inputs,
                   uint32_t detail) {
  const Part result = resultBits == 0 ? Part{} : newRegister(resultBits);
  Op op{
      .run = handler, .result = result.id, .tick = tick_, .detail = detail, .location = location_};
  std::ranges::transform(inputs, op.inputs.begin(), &Part::id);
  function_.ops.push_back(op);
  return result;
}

Parts Emitter::staged(std::span<const Part> inputs, std::span<const unsigned> shape,
                      StagedFunction run) {
  uint32_t place = 0;
  for (const Part input : inputs)
    emit(ops::stageInput(input.isWide()), 0, {input}, place++);
  emit(ops::runStaged, 0, {}, program_.stagedOperations.size());
  program_.stagedOperations.push_back({inputs.size(), shape.size(), std::move(run)});
  Parts results;
  for (const unsigned bits : shape)
    results.push_back(emit(ops::stagedResult(bits > 32), bits, {}, place++));
  return results;
}

Part Emitter::waveValue(ops::WaveValue which) {
  return emit(ops::readWaveValue, which == ops::WaveValue::Clock ? 64 : 32, {},
              static_cast<uint32_t>(which));
}

uint32_t Emitter::addText(std::string text) {
  program_.texts.push_back(std::move(text));
  return program_.texts.size() - 1;
}

void Emitter::stopIf(Part condition, std::string message) {
  emit(ops::stopIf, 0, {condition}, addText(std::move(message)));
}

void Emitter::refuseIf(Part condition, std::string message) {
  emit(ops::refuseIf, 0, {condition}, addText(std::move(message)));
}

Part Emitter::maskTo(Part value, unsigned bits) {
  if (bits == laneBits(bits))
    return {value.id, bits};
  return emit(integerHandler("and", value.isWide()), bits, {value, constant(lowMask(bits), bits)});
}

Part Emitter::integer(std::string_view name, std::initializer_list<Part> inputs) {
  const unsigned bits = inputs.begin()->bits;
  Parts operands = inputs;
  if (isOneOf(name, {"sdiv", "srem", "ashr", "smin", "smax", "abs"}))
    for (Part& operand : operands)
      operand = resize(operand, laneBits(bits), true);
  const Part result = emit(integerHandler(name, bits > 32), bits, operands);
  return isOneOf(name, {"and", "or", "xor", "lshr", "umin", "umax"}) ? result
                                                                     : maskTo(result, bits);
}

Part Emitter::compare(std::string_view predicate, Part a, Part b) {
  std::string name(predicate);
  if (name[1] == 'g') {
    name[1] = 'l';
    std::swap(a, b);
  }
  const unsigned bits = laneBits(a.bits);
  const bool isSigned = name[0] == 's';
  return emit(integerHandler(name, a.isWide()), 1,
              {resize(a, bits, isSigned), resize(b, bits, isSigned)});
}

Part Emitter::select(Part condition, Part ifTrue, Part ifFalse) {
  return emit(integerHandler("select", ifTrue.isWide()), ifTrue.bits, {condition, ifTrue, ifFalse});
}

Part Emitter::resize(Part value, unsigned bits, bool isSigned) {
  if (bits == value.bits)
    return value;
  if (bits < value.bits) {
    const bool narrows = value.isWide() && bits <= 32;
    return maskTo(narrows ? emit(integerHandler("trunc", true), 32, {value}) : value, bits);
  }
  if (const unsigned spare = laneBits(value.bits) - value.bits; isSigned && spare != 0) {
    const Part whole{value.id, laneBits(value.bits)};
    value = integer("ashr", integer("shl", whole, spare), spare);
  }
  if (bits > 32 && !value.isWide())
    value = emit(integerHandler(isSigned ? "sext" : "zext", true), 64, {value});
  return isSigned ? maskTo(value, bits) : Part{value.id, bits};
}

Part Emitter::extractBits(std::span<const Part> parts, int64_t offset, unsigned bits) {
  Parts pieces;
  for (int64_t start = 0; Part part : parts) {
    const int64_t position = start - offset;
    start += part.bits;
    if (position >= bits || position + part.bits <= 0)
      continue;
    part = resize(position < 0 ? integer("lshr", part, -position) : part, bits);
    pieces.push_back(position > 0 ? integer("shl", part, position) : part);
  }
  Part result = pieces.empty() ? constant(0, bits) : pieces[0];
  for (size_t i = 1; i < pieces.size(); ++i)
    result = integer("or", result, pieces[i]);
  return result;
}

Parts Emitter::repack(std::span<const Part> parts, std::span<const unsigned> shape,
                      int64_t offset) {
  Parts result;
  for (const unsigned bits : shape) {
    result.push_back(extractBits(parts, offset, bits));
    offset += bits;
  }
  return result;
}

Part Emitter::saturateFor(NumberFormat format, Part value) {
  if (!program_.maySaturate || (format != NumberFormat::F16 && bitsOf(format) != 8))
    return value;
  const Part limit = constant(std::bit_cast<uint64_t>(largestOf(format)), 64);
  return select(waveValue(ops::WaveValue::Saturates),
                emit(ops::floatOperation("saturate", true).run, 64, {value, limit}), value);
}

Part Emitter::flatAddress(Part pointer, unsigned space) {
  if (space == LdsSpace || space == ScratchSpace)
    return integer("or", resize(pointer, 64), space == LdsSpace ? ldsAperture : scratchAperture);
  if (space != FlatSpace && space != GlobalSpace && space != ConstantSpace)
    fail("unsupported address space {}", space);
  return pointer;
}

Part Emitter::isInAperture(Part flat, uint64_t aperture) {
  return compare("eq", integer("lshr", flat, 32), constant(aperture >> 32, 64));
}

} // namespace passtrace::gpu
