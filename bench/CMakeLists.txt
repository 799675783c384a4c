find_package(nlohmann_json)
if(NOT nlohmann_json_FOUND)
  message(STATUS "nlohmann-json was not found: the benchmarks are not built")
  return()
endif()

add_executable(bench
  analysis.cpp formats.cpp imports.cpp libotf2_read.cpp main.cpp many_paths.cpp predictions.cpp queries.cpp
  recording.cpp report.cpp ring.cpp scaling.cpp status.cpp timing.cpp world.cpp)
target_link_libraries(bench PRIVATE waitscope_analysis OTF2::OTF2 SQLite::SQLite3 nlohmann_json::nlohmann_json)
target_compile_definitions(bench PRIVATE
  WAITSCOPE="$<TARGET_FILE:waitscope>" MPIRUN="${OPEN_MPI_MPIRUN}"
  PING_PONG="${CMAKE_CURRENT_BINARY_DIR}/ping_pong" CALLS="$<TARGET_FILE:calls>"
  HALO="${CMAKE_CURRENT_BINARY_DIR}/halo" FAULTS="${CMAKE_CURRENT_BINARY_DIR}/faults"
  MEASURE_PAGE="${PROJECT_SOURCE_DIR}/web/bench/measure.js"
  PYTHON_COSTS="${CMAKE_CURRENT_SOURCE_DIR}/python/costs.py"
  TORCHRUN="${PROJECT_BINARY_DIR}/../pythons/torch/bin/torchrun"
  LAMMPS_INPUT="${PROJECT_SOURCE_DIR}/examples/imbalanced.lmp")
add_dependencies(bench waitscope calls)

add_executable(calls calls.c)
target_compile_options(calls PRIVATE -finstrument-functions)

if(OPEN_MPI_FOUND)
  foreach(name halo ping_pong)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE mpi::OPEN_MPI)
    add_dependencies(bench ${name})
  endforeach()
endif()

add_subdirectory(faults)
