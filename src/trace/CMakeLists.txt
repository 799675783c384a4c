waitscope_library(trace SOURCES definitions.cpp nameless.cpp placement.cpp problems.cpp LINKS waitscope_base)
