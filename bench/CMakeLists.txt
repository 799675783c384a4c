add_executable(bench
  analysis.cpp libotf2_read.cpp main.cpp many_paths.cpp recording.cpp ring.cpp timing.cpp world.cpp)
target_link_libraries(bench PRIVATE waitscope_otf2 OTF2::OTF2)
target_compile_definitions(bench PRIVATE
  WAITSCOPE="$<TARGET_FILE:waitscope>" MPIRUN="${MPIEXEC_EXECUTABLE}"
  PING_PONG="${CMAKE_CURRENT_BINARY_DIR}/ping_pong")
add_dependencies(bench waitscope)

if(WAITSCOPE_OPEN_MPI)
  add_executable(ping_pong ping_pong.c)
  target_link_libraries(ping_pong PRIVATE MPI::MPI_C)
endif()
