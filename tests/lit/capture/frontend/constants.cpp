// Constant evaluation and concept checks are steps, with or without clang's own profiler.
// DEFINE: %{list} = passtrace steps --json | jq -r '"\(.pass) \(.breadcrumb)"' | sed 's|/.*/||'
// RUN: %{inputs}/same-output clang++ -std=c++20 -c %s -o out
// RUN: %{list} | grep -E '^(Evaluate|Check)' | tee steps | FileCheck %s --match-full-lines
// RUN: passtrace top --by constant --json | %{inputs}/rows '.[0].name == "table"'
// RUN: passtrace report | grep 'from .*constants.cpp:'
// RUN: passtrace top --by concept --json | %{inputs}/rows 'any(.name == "Small")'

// RUN: passtrace record -- clang++ -std=c++20 -c %s -o out -ftime-trace=theirs.json
// RUN: %{list} | grep -E '^(Evaluate|Check)' | diff steps -
// RUN: jq -e '.traceEvents | any(.name == "EvaluateAsInitializer" and .args.detail == "table")' theirs.json
// RUN: passtrace import theirs.json -o imported && passtrace top imported --by constant | grep table

// RUN: %if frontend-19 %{ %{inputs}/same-output clang++-19 -std=c++20 -c %s -o out %}
// RUN: %if frontend-19 %{ %{list} | FileCheck %s --match-full-lines %}

constexpr int sumTo(int last) {
  int sum = 0;
  for (int i = 0; i < last; ++i)
    sum += i % 7;
  return sum;
}

// CHECK-NOT: {{.*}}plain{{.*}}
constexpr int plain = 6 * 7;
// CHECK: EvaluateConstant constant table > from constants.cpp:[[@LINE+1]]
constexpr int table = sumTo(30000);
// CHECK: EvaluateConstant constant sumTo > from constants.cpp:[[@LINE+1]]
static_assert(sumTo(3) == 3);

template <class T>
concept Small = sizeof(T) <= 4;
// CHECK: CheckConstraints concept Small > from constants.cpp:[[@LINE+1]]
bool fits = Small<char>;
