#!/usr/bin/env python3
"""Usage: against-disassembly.py TARGET SEED CASES

Writes a kernel of random accesses, and works out each one's figures from llc's assembly alone.
`gpu run` has to agree. With markers, a case must keep its instructions or be named for it.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

TARGET, SEED, COUNT = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
LANES = 64 if TARGET.startswith("gfx9") else 32
LINE_BYTES = 256 if TARGET.startswith("gfx12") else 128
FIRST_LINE = 10
TYPES = {
    1: "i8",
    2: "i16",
    4: "i32",
    8: "<2 x i32>",
    12: "<3 x i32>",
    16: "<4 x i32>",
    32: "<8 x i32>",
}


@dataclass
class Case:
    space: str
    stores: bool
    width: int
    alignment: int
    stride: int
    offsets: list[int]


def random_case(rng: random.Random) -> Case:
    space = rng.choice(["lds", "lds", "lds", "global", "buffer"])
    width = rng.choice([4, 8, 16] if space == "buffer" else [4, 4, *TYPES])
    alignment = rng.choice([4, 16] if space == "buffer" else [1, 2, 4, 4, 8, 16])
    start = alignment * rng.randrange(8)
    step = width * rng.choice([1, 1, 1, 2, 5])
    offsets = [start + step * i for i in range(rng.choice([1, 2, 3, 4, 8]))]
    rng.shuffle(offsets)
    return Case(
        space, rng.random() < 0.4, width, alignment, alignment * rng.randrange(1, 20), offsets
    )


def case_ir(number: int, case: Case) -> list[str]:
    kind, place = TYPES[case.width], f"!dbg !DILocation(line: {FIRST_LINE + number}, scope: !3)"
    pointer = "ptr addrspace(3)" if case.space == "lds" else "ptr addrspace(1)"
    origin = "@lds" if case.space == "lds" else "%global"
    lines = [
        f'%lane{number} = call i32 asm sideeffect "; case {number}", "=v,0,~{{memory}}"(i32 %lane)',
        f"%small{number} = and i32 %lane{number}, 63",
        f"%at{number} = mul nuw nsw i32 %small{number}, {case.stride}",
        f"%base{number} = getelementptr inbounds i8, {pointer} {origin}, i32 %at{number}",
    ]
    uses = []
    for offset in case.offsets:
        name = f"{number}_{offset}"
        alignment = min(case.alignment, offset & -offset or case.alignment)
        if case.space == "buffer":
            lines.append(f"%p{name} = add nuw nsw i32 %at{number}, {offset}")
            where = f"ptr addrspace(8) %buffer, i32 %p{name}, i32 0, i32 0), {place}"
            store = f"call void @llvm.amdgcn.raw.ptr.buffer.store({kind} zeroinitializer, {where}"
            load = f"call {kind} @llvm.amdgcn.raw.ptr.buffer.load({where}"
        else:
            lines.append(
                f"%p{name} = getelementptr inbounds i8, {pointer} %base{number}, i32 {offset}"
            )
            where = f"{pointer} %p{name}, align {alignment}, {place}"
            store, load = f"store {kind} zeroinitializer, {where}", f"load {kind}, {where}"
        lines.append(store if case.stores else f"%v{name} = {load}")
        if case.width < 4 and not case.stores:
            uses.append(f"%w{name} = zext {kind} %v{name} to i32")
            uses.append(f'call void asm sideeffect "", "v"(i32 %w{name})')
        elif not case.stores:
            uses.append(f'call void asm sideeffect "", "v"({kind} %v{name})')
    return lines + uses


def module_ir(cases: list[Case]) -> str:
    body = "\n  ".join(line for number, case in enumerate(cases) for line in case_ir(number, case))
    return f"""target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [32768 x i8] poison, align 16
define amdgpu_kernel void @kernel(ptr addrspace(1) %global) "target-cpu"="{TARGET}" !dbg !3 {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(
    ptr addrspace(1) %global, i16 0, i64 32768, i32 0)
  call void @llvm.memset(ptr addrspace(3) align 16 @lds, i8 0, i32 32768, i1 false)
  {body}
  call void asm sideeffect "; end", "~{{memory}}"()
  ret void
}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "cases", directory: "")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "kernel", file: !1, unit: !0, spFlags: DISPFlagDefinition)
"""


def run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout or done.stderr


def disassembly(file: str) -> dict[int, list[tuple[str, int]]]:
    """The mnemonic and offset of each case's memory instructions."""
    found, number = defaultdict(list), None
    for line in run("llc", file, "-o", "-").splitlines():
        if start := re.search(r"; (case (\d+)|end)$", line):
            number = int(start[2]) if start[2] else None
        elif number is not None and re.match(
            r"\s+(ds|global|buffer)_(read|write|load|store)", line
        ):
            offset = re.search(r"offset:(-?\d+)", line)
            found[number].append((line.split()[0], int(offset[1]) if offset else 0))
    return found


