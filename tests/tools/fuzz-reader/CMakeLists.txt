option(PASSTRACE_FUZZ "Build fuzz-reader, with libFuzzer, ASan and UBSan (needs clang)" OFF)

if(PASSTRACE_FUZZ)
  # The reader is compiled again, since the libraries that compilers load must stay unsanitized.
  set(src "${PROJECT_SOURCE_DIR}/src")
  file(GLOB reader CONFIGURE_DEPENDS
       "${src}/support/*.cpp" "${src}/format/*.cpp" "${src}/model/*.cpp" "${src}/queries/*.cpp")
  add_executable(fuzz-reader fuzz_reader.cpp ${reader})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz-reader PRIVATE ${sanitizers} -gline-tables-only)
  target_compile_definitions(fuzz-reader PRIVATE _GLIBCXX_ASSERTIONS
                             PASSTRACE_LIBRARY_SUBDIR="${PASSTRACE_LIBRARY_SUBDIR}")
  target_link_options(fuzz-reader PRIVATE ${sanitizers})
else()
  # Compiled all the same, so that it keeps up with the code that it calls.
  add_library(fuzz-reader OBJECT fuzz_reader.cpp)
endif()
target_link_libraries(fuzz-reader PRIVATE passtrace_queries)
target_compile_definitions(fuzz-reader PRIVATE
                           PASSTRACE_SEED="${PROJECT_SOURCE_DIR}/tests/lit/queries/Inputs/version-1")
