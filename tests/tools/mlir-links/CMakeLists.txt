add_executable(mlir-links main.cpp)
target_link_libraries(mlir-links PRIVATE passtrace_lineage)
