file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/plugin\\.cpp$")
# The macros of <elf.h> clash with LLVM's names.
set_source_files_properties(loaded_files.cpp ../emitted_object.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

foreach(major IN LISTS PASSTRACE_LLVM_MAJORS)
  set(probe passtrace_llvm_probe_${major})
  set(plugin passtrace-llvm-${major})

  set(own_sources ${sources})
  if(major GREATER_EQUAL 22)
    file(GLOB backend_sources CONFIGURE_DEPENDS backend/*.cpp)
    list(APPEND own_sources ${backend_sources} ../emitted_object.cpp)
  endif()
  add_library(${probe} STATIC ${own_sources})
  target_link_libraries(${probe} PUBLIC passtrace_recorder passtrace_llvm_${major}_headers)
  target_precompile_headers(${probe} PRIVATE precompiled.h)
  # As one unit it inlines across files as LTO would, with any compiler and in less time.
  set_target_properties(${probe} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${probe} PRIVATE -fno-plt -fno-semantic-interposition)

  add_library(${plugin} MODULE plugin.cpp)
  target_link_libraries(${plugin} PRIVATE ${probe})
  target_link_options(${plugin} PRIVATE "LINKER:-Bsymbolic-functions,-z,nodelete")
  # llvm::Any tells types apart by the addresses of template members, which must be the host's.
  set_target_properties(${probe} ${plugin} PROPERTIES CXX_VISIBILITY_PRESET default)
  passtrace_install(${plugin})
endforeach()
