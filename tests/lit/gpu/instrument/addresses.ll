; DEFINE: %{blocks} = passtrace gpu map --json out.ll \
; DEFINE:   | jq -r 'select(.id) | "\(.name) \(.bytes) \(.payload_words)"' | FileCheck %s --match-full-lines
; RUN: %{bare} --addresses memory,lds -- %{opt} -mcpu=gfx90a %s -o out.ll
; RUN: FileCheck %s < out.ll
; RUN: %{blocks} --check-prefix=FULL -D#LANES=64
; RUN: %{bare} --addresses memory,lds -- %{opt} -mcpu=gfx1100 %s -o out.ll
; RUN: %{blocks} --check-prefix=FULL -D#LANES=32
; RUN: %{bare} --addresses memory,lds -- %{opt} -mcpu=gfx1100 -mattr=+wavefrontsize64 %s -o out.ll
; RUN: FileCheck %s < out.ll
; RUN: %{blocks} --check-prefix=FULL -D#LANES=64
; RUN: %{bare} --addresses lds -- %{opt} -mcpu=gfx90a %s -o out.ll
; RUN: passtrace gpu map out.ll | not grep -E 'trace_(load|store|atomic)|buffer_'

; RUN: %{bare} --addresses memory,lds --compact -- %{opt} -mcpu=gfx90a %s -o out.ll
; RUN: %{blocks} --check-prefix=COMPACT
; RUN: passtrace gpu map --json out.ll | jq -se 'map(select(.name | startswith("addr_compact"))) | all(.full_id == .id - 1)'
; RUN: llc -filetype=obj out.ll -o /dev/null
; RUN: llc -filetype=obj -O0 out.ll -o /dev/null

; FULL:      addr_trace_load 8 [[#2 + mul(2, LANES)]]
; FULL-NEXT: addr_trace_lds_store 16 [[#2 + LANES]]
; FULL-NEXT: addr_trace_atomic 4 [[#2 + mul(2, LANES)]]
; FULL-NEXT: addr_trace_lds_atomic 4 [[#2 + LANES]]
; FULL-NEXT: addr_trace_buffer_load 4 [[#5 + LANES]]
; FULL-NEXT: addr_trace_struct_buffer_store 8 [[#5 + mul(2, LANES)]]
; FULL-NEXT: addr_trace_buffer_atomic 4 [[#5 + LANES]]
; FULL-NEXT: addr_trace_buffer_store 2 [[#5 + LANES]]
; FULL-NEXT: addr_trace_ds_permute 4 [[#2 + LANES]]
; FULL-NEXT: addr_trace_ds_bpermute 4 [[#2 + LANES]]
; FULL-NOT:  {{.}}

; COMPACT: addr_compact_load 8 5
; COMPACT: addr_compact_lds_store 16 4
; COMPACT: addr_compact_buffer_load 4 7
; COMPACT: addr_compact_struct_buffer_store 8 9

; CHECK-LABEL: @pointers(
define void @pointers(ptr addrspace(1) %global, ptr addrspace(3) %lds, ptr %flat, ptr addrspace(5) %scratch) {
; CHECK:      [[ADDRESS:%.*]] = ptrtoint ptr addrspace(1) %global to i64
; CHECK-NEXT: call i64 @llvm.amdgcn.ballot.i64(i1 true)
; CHECK-NEXT: (i32 4)
; CHECK-COUNT-2: passtrace word
; CHECK-NEXT: [[LOW:%.*]] = trunc i64 [[ADDRESS]] to i32
; CHECK:      passtrace lanes{{.*}}(i32 64, i32 [[LOW]], i32 %{{.*}})
; CHECK:      %a = load
  %a = load i64, ptr addrspace(1) %global
  store <4 x i32> zeroinitializer, ptr addrspace(3) %lds
; CHECK: @llvm.amdgcn.is.private(ptr %flat)
; CHECK: ptrtoint ptr %flat to i64
; CHECK: @llvm.amdgcn.is.shared(ptr %flat)
; CHECK: addrspacecast ptr %flat to ptr addrspace(3)
  %b = atomicrmw add ptr %flat, i32 1 monotonic
  store i64 %a, ptr addrspace(5) %scratch
  ret void
}

; CHECK-LABEL: @buffers(
define amdgpu_kernel void @buffers(<4 x i32> %words, ptr addrspace(8) %buffer, i32 %scalar) {
  %offset = call i32 @llvm.amdgcn.workitem.id.x()
  %index = call i32 @llvm.amdgcn.workitem.id.y()
; CHECK: bitcast <4 x i32> %words to i128
; CHECK: readfirstlane.i32(i32 %scalar)
; CHECK: passtrace lanes{{.*}}(i32 64, i32 %offset)
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %words, i32 %offset, i32 %scalar, i32 0)
; CHECK:      ptrtoint ptr addrspace(8) %buffer to i128
; CHECK:      passtrace word{{.*}}(i32 12)
; CHECK-NEXT: passtrace lanes{{.*}}(i32 64, i32 %offset)
; CHECK-NEXT: passtrace lanes{{.*}}(i32 64, i32 %index)
  call void @llvm.amdgcn.struct.ptr.buffer.store.v2f32(<2 x float> zeroinitializer, ptr addrspace(8) %buffer, i32 %index, i32 %offset, i32 12, i32 0)
; CHECK:      passtrace word{{.*}}(i32 16)
; CHECK-NEXT: passtrace lanes{{.*}}(i32 64, i32 %offset)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32(i32 1, i32 2, ptr addrspace(8) %buffer, i32 %offset, i32 16, i32 0)
  %base = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
  %element = getelementptr i16, ptr addrspace(7) %base, i32 %offset
  store i16 0, ptr addrspace(7) %element
  call void asm sideeffect "", "v"(float %a)
  ret void
}

; CHECK-LABEL: @permutes(
; CHECK: passtrace lanes{{.*}}(i32 64, i32 %to)
; CHECK: passtrace lanes{{.*}}(i32 64, i32 %from)
define i32 @permutes(i32 %to, i32 %from, i32 %value) {
  %a = call i32 @llvm.amdgcn.ds.permute(i32 %to, i32 %value)
  %b = call i32 @llvm.amdgcn.ds.bpermute(i32 %from, i32 %a)
  ret i32 %b
}
