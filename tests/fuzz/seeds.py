"""Usage: seeds.py TARGET FOLDER

Fills the folder with first inputs for a fuzz target, made from the samples of the other tests.
It needs passtrace and LLVM's tools on the PATH.
"""

import gzip
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIT = ROOT / "tests/lit"
SAMPLES = LIT / "import/Inputs/samples"
HIP = (
    "clang -x hip -nogpulib -nogpuinc --offload-arch=gfx942 -O1 -g -fdebug-compilation-dir=."
    ' -I"$ROOT/examples/gpu" "$ROOT/examples/gpu/transpose.hip"'
)
INSTRUMENT = "passtrace gpu instrument --no-resources --barriers --addresses memory,lds"
RUN_KERNEL = (
    f"{INSTRUMENT} --compact -- {HIP} --offload-device-only -S -emit-llvm -o kernel.ll;"
    "passtrace gpu run kernel.ll --kernel transpose --block 32,4 --no-race-check"
    " --arg 'f32[1024]:iota'"
    " --arg 'f32[1024]:zero' --arg i32:32 --att capture -o run"
)
UNPACK_CAPTURE = (
    'split-file "$LIT/gpu/decode/hand-written.test" written; llvm-mc -triple amdgcn-amd-amdhsa'
    " -filetype=obj written/table.s -o written/capture/7_code_object_id_3.out"
)


def shell(script):
    variables = {**os.environ, "ROOT": str(ROOT), "LIT": str(LIT), "SAMPLES": str(SAMPLES)}
    done = subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{script}\n{done.stderr.decode()}")


def unzstd(packed):
    return subprocess.run(["zstd", "-dc"], input=packed, capture_output=True, check=True).stdout


def pack(files):
    """Several files as one input. See harness.h."""
    return b"".join(b"\n#--- %s\n%s" % (str(name).encode(), content) for name, content in files)


def files_in(folder, most=None):
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return [(path.relative_to(folder), path.read_bytes()) for path in paths[:most]]


def named(*names):
    return pack((name, Path(name).read_bytes()) for name in names)


