// REQUIRES: iree
// RUN: passtrace record -- %{iree-compile} %s --iree-hal-target-device=hip --iree-rocm-target=gfx942 \
// RUN:   -o /dev/null --iree-hal-dump-executable-files-to=dump
// RUN: %{iree-python} -c 'import numpy as n; r = n.random.default_rng(1); \
// RUN:   a, b = (r.integers(-4, 5, s).astype("f2") for s in ((75, 83), (83, 130))); \
// RUN:   n.save("a", a); n.save("b", b); n.save("expected", a.astype("f4") @ b.astype("f4"))'

// The grid and the block come from the kernel.
// DEFINE: %{check} = --arg a.npy --arg b.npy --arg 'f32[75,130]:zero' --save 2=c.npy -o run && cmp c.npy expected.npy
// RUN: passtrace gpu run dump %{check}
// RUN: rm c.npy && passtrace gpu run passtrace.out %{check}

func.func @product(%a: tensor<75x83xf16>, %b: tensor<83x130xf16>) -> tensor<75x130xf32> {
  %zeros = arith.constant dense<0.0> : tensor<75x130xf32>
  %c = linalg.matmul ins(%a, %b : tensor<75x83xf16>, tensor<83x130xf16>)
                     outs(%zeros : tensor<75x130xf32>) -> tensor<75x130xf32>
  return %c : tensor<75x130xf32>
}
