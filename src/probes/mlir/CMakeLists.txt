# Debian's MLIR majors cannot be installed together, but those from other sources can.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(internals.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control
                                                     SKIP_PRECOMPILE_HEADERS ON)
set(majors)
foreach(major IN LISTS PASSTRACE_LLVM_MAJORS)
  if(major LESS 22 OR NOT EXISTS "${PASSTRACE_LLVM_${major}_INCLUDEDIR}/mlir/Pass/Pass.h")
    continue()
  endif()
  list(APPEND majors ${major})
  set(probe passtrace-mlir-${major})
  add_library(${probe} MODULE ${sources} plugin/plugin.cpp)
  target_link_libraries(${probe} PRIVATE passtrace_recorder passtrace_llvm_${major}_headers)
  target_compile_definitions(${probe} PRIVATE PASSTRACE_VERSION="${PROJECT_VERSION}")
  target_precompile_headers(${probe} PRIVATE <mlir/IR/OpImplementation.h> <mlir/IR/PatternMatch.h>
                            <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h>)
  # Threads keep state whose destructors are in here.
  target_link_options(${probe} PRIVATE "LINKER:-z,nodelete")
  add_dependencies(passtrace_launch ${probe})
  passtrace_install(${probe})
endforeach()

if(majors)
  message(STATUS "passtrace: building probes for MLIR majors: ${majors}")
else()
  message(STATUS "passtrace: skipping the MLIR probe, as MLIR 22's headers are not installed")
endif()
