waitscope_library(doctor SOURCES devices.cpp machine.cpp probe.cpp runtimes.cpp LINKS waitscope_launch)
