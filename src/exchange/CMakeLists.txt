waitscope_library(exchange SOURCES in_process.cpp network.cpp LINKS waitscope_base Threads::Threads)

# These link to no MPI, so that they work with whichever library of their family is loaded.
foreach(mpi IN LISTS WAITSCOPE_MPIS)
  add_library(waitscope_exchange_${mpi} MODULE mpi_module.cpp)
  target_include_directories(waitscope_exchange_${mpi} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(waitscope_exchange_${mpi} SYSTEM PRIVATE ${${mpi}_INCLUDE_DIRS})
  target_compile_definitions(waitscope_exchange_${mpi} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set_target_properties(waitscope_exchange_${mpi} PROPERTIES
    OUTPUT_NAME waitscope-${${mpi}_NAME}
    CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope")
endforeach()
