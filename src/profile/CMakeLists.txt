waitscope_library(profile
  SOURCES algebra.cpp alignment.cpp cells.cpp path_union.cpp profile.cpp
  LINKS waitscope_trace)
