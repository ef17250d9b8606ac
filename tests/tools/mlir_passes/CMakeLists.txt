if(TARGET passtrace-mlir-22)
  add_library(mlir-test-passes MODULE passes.cpp)
  target_link_libraries(mlir-test-passes PRIVATE passtrace_llvm_22_headers)
endif()
