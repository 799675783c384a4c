waitscope_library(filter SOURCES filter.cpp score_p.cpp vampir_trace.cpp LINKS waitscope_base)
set_target_properties(waitscope_filter PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(NOT WAITSCOPE_SANITIZE)
  # The recorder loads this into programs that may have an older C++ library, so it brings its own.
  add_library(waitscope_filter_module MODULE module.cpp own_fmt.cpp)
  # GCC 12 sees overflows in fmt 9 that are not there.
  set_source_files_properties(own_fmt.cpp PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(waitscope_filter_module PRIVATE waitscope_filter waitscope_symbols)
  target_link_options(waitscope_filter_module PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--exclude-libs,ALL LINKER:--as-needed)
  set_target_properties(waitscope_filter_module PROPERTIES
    OUTPUT_NAME waitscope-filter
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope")
endif()
