waitscope_library(launch
  SOURCES child.cpp command.cpp environment.cpp output_claim.cpp record.cpp signal_witness.cpp
  LINKS waitscope_archive)
