#include "gpu/simulate/run/arguments.h"

#include "gpu/simulate/machine/number_formats.h"
#include "support/text.h"

#include <charconv>
#include <cstring>
#include <random>

namespace passtrace::gpu {
namespace {

struct ElementType {
  std::string_view name;
  /// 'i', 'u', 'f', or 'b' for a float that NumPy lacks.
  char kind;
  unsigned bytes;
  /// For a float.
  NumberFormat format{};

  bool isInteger() const { return kind == 'i' || kind == 'u'; }
};

constexpr ElementType elementTypes[] = {{"i8", 'i', 1},
                                        {"i16", 'i', 2},
                                        {"i32", 'i', 4},
                                        {"i64", 'i', 8},
                                        {"u8", 'u', 1},
                                        {"u16", 'u', 2},
                                        {"u32", 'u', 4},
                                        {"u64", 'u', 8},
                                        {"f16", 'f', 2, NumberFormat::F16},
                                        {"bf16", 'b', 2, NumberFormat::Bf16},
                                        {"f32", 'f', 4, NumberFormat::F32},
                                        {"f64", 'f', 8, NumberFormat::F64},
                                        {"f8e4m3", 'b', 1, NumberFormat::Fp8},
                                        {"f8e5m2", 'b', 1, NumberFormat::Bf8},
                                        {"f8e4m3fnuz", 'b', 1, NumberFormat::Fp8Fnuz},
                                        {"f8e5m2fnuz", 'b', 1, NumberFormat::Bf8Fnuz}};

template <typename Number, typename... Base>
bool parseWhole(std::string_view text, Number& number, Base... base) {
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number, base...);
  return problem == std::errc() && end == text.end();
}

uint64_t parseNumber(const ElementType& type, std::string_view text) {
  if (double value = 0; !type.isInteger()) {
    if (!parseWhole(text, value))
      fail("'{}' is not a number", printable(text));
    return fromDouble(type.format, value);
  }
  const bool isNegative = text.starts_with('-');
  const std::string_view digits = text.substr(isNegative ? 1 : 0);
  const bool isHex = digits.starts_with("0x");
  // The IR has no signs, so either reading of the bits will do.
  const uint64_t largest = ~uint64_t{0} >> (64 - 8 * type.bytes);
  uint64_t magnitude = 0;
  if (!parseWhole(digits.substr(isHex ? 2 : 0), magnitude, isHex ? 16 : 10) ||
      magnitude > (isNegative ? largest / 2 + 1 : largest))
    fail("'{}' is not an integer of {} bits", printable(text), 8 * type.bytes);
  return isNegative ? 0 - magnitude : magnitude;
}

/// `f32[1024]:iota` or `i32:7`, taken apart.
struct Spec {
  const ElementType* type = nullptr;
  std::optional<std::vector<uint64_t>> shape;
  std::string_view value;

