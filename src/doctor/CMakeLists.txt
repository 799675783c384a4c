waitscope_library(doctor SOURCES devices.cpp machine.cpp probe.cpp python.cpp runtimes.cpp LINKS waitscope_launch)
