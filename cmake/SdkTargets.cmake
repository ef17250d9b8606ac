# Defines the SDK's targets in a compiler's own build, for `find_package` and FetchContent alike:
#   passtrace::passtrace   the C API
#   passtrace::llvm        if LLVM_INCLUDE_DIRS is set, as by find_package(LLVM)
#   passtrace::mlir        if MLIR_INCLUDE_DIRS is set too
# The includer sets passtrace_include_dir, passtrace_source_dir, passtrace_library_dir, and
# passtrace_prebuilt_for: the header folders of the LLVMs whose probes are already built.

option(PASSTRACE_ENABLED "Let passtrace record this compiler" ON)
option(PASSTRACE_COMPILE_PROBES "Compile passtrace's probes even where built ones fit" OFF)
option(PASSTRACE_MLIR_PATTERNS "Wrap two of MLIR's functions, to record rewrite patterns" ON)

if(NOT PASSTRACE_ENABLED)
  foreach(name passtrace llvm mlir)
    if(NOT TARGET passtrace::${name})
      add_library(passtrace::${name} INTERFACE IMPORTED GLOBAL)
      target_include_directories(passtrace::${name} INTERFACE "${passtrace_include_dir}")
      target_compile_definitions(passtrace::${name} INTERFACE PASSTRACE_DISABLED)
    endif()
  endforeach()
  return()
endif()

if(NOT TARGET passtrace::passtrace)
  add_library(passtrace::passtrace SHARED IMPORTED GLOBAL)
  set_target_properties(passtrace::passtrace PROPERTIES IMPORTED_SONAME libpasstrace.so
                        IMPORTED_LOCATION "${passtrace_library_dir}/libpasstrace.so")
  target_include_directories(passtrace::passtrace INTERFACE "${passtrace_include_dir}")
endif()

# A probe reads its host's data structures, so it is compiled against that host's own headers.
function(passtrace_define_probe host)
  set(target passtrace_sdk_${host})
  add_library(${target} STATIC EXCLUDE_FROM_ALL "${passtrace_source_dir}/capture/sdk/${host}.cpp")
  add_library(passtrace::${host} ALIAS ${target})
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE "${passtrace_source_dir}")
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -fexceptions -fno-rtti -w)

  set(archives "${passtrace_library_dir}/sdk")
  set(folder "${passtrace_source_dir}/capture/probes/${host}")
  set(prebuilt "${archives}/libpasstrace_${host}_probe_${LLVM_VERSION_MAJOR}.a")
  if(NOT PASSTRACE_COMPILE_PROBES AND
     "${host}-${LLVM_PACKAGE_VERSION}-${LLVM_INCLUDE_DIRS}" IN_LIST passtrace_prebuilt_for)
    target_link_libraries(${target} PRIVATE "${prebuilt}")
  else()
    file(GLOB sources "${folder}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/plugin\\.cpp$")
    if(host STREQUAL llvm AND LLVM_VERSION_MAJOR GREATER_EQUAL 22)
      file(GLOB backend_sources "${folder}/backend/*.cpp" "${folder}/../emitted_object.cpp")
    endif()
    target_sources(${target} PRIVATE ${sources} ${backend_sources})
    target_precompile_headers(${target} PRIVATE "${folder}/precompiled.h")
    set_source_files_properties("${folder}/internals.cpp" PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                                COMPILE_OPTIONS -fno-access-control)
  endif()

  foreach(name zstd fmt iberty)
    find_library(PASSTRACE_${name}_LIBRARY ${name} REQUIRED)
    list(APPEND system_libraries "${PASSTRACE_${name}_LIBRARY}")
  endforeach()
  target_link_libraries(${target} PUBLIC passtrace::passtrace PRIVATE
                        "${archives}/libpasstrace_format.a" "${archives}/libpasstrace_support.a"
                        ${system_libraries} ${CMAKE_DL_LIBS})
endfunction()

if(LLVM_INCLUDE_DIRS AND NOT TARGET passtrace::llvm)
  passtrace_define_probe(llvm)
  # llvm::Any tells types apart by the addresses of template members, which must be the host's.
  set_target_properties(passtrace_sdk_llvm PROPERTIES CXX_VISIBILITY_PRESET default)
  if(LLVM_LINK_LLVM_DYLIB)
    target_link_libraries(passtrace_sdk_llvm PRIVATE LLVM)
  else()
    target_link_libraries(passtrace_sdk_llvm PRIVATE LLVMCodeGen LLVMPasses)
  endif()
endif()

if(MLIR_INCLUDE_DIRS AND NOT TARGET passtrace::mlir)
  passtrace_define_probe(mlir)
  if(MLIR_LINK_MLIR_DYLIB)
    target_link_libraries(passtrace_sdk_mlir PRIVATE MLIR)
  else()
    target_link_libraries(passtrace_sdk_mlir PRIVATE MLIRTransformUtils MLIRRewrite MLIRPass)
  endif()
  if(PASSTRACE_MLIR_PATTERNS)
    target_compile_definitions(passtrace_sdk_mlir PRIVATE PASSTRACE_WRAP_PATTERNS)
    foreach(symbol
        _ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_15PatternRewriterEN4llvm12function_refIFbRKNS_7PatternEEEENS6_IFvS9_EEENS6_IFNS5_13LogicalResultES9_EEE
        _ZN4mlir21applyPatternsGreedilyERNS_6RegionERKNS_23FrozenRewritePatternSetENS_19GreedyRewriteConfigEPb)
      target_link_options(passtrace_sdk_mlir INTERFACE
                          "LINKER:--wrap=${symbol},--undefined=__wrap_${symbol}")
    endforeach()
  endif()
endif()
