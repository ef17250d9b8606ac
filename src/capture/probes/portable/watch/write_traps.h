#pragma once

// Setting an operand or a flag is inline code, which no hook can see. So the pages that hold such
// words are made read-only, and each write to them is let through one instruction at a time.

#include "capture/probes/portable/watch/call_stack.h"

#include <functional>

namespace passtrace::portable::watch {

struct WatchedWord {
  enum Role : uint8_t { Field, Operand, Parent };

  Address address = 0;
  Role role = Field;
  uint64_t mask = ~uint64_t{0};
  /// For a word in an array that can be replaced: it counts while this word points to `array`.
  Address arrayPointer = 0;
  Address array = 0;
  Address object = 0;
};

struct CaughtWrite {
  Address object;
  WatchedWord::Role role;
  Address oldValue;
  CallStack stack;
};

// One thread at a time may use these, and only its writes are caught.

void watchWord(const WatchedWord& word);
/// Every word must be let go before its memory is freed.
void unwatchWord(Address address);
/// Those since the last call, in order.
void takeCaughtWrites(const std::function<void(const CaughtWrite&)>& visit);
/// There were too many words or writes, so some changes went unseen.
bool missedWrites();

} // namespace passtrace::portable::watch