def pieces(log, size=3500, most=6):
    """Short inputs run faster, so a log gives a few stretches that each start at a banner."""
    starts = [found.start() for found in re.finditer(rb"(?m)^.*IR Dump", log)]
    return [log[start : start + size] for start in starts[:: len(starts) // most + 1]]


def import_seeds():
    shell(
        """
        cp "$LIT/import/Inputs/loops.c" .
        cc='clang -O2 -c loops.c'
        $cc -g -mllvm -print-after-all 2>after.log
        $cc -mllvm -print-changed 2>changed.log
        $cc -mllvm -print-changed=diff 2>diff.log
        $cc -mllvm -print-before=licm,sroa,inline -mllvm -print-after=licm,sroa,inline 2>both.log
        $cc -mllvm -print-after=indvars,loop-reduce -mllvm -print-module-scope 2>scope.log
        $cc -mllvm -print-after=sroa -mllvm -print-before=sroa -mllvm -ir-dump-directory=llvm
        $cc -fsave-optimization-record=bitstream
        $cc -mllvm -print-after=gvn -ftime-trace -ftime-trace-granularity=700 \
          -fsave-optimization-record -foptimization-record-passes=inline 2>joined.txt
        zstd -dc "$SAMPLES/iree.log.zst" >iree.log; zstd -dc "$SAMPLES/triton.log.zst" >triton.log
        sed -n 's/^RUN: \\(printf .*\\)/\\1/p' "$LIT/analysis/decisions/halide-logs.test" | bash
        """
    )
    if shutil.which("mlir-opt"):
        shell(
            """
            opt() { mlir-opt "$LIT/import/Inputs/nested.mlir" -o /dev/null "$@" \
              '--pass-pipeline=builtin.module(func.func(cse,canonicalize),inline,symbol-dce)'; }
            both='--mlir-print-ir-before-all --mlir-print-ir-after-all --mlir-disable-threading'
            opt $both --mlir-print-ir-module-scope 2>mlir-scope.log
            opt $both --mlir-print-debuginfo --mlir-print-op-generic 2>mlir-generic.log
            opt $both --mlir-print-ir-tree-dir=tree
            opt $both --mlir-timing 2>timing.txt
            opt --mlir-timing --mlir-output-format=json 2>timing.json
            """
        )
        yield from (pack(files_in("tree")), named("timing.txt"), named("timing.json"))
    for log in sorted(Path().glob("*.log")):
        yield from pieces(log.read_bytes())
    for folder in ["llvm", SAMPLES / "iree-phases", SAMPLES / "tensorflow"]:
        yield pack(files_in(folder, most=5))
    yield named("joined.txt", "loops.json", "loops.opt.yaml")
    for name in ["loops.json", "loops.opt.yaml", "loops.opt.bitstream", "a.json", "b.json"]:
        yield named(name)
    log = Path("both.log").read_bytes()[:2500]
    yield log + b'\nStack dump:\n2.\tRunning pass "gvn<>" on function "sum"\n'
    yield from (gzip.compress(log, mtime=0), log.decode().encode("utf-16"))
    yield log.replace(b"\n", b"\r\n\x1b[1m2026-01-02T03:04:05.1234567Z \x1b[0m")
    yield (SAMPLES / "triton.log.zst").read_bytes()[:2000]


def recording_seeds():
    shell(
        f"""
        passtrace record -o llvm -- opt -passes='function(sroa,simplifycfg),inline,globaldce' \
          -disable-output "$LIT/capture/exact/Inputs/rare.ll"
        clang -O2 -g -S -emit-llvm -Xclang -disable-llvm-passes "$LIT/Inputs/sums.c"
        passtrace record -o debug --decisions -- opt \
          -passes='function(sroa,loop-rotate),inline,globaldce' \
          -disable-output sums.ll
        passtrace import "$SAMPLES/iree-phases" -o imported
        {RUN_KERNEL}
        """
    )
    folders = ["llvm", "debug", "imported", "run"]
    if shutil.which("mlir-opt"):
        shell(
            "passtrace record -o mlir --decisions -- mlir-opt --canonicalize --inline"
            ' --mlir-disable-threading "$LIT/import/Inputs/nested.mlir"'
        )
        folders.append("mlir")
    for folder in folders:
        process = next(Path(folder).glob("*.ptrace")).read_bytes()
        chunks, tails, at = [], {}, 24
        while at < len(process):
            lane, stream, _, _, size = struct.unpack_from("<3xB4I", process, at)
            records = unzstd(process[at + 32 : at + 32 + size])
            chunks.append((f"{lane}-{stream}.chunk", records))
            header = struct.pack("<3sB3I", b"\xc7PT", lane, stream, 0, len(records))
            tails.setdefault(f"a.ptrace.{stream}-{lane}.ptail", header + records)
            at += 32 + size
        yield pack(chunks)
        yield pack([("a.ptrace", process[:24]), *tails.items()])
        yield pack(files_in(folder))


def capture_seeds():
    shell(f"{UNPACK_CAPTURE}; {RUN_KERNEL}")
    written = files_in("written/capture")
    yield from (pack(written), pack(files_in("capture")))
    yield pack((name, text.replace(b"clock_bits=0", b"clock_bits=9")) for name, text in written)
    yield pack((name, text) for name, text in files_in("capture") if name.suffix == ".json")


def table_seeds():
    shell(
        f"""
        {UNPACK_CAPTURE}; cp written/capture/*.out code.o
        bundle='clang-offload-bundler --type=o --input=code.o --input=/dev/null
          --targets=hipv4-amdgcn-amd-amdhsa--gfx942,host-x86_64-unknown-linux-gnu'
        $bundle --output=bundle.o; $bundle --compress --output=compressed.o
        llvm-offload-binary --image=file=code.o,triple=amdgcn-amd-amdhsa -o binary.o
        llvm-objcopy --add-section .hip_fatbin=bundle.o code.o fat.o
        llvm-ar rcS library.o fat.o compressed.o
        {INSTRUMENT} --compact -- {HIP} --offload-device-only -S -emit-llvm -o kernel.ll
        grep -E '^target|sqtt_funcmap' kernel.ll >ir.o
        clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -c kernel.ll -o kernel
        llvm-objcopy --dump-section .sqtt_funcmap=table.o kernel
        """
    )
    return [path.read_bytes() for path in sorted(Path().glob("*.o"))]


def stream_seeds():
    table = b"W:32\nP:1:addr_trace_%s\nP:2:addr_compact_%s\nP:3:barrier\nU:4:scope\n"
    table += b"P:5:size\nR:5:extra_payload_count=1\nR:1:bytes=8\nR:2:bytes=4;full=1\n"
    table += b"M:target=gfx1100;shader_clock_bits=%d\0"
    lanes = list(range(0, 128, 4))
    for kind, full, compact in [
        (b"lds_load", lanes, [0, 4]),
        (b"store", [word for low in lanes for word in (low, 0x7F12)], [0, 0x7F12, 4]),
        (b"buffer_load", [0, 1, 0, *lanes], [0, 1, 0, 0, 4]),
        (b"struct_buffer_store", [0, 1, 0, *lanes, *lanes], [0, 1, 0, 0, 4, 0, 1]),
    ]:
        markers = [[18], [4, 2**32 - 1, 0, *full], [12], [8, 0xFF, 0, *compact], [20, 7], [1]]
        records = b"".join(
            struct.pack("<IB", word, 4 if place else 50)
            for marker in markers
            for place, word in enumerate(marker)
        )
        yield table % (kind, kind, 0) + records * 3
        yield table % (kind, kind, 12) + records


def lexers_seeds():
    shell(
        """
        clang -O2 -g -S -emit-llvm -fno-discard-value-names "$LIT/Inputs/sums.c" -o debug.ll
        llc debug.ll -o /dev/null -print-after=finalize-isel,greedy 2>machine.log
        zstd -dc "$SAMPLES/triton.log.zst" >triton.log
        """
    )
    llvm, mir, mlir, halide, hlo = (bytes([level]) for level in range(5))
    for path in [Path("debug.ll"), LIT / "capture/exact/Inputs/rare.ll"]:
        text = path.read_bytes()
        yield from (llvm + text[at : at + 1500] for at in range(0, min(len(text), 15000), 1500))
    yield from (mir + piece for piece in pieces(Path("machine.log").read_bytes(), size=1500))
    yield from (mlir + piece for piece in pieces(Path("triton.log").read_bytes(), size=1500))
    yield mlir + (LIT / "analysis/queries/elide.mlir").read_bytes()[-1200:]
    yield llvm + (
        b"define void @f() #0 {\n  br label %1, !dbg !2, !llvm.loop !0\n}\n"
        b"attributes #0 = { cold }\n"
        b'!0 = distinct !{!0, !2, !"x"}\n!1 = !DIFile(filename: "a")\n'
        b"!2 = !DILocation(line: 1, scope: !3, inlinedAt: !2)\n!3 = !DISubprogram(file: !1)\n"
    )
    yield mlir + b'#loc = loc("a":1:2)\n#m = [#m, distinct[0]<>]\na.b {x = #m} loc(fused[#loc])\n'
    yield halide + b'produce f {\n let t1 = (f.min.0 % 2) + 0.5f\n assert(t1, "a\\"b")\n}\n'
    yield hlo + (
        b'FileNames\n1 "m.py"\nFileLocations\n1 {file_name_id=1 line=2}\n'
        b"StackFrames\n1 {file_location_id=1 parent_frame_id=1}\n"
        b"ENTRY %main (x: f32[]) -> f32[] {\n"
        b"  c = f32[3]{0} constant({1, 2, 3}), metadata={stack_frame_id=1}\n"
        b"  ROOT %r.1 = f32[] reduce(c, x), to_apply=sum, "
        b'metadata={source_file="m" source_line=1}\n}\n'
    )


def npy_seeds():
    for version, kind, order, shape, size in [
        (1, "<f4", False, (2, 4), 32),
        (1, ">c8", True, (2, 3, 2), 96),
        (2, "|b1", False, (), 1),
        (3, ">i2", True, (0,), 0),
    ]:
        header = repr({"descr": kind, "fortran_order": order, "shape": shape}).encode() + b"\n"
        length = len(header).to_bytes(2 if version == 1 else 4, "little")
        yield b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(size))


def symbols_seeds():
    Path("host.c").write_text(
        'void a(void) asm("_ZN4llvm11raw_ostream5writeEPKcm"); void a(void) {}\n'
        'void b(void) asm("_ZN4llvm6detail9PassModelINS_6ModuleE3runERS2_"); void b(void) {}\n'
    )
    link = "clang --target=x86_64-linux-gnu -fuse-ld=lld -shared -nostdlib -Wl,-soname,libhost.so"
    for strip in [[], ["-s"]]:
        subprocess.run([*link.split(), *strip, "host.c", "-o", "host.so"], check=True)
        yield Path("host.so").read_bytes()


def main():
    target, folder = sys.argv[1], Path(sys.argv[2]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for number, seed in enumerate(globals()[f"{target}_seeds"]()):
            (folder / f"seed-{number}").write_bytes(seed)
    # Inputs that once were findings.
    for found in (ROOT / "tests/fuzz/found").glob(f"{target}-*"):
        shutil.copy(found, folder)


main()
