#pragma once

#include <memory>
#include <mutex>

namespace passtrace::view {

/// A value that the first thread to need it makes. If that throws, the next one tries again.
template <typename T> class Lazy {
public:
  template <typename Make> T& get(const Make& make) {
    const std::scoped_lock guard(lock_);
    if (!value_)
      value_.reset(new T(make())); // NOLINT(modernize-make-unique): T need not be movable.
    return *value_;
  }

private:
  std::mutex lock_;
  std::unique_ptr<T> value_;
};

} // namespace passtrace::view
