// Multiplies 1,024 floats by `factor`, in place.
func.func @scale(%data: memref<1024xf32>, %factor: f32) {
  %one = arith.constant 1.0 : f32
  %same = arith.mulf %factor, %one : f32
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%data : memref<1024xf32>) {
  ^bb0(%element: f32):
    %product = arith.mulf %element, %same : f32
    linalg.yield %product : f32
  }
  return
}
