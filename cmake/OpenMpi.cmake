# Finds Open MPI, also where the system's default `mpicc` belongs to another MPI, and sets
# WAITSCOPE_OPEN_MPI. Point MPI_C_COMPILER at an `mpicc` to choose an installation.
find_program(MPI_C_COMPILER NAMES mpicc.openmpi mpicc NAMES_PER_DIR)
find_program(MPIEXEC_EXECUTABLE NAMES mpirun.openmpi mpirun NAMES_PER_DIR)
find_package(MPI COMPONENTS C)

set(WAITSCOPE_OPEN_MPI OFF)
if(MPI_C_FOUND)
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_INCLUDES ${MPI_C_INCLUDE_DIRS})
  check_symbol_exists(OPEN_MPI mpi.h WAITSCOPE_MPI_IS_OPEN_MPI)
  unset(CMAKE_REQUIRED_INCLUDES)
  if(WAITSCOPE_MPI_IS_OPEN_MPI)
    set(WAITSCOPE_OPEN_MPI ON)
  endif()
endif()
if(NOT WAITSCOPE_OPEN_MPI)
  message(WARNING "Open MPI was not found: this build can analyse traces, but not record them")
endif()
