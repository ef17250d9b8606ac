cmake_minimum_required(VERSION 3.21)
project(linalgc LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)

# MLIR comes first: passtrace builds its probes for the MLIR and LLVM that the compiler uses.
find_package(MLIR REQUIRED CONFIG)
find_package(passtrace REQUIRED)

add_executable(linalgc main.cpp)
target_include_directories(linalgc SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(linalgc PRIVATE passtrace::mlir passtrace::llvm
  MLIRArithToLLVM
  MLIRBuiltinToLLVMIRTranslation
  MLIRControlFlowToLLVM
  MLIRFuncToLLVM
  MLIRLinalgTransforms
  MLIRLLVMToLLVMIRTranslation
  MLIRMemRefToLLVM
  MLIRParser
  MLIRReconcileUnrealizedCasts
  MLIRSCFToControlFlow
  MLIRTransforms)
if(NOT LLVM_LINK_LLVM_DYLIB)
  llvm_map_components_to_libnames(llvm_libraries native passes)
  target_link_libraries(linalgc PRIVATE ${llvm_libraries})
endif()
