// RUN: clang -O2 -c %s -mllvm -print-changed 2> log && passtrace import log -o rec
// RUN: passtrace report rec | not grep 'were not IR'
// RUN: step=$(passtrace steps rec --pass shrink-wrap --unit twice --json | jq .step)
// RUN: grep -m1 -A3 '^save points:' log > expected
// RUN: passtrace show rec --step $step | grep -A3 '^save points:' | diff expected -

// An analysis, which gets no dump, may also set a machine function's properties.
// RUN: passtrace steps rec --json | jq -s 'map(select(.changed == null and .level == "mir"))' > unknown
// RUN: step=$(jq 'map(select(.pass | test("Eliminate PHI")))[0].step' unknown)
// RUN: passtrace diff rec --step $step 2>&1 | FileCheck %s
// CHECK-DAG: -# Machine code for function same: IsSSA
// CHECK-DAG: +# Machine code for function same: NoPHIs
// CHECK-DAG: earlier steps may have a part in this

// The log has none of the code generator's passes on IR, which ran all the same.
// RUN: clang -O2 -c %S/Inputs/loops.c -mllvm -print-changed -mllvm -print-loop-func-scope 2>&1 | passtrace import - -o loops
// RUN: passtrace record -o live -- clang -O2 -c %S/Inputs/loops.c
// RUN: passtrace compare loops live --allow-divergence --json \
// RUN:   | jq -se 'map(select(.row == "divergence" and .unit == "sum").kind) == ["unrecorded"]'

int same(int n) { return n; }

int work(int*);

int twice(int n) {
  if (n == 0)
    return 0;
  int cell = n;
  return work(&cell) + work(&cell);
}
