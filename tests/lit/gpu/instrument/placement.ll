; Which waves emit a marker, what orders it, and the clock in it.
; DEFINE: %{mark} = %{instrument} --barriers

; RUN: %{mark} -- %{opt} -mcpu=gfx942 %s | FileCheck %s --check-prefix=DEFAULT
; DEFAULT:      %variable = alloca
; DEFAULT-NEXT: [[CU:%.*]] = call i32 @llvm.amdgcn.s.getreg(
; DEFAULT-NEXT: lshr i32 3, [[CU]]
; DEFAULT:      br i1
; DEFAULT:      fence syncscope("workgroup") acq_rel, !mmra
; DEFAULT-NEXT: s_ttracedata
; DEFAULT-NEXT: fence syncscope("workgroup") acq_rel, !mmra
; DEFAULT-NEXT: br label

; The fence is for LDS alone, so it touches no cache.
; RUN: %{mark} -- %{opt} -mcpu=gfx1100 %s | llc | not grep -w -e buffer_gl0_inv -e buffer_gl1_inv

; RUN: %{mark} --scope cu=0x10,simd=1,wave=0x3,wg=0x2 -- %{opt} -mcpu=gfx942 %s | llc | FileCheck %s --check-prefix=GFX9
; GFX9-DAG: hwreg(HW_REG_HW_ID, 0, 4)
; GFX9-DAG: hwreg(HW_REG_HW_ID, 4, 2)
; GFX9-DAG: hwreg(HW_REG_HW_ID, 8, 4)
; GFX9-DAG: hwreg(HW_REG_HW_ID, 16, 4)
; RUN: SQTT_SCOPE_SIMD=0x1 SQTT_SCOPE_WAVE=0xffff SQTT_SCOPE_WG=0x2 %{mark} -- %{opt} -mcpu=gfx1100 %s | llc \
; RUN:   | FileCheck %s --check-prefix=RDNA
; RDNA-DAG: hwreg(HW_REG_HW_ID1, 0, 5)
; RDNA-DAG: hwreg(HW_REG_HW_ID1, 8, 2)
; RDNA-DAG: hwreg(HW_REG_HW_ID1, 10, 4)
; RDNA-DAG: hwreg(HW_REG_HW_ID2, 16, 5)

; RUN: %{mark} --scope simd=0xf --ordering asm -- %{opt} -mcpu=gfx942 %s \
; RUN:   | FileCheck %s --check-prefix=ASM --implicit-check-not=getreg --implicit-check-not=fence
; ASM:      asm sideeffect "", "~{memory}"
; ASM-NEXT: s_ttracedata
; ASM-NEXT: asm sideeffect "", "~{memory}"
; RUN: %{mark} --scope all --ordering none -- %{opt} -mcpu=gfx942 %s | FileCheck %s --check-prefix=NONE
; NONE:      @llvm.amdgcn.sched.barrier(i32 0)
; NONE-NEXT: s_ttracedata
; NONE-NEXT: @llvm.amdgcn.sched.barrier(i32 0)

; RUN: %{mark} --scope all --clock-bits 12 -- %{opt} -mcpu=gfx1200 %s | llc | FileCheck %s --check-prefix=CLOCK
; CLOCK: s_getreg_b32 [[WORD:s[0-9]+]], hwreg(HW_REG_SHADER_CYCLES_LO, 4, 12)
; CLOCK: s_lshl_b32 [[WORD]], [[WORD]], 20
; CLOCK: s_or_b32 [[WORD]], [[WORD]], 4
; CLOCK: s_mov_b32 m0, [[WORD]]
; CLOCK: M:shader_clock_bits=12;shader_clock_shift=4
; RUN: %if newest-llvm %{ %{mark} --scope all --clock-bits 12 -- %{opt} -mcpu=gfx1250 %s | llc \
; RUN:   | FileCheck %s --check-prefix=GFX1250 --implicit-check-not=SHADER_CYCLES %}
; GFX1250: s_get_shader_cycles_u64 s{{\[}}[[LOW:[0-9]+]]:
; GFX1250: s_lshl_b32 s{{[0-9]+}}, s[[LOW]], 16
; GFX1250: s_ttracedata
; RUN: %{mark} --clock-bits 12 -- %{opt} -mcpu=gfx1100 %s 2>&1 | FileCheck %s --check-prefix=NO-CLOCK
; NO-CLOCK: warning: {{.*}} SQTT_SHADER_CLOCK_BITS is for gfx12, and ignored for gfx1100
; NO-CLOCK: M:shader_clock_bits=0

define amdgpu_kernel void @kernel() {
  call void @llvm.amdgcn.s.barrier()
  %variable = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %variable
  ret void
}