  ArrayLayout layout() const {
    return {type->kind == 'b' ? 'u' : type->kind, type->bytes,
            shape.value_or(std::vector<uint64_t>())};
  }
};

Spec parseSpec(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view head = trim(text.substr(0, colon));
  const size_t bracket = head.find('[');
  Spec spec{std::ranges::find(elementTypes, trim(head.substr(0, bracket)), &ElementType::name)};
  if (spec.type == std::end(elementTypes) || colon == std::string_view::npos ||
      (bracket != std::string_view::npos && !head.ends_with(']')))
    fail("expected a value such as i32:7, f32:1.5, f32[1024]:zero, f32[1024]:iota or FILE.npy");
  spec.value = trim(text.substr(colon + 1));
  if (bracket == std::string_view::npos)
    return spec;
  spec.shape.emplace();
  for (const std::string_view item :
       split(head.substr(bracket + 1, head.size() - bracket - 2), ',')) {
    const std::optional<uint64_t> length = parseUnsigned(trim(item));
    if (!length || spec.shape->size() == mostDimensions)
      fail("'{}' is not a shape such as [1024] or [32,32]", printable(head.substr(bracket)));
    spec.shape->push_back(*length);
  }
  return spec;
}

/// `bytes` are zero. Each position has a seed of its own, so that two random inputs differ.
void fill(const Spec& spec, size_t position, std::vector<uint8_t>& bytes) {
  const ElementType& type = *spec.type;
  const auto fillWith = [&](auto bitsAt) {
    for (uint64_t index = 0; index * type.bytes < bytes.size(); ++index) {
      const uint64_t bits = bitsAt(index);
      std::memcpy(&bytes[index * type.bytes], &bits, type.bytes);
    }
  };
  if (spec.value == "iota") {
    fillWith([&](uint64_t index) {
      return type.isInteger() ? index : fromDouble(type.format, static_cast<double>(index));
    });
  } else if (spec.value == "random") {
    std::mt19937_64 random(position);
    fillWith([&](uint64_t /*index*/) {
      return type.isInteger()
                 ? random()
                 : fromDouble(type.format, static_cast<double>(random() >> 40) * 0x1p-24);
    });
  } else if (spec.value != "zero") {
    std::vector<uint64_t> values;
    for (const std::string_view item : split(spec.value, ','))
      values.push_back(parseNumber(type, trim(item)));
    if (values.size() != 1 && values.size() * type.bytes != bytes.size())
      fail("it lists {} for {}", plural(values.size(), "value"),
           plural(bytes.size() / type.bytes, "element"));
    fillWith([&](uint64_t index) { return values[index % values.size()]; });
  }
}

std::string expectation(const Parameter& parameter) {
  switch (parameter.kind) {
  case Parameter::Integer: return fmt::format("i{}:7", 8 * parameter.bytes);
  case Parameter::Float: return fmt::format("f{}:1.5", 8 * parameter.bytes);
  case Parameter::BFloat: return "bf16:1.5";
  case Parameter::Buffer: return "f32[1024]:zero or FILE.npy";
  case Parameter::LdsBuffer: return "f32[256]:zero";
  default: return fmt::format("an array of {}", plural(parameter.bytes, "byte"));
  }
}

bool fitsScalar(const Parameter& parameter, const ArrayLayout& layout, bool isBFloat) {
  const Parameter::Kind kind = isBFloat             ? Parameter::BFloat
                               : layout.kind == 'f' ? Parameter::Float
                                                    : Parameter::Integer;
  return layout.shape.empty() && kind == parameter.kind && layout.elementBytes == parameter.bytes;
}

std::vector<uint8_t> pointerTo(const Allocation& allocation) {
  const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(allocation.address);
  return {bytes.begin(), bytes.end()};
}

void bindOne(const Parameter& parameter, std::string_view text, const std::string& name,
             Program& program, BoundArguments& bound) {
  const bool isFile = text.ends_with(".npy");
  const Spec spec = isFile ? Spec() : parseSpec(text);
  Array array = isFile ? readNpy(text) : Array{spec.layout(), {}};
  const uint64_t size = array.layout.bytes();
  const auto setContent = [&](std::vector<uint8_t>& bytes) {
    if (isFile)
      bytes = std::move(array.bytes);
    else
      fill(spec, bound.bytes.size(), bytes);
  };
  const bool isArray = isFile || spec.shape;

  std::optional<BoundArguments::Buffer> buffer;
  std::vector<uint8_t> bytes;
  if (isArray && (parameter.kind == Parameter::Buffer ||
                  (parameter.kind == Parameter::CompoundByReference && size == parameter.bytes))) {
    buffer = {program.globals.size(), array.layout};
    Allocation& allocation = addGlobal(program, name, size);
    setContent(allocation.bytes);
    bytes = pointerTo(allocation);
  } else if (parameter.kind == Parameter::LdsBuffer && spec.shape && spec.value == "zero") {
    bytes = pointerTo(addLds(program, name, size, 16));
  } else if (parameter.kind == Parameter::Compound
                 ? size == parameter.bytes
                 : fitsScalar(parameter, array.layout, !isFile && spec.type->name == "bf16")) {
    bytes.resize(size);
    setContent(bytes);
  } else {
    fail("the kernel takes {} there, so give something like {}", parameter.type,
         expectation(parameter));
  }
  bound.bytes.push_back(std::move(bytes));
  bound.buffers.push_back(std::move(buffer));
}

template <typename Number> void put(Allocation& allocation, size_t offset, Number value) {
  std::memcpy(&allocation.bytes[offset], &value, sizeof value);
}

} // namespace

