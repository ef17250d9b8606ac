# What is installed beside the programs, and the Debian package that `cpack` makes of it all.

set(generated "${PROJECT_BINARY_DIR}/to-install")
file(MAKE_DIRECTORY "${generated}")
add_custom_command(OUTPUT "${generated}/passtrace.1" "${generated}/passtrace"
                   COMMAND passtrace manual > "${generated}/passtrace.1"
                   COMMAND passtrace completion bash > "${generated}/passtrace"
                   DEPENDS passtrace)
add_custom_target(passtrace_manual ALL DEPENDS "${generated}/passtrace.1")
add_dependencies(product passtrace_manual)

install(FILES "${generated}/passtrace.1" DESTINATION share/man/man1)
install(FILES "${generated}/passtrace" DESTINATION share/bash-completion/completions)
install(FILES README.md DESTINATION share/doc/passtrace)
install(DIRECTORY docs DESTINATION share/doc/passtrace)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "passtrace maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
# The probes take LLVM's symbols from their host, so no compiler is required.
if(PASSTRACE_LLVM_NEWEST)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${PASSTRACE_LLVM_NEWEST}")
  # `gpu run` links LLVM. dpkg-shlibdeps finds it through the -dev package's link, and passes it over.
  if(PASSTRACE_LLVM_${PASSTRACE_LLVM_NEWEST}_LIBDIR STREQUAL "/usr/lib/llvm-${PASSTRACE_LLVM_NEWEST}/lib")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm${PASSTRACE_LLVM_NEWEST}")
  endif()
endif()
include(CPack)
