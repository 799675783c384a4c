waitscope_library(launch
  SOURCES child.cpp command.cpp environment.cpp output_claim.cpp record.cpp
  LINKS waitscope_archive)
