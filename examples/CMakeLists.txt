add_executable(heat heat.c)
target_link_libraries(heat PRIVATE mpi::OPEN_MPI m)
