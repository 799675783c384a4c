add_compile_options(-g)

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE mpi::OPEN_MPI m)

if(OPENCL_INCLUDE_DIR AND OPENCL_LIBRARY)
  add_executable(offload offload.c)
  target_include_directories(offload SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
  target_link_libraries(offload PRIVATE mpi::OPEN_MPI "${OPENCL_LIBRARY}")
endif()
