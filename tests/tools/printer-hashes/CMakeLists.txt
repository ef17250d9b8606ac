# -print-after-all takes many minutes on a large file. These two compare hashes instead.
add_library(printer-hashes MODULE plugin.cpp)
target_link_libraries(printer-hashes PRIVATE passtrace_llvm_${PASSTRACE_LLVM_NEWEST}_headers
                      passtrace_format)
set_target_properties(printer-hashes PROPERTIES CXX_VISIBILITY_PRESET default)

add_executable(check-printer-hashes check.cpp text_hash.cpp)
target_link_libraries(check-printer-hashes PRIVATE passtrace_model)

target_sources(printer-hashes PRIVATE text_hash.cpp)
set_source_files_properties(text_hash.cpp PROPERTIES COMPILE_OPTIONS -O2)
