"""Prints a kernel with random divergent branches, and a marker on each side. Usage: SEED"""

import itertools
import random
import sys

random.seed(int(sys.argv[1]))
markers = itertools.count(1)


def statements(bits: list[int]) -> str:
    """Each branch tests a bit of the lane that is still free, so some lane takes every side."""
    text = f'asm volatile("s_ttracedata_imm {next(markers) * 4}");\n'
    if not bits or random.random() < 0.15:
        return text
    first, second, *rest = random.sample(bits, len(bits))
    tests = [f"{random.choice(['', '!'])}(lane & {1 << bit})" for bit in (first, second)]
    condition = random.choice([tests[0], " && ".join(tests), " || ".join(tests)])
    return text + f"if ({condition}) {{\n{statements(rest)}}} else {{\n{statements(rest)}}}\n"


print('extern "C" __attribute__((global)) void kernel() {')
print("const unsigned lane = __builtin_amdgcn_workitem_id_x();")
print(*(statements(list(range(6))) for _ in range(4)), "}")
