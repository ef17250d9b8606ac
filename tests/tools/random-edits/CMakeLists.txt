add_library(random-edits MODULE random_edits.cpp)
target_link_libraries(random-edits PRIVATE passtrace_llvm_${PASSTRACE_LLVM_NEWEST}_headers)
set_target_properties(random-edits PROPERTIES CXX_VISIBILITY_PRESET default)
