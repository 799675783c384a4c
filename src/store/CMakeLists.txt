waitscope_library(store SOURCES arenas.cpp spill_file.cpp store.cpp LINKS waitscope_base)
