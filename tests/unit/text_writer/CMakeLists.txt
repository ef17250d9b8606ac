passtrace_unit_test(text-writer-test passtrace_model)
