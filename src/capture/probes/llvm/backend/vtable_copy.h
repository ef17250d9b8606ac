#pragma once

#include "capture/probes/llvm/hasher.h"

#include <array>

namespace passtrace::llvm_probe {

/// A copy of one object's vtable, in which some functions can be ours. The object's class must have
/// the class that declares them as its first base.
class VtableCopy {
public:
  /// Our functions find `owner` by the object that they are called on.
  explicit VtableCopy(void* owner) : owner_(owner) {}
  VtableCopy(const VtableCopy&) = delete;
  VtableCopy& operator=(const VtableCopy&) = delete;

  template <typename Owner> static Owner& ownerOf(const void* object) {
    const auto* copy = reinterpret_cast<const VtableCopy*>(
        reinterpret_cast<const char*>(vtableOf(object) - slotsBefore) -
        offsetof(VtableCopy, slots_));
    return *static_cast<Owner*>(copy->owner_);
  }

  /// Whether the last object that it was attached to had this one's class.
  bool isOfClass(const void* object) const { return vtableOf(object) == original_; }

  /// False for a class that was compiled at run time, which lies in no file.
  bool attach(void* object);
  /// Gives the object its own vtable back.
  void detach();

  /// Returns the class's own function.
  template <typename Member, typename Function> Function* replace(Member member, Function* ours) {
    // A pointer to a virtual function holds its offset in the vtable, plus one on some processors.
    const size_t slot = wordAt(&member) / sizeof(void*);
    slots_[slotsBefore + slot] = reinterpret_cast<const void*>(ours);
    return reinterpret_cast<Function*>(const_cast<void*>(original_[slot]));
  }

private:
  using Vtable = const void* const*;
  /// Before the first function, a vtable has the offsets of its bases and its type.
  static constexpr size_t slotsBefore = 8;
  /// A streamer, the largest, has about 170.
  static constexpr size_t mostFunctions = 256;

  static Vtable vtableOf(const void* object) { return reinterpret_cast<Vtable>(wordAt(object)); }

  void* object_ = nullptr;
  Vtable original_ = nullptr;
  void* owner_;
  std::array<const void*, slotsBefore + mostFunctions> slots_{};
};

} // namespace passtrace::llvm_probe
