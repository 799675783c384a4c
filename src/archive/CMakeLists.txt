waitscope_library(archive
  SOURCES clocks.cpp communicators.cpp finish.cpp journal.cpp live_file.cpp ranks.cpp
          recording_folder.cpp unify.cpp
  LINKS waitscope_otf2)
