; In a kernel of Triton's, reading unwritten LDS is a fault only if a result depends on it.
; Its block size and its two scratch arguments are known from the IR alone.
; DEFINE: %{run} = passtrace gpu run %s --grid 3 --jobs 1 --arg 'f32[64]:1' --save 0=out.npy --arg
; RUN: %{run} i32:48 && %{elements} f4 out.npy | grep -E '^( +8){48}( +1){16}$'
; RUN: %{exits} 1 %{run} i32:49 2>&1 | grep 'read of unwritten LDS: wave 0 reads offset 192'

target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8]

define amdgpu_kernel void @kernel(ptr addrspace(1) %data, i32 %count, ptr addrspace(1) %scratch,
                                  ptr addrspace(1) %profile) "amdgpu-flat-work-group-size"="1,64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr float, ptr addrspace(3) @global_smem, i32 %lane
  %own = getelementptr float, ptr addrspace(1) %data, i32 %lane
  %isLoaded = icmp ult i32 %lane, 48
  br i1 %isLoaded, label %load, label %compute
load:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) @global_smem, i32 4, i32 0, i32 0)
  br label %compute
compute:
  %value = load float, ptr addrspace(3) %cell
  %limited = call float @llvm.maxnum.f32(float %value, float 0.0)
  %twice = fadd float %limited, %limited
  %isStored = icmp ult i32 %lane, %count
  br i1 %isStored, label %store, label %end
store:
  store float %twice, ptr addrspace(1) %own
  br label %end
end:
  ret void
}
