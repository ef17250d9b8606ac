; The cap leaves room for LLVM's library.
; DEFINE: %{run} = %{refuses} 600 passtrace gpu run %s --target gfx942 --no-instrument
; RUN: npy() { python3 -c 'import sys; header = str({"descr": "<f4", "fortran_order": True, "shape": eval(sys.argv[1])}); \
; RUN:   sys.stdout.buffer.write(b"\x93NUMPY\2\0" + len(header).to_bytes(4, "little") + header.encode() + bytes(4))' "$1"; }
; RUN: npy '(1,) * 33' > deep.npy && npy '(2**40, 2**40)' > boastful.npy

; RUN: %{run} --block 1 --arg deep.npy 2>&1 | grep 'more dimensions than the limit of 32'
; RUN: %{run} --block 1 --arg boastful.npy 2>&1 | grep 'its header promises .* and it holds 4'
; RUN: %{run} --block 1 --arg 'i8[17179869185]:zero' 2>&1 | grep 'the limit is 17179869184'
; RUN: %{run} --block 1025 --arg 'i8[1]:zero' 2>&1 | grep 'at most 1024 work-items'
; RUN: %{run} --block 1 --grid 65536,65536 --arg 'i8[1]:zero' 2>&1 | grep 'the limits are 4294967295 workgroups'
; RUN: %{run} --block 1 --lds-bytes 99999999999 --arg 'i8[1]:zero' 2>&1 | grep 'does not fit in LDS: the limits are 524288 bytes'
; RUN: %{exits} 1 %{capped} 600 passtrace gpu run %s --target gfx942 --block 1 --lds-bytes 1 --arg 'i8[1]:zero' 2>&1 | grep 'calls are 256 deep'

target triple = "amdgcn-amd-amdhsa"

@shared = external addrspace(3) global [0 x i8]

define void @endless() {
  call void @endless()
  ret void
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {
  store i8 0, ptr addrspace(3) @shared
  call void @endless()
  ret void
}
