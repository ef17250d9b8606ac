add_executable(awkward-recording main.cpp)
target_link_libraries(awkward-recording PRIVATE passtrace_format)
