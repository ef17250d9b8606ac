// A pass that sleeps stands for one that lost the CPU to other jobs.
// RUN: clang -I%{root}/include %s -L%{lib} -lpasstrace -Wl,-rpath,%{lib} -o sleeper
// RUN: passtrace record -- ./sleeper
// RUN: passtrace steps --json | %{rows} 'map(.pass) == ["Outer", "Sleep", "Work"] and \
// RUN:   (.[1] | .waited_ns > 19e7 and .self_ns + .waited_ns <= .duration_ns) and \
// RUN:   .[0].waited_ns <= .[0].duration_ns - .[1].duration_ns'
// RUN: passtrace top --json | %{rows} '.[0].pass == "Work"'
// RUN: passtrace top --sort waited | grep 'leave out .* off the CPU'
// RUN: passtrace report | grep 'was spent off the CPU'
// RUN: passtrace anonymize -o shared
// RUN: for recording in passtrace.out shared; do for by in phase file; do \
// RUN:   passtrace top $recording --by $by --json | %{rows} '.[0] | .waited_ns > 19e7' || exit 1; \
// RUN:   done; done

// Where waits were not measured, they are not 0.
// RUN: passtrace top %S/Inputs/version-1 --json | %{rows} 'all(.waited_ns == null)'

#include <passtrace/passtrace.h>

#include <time.h>
#include <unistd.h>

int main(void) {
  const passtrace_unit unit = passtrace_new_unit(0, "function", "f");
  passtrace_phase_begin("toy");
  passtrace_step_begin("Outer", unit);
  passtrace_step_begin("Sleep", unit);
  usleep(200000);
  passtrace_step_end(PASSTRACE_OK);
  passtrace_step_begin("Work", unit);
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
    continue;
  passtrace_step_end(PASSTRACE_OK);
  passtrace_step_end(PASSTRACE_OK);
  passtrace_phase_end("toy");
}
