func.func @scale(%input: tensor<16xf32>) -> tensor<16xf32> {
  %factor = arith.constant dense<3.0> : tensor<16xf32>
  %zero = arith.constant dense<-0.0> : tensor<16xf32>
  %scaled = arith.mulf %input, %factor : tensor<16xf32>
  %same = arith.addf %scaled, %zero : tensor<16xf32>
  return %same : tensor<16xf32>
}
