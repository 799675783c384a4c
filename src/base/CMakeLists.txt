waitscope_library(base SOURCES file.cpp text.cpp LINKS fmt::fmt)
