waitscope_library(otf2
  SOURCES anchor.cpp archive_reader.cpp archive_writer.cpp archive_writer_details.cpp
          awaits.cpp chunk_file.cpp conventions.cpp device_writer.cpp library.cpp
          placing.cpp raw_definitions.cpp resolve.cpp resolve_details.cpp system_tree.cpp
  LINKS waitscope_trace waitscope_codec)
target_link_libraries(waitscope_otf2 PRIVATE OTF2::OTF2)
