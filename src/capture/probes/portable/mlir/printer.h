#pragma once

#include "capture/probes/portable/host/entry_hooks.h"
#include "capture/probes/portable/mlir/elements.h"
#include "capture/probes/portable/mlir/operation.h"
#include "capture/probes/portable/mlir/printout.h"

namespace passtrace::portable::mlir {

/// Has the host's printer print operations of one context, on one thread at a time.
///
/// Most of a text is attributes, types and locations, which never change and share their parts. So
/// the printer's functions for those are hooked: while one of these prints, each element is printed
/// once, and from then on only a mark is written for it.
class Printer {
public:
  enum class Form { Custom, Generic };

  /// Throws an Error if the host cannot print for us.
  explicit Printer(const Host& host);

  /// The result lasts until the next call. These throw an Error if the text is too large.
  Printout print(Operation op, Form form, format::Stream& stream);
  /// For an operation whose one block ends with `last`. Empty if none of the block printed.
  std::optional<Shell> printShell(Operation op, Operation last, Form form, format::Stream& stream);

  static void addHooks(EntryHooks& hooks);

private:
  /// An element that is being printed.
  struct Frame {
    explicit Frame(const Host& host) : stream(host) {}
    HostStream stream;
    Address key = 0;
    Element element;
    /// It is part of a cycle, so its text depends on where the printer came in.
    bool isInCycle = false;
  };

  /// The printer of ours that a call on this `AsmPrinter::Impl` is for, if any.
  static Printer* serving(const Call& call);
  template <ElementKind Kind> static Returned onElement(const Call& call);
  static Returned onDenseData(const Call& call);
  static Returned onOperation(const Call& call);

  void noteStart(Operation op);
  void writeElement(const Call& call, ElementKind kind);
  const Element* printElement(const Call& call, ElementKind kind, Address key);
  Frame& enterFrame(Address key);
  void write(Address stream, std::string_view text) const;

  const Host& host_;
  /// The first is that of the operation. Those from `depth_` on are spare.
  std::deque<Frame> frames_;
  size_t depth_ = 0;
  std::deque<Element> elements_;
  /// Indexes into `elements_`, from 1.
  format::HashTable known_;

  format::Stream* stream_ = nullptr;
  /// The `AsmStateImpl` of the print that is under way.
  Address state_ = 0;
  bool isTooLarge_ = false;
  /// While a shell prints: its operation, and the last child that was left out.
  Operation shell_;
  Operation lastSkipped_;
  std::vector<std::pair<Operation, size_t>> starts_;
};

} // namespace passtrace::portable::mlir
