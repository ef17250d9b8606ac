; The text of a later LLVM, whose triple names the GPU.
; RUN: passtrace gpu run %s --arg 'u32[8]:zero' --save 0=out.npy
; RUN: %{elements} x4 out.npy | FileCheck %s
; CHECK: ff800000 7fc00012 7f800003 3dcccccd 40490fdb 7c002e66 ffc00000 3f8ccccd
; RUN: passtrace gpu report --json --rows dispatches | jq -e '.target == "gfx950"'
; RUN: passtrace gpu report --json | jq -e '.line == 5'

; RUN: touch empty.ll && %{exits} 2 passtrace gpu run empty.ll 2>&1 | grep 'empty.ll is empty'

target triple = "amdgpu9.50-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) #0 !dbg !4 !reqd_work_group_size !0 {
  %one = sitofp nsz contract i32 1 to float
  %sum = fadd float %one, 1.000000e-01 ; "unclosed
  %halves = bitcast <2 x half> <half 9.997550e-02, half +inf> to b32
  %both = bitcast b32 %halves to float
  %some = insertelement <8 x float> <float -inf, float +nan(0x12), float +snan(0x3), float 1.000000e-01, float f0x40490FDB, float poison, float -qnan, float poison>, float %both, i32 5
  %all = insertelement <8 x float> %some, float %sum, i32 7
  store <8 x float> %all, ptr addrspace(1) %out, !dbg !5
  ret void
}

attributes #0 = { nounwind denormal_fpenv(ieee, float: preservesign) not_yet_invented "note"="float 0.1" }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}
!0 = !{i32 1, i32 1, i32 1}
!1 = distinct !DICompileUnit(language: DW_LANG_C, novelty: "a, b)", file: !2, another: 1)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "kernel", file: !2, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !1, retainedNodes: !{!6})
!5 = !DILocation(line: 5, scope: !4)
!6 = !DICompositeType(tag: DW_TAG_class_type, scope: !4, size: 8)
