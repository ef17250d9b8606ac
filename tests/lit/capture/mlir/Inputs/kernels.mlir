func.func private @clamp(%x: f32, %top: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %low = arith.maximumf %x, %zero : f32
  %high = arith.minimumf %low, %top : f32
  return %high : f32
}

func.func @blur(%in: memref<16xf32>, %out: memref<16xf32>, %top: f32) {
  affine.for %i = 1 to 15 {
    %a = affine.load %in[%i - 1] : memref<16xf32>
    %b = affine.load %in[%i + 1] : memref<16xf32>
    %sum = arith.addf %a, %b : f32
    %twice = arith.addf %a, %b : f32
    %all = arith.mulf %sum, %twice : f32
    %r = func.call @clamp(%all, %top) : (f32, f32) -> f32
    affine.store %r, %out[%i] : memref<16xf32>
  }
  return
}

func.func @product(%a: memref<4x8xf32>, %b: memref<8x4xf32>, %c: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4x8xf32>, memref<8x4xf32>) outs(%c : memref<4x4xf32>)
  return
}

func.func @count(%v: memref<?xi32>, %n: index, %flag: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %x = memref.load %v[%i] : memref<?xi32>
    %y = arith.addi %x, %three : i32
    %z = arith.addi %y, %three : i32
    %picked = scf.if %flag -> i32 {
      %q = arith.ceildivsi %z, %x : i32
      scf.yield %q : i32
    } else {
      scf.yield %sum : i32
    }
    scf.yield %picked : i32
  }
  return %total : i32
}

// The two calls read alike, and the first one goes.
func.func private @sink(i32)
func.func @twins(%x: i32) {
  %no = arith.constant false
  scf.if %no {
    func.call @sink(%x) : (i32) -> ()
  }
  func.call @sink(%x) : (i32) -> ()
  return
}
