// RUN: cp %s checks.c
// RUN: passtrace record --decisions -- clang -O2 -g -c checks.c

__attribute__((noinline, weak)) void fail(void) {}

static int at(const int* values, unsigned count, unsigned index) {
  if (index >= count)
    fail();
  return values[index];
}

int guarded(const int* values, unsigned count, unsigned index) {
  return index < count ? at(values, count, index) : 0;
}

int unguarded(const int* values, unsigned count, unsigned position) {
  return at(values, count, position);
}

int constant(const int* values) {
  return at(values, 4, 3);
}

// The helper's check is followed into each caller.
// RUN: passtrace blame --unit at --line checks.c:7 --grep icmp --json >events
// RUN: jq -r 'select(.event == "removed" or .event == "inlined") | [.unit, .event, .pass] | @tsv' events \
// RUN:   | sort | FileCheck %s
// CHECK:      at inlined InlinerPass
// CHECK-NEXT: constant removed InlinerPass
// CHECK-NEXT: guarded removed {{(EarlyCSE|CorrelatedValuePropagation|JumpThreading)}}Pass
// CHECK-NOT:  {{.}}
// RUN: jq 'select(.unit == "guarded" and .event == "removed").step' events >step
// RUN: passtrace diff --step $(cat step) | grep '^-.*icmp'

// Only one call is left, as the compiler's own output shows, and a remark says why it is not inlined.
// RUN: clang -O2 -S -emit-llvm checks.c -o - | grep -c 'call void @fail' | grep -x 1
// RUN: passtrace blame --grep 'call void @fail' --surviving --level llvm --json >left
// RUN: jq -r .unit left | sort -u | FileCheck %s --check-prefix=LEFT --match-full-lines
// LEFT-NOT: {{.}}
// LEFT:     unguarded
// LEFT-NOT: {{.}}
// RUN: passtrace blame --unit at --grep 'call void @fail' --surviving --level llvm \
// RUN:   | FileCheck %s --check-prefix=REMARK
// REMARK: unguarded (llvm) checks.c:8
// REMARK: missed by InlinerPass: 'fail' not inlined into 'unguarded'

// A variable is found by its debug records, as no value has its name.
// RUN: passtrace blame --unit unguarded --variable position --level llvm --json \
// RUN:   | jq -r 'select(.pass == "(input)").text' | FileCheck %s --check-prefix=VARIABLE
// VARIABLE:      %[[SLOT:[0-9]+]] = alloca i32
// VARIABLE-NEXT: store i32 %2, ptr %[[SLOT]]
// VARIABLE-NEXT: = load i32, ptr %[[SLOT]]
// VARIABLE-NOT:  ptr %

// An imported log gives the same answer, from its text.
// RUN: clang -O2 -g -c checks.c -mllvm -print-changed -mllvm -print-module-scope 2>log
// RUN: passtrace import log -o imported
// RUN: passtrace blame imported --unit at --line checks.c:7 --grep icmp --json \
// RUN:   | jq -r 'select(.unit == "guarded" and .event == "removed").pass' >imported.pass
// RUN: jq -r 'select(.unit == "guarded" and .event == "removed").pass' events | diff - imported.pass
