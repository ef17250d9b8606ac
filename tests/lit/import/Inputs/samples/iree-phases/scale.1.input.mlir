module {
  util.func public @scale(%arg0: tensor<16xf32>) -> tensor<16xf32> {
    %cst = arith.constant dense<3.000000e+00> : tensor<16xf32>
    %cst_0 = arith.constant dense<-0.000000e+00> : tensor<16xf32>
    %0 = arith.mulf %arg0, %cst : tensor<16xf32>
    %1 = arith.addf %0, %cst_0 : tensor<16xf32>
    util.return %1 : tensor<16xf32>
  }
}
