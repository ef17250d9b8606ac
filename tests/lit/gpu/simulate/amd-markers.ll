; IR in the form that AMD's pass leaves: its own assembly, a loop over the lanes, and a table that
; names no width. It also reads a struct buffer through a descriptor of four words.
; RUN: passtrace gpu run %s --target gfx942 --block 64 --lds-bytes 8192 --no-race-check --arg 'i32[128]:iota' --save 0=out.npy
; RUN: passtrace gpu report | FileCheck %s
; CHECK:      62 62.0 1 load 32-bit* column.hip:7
; CHECK:      * Assumed: the instruction
; CHECK:      Other markers
; CHECK:      1 answer 42 to 42
; RUN: %{elements} d4 out.npy | FileCheck %s --check-prefix=DATA
; DATA: {{^}} 1 3 5 0 0 0

; RUN: %{exits} 1 passtrace gpu run %s --target gfx942 --block 64 --arg 'i32[128]:iota' 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NO-LDS
; NO-LDS: in column (compile with -g for source lines): out-of-bounds read {{.*}} dynamic LDS tile (--lds-bytes), which has 0 bytes

target triple = "amdgcn-amd-amdhsa"

@tile = external addrspace(3) global [0 x i32]
@table = addrspace(1) constant [105 x i8] c"W:64\0AP:1:addr_trace_lds_load@column.hip:7\0AR:1:extra_payload_count=66\0AP:2:answer\0AR:2:extra_payload_count=1", section ".sqtt_funcmap"

define amdgpu_kernel void @column(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr [32 x i32], ptr addrspace(3) @tile, i32 %id
  %address = ptrtoint ptr addrspace(3) %cell to i32
  call i32 asm sideeffect "s_mov_b32 m0, $1\0As_nop 0\0As_ttracedata", "={m0},i"(i32 4)
  call i32 asm sideeffect "s_mov_b32 m0, exec_lo\0As_nop 0\0As_ttracedata\0As_mov_b32 m0, exec_hi\0As_nop 0\0As_ttracedata", "={m0}"()
  br label %lanes

lanes:
  %lane = phi i32 [ 0, %entry ], [ %next, %lanes ]
  %word = call i32 @llvm.amdgcn.readlane(i32 %address, i32 %lane)
  call i32 asm sideeffect "s_mov_b32 m0, $1\0As_nop 0\0As_ttracedata", "={m0},s"(i32 %word)
  %next = add i32 %lane, 1
  %done = icmp eq i32 %next, 64
  br i1 %done, label %after, label %lanes

after:
  %unused = load volatile i32, ptr addrspace(3) %cell
  ; Its check of the scope is part of the assembly.
  %never = lshr i32 %word, 31
  call void asm sideeffect "s_cmp_lg_u32 $0, 0\0As_cbranch_scc0 .Lsqtt_skip_${:uid}\0As_ttracedata_imm $1\0A.Lsqtt_skip_${:uid}:", "s,i"(i32 %never, i16 8)
  call i32 asm sideeffect "s_cmp_lg_u32 $1, 0\0As_cbranch_scc0 .Lsqtt_skip_${:uid}\0As_mov_b32 m0, $2\0As_nop $3\0As_ttracedata\0A.Lsqtt_skip_${:uid}:", "={m0},s,i,i"(i32 %next, i32 8, i32 0)
  call void @llvm.amdgcn.s.ttracedata(i32 42)

  ; Three records of 8 bytes.
  %base = ptrtoint ptr addrspace(1) %data to i64
  %strided = or i64 %base, u0x8000000000000
  %pair = insertelement <2 x i64> <i64 0, i64 3>, i64 %strided, i32 0
  %descriptor = bitcast <2 x i64> %pair to <4 x i32>
  %second = call i32 @llvm.amdgcn.struct.buffer.load.i32(<4 x i32> %descriptor, i32 %id, i32 4, i32 0, i32 0)
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %id
  store i32 %second, ptr addrspace(1) %place
  ret void
}
