# It patches machine code, so it is built only where it has a decoder for that code.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(STATUS "passtrace: skipping the portable probe, which is for x86-64")
  return()
endif()

find_library(ZYDIS_LIBRARY Zydis REQUIRED)
pkg_check_modules(portable_libelf REQUIRED IMPORTED_TARGET libelf)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_library(passtrace-portable MODULE ${sources} ../emitted_object.cpp ../../launch/audit/loaded_file.cpp)
set_source_files_properties(../emitted_object.cpp ../../launch/audit/loaded_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(passtrace-portable PRIVATE passtrace_recorder passtrace_ir PkgConfig::portable_libelf
                      "${ZYDIS_LIBRARY}" ${CMAKE_DL_LIBS})
target_precompile_headers(passtrace-portable PRIVATE "${PASSTRACE_STANDARD_HEADERS}")
# The host's code jumps into it for as long as the process lives.
target_link_options(passtrace-portable PRIVATE "LINKER:-z,nodelete,-z,defs,-Bsymbolic")
add_dependencies(passtrace_launch passtrace-portable)
passtrace_install(passtrace-portable)
