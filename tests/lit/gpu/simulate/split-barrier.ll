; What a wave does between signalling a barrier and waiting for it is not ordered by that barrier.
; DEFINE: %{run} = passtrace gpu run %s --target gfx1201 --block 64 --arg 'i32[64]:zero' --arg
; RUN: %{run} i32:0
; RUN: %{exits} 1 %{run} i32:1 2>&1 | FileCheck %s
; CHECK: LDS race: wave {{.}} writes offset {{.*}} of LDS variable shared, and wave {{.}} reads it

target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %late) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %thread
  store i32 1, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  %isLate = icmp ne i32 %late, 0
  br i1 %isLate, label %again, label %wait
again:
  store i32 2, ptr addrspace(3) %own
  br label %wait
wait:
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %index = xor i32 %thread, 32
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %index
  %value = load i32, ptr addrspace(3) %other
  store i32 %value, ptr addrspace(1) %out
  ret void
}
