"""Splits a process file where its totals begin. Usage: split_totals.py FILE BEFORE TOTALS"""

import struct
import sys
from pathlib import Path

TOTALS_LANE = 5

data = Path(sys.argv[1]).read_bytes()
offset = 24
while data[offset + 3] != TOTALS_LANE:
    offset += 32 + struct.unpack_from("<I", data, offset + 16)[0]
Path(sys.argv[2]).write_bytes(data[:offset])
Path(sys.argv[3]).write_bytes(data[offset:])
