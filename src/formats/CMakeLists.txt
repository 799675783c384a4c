waitscope_library(formats
  SOURCES
    ctf/communicators.cpp ctf/ctf.cpp ctf/definitions.cpp ctf/records.cpp
    cube/anchor_reader.cpp cube/anchor_writer.cpp cube/derived.cpp cube/read.cpp cube/tar.cpp
    cube/values.cpp cube/write.cpp
    import/alignment.cpp import/capture.cpp import/capture_writer.cpp import/gloo.cpp import/import.cpp
    import/database.cpp import/groups.cpp import/json_stream.cpp import/known_formats.cpp
    import/mpi_records.cpp import/mpi_writer.cpp import/own_devices.cpp import/unexplained_waits.cpp
    kineto/chrome_trace.cpp kineto/event_fields.cpp
    kineto/trace_events.cpp kineto/tracks.cpp
    nsight/devices.cpp nsight/export.cpp nsight/host_calls.cpp nsight/mpi_calls.cpp
    nsight/mpi_communicators.cpp nsight/nsight.cpp
    otf1/catalog.cpp otf1/definitions.cpp otf1/mpi_events.cpp otf1/otf1.cpp otf1/record_file.cpp
    otf1/requests.cpp otf1/stream_events.cpp otf1/teams.cpp otf1/thread_events.cpp
    perfetto/packet_file.cpp perfetto/perfetto.cpp perfetto/sequence.cpp perfetto/tracks.cpp
    replay/arrows.cpp replay/call_walker.cpp replay/scene.cpp
    rocpd/rocpd.cpp rocprofv3/rocprofv3.cpp
  LINKS waitscope_analysis)
target_link_libraries(waitscope_formats PRIVATE
  simdjson::simdjson SQLite::SQLite3 ZLIB::ZLIB pugixml::pugixml PkgConfig::LIBDEFLATE)
target_include_directories(waitscope_formats SYSTEM PUBLIC "${PROTOZERO_INCLUDE_DIR}")
