find_library(IBERTY_LIBRARY iberty REQUIRED)

passtrace_library(passtrace_support fmt::fmt Threads::Threads "${IBERTY_LIBRARY}")
target_compile_definitions(passtrace_support PRIVATE
                           PASSTRACE_LIBRARY_SUBDIR="${PASSTRACE_LIBRARY_SUBDIR}")
passtrace_link_into_command(passtrace_support)

# Compilers load it, and should get only the parts that the recorder uses.
set_target_properties(passtrace_support PROPERTIES UNITY_BUILD OFF)
