// We see as many headers, classes and functions as clang's own profiler does, in the same compile.
// RUN: passtrace record -- clang++ -fsyntax-only %s \
// RUN:   -Xclang -ftime-trace=clang.json -Xclang -ftime-trace-granularity=0
// RUN: jq -r '.traceEvents[] | select(.ph != "e") | .name' clang.json | sed s/^Source$/ParseHeader/ \
// RUN:   | grep -Ex 'ParseHeader|InstantiateClass|InstantiateFunction' | sort | uniq -c >theirs
// RUN: passtrace steps --json | jq -r .pass | grep -v -e Variable -e Evaluate | sort | uniq -c >ours
// RUN: diff theirs ours

#include <map>

int count(std::map<int, long>& numbers) {
  return numbers[1]++;
}
