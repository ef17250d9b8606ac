set(headers passtrace_llvm_${PASSTRACE_LLVM_NEWEST}_headers)

add_library(wrong-llvm-passes MODULE llvm_passes.cpp)
target_link_libraries(wrong-llvm-passes PRIVATE ${headers})
set_target_properties(wrong-llvm-passes PROPERTIES CXX_VISIBILITY_PRESET default)
# `--origins` names its lines.
target_compile_options(wrong-llvm-passes PRIVATE -g1)

if(TARGET passtrace-mlir-${PASSTRACE_LLVM_NEWEST})
  add_library(wrong-mlir-passes MODULE mlir_passes.cpp)
  target_link_libraries(wrong-mlir-passes PRIVATE ${headers})
  set_target_properties(wrong-mlir-passes PROPERTIES CXX_VISIBILITY_PRESET default)
endif()
