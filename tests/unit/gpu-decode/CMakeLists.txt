passtrace_unit_test(gpu-decode-test passtrace_gpu_decode)
