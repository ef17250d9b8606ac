# `passtrace view`. The page in viewer/ is built with Node and embedded, so running it needs none.
option(PASSTRACE_VIEWER "Build the viewer, where npm and cpp-httplib are installed" ON)
find_program(PASSTRACE_NPM npm)
pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET cpp-httplib)
execute_process(COMMAND node -p process.versions.node OUTPUT_VARIABLE node_version
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT (PASSTRACE_VIEWER AND PASSTRACE_NPM AND HTTPLIB_FOUND) OR "${node_version}" VERSION_LESS 18.18)
  message(STATUS "passtrace: skipping the viewer, which needs Node 18.18, npm and cpp-httplib")
  return()
endif()

set(viewer "${PROJECT_SOURCE_DIR}/viewer")
set(installed "${viewer}/node_modules/.package-lock.json")
set(page "${CMAKE_CURRENT_BINARY_DIR}/page/viewer.html")
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS "${viewer}/src/*")

add_custom_command(OUTPUT "${installed}"
                   COMMAND "${PASSTRACE_NPM}" ci --include=dev --loglevel=error
                   DEPENDS "${viewer}/package-lock.json"
                   WORKING_DIRECTORY "${viewer}"
                   COMMENT "Installing the viewer's npm packages (-DPASSTRACE_VIEWER=OFF skips it)" VERBATIM)
add_custom_command(OUTPUT "${page}"
                   COMMAND "${PASSTRACE_NPM}" run --silent build --
                           --outDir "${CMAKE_CURRENT_BINARY_DIR}/page" --emptyOutDir
                   DEPENDS "${installed}" ${viewer_sources} "${viewer}/vite.config.ts"
                   WORKING_DIRECTORY "${viewer}"
                   COMMENT "Building the viewer's page" VERBATIM)

passtrace_library(passtrace_view passtrace_queries passtrace_advice passtrace_lineage passtrace_cause
                  passtrace_decisions passtrace_gpu_report passtrace_origins passtrace_check)
target_link_libraries(passtrace_view PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(passtrace_view INTERFACE PASSTRACE_HAS_VIEWER)
set_source_files_properties(page.cpp PROPERTIES OBJECT_DEPENDS "${page}"
                            COMPILE_DEFINITIONS PASSTRACE_VIEWER_PAGE="${page}")
passtrace_link_into_command(passtrace_view)

add_library(passtrace-http MODULE http/http_server.cpp)
target_link_libraries(passtrace-http PRIVATE passtrace_support PkgConfig::HTTPLIB)
passtrace_install(passtrace-http)
