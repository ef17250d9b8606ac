#include "gpu/simulate/translate/context.h"

#include "gpu/simulate/machine/matrix_product.h"
#include "support/text.h"

#include <charconv>

/// MFMA and WMMA. A and B spread the summed dimension over lanes in the same way, so only where a
/// row or column lies matters, and not the order along it, unless their formats differ.
namespace passtrace::gpu {
namespace {

/// What a name such as "f32.16x16x32.fp8.bf8" or "f32.32x32x8bf16.1k" says.
struct MatrixName {
  std::string_view result, left, right;
  unsigned rows = 0, columns = 0, depth = 0;
};

MatrixName parseMatrixName(std::string_view name) {
  MatrixName parsed{.result = name.substr(0, name.find('.'))};
  const char* next = name.begin() + parsed.result.size();
  for (unsigned* size : {&parsed.rows, &parsed.columns, &parsed.depth})
    next = std::from_chars(next + 1, name.end(), *size).ptr;
  const std::vector<std::string_view> types = split({next + (*next == '.'), name.end()}, '.');
  parsed.left = types[0];
  parsed.right = types.size() > 1 && types[1].ends_with('8') ? types[1] : types[0];
  return parsed;
}

template <typename Locate>
std::vector<Holder> layOut(unsigned blocks, unsigned rows, unsigned columns, Locate locate) {
  std::vector<Holder> holders;
  for (unsigned block = 0; block < blocks; ++block)
    for (unsigned row = 0; row < rows; ++row)
      for (unsigned column = 0; column < columns; ++column)
        holders.push_back(locate(block, row, column));
  return holders;
}

Holder heldBy(size_t input, unsigned lane) {
  return {static_cast<uint16_t>(input), static_cast<uint16_t>(lane)};
}

/// The lane that BLGP makes an MFMA read B from.
unsigned laneAfterPattern(unsigned lane, uint64_t pattern) {
  switch (pattern) {
  case 0: return lane;
  case 1: return lane % 32;
  case 2: return lane | 32;
  case 3: return (lane + 16) % 64;
  default: return lane % 16 + pattern % 4 * 16;
  }
}

class MatrixTranslator {
public:
  MatrixTranslator(Context& context, const llvm::CallInst& call, std::string_view name)
      : context_(context), call_(call), target_(targetName(call)), name_(parseMatrixName(name)),
        product_{.rows = name_.rows, .columns = name_.columns, .depth = name_.depth} {}

  Parts mfma();
  Parts scaledMfma();
  Parts wmma();

private:
  /// Adds an operand's elements to the inputs, and returns the index of the first.
  size_t addInputs(const Parts& parts, NumberFormat format, size_t count);
  void addMfmaAccumulator();
  /// Lays out an operand of which each lane holds `run` consecutive elements of a row of A, or of a
  /// column of B. Successive runs go to successive groups of lanes, and then start again.
  void addFactor(MatrixOperand& operand, unsigned argument, unsigned perLane, unsigned run);
  Parts emit(size_t resultCount);

