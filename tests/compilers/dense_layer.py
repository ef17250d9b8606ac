"""A dense layer that TensorFlow compiles with XLA, by way of its MLIR bridge."""

import tensorflow as tf

tf.config.experimental.enable_mlir_bridge()
bias = tf.Variable([1.0, -20.0])


@tf.function(jit_compile=True)
def dense(inputs, weights):
    return tf.nn.relu(tf.matmul(inputs, weights) + bias)


@tf.function
def model(inputs):
    return dense(inputs, tf.constant([[1.0, 2.0], [3.0, 4.0]]))


print(model(tf.constant([[1.0, 2.0]])).numpy())
