waitscope_library(profile SOURCES profile.cpp LINKS waitscope_trace)
