find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(passtrace ${sources})
target_link_libraries(passtrace PRIVATE passtrace_command_parts CLI11::CLI11)
target_precompile_headers(passtrace PRIVATE "${PASSTRACE_STANDARD_HEADERS}")
# Optimising CLI11 is slow. -O0 will not do: the linker may pick this file's copies of the standard
# library's functions for the whole program.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS PASSTRACE_VERSION="${PROJECT_VERSION}")
passtrace_install(passtrace)
