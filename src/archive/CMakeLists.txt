waitscope_library(archive
  SOURCES call_trees.cpp children.cpp clocks.cpp communicators.cpp device_clock.cpp device_log.cpp finish.cpp
          journal.cpp live_file.cpp losses.cpp process_definitions.cpp ranks.cpp
          recording_folder.cpp summary_events.cpp teams.cpp unify.cpp
  LINKS waitscope_otf2 waitscope_symbols)
