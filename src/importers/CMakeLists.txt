find_package(ZLIB REQUIRED)

passtrace_library(passtrace_importers passtrace_format ZLIB::ZLIB)
# Nothing refers to a format's file: it registers itself.
passtrace_link_into_command("$<LINK_LIBRARY:WHOLE_ARCHIVE,passtrace_importers>")
