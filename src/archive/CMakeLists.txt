waitscope_library(archive
  SOURCES call_trees.cpp clocks.cpp communicators.cpp finish.cpp journal.cpp live_file.cpp
          losses.cpp ranks.cpp recording_folder.cpp summary_events.cpp teams.cpp unify.cpp
  LINKS waitscope_otf2 waitscope_symbols)
