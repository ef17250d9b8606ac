module {
  util.func public @scale(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @scale(%input0: tensor<16xf32>) -> (%output0: tensor<16xf32>)"}} {
    %cst = arith.constant dense<3.000000e+00> : tensor<16xf32>
    %0 = hal.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<16xf32>
    %1 = arith.mulf %0, %cst : tensor<16xf32>
    %2 = hal.tensor.export %1 "output0" : tensor<16xf32> -> !hal.buffer_view
    util.return %2 : !hal.buffer_view
  }
}
