file(GLOB sources CONFIGURE_DEPENDS *.cpp)

foreach(major IN LISTS PASSTRACE_LLVM_MAJORS)
  set(library passtrace_gpu_instrument_${major})
  add_library(${library} STATIC ${sources})
  target_link_libraries(${library} PUBLIC passtrace_gpu_markers passtrace_llvm_${major}_headers)
  target_precompile_headers(${library} PRIVATE precompiled.h)

  set(plugin passtrace-gpu-${major})
  add_library(${plugin} MODULE plugin/plugin.cpp)
  target_link_libraries(${plugin} PRIVATE ${library})
  target_compile_definitions(${plugin} PRIVATE PASSTRACE_VERSION="${PROJECT_VERSION}")
  target_link_options(${plugin} PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
  list(APPEND plugins ${plugin})
endforeach()

add_library(passtrace-gpu MODULE plugin/loader.cpp)
target_link_libraries(passtrace-gpu PRIVATE ${CMAKE_DL_LIBS})
if(plugins)
  add_dependencies(passtrace-gpu ${plugins})
endif()
set_target_properties(passtrace-gpu ${plugins} PROPERTIES PREFIX "")
passtrace_install(passtrace-gpu ${plugins})

# `gpu instrument` puts this folder on the include path, in the build tree as in an installed one.
set(header "${PROJECT_SOURCE_DIR}/include/passtrace/gpu_markers.h")
configure_file("${header}" "${PROJECT_BINARY_DIR}/include/passtrace/gpu_markers.h" COPYONLY)
install(FILES "${header}" DESTINATION include/passtrace)
