passtrace_library(passtrace_launch passtrace_model)
passtrace_link_into_command(passtrace_launch)

# Every program of a build loads this one, so it needs no other library, not even libc.
file(GLOB audit_sources CONFIGURE_DEPENDS audit/*.cpp)
add_library(passtrace-audit MODULE ${audit_sources})
target_compile_options(passtrace-audit PRIVATE -O2 -fno-builtin -fno-exceptions -fno-stack-protector
                       -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(passtrace-audit PRIVATE -nostdlib -fno-sanitize=all "LINKER:-z,defs")

file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.cpp)
add_library(passtrace-preload MODULE ${preload_sources})
target_link_libraries(passtrace-preload PRIVATE passtrace_recorder ${CMAKE_DL_LIBS})

add_dependencies(passtrace_launch passtrace-audit passtrace-preload)
passtrace_install(passtrace-audit passtrace-preload)
