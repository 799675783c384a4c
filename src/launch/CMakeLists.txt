waitscope_library(launch
  SOURCES child.cpp command.cpp companion.cpp environment.cpp installation.cpp job.cpp mpi_library.cpp
          output_claim.cpp reach.cpp record.cpp signal_witness.cpp time_limit.cpp
  LINKS waitscope_archive waitscope_exchange waitscope_filter ${CMAKE_DL_LIBS})

set(HAS_OMPT false)
if(OMPT_HEADER)
  set(HAS_OMPT true)
endif()
set(HAS_OPENCL false)
if(OPENCL_INCLUDE_DIR)
  set(HAS_OPENCL true)
endif()
configure_file(features.h.in generated/launch/features.h @ONLY)
target_include_directories(waitscope_launch PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
