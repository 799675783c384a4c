add_executable(heat heat.c)
target_link_libraries(heat PRIVATE MPI::MPI_C m)
