# Settings and helpers that all of the project's targets share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Most of the time of a compile, and of clang-tidy, goes on headers, so a target's files are compiled
# several at a time. Their private names must then differ, but for `registration`.
if(PROJECT_IS_TOP_LEVEL)
  option(CMAKE_UNITY_BUILD "Compile each target's files in batches" ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_UNITY_BUILD_UNIQUE_ID registration)

# The build tree has the layout of an installed one, so the command finds its libraries in both.
set(PASSTRACE_LIBRARY_SUBDIR lib/passtrace)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${PASSTRACE_LIBRARY_SUBDIR}")
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../${PASSTRACE_LIBRARY_SUBDIR}")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${PASSTRACE_WERROR}>:-Werror>)
# clang reports the deprecated calls that libstdc++ 12 makes inside std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
include_directories("${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)

include(StandardHeaders)

# Adds every folder directly below the given ones that has a CMakeLists.txt.
function(passtrace_add_parts)
  foreach(parent IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory("${folder}")
    endforeach()
  endforeach()
endfunction()

# A static library of all C++ files in the current folder, linked to the remaining arguments.
function(passtrace_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL passtrace_reuse_headers ${name} passtrace_standard_headers)")
endfunction()

# Links libraries into the `passtrace` command, for the files in src/cli/commands to use.
add_library(passtrace_command_parts INTERFACE)
function(passtrace_link_into_command)
  target_link_libraries(passtrace_command_parts INTERFACE ${ARGN})
endfunction()

# The target `product` is all that gets installed, without the tests and examples.
add_custom_target(product)
function(passtrace_install)
  add_dependencies(product ${ARGN})
  install(TARGETS ${ARGN} RUNTIME DESTINATION bin LIBRARY DESTINATION ${PASSTRACE_LIBRARY_SUBDIR})
endfunction()
