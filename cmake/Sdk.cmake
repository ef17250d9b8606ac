# Makes the SDK available from the build tree, from an installation and to an enclosing project.

include(CMakePackageConfigHelpers)

set(archives passtrace_format passtrace_support)
set(passtrace_prebuilt_for)
foreach(major IN LISTS PASSTRACE_LLVM_MAJORS)
  execute_process(COMMAND "${PASSTRACE_LLVM_${major}_BINDIR}/llvm-config" --version
                  OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
  foreach(host llvm mlir)
    if(TARGET passtrace_${host}_probe_${major})
      list(APPEND archives passtrace_${host}_probe_${major})
      list(APPEND passtrace_prebuilt_for "${host}-${version}-${PASSTRACE_LLVM_${major}_INCLUDEDIR}")
    endif()
  endforeach()
endforeach()
set_target_properties(${archives} PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sdk")

set(package_dir lib/cmake/passtrace)
set(config_include_dir "${PROJECT_SOURCE_DIR}/include")
set(config_source_dir "${PROJECT_SOURCE_DIR}/src")
configure_file(cmake/passtraceConfig.cmake.in ${package_dir}/passtraceConfig.cmake @ONLY)
configure_file(cmake/SdkTargets.cmake ${package_dir}/SdkTargets.cmake COPYONLY)
write_basic_package_version_file(${package_dir}/passtraceConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)

set(config_include_dir "\${passtrace_prefix}/include")
set(config_source_dir "\${passtrace_prefix}/share/passtrace/src")
configure_file(cmake/passtraceConfig.cmake.in to-install/passtraceConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/to-install/passtraceConfig.cmake" cmake/SdkTargets.cmake
              "${PROJECT_BINARY_DIR}/${package_dir}/passtraceConfigVersion.cmake"
        DESTINATION ${package_dir})
install(TARGETS ${archives} ARCHIVE DESTINATION ${PASSTRACE_LIBRARY_SUBDIR}/sdk)
install(DIRECTORY include/passtrace DESTINATION include)
install(DIRECTORY src/format src/support DESTINATION share/passtrace/src FILES_MATCHING PATTERN *.h)
install(DIRECTORY src/capture/recorder DESTINATION share/passtrace/src/capture
        FILES_MATCHING PATTERN *.h)
install(DIRECTORY src/capture/sdk DESTINATION share/passtrace/src/capture)
install(DIRECTORY src/capture/probes/llvm src/capture/probes/mlir
        DESTINATION share/passtrace/src/capture/probes PATTERN CMakeLists.txt EXCLUDE)
install(FILES src/capture/probes/ir_limits.h src/capture/probes/emitted_object.h
              src/capture/probes/emitted_object.cpp DESTINATION share/passtrace/src/capture/probes)

if(NOT PROJECT_IS_TOP_LEVEL)
  set(passtrace_include_dir "${PROJECT_SOURCE_DIR}/include")
  set(passtrace_source_dir "${PROJECT_SOURCE_DIR}/src")
  set(passtrace_library_dir "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
  include(SdkTargets)
  add_dependencies(passtrace::passtrace passtrace_recorder)
elseif(TARGET passtrace_mlir_probe_${PASSTRACE_LLVM_NEWEST})
  # Compilers build these files. This target only tells the linter how.
  add_library(passtrace_sdk_sources OBJECT EXCLUDE_FROM_ALL src/capture/sdk/llvm.cpp src/capture/sdk/mlir.cpp
              examples/compiler/main.cpp)
  target_link_libraries(passtrace_sdk_sources PRIVATE passtrace_llvm_${PASSTRACE_LLVM_NEWEST}_headers)
  target_compile_definitions(passtrace_sdk_sources PRIVATE PASSTRACE_WRAP_PATTERNS)
endif()