  Context& context_;
  const llvm::CallInst& call_;
  std::string_view target_;
  MatrixName name_;
  MatrixProduct product_;
  Parts inputs_;
};

size_t MatrixTranslator::addInputs(const Parts& parts, NumberFormat format, size_t count) {
  const size_t first = inputs_.size();
  std::ranges::copy(context_.out.repack(parts, std::vector(count, bitsOf(format))),
                    std::back_inserter(inputs_));
  return first;
}

void MatrixTranslator::addFactor(MatrixOperand& operand, unsigned argument, unsigned perLane,
                                 unsigned run) {
  const size_t first = addInputs(context_.operand(call_, argument), operand.format, perLane);
  const unsigned groups = product_.depth / perLane;
  const auto locate = [&](unsigned block, unsigned line, unsigned k) {
    return heldBy(first + k / run / groups * run + k % run,
                  line + product_.rows * (block + product_.blocks * (k / run % groups)));
  };
  operand.elements =
      &operand == &product_.a
          ? layOut(product_.blocks, product_.rows, product_.depth, locate)
          : layOut(product_.blocks, product_.depth, product_.columns,
                   [&](unsigned block, unsigned k, unsigned j) { return locate(block, j, k); });
}

void MatrixTranslator::addMfmaAccumulator() {
  if (context_.layout.program().waveSize != 64)
    fail("{} has no MFMA", target_);
  inputs_ = context_.operand(call_, 2);
  const unsigned size = product_.rows;
  product_.blocks = inputs_.size() * 64 / (size * size);
  product_.c.format = formatNamed(name_.result, target_);
  // A lane holds runs of a column. Successive runs go to successive groups of lanes.
  const unsigned run = product_.c.format == NumberFormat::F64 ? 1 : 4;
  const unsigned groups = 64 / size;
  product_.c.elements =
      layOut(product_.blocks, size, size, [&](unsigned block, unsigned i, unsigned j) {
        const unsigned index = run == 1 ? i * product_.blocks + block : (block * size + i) / run;
        return heldBy(index / groups * run + i % run, index % groups * size + j);
      });
}

Parts MatrixTranslator::emit(size_t resultCount) {
  return context_.out.staged(inputs_, std::vector(resultCount, bitsOf(product_.c.format)),
                             std::move(product_));
}

Parts MatrixTranslator::mfma() {
  addMfmaAccumulator();
  const size_t resultCount = inputs_.size();
  product_.a.format = formatNamed(name_.left, target_);
  product_.b.format = formatNamed(name_.right, target_);
  const unsigned perLane = product_.depth * product_.rows * product_.blocks / 64;
  addFactor(product_.a, 0, perLane, perLane);
  addFactor(product_.b, 1, perLane, perLane);

  const uint64_t broadcastBits = immediate(call_, 3);
  const uint64_t source = immediate(call_, 4);
  const uint64_t pattern = immediate(call_, 5);
  const bool isDouble = product_.a.format == NumberFormat::F64;
  const bool isEarly = target_.starts_with("gfx90");
  const bool takesPattern =
      isDouble ? !isEarly
               : isEarly || product_.blocks > 1 || product_.a.format == NumberFormat::F32;
  if (broadcastBits > static_cast<uint64_t>(isDouble ? 0 : std::countr_zero(product_.blocks)) ||
      (broadcastBits != 0 && source >> broadcastBits != 0) || pattern > (takesPattern ? 7 : 0))
    fail("unsupported modifiers of this MFMA: cbsz {}, abid {}, blgp {}", broadcastBits, source,
         pattern);
  if (broadcastBits != 0)
    for (Holder& holder : product_.a.elements) {
      const unsigned place = holder.lane / product_.rows % (1U << broadcastBits);
      holder.lane += (source - place) * product_.rows;
    }
  if (isDouble) {
    product_.a.isNegated = (pattern & 1) != 0;
    product_.b.isNegated = (pattern & 2) != 0;
    product_.c.isNegated = (pattern & 4) != 0;
  } else {
    for (Holder& holder : product_.b.elements)
      holder.lane = laneAfterPattern(holder.lane, pattern);
  }
  return emit(resultCount);
}

Parts MatrixTranslator::scaledMfma() {
  constexpr unsigned perScale = 32;
  addMfmaAccumulator();
  const size_t resultCount = inputs_.size();
  // The back end takes two constant zeros to mean the instruction that has no scales.
  const bool isScaled = std::ranges::any_of(std::array{6U, 8U}, [this](unsigned argument) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(call_.getOperand(argument));
    return constant == nullptr || !constant->isNullValue();
  });
  for (unsigned side = 0; MatrixOperand* operand : {&product_.a, &product_.b}) {
    operand->format = static_cast<NumberFormat>(immediate(call_, 3 + side));
    if (operand->format > NumberFormat::Fp4)
      fail("unsupported format {} of a scaled MFMA", immediate(call_, 3 + side));
    addFactor(*operand, side, perScale, bitsOf(operand->format) == 8 ? 16 : perScale);
    if (isScaled) {
      const size_t input = inputs_.size();
      inputs_.push_back(context_.out.extractBits(context_.operand(call_, 6 + 2 * side),
                                                 immediate(call_, 5 + 2 * side) % 4 * 8, 8));
      const unsigned size = product_.rows;
      operand->scales =
          layOut(1, side == 0 ? size : product_.depth, side == 0 ? product_.depth : size,
                 [&](unsigned /*block*/, unsigned row, unsigned column) {
                   return heldBy(input, side == 0 ? row + column / perScale * size
                                                  : column + row / perScale * size);
                 });
    }
    ++side;
  }
  return emit(resultCount);
}

Parts MatrixTranslator::wmma() {
  const bool isGfx11 = target_.starts_with("gfx11") && !target_.starts_with("gfx117");
  if (!isGfx11 && !target_.starts_with("gfx120"))
    fail("unsupported WMMA on {}: only the layouts of gfx11 and gfx120x are known", target_);
  const unsigned lanes = context_.layout.program().waveSize;
  const bool isInteger = name_.result == "i32";
  product_.c.format = formatNamed(name_.result, target_);
  // On gfx11, a result of 16 bits takes one half of a register and leaves the other as it is.
  const size_t spacing = isGfx11 && bitsOf(product_.c.format) == 16 ? 2 : 1;
  const size_t half = spacing == 2 ? immediate(call_, 3) : 0;
  const size_t perLane = 16 * 16 / lanes;
  Parts accumulator = context_.operand(call_, isInteger ? 4 : 2);
  if (accumulator.size() != perLane * spacing)
    fail("this WMMA is not for waves of {} lanes; see --wave-size", lanes);
  for (size_t index = 0; index < perLane; ++index)
    inputs_.push_back(accumulator[index * spacing + half]);
  product_.c.elements = layOut(1, 16, 16, [&](unsigned /*block*/, unsigned i, unsigned j) {
    if (isGfx11)
      return heldBy(i / (lanes / 16), i % (lanes / 16) * 16 + j);
    return heldBy(i % perLane, i % 8 / perLane * 32 + i / 8 * 16 + j);
  });

  for (unsigned side = 0; MatrixOperand* operand : {&product_.a, &product_.b}) {
    const unsigned argument = isInteger ? 2 * side + 1 : side;
    const std::string_view type = side == 0 ? name_.left : name_.right;
    operand->format = formatNamed(isInteger ? (immediate(call_, 2 * side) != 0 ? "i" : "u") +
                                                  std::string(type.substr(2))
                                            : std::string(type),
                                  target_);
    const unsigned held =
        call_.getOperand(argument)->getType()->getPrimitiveSizeInBits() / bitsOf(operand->format);
    if (held > product_.depth || held * (isGfx11 ? 1 : lanes / 16) < product_.depth)
      fail("unsupported WMMA operand {}", describe(*call_.getOperand(argument)->getType()));
    addFactor(*operand, argument, held, held);
    ++side;
  }
  product_.saturates = isInteger && immediate(call_, 5) != 0;
  product_.needsCopies = isGfx11;
  for (size_t index = 0; const Part result : emit(perLane))
    accumulator[index++ * spacing + half] = result;
  return accumulator;
}

} // namespace

std::optional<Parts> translateMatrixIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name) {
  llvm::StringRef rest = name;
  if (rest.consume_front("amdgcn.mfma.scale."))
    return MatrixTranslator(context, call, rest).scaledMfma();
  if (rest.consume_front("amdgcn.mfma."))
    return MatrixTranslator(context, call, rest).mfma();
  if (rest.consume_front("amdgcn.wmma.") && !rest.starts_with("scale"))
    return MatrixTranslator(context, call, rest).wmma();
  return std::nullopt;
}

} // namespace passtrace::gpu
