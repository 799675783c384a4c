waitscope_library(formats
  SOURCES
    import/alignment.cpp import/capture.cpp import/capture_writer.cpp import/import.cpp
    kineto/chrome_trace.cpp kineto/event_fields.cpp kineto/json_stream.cpp
    kineto/trace_events.cpp kineto/tracks.cpp
    rocpd/database.cpp rocpd/rocpd.cpp
  LINKS waitscope_analysis)
target_link_libraries(waitscope_formats PRIVATE simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB)
