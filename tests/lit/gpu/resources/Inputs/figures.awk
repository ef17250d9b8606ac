#!/usr/bin/awk -f
# Prints each kernel's figures from the comments and the metadata of AMDGPU assembly.
$1 == ".amdhsa_kernel" { kernel = $2 }
kernel && $1 == ";" { comment[kernel, $2] = $3 }
$1 == ".text" && comment[kernel, "Occupancy:"] { kernel = "" }
$1 ~ /^\.[a-z_]+:$/ { field[$1] = $2 }
$1 == ".wavefront_size:" {
  name = substr(field[".symbol:"], 1, length(field[".symbol:"]) - 3)
  print name, comment[name, "NumVgprs:"], field[".sgpr_count:"], field[".vgpr_spill_count:"],
    field[".sgpr_spill_count:"], field[".private_segment_fixed_size:"],
    field[".group_segment_fixed_size:"], comment[name, "Occupancy:"]
}
