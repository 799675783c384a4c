waitscope_library(symbols SOURCES demangle.cpp module_symbols.cpp LINKS PkgConfig::LIBDW)
set_target_properties(waitscope_symbols PROPERTIES POSITION_INDEPENDENT_CODE ON)