BoundArguments bindArguments(const std::vector<Parameter>& parameters,
                             std::vector<std::string> specs, std::span<const uint64_t> hiddenBytes,
                             Program& program) {
  size_t visible = parameters.size();
  while (visible != 0 && parameters.size() - visible < hiddenBytes.size() &&
         parameters[visible - 1].kind == Parameter::Buffer)
    --visible;
  while (specs.size() >= visible && specs.size() < parameters.size())
    specs.push_back(fmt::format("u8[{}]:zero", hiddenBytes[specs.size() - visible]));
  if (specs.size() != parameters.size()) {
    std::string list;
    for (const Parameter& parameter : std::span(parameters).first(visible))
      list += fmt::format("{}{}{}{}", list.empty() ? "" : ", ", parameter.type,
                          parameter.name.empty() ? "" : " ", printable(parameter.name));
    fail("the kernel takes {} ({}), and --arg gives {}", plural(visible, "argument"), list,
         specs.size());
  }
  BoundArguments bound;
  for (size_t position = 0; position < specs.size(); ++position) {
    const Parameter& parameter = parameters[position];
    const std::string name = parameter.name.empty() ? fmt::format("argument {}", position)
                                                    : fmt::format("argument {} ({})", position,
                                                                  printable(parameter.name));
    try {
      bindOne(parameter, specs[position], name, program, bound);
    } catch (const Error& problem) {
      fail("--arg {}, for {}: {}", printable(specs[position]), name, problem.what());
    }
  }
  return bound;
}

Save parseSave(std::string_view text, const std::vector<Parameter>& parameters,
               const BoundArguments& arguments) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos || equals + 1 == text.size())
    fail("--save {}: expected an argument and a file, as in --save 2=out.npy", printable(text));
  const std::string_view which = text.substr(0, equals);
  const size_t position = parseUnsigned(which).value_or(
      std::ranges::find(parameters, which, &Parameter::name) - parameters.begin());
  if (position >= parameters.size() || !arguments.buffers[position])
    fail("--save {}: the kernel has no buffer argument {}; positions count from 0", printable(text),
         printable(which));
  Save save{*arguments.buffers[position], std::string(text.substr(equals + 1))};
  if (const auto folder = std::filesystem::absolute(save.path).parent_path(); !is_directory(folder))
    fail("--save {}: there is no folder {}", printable(text), printable(folder.string()));
  return save;
}

void describeLaunch(const Launch& launch, uint64_t dynamicLdsBytes, Program& program) {
  // The offsets are those of hsa_kernel_dispatch_packet_t, and of code object version 5.
  Allocation& packet = program.globals[DispatchPacket];
  Allocation& implicit = program.globals[ImplicitArguments];
  uint16_t dimensions = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<uint16_t>(launch.block[axis]);
    put(packet, 4 + 2 * axis, size);
    put(packet, 12 + 4 * axis, launch.grid[axis] * launch.block[axis]);
    put(implicit, 4 * axis, launch.grid[axis]);
    put(implicit, 12 + 2 * axis, size);
    dimensions = launch.grid[axis] > 1 || size > 1 ? axis + 1 : dimensions;
  }
  put(packet, 2, dimensions);
  put(implicit, 64, dimensions);
  put(implicit, 80, globalAddress(HostcallBuffer));
  put(implicit, 120, static_cast<uint32_t>(dynamicLdsBytes));
}

} // namespace passtrace::gpu
