"""Stands in for Triton: it writes the sample log where it is told to."""

import os
import pathlib
import subprocess

assert os.environ["MLIR_ENABLE_DUMP"] == os.environ["TRITON_ALWAYS_COMPILE"] == "1"
sample = pathlib.Path(__file__).parents[2] / "samples/triton.log.zst"
with open(os.environ["MLIR_DUMP_PATH"], "wb") as log:
    subprocess.run(["zstd", "-dc", sample], stdout=log, check=True)
