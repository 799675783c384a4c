waitscope_library(base SOURCES cleanup.cpp error.cpp file.cpp folder_lock.cpp host.cpp memory.cpp temporary.cpp text.cpp LINKS fmt::fmt)
set_target_properties(waitscope_base PROPERTIES POSITION_INDEPENDENT_CODE ON)