def width_of(mnemonic: str) -> int:
    if bits := re.search(r"_[bui](\d+)", mnemonic):
        return int(bits[1]) // 8
    if words := re.search(r"dword(?:x(\d))?", mnemonic):
        return 4 * int(words[1] or 1)
    return 1 if "byte" in mnemonic else 2


def parts_of(mnemonic: str) -> int:
    return 2 if re.search("read2|write2|2addr", mnemonic) else 1


def shapes(instructions: list[tuple[str, int]]) -> list[tuple[int, int]]:
    return sorted((width_of(name), parts_of(name)) for name, _ in instructions)


def banks_and_phases(width: int, stores: bool) -> tuple[int, list[list[int]]]:
    def runs(length: int) -> list[list[int]]:
        return [list(range(first, first + length)) for first in range(0, LANES, length)]

    def fours(*groups: tuple[int, ...]) -> list[list[int]]:
        halves = range(0, LANES, 32)
        return [
            [half + first + i for first in group for i in range(4)]
            for half in halves
            for group in groups
        ]

    if TARGET == "gfx950" and not (stores and width == 8):
        return 64, runs(64) if width <= 4 else runs(32) if width == 8 else fours(
            (0, 12, 20, 24), (4, 8, 16, 28)
        )
    if width <= 8:
        return 32, runs(32 if width <= 4 else 16)
    if TARGET == "gfx1201" or (stores and LANES == 64):
        return 32, runs(8)
    return 32, fours((0, 20), (4, 16), (8, 28), (12, 24))


def figure(case: Case, mnemonic: str, offset: int) -> int:
    width = width_of(mnemonic)
    addresses = [lane * case.stride + offset for lane in range(LANES)]
    if case.space != "lds":
        return len(
            {(address + byte) // LINE_BYTES for address in addresses for byte in range(width)}
        )
    banks, phases = banks_and_phases(width, case.stores)
    cycles = 0
    for phase in phases:
        words = {addresses[lane] // 4 + i for lane in phase for i in range((width + 3) // 4)}
        cycles += max(Counter(word % banks for word in words).values()) - 1
    return cycles * parts_of(mnemonic)


def main() -> int:
    rng = random.Random(SEED)
    cases = [random_case(rng) for _ in range(COUNT)]
    Path("plain.ll").write_text(module_ir(cases))
    plain = disassembly("plain.ll")
    run("passtrace", "gpu", "run", "plain.ll", "--block", str(LANES), "--arg", "i8[32768]:zero")
    rows = [json.loads(line) for line in run("passtrace", "gpu", "report", "--json").splitlines()]
    instrument = ["passtrace", "gpu", "instrument", "--addresses", "memory,lds", "--"]
    said = run(*instrument, "opt", "-S", "plain.ll", "-o", "marked.ll")
    marked = disassembly("marked.ll")

    failures = changed = 0
    for number, case in enumerate(cases):
        sites = [row for row in rows if row["line"] == FIRST_LINE + number]
        key = "conflict_cycles" if case.space == "lds" else "lines_touched"
        names = Counter(name for name, _ in plain[number])
        differs = shapes(plain[number]) != shapes(marked[number])
        changed += differs
        expected = (names, sum(figure(case, *each) for each in plain[number]), differs)
        actual = (
            Counter(each["name"] for site in sites for each in site["instructions"]),
            sum(site[key] for site in sites),
            f"cases:{FIRST_LINE + number}:" in said,
        )
        if not names or actual != expected:
            failures += 1
            print(f"case {number}: {case}\n  expected {expected}\n  actual   {actual}")
    kinds = {name for each in plain.values() for name, _ in each}
    print(
        f"{TARGET}: {COUNT - failures} agree, with {len(kinds)} mnemonics; markers change {changed}"
    )
    return failures != 0


if __name__ == "__main__":
    sys.exit(main())
