#include "capture/probes/portable/mlir/printer.h"

#include "capture/recorder/ir_watcher.h"
#include "capture/recorder/session.h"
#include "support/error.h"
#include "support/text.h"

#include <utility>

namespace passtrace::portable::mlir {
namespace {

/// Room for an `OpPrintingFlags` or an `AsmState`.
using Storage = std::array<Address, 32>;

const Symbol<void(Storage*)> makeFlags("_ZN4mlir15OpPrintingFlagsC1Ev");
const Symbol<void(Storage*, bool)> useLocalScope("_ZN4mlir15OpPrintingFlags13useLocalScopeEb");
const Symbol<void(Storage*, bool)> assumeVerified("_ZN4mlir15OpPrintingFlags14assumeVerifiedEb");
const Symbol<void(Storage*, bool)> skipRegions("_ZN4mlir15OpPrintingFlags11skipRegionsEb");
const Symbol<void(Storage*, bool)>
    useGenericForm("_ZN4mlir15OpPrintingFlags18printGenericOpFormEb");
const Symbol<void(Storage*, bool)>
    nameValuesByLocation("_ZN4mlir15OpPrintingFlags20printNameLocAsPrefixEb");
const Symbol<void(Storage*, bool enable, bool pretty)>
    enableDebugInfo("_ZN4mlir15OpPrintingFlags15enableDebugInfoEbb");
const Symbol<void(Storage*, int64_t)>
    elideLargerThan("_ZN4mlir15OpPrintingFlags23elideLargeElementsAttrsEl");
const Symbol<void(Storage*, int64_t)>
    useHexAbove("_ZN4mlir15OpPrintingFlags29printLargeElementsAttrWithHexEl");
const Symbol<void(Storage*, Operation, const Storage* flags, void* places, void* resources)>
    makeState("_ZN4mlir8AsmStateC1EPNS_9OperationERKNS_15OpPrintingFlagsE",
              WantedName::Match::Prefix, "FallbackAsmResourceMap");
const Symbol<void(Storage*)> destroyState("_ZN4mlir8AsmStateD1Ev");
const Symbol<void(Operation, Address stream, Storage* state)>
    printOperation("_ZN4mlir9Operation5printERN4llvm11raw_ostreamERNS_8AsmStateE");
const Symbol<void(Address, const char*, size_t)> writeToStream("_ZN4llvm11raw_ostream5writeEPKcm");
const Symbol<StringRef(const Address*)> rawData("_ZNK4mlir17DenseElementsAttr10getRawDataEv");

const WantedName attributePrinter(
    "_ZN4mlir10AsmPrinter4Impl18printAttributeImplENS_9AttributeENS1_15AttrTypeElisionE");
const WantedName typePrinter("_ZN4mlir10AsmPrinter4Impl13printTypeImplENS_4TypeE");
const WantedName
    locationPrinter("_ZN4mlir10AsmPrinter4Impl21printLocationInternalENS_12LocationAttrEbb");
const WantedName densePrinter(
    "_ZN4mlir10AsmPrinter4Impl27printDenseTypedElementsAttrENS_22DenseTypedElementsAttrEb");
/// Its name up to LLVM 22.
const WantedName olderDensePrinter(
    "_ZN4mlir10AsmPrinter4Impl29printDenseIntOrFPElementsAttrENS_24DenseIntOrFPElementsAttrEb");
const WantedName operationPrinter(
    "_ZN12_GLOBAL__N_116OperationPrinter27printFullOpWithIndentAndLocEPN4mlir9OperationE");

/// MLIR's default, in elements.
constexpr int64_t largestDecimalConstant = 100;
/// A constant with more bytes than this has that many elements, and is no splat.
constexpr size_t largestPrintedConstant = 16 << 10;
/// The host's printer recurses, and so does our reader.
constexpr size_t deepestElement = 2000;
/// It stands for an operation that a shell leaves out. MLIR escapes this byte in strings.
constexpr std::string_view gap = "\x02";

[[gnu::tls_model("initial-exec")]] thread_local Printer* activePrinter;

/// An `AsmPrinter::Impl` starts with its stream and its state.
Address& streamOf(Address printer) {
  return *reinterpret_cast<Address*>(printer);
}

/// One to one, as the table tells keys apart by this alone.
uint64_t spread(Address key) {
  const uint64_t product = key * 0x9E3779B97F4A7C15U;
  return product ^ product >> 32;
}

} // namespace

Printer::Printer(const Host& host) : host_(host) {
  if (const WantedName* missing = host.firstMissing(
          {&makeFlags, &useLocalScope, &assumeVerified, &skipRegions, &useGenericForm,
           &enableDebugInfo, &elideLargerThan, &makeState, &destroyState, &printOperation}))
    fail("it has no {}", missing->name());
  frames_.emplace_back(host);
  known_.reset(256);
}

void Printer::addHooks(EntryHooks& hooks) {
  hooks.add(attributePrinter, onElement<ElementKind::Attribute>);
  hooks.add(typePrinter, onElement<ElementKind::Type>);
  hooks.add(locationPrinter, onElement<ElementKind::Location>);
  hooks.add(densePrinter, onDenseData);
  hooks.add(olderDensePrinter, onDenseData);
  hooks.add(operationPrinter, onOperation);
}

Printout Printer::print(Operation op, Form form, format::Stream& stream) {
  // They start as the user's command line has them. Nothing that would lose IR may stay.
  Storage flags{};
  host_[makeFlags](&flags);
  host_[useLocalScope](&flags, true);
  host_[assumeVerified](&flags, true);
  host_[skipRegions](&flags, false);
  host_[enableDebugInfo](&flags, /*enable=*/true, /*pretty=*/false);
  host_[elideLargerThan](&flags, INT64_MAX);
  if (auto* set = host_[useHexAbove])
    set(&flags, largestDecimalConstant);
  // Triton's dumps name values as the kernel's source does.
  if (auto* set = host_[nameValuesByLocation]; set && host_.mainImage().name == "libtriton.so")
    set(&flags, true);
  if (form == Form::Generic)
    host_[useGenericForm](&flags, true);

  Storage state{};
  host_[makeState](&state, op, &flags, nullptr, nullptr);
  const auto finish = [this](Storage* used) {
    activePrinter = nullptr;
    shell_ = {};
    host_[destroyState](used);
  };
  const std::unique_ptr<Storage, decltype(finish)> cleanUp(&state, finish);
  stream_ = &stream;
  state_ = state[0];
  isTooLarge_ = false;
  starts_.clear();
  depth_ = 0;
  Frame& frame = enterFrame(0);
  activePrinter = this;
  const std::string_view text =
      frame.stream.print([&](Address out) { host_[printOperation](op, out, &state); });
  if (isTooLarge_)
    fail("an attribute or type is too large, or too deeply nested");
  const std::string& filter = recorder::settings().text;
  return {text, filter.empty() || frame.element.hasFilterText || contains(text, filter), starts_};
}

std::optional<Shell> Printer::printShell(Operation op, Operation last, Form form,
                                         format::Stream& stream) {
  shell_ = op;
  lastSkipped_ = {};
  const std::string_view text = print(op, form, stream).text;
  if (!lastSkipped_)
    return std::nullopt;
  // Each operation is followed by a newline.
  return Shell{std::string(text.substr(0, text.find(gap))),
               std::string(text.substr(text.rfind(gap) + gap.size() + 1)), lastSkipped_ != last};
}

Printer* Printer::serving(const Call& call) {
  // An operation's printer may print an attribute for itself, with a state of its own.
  Printer* self = activePrinter;
  return self != nullptr && load(call[0] + sizeof(Address)) == self->state_ ? self : nullptr;
}

template <ElementKind Kind> Returned Printer::onElement(const Call& call) {
  Printer* self = serving(call);
  if (self == nullptr)
    return call.callOriginal();
  self->writeElement(call, Kind);
  return {};
}

Returned Printer::onDenseData(const Call& call) {
  Printer* self = serving(call);
  const Address attribute = call[1];
  const bool mayUseHex = (call[2] & 1) != 0;
  const auto dataOf = call.host()[rawData];
  if (self == nullptr || !mayUseHex || dataOf == nullptr ||
      dataOf(&attribute).size <= largestPrintedConstant)
    return call.callOriginal();
  std::string& text = self->frames_[self->depth_ - 1].element.text;
  try {
    text = "\"0x" + storeAsHex(dataOf(&attribute), *self->stream_) + '"';
  } catch (const std::bad_alloc&) {
    self->isTooLarge_ = true;
  }
  self->write(streamOf(call[0]), text);
  return {};
}

Returned Printer::onOperation(const Call& call) {
  Printer* self = activePrinter;
  const Operation op{call[1]};
  // An `OperationPrinter` has its vtable, and then points to its `AsmPrinter::Impl`.
  if (self != nullptr && recorder::irWatcher != nullptr &&
      load(load(call[0] + sizeof(Address)) + sizeof(Address)) == self->state_)
    self->noteStart(op);
  if (self == nullptr || !self->shell_ || op == self->shell_)
    return call.callOriginal();
  self->lastSkipped_ = op;
  self->write(self->frames_[0].stream.address(), gap);
  return {};
}

void Printer::noteStart(Operation op) {
  try {
    starts_.emplace_back(op, frames_[0].stream.size());
  } catch (const std::bad_alloc&) {
    isTooLarge_ = true;
  }
}

void Printer::write(Address stream, std::string_view text) const {
  host_[writeToStream](stream, text.data(), text.size());
}

void Printer::writeElement(const Call& call, ElementKind kind) {
  if (isTooLarge_)
    return;
  // An attribute prints in three ways, with or without its type, and a location in a fourth.
  const Address way = kind == ElementKind::Attribute  ? call[2] & 3
                      : kind == ElementKind::Location ? 3
                                                      : 0;
  const Address key = call[1] | way;
  const uint32_t index = known_.at(spread(key));
  const Element* element = index != 0 ? &elements_[index - 1] : printElement(call, kind, key);
  if (element == nullptr) {
    isTooLarge_ = true;
    return;
  }
  frames_[depth_ - 1].element.addPart(*element);
  write(streamOf(call[0]), element->text);
}

Printer::Frame& Printer::enterFrame(Address key) {
  if (depth_ == frames_.size())
    frames_.emplace_back(host_);
  Frame& frame = frames_[depth_];
  frame.key = key;
  frame.element = {};
  frame.isInCycle = false;
  for (size_t outer = depth_; outer-- > 1;)
    if (frames_[outer].key == key)
      for (size_t inner = outer + 1; inner <= depth_; ++inner)
        frames_[inner].isInCycle = true;
  ++depth_;
  return frame;
}

/// Null if it is too large. Nothing may be thrown through the host's printer.
const Element* Printer::printElement(const Call& call, ElementKind kind, Address key) {
  if (depth_ > deepestElement)
    return nullptr;
  const size_t outerDepth = depth_;
  const Address outerStream = streamOf(call[0]);
  const Element* result = nullptr;
  try {
    Frame& frame = enterFrame(key);
    const std::string_view text = frame.stream.print([&](Address out) {
      streamOf(call[0]) = out;
      call.callOriginal();
    });
    if (!isTooLarge_) {
      storeElement(frame.element, kind, call[1], text, *stream_);
      // A struct that is opaque now may get its body later.
      const bool mayChange = frame.isInCycle || text.ends_with(", opaque>");
      if (elements_.size() + 1 >= known_.capacity())
        known_.grow();
      result = mayChange ? &frame.element : &elements_.emplace_back(std::move(frame.element));
      if (!mayChange)
        known_.at(spread(key)) = elements_.size();
    }
  } catch (const std::exception&) {
    result = nullptr;
  }
  streamOf(call[0]) = outerStream;
  depth_ = outerDepth;
  return result;
}

} // namespace passtrace::portable::mlir
