#include "capture/probes/llvm/backend/vtable_copy.h"

#include "capture/probes/llvm/loaded_files.h"

namespace passtrace::llvm_probe {

bool VtableCopy::attach(void* object) {
  static_assert(std::is_standard_layout_v<VtableCopy>);
  object_ = nullptr;
  if (!isOfClass(object)) {
    // Nothing says how long a vtable is.
    const auto [start, end] = segmentAround(static_cast<const void*>(vtableOf(object)));
    if (start == end)
      return false;
    original_ = vtableOf(object);
    uintptr_t address = reinterpret_cast<uintptr_t>(original_) - slotsBefore * sizeof(void*);
    for (const void*& slot : slots_) {
      // Not by memcpy, which a sanitizer checks.
      if (address >= start && address + sizeof(void*) <= end)
        slot = *reinterpret_cast<const void* const volatile*>(address);
      address += sizeof(void*);
    }
  }
  object_ = object;
  const Vtable ours = &slots_[slotsBefore];
  std::memcpy(object, static_cast<const void*>(&ours), sizeof(ours));
  return true;
}

void VtableCopy::detach() {
  if (void* object = std::exchange(object_, nullptr))
    std::memcpy(object, static_cast<const void*>(&original_), sizeof(original_));
}

} // namespace passtrace::llvm_probe
