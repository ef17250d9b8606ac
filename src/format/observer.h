#pragma once

#include "format/records.h"

namespace passtrace::format {

/// Sees records as they are written, on the thread that writes them.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void see(const PassRecord& pass) = 0;
  virtual void see(const UnitRecord& unit) = 0;
  virtual void see(const ChangeRecord& change) = 0;
  virtual void see(const StepBeginRecord& begin) = 0;
  virtual void see(const StepEndRecord& end) = 0;
  virtual void see(const PhaseBeginRecord& begin) = 0;
  virtual void see(const PhaseEndRecord& end) = 0;
};

} // namespace passtrace::format
