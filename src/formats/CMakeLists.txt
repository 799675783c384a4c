waitscope_library(formats
  SOURCES
    ctf/communicators.cpp ctf/ctf.cpp ctf/definitions.cpp ctf/records.cpp
    cube/anchor_reader.cpp cube/anchor_writer.cpp cube/derived.cpp cube/read.cpp cube/tar.cpp
    cube/values.cpp cube/write.cpp
    import/alignment.cpp import/capture.cpp import/capture_writer.cpp import/gloo.cpp import/import.cpp
    import/own_devices.cpp
    kineto/chrome_trace.cpp kineto/event_fields.cpp kineto/json_stream.cpp
    kineto/trace_events.cpp kineto/tracks.cpp
    perfetto/packet_file.cpp perfetto/perfetto.cpp perfetto/sequence.cpp perfetto/tracks.cpp
    replay/arrows.cpp replay/call_walker.cpp replay/scene.cpp
    rocpd/database.cpp rocpd/rocpd.cpp
  LINKS waitscope_analysis)
target_link_libraries(waitscope_formats PRIVATE
  simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB pugixml::pugixml PkgConfig::LIBDEFLATE)
target_include_directories(waitscope_formats SYSTEM PUBLIC "${PROTOZERO_INCLUDE_DIR}")
