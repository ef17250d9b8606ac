add_executable(lineage-oracle main.cpp)
target_link_libraries(lineage-oracle PRIVATE passtrace_lineage)
