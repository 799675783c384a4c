waitscope_library(profile SOURCES algebra.cpp alignment.cpp cells.cpp profile.cpp LINKS waitscope_trace)
