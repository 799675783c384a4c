waitscope_library(launch
  SOURCES child.cpp command.cpp environment.cpp output_claim.cpp reach.cpp record.cpp
          signal_witness.cpp time_limit.cpp
  LINKS waitscope_archive waitscope_filter)
if(CUPTI_FOUND)
  target_compile_definitions(waitscope_launch PRIVATE WAITSCOPE_HAS_CUDA)
endif()
