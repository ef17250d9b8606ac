#map = affine_map<(d0) -> (d0 + 1)>
func.func @a(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %y = arith.addi %x, %zero : i32
  %z = func.call @b(%y) : (i32) -> i32
  return %z : i32
}
func.func private @b(%x: i32) -> i32 {
  %p = arith.muli %x, %x : i32
  %q = arith.muli %x, %x : i32
  %r = arith.addi %p, %q : i32
  return %r : i32
}
module @inner {
  func.func @c(%i: index) -> index {
    %r = affine.apply #map(%i)
    return %r : index
  }
}
