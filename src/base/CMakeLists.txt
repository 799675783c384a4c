waitscope_library(base SOURCES file.cpp temporary.cpp text.cpp LINKS fmt::fmt)
set_target_properties(waitscope_base PROPERTIES POSITION_INDEPENDENT_CODE ON)
