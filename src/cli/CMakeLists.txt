find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(passtrace ${sources})
target_link_libraries(passtrace PRIVATE passtrace_command_parts CLI11::CLI11)
target_precompile_headers(passtrace PRIVATE "${PASSTRACE_STANDARD_HEADERS}")
# Parsing runs once, and optimising CLI11 is slow.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS PASSTRACE_VERSION="${PROJECT_VERSION}")
passtrace_install(passtrace)
