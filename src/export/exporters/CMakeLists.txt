# Objects, not an archive: nothing refers to a format's file, which registers itself.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(passtrace_exporters OBJECT ${sources})
target_link_libraries(passtrace_exporters PUBLIC passtrace_queries)
passtrace_link_into_command(passtrace_exporters $<TARGET_OBJECTS:passtrace_exporters>)
