waitscope_library(trace SOURCES definitions.cpp problems.cpp LINKS waitscope_base)
