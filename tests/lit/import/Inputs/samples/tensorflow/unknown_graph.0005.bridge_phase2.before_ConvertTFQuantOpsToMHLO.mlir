// -----// IR Dump Before ConvertTFQuantOpsToMHLO: quant-convert-tf-quant-ops-to-mhlo ('func.func' operation: @main) //----- //
module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2474 : i32}} {
  func.func @main(%arg0: tensor<1x2xf32>) -> tensor<1x2xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "_arg0", outputs = "_retval0"}} {
    %0 = "tf.Relu"(%arg0) {device = ""} : (tensor<1x2xf32>) -> tensor<1x2xf32>
    return %0 : tensor<1x2xf32>
  }
}


