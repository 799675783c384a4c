waitscope_library(exchange SOURCES in_process.cpp LINKS Threads::Threads)
