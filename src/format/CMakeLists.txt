pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

passtrace_library(passtrace_format passtrace_support PkgConfig::ZSTD)
passtrace_link_into_command(passtrace_format)

# Compilers load it, and should get only the parts that the recorder uses.
set_target_properties(passtrace_format PROPERTIES UNITY_BUILD OFF)
