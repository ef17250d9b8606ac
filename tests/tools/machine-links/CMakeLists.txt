add_executable(check-machine-links check.cpp)
target_link_libraries(check-machine-links PRIVATE passtrace_assembly)
