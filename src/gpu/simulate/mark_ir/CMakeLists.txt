if(NOT PASSTRACE_LLVM_NEWEST)
  return()
endif()

# `gpu instrument` reaches Triton through a Python module, which runs this program on each kernel.
add_executable(passtrace-gpu-mark main.cpp graft.cpp)
target_link_libraries(passtrace-gpu-mark PRIVATE passtrace_gpu_translate)
target_compile_options(passtrace-gpu-mark PRIVATE -O1)
set_target_properties(passtrace-gpu-mark PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
                      INSTALL_RPATH "${PASSTRACE_LLVM_${PASSTRACE_LLVM_NEWEST}_LIBDIR}")
install(TARGETS passtrace-gpu-mark RUNTIME DESTINATION ${PASSTRACE_LIBRARY_SUBDIR})
add_dependencies(product passtrace-gpu-mark)

configure_file(sitecustomize.py "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/triton/sitecustomize.py" COPYONLY)
install(FILES sitecustomize.py DESTINATION ${PASSTRACE_LIBRARY_SUBDIR}/triton)
