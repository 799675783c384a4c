waitscope_library(otf2
  SOURCES anchor.cpp archive_reader.cpp archive_writer.cpp archive_writer_details.cpp
          chunk_file.cpp library.cpp raw_definitions.cpp resolve.cpp resolve_details.cpp
  LINKS waitscope_trace waitscope_codec)
target_link_libraries(waitscope_otf2 PRIVATE OTF2::OTF2)
