waitscope_library(filter SOURCES filter.cpp score_p.cpp vampir_trace.cpp LINKS waitscope_base)
set_target_properties(waitscope_filter PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(NOT WAITSCOPE_SANITIZE)
  # The recorder loads this into programs that may have an older C++ library, so it brings its own.
  add_library(waitscope_filter_module MODULE module.cpp)
  target_link_libraries(waitscope_filter_module PRIVATE waitscope_filter waitscope_symbols)
  target_link_options(waitscope_filter_module PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
  set_target_properties(waitscope_filter_module PROPERTIES
    OUTPUT_NAME waitscope-filter
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope")
endif()
