// -----// IR Dump Before LegalizeTF: xla-legalize-tf{device-type=INVALID_DEVICE_TYPE legalize-chlo=true prefer-tf2xla=false use-tf2xla-fallback=false} ('builtin.module' operation) //----- //
module attributes {tf.versions = {bad_consumers = [], min_consumer = 0 : i32, producer = 2474 : i32}} {
  func.func @main(%arg0: tensor<1x2xf32>) -> tensor<1x2xf32> attributes {allow_soft_placement = false, tf.entry_function = {control_outputs = "", inputs = "_arg0", outputs = "_retval0"}} {
    %0 = "tf.Relu"(%arg0) {device = ""} : (tensor<1x2xf32>) -> tensor<1x2xf32>
    return %0 : tensor<1x2xf32>
  }
}


