# Finds the LLVM installations to build probes for.
#
# LLVM's own CMake package can be loaded only once in a build, so each installation is described by
# its llvm-config. This sets PASSTRACE_LLVM_MAJORS (ascending), PASSTRACE_LLVM_NEWEST, and for each
# major N:
#   PASSTRACE_LLVM_<N>_BINDIR, _LIBDIR, _INCLUDEDIR
#   passtrace_llvm_<N>_headers   what a plugin needs: it takes LLVM's symbols from its host
#   passtrace_llvm_<N>_library   the same, linked to libLLVM, for a program of its own

set(LLVM_DIR "" CACHE PATH "An LLVM's lib/cmake/llvm folder: build for that LLVM alone")
set(PASSTRACE_LLVM_WANTED "19;20;21;22" CACHE STRING "LLVM majors to build for, where installed")

set(llvm_configs)
if(LLVM_DIR)
  file(REAL_PATH "${LLVM_DIR}" llvm_cmake_dir)
  find_program(llvm_config llvm-config PATHS "${llvm_cmake_dir}/../../../bin"
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
  list(APPEND llvm_configs "${llvm_config}")
else()
  foreach(major IN LISTS PASSTRACE_LLVM_WANTED)
    find_program(llvm_config_${major} llvm-config-${major} NO_CACHE)
    if(llvm_config_${major})
      list(APPEND llvm_configs "${llvm_config_${major}}")
    endif()
  endforeach()
endif()

set(PASSTRACE_LLVM_MAJORS)
foreach(config IN LISTS llvm_configs)
  execute_process(COMMAND "${config}" --version --bindir --libdir --includedir
                  OUTPUT_VARIABLE answers COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" answers "${answers}")
  list(POP_FRONT answers version bindir libdir includedir)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  if(NOT EXISTS "${includedir}/llvm/IR/Module.h")
    continue()
  endif()
  list(APPEND PASSTRACE_LLVM_MAJORS ${major})
  set(PASSTRACE_LLVM_NEWEST ${major})
  set(PASSTRACE_LLVM_${major}_BINDIR "${bindir}")
  set(PASSTRACE_LLVM_${major}_LIBDIR "${libdir}")
  set(PASSTRACE_LLVM_${major}_INCLUDEDIR "${includedir}")

  add_library(passtrace_llvm_${major}_headers INTERFACE)
  target_include_directories(passtrace_llvm_${major}_headers SYSTEM INTERFACE "${includedir}")
  # Some hosts, rustc among them, are built without RTTI and export no type information.
  target_compile_options(passtrace_llvm_${major}_headers INTERFACE -fno-rtti)

  add_library(passtrace_llvm_${major}_library INTERFACE)
  target_link_libraries(passtrace_llvm_${major}_library INTERFACE
                        passtrace_llvm_${major}_headers "${libdir}/libLLVM-${major}.so")
endforeach()
message(STATUS "passtrace: building probes for LLVM majors: ${PASSTRACE_LLVM_MAJORS}")
