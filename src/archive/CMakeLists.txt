waitscope_library(archive
  SOURCES call_trees.cpp children.cpp clocks.cpp code_names.cpp communicators.cpp device_clock.cpp
          device_log.cpp device_streams.cpp event_files.cpp families.cpp finish.cpp journal.cpp
          late_names.cpp live_file.cpp losses.cpp parallel.cpp process_definitions.cpp python_names.cpp ranks.cpp recording_folder.cpp
          chunk.cpp last_events.cpp live_header.cpp signs_of_life.cpp snapshot.cpp thread_copy.cpp
          run_properties.cpp summary_events.cpp teams.cpp translations.cpp unify.cpp
  LINKS waitscope_otf2 waitscope_symbols TBB::tbb)
