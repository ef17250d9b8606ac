"""Stands in for TensorFlow: it dumps the samples where it is told to, and logs as it does."""

import os
import pathlib
import shutil
import sys

wanted = os.environ.get("MLIR_BRIDGE_LOG_PASS_FILTER", "").split(";")
for sample in sorted((pathlib.Path(__file__).parents[2] / "samples/tensorflow").iterdir()):
    if wanted == [""] or sample.stem.rsplit("_", 1)[1] in wanted:
        path = shutil.copy(sample, os.environ["TF_DUMP_GRAPH_PREFIX"])
        sys.stderr.write(f"I0000 00:00:1.0 7 logger.cc:59] Dumped MLIR module to {path}\n")
