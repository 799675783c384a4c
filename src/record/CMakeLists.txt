# The recorder lives in other people's processes, so it needs nothing but the C library: it is
# linked as C, and `-z defs` rejects any use of libstdc++ or of an MPI's symbols.
add_library(waitscope_record SHARED
  core/clock.cpp core/journal.cpp core/process.cpp core/system.cpp core/thread_recorder.cpp
  mpi/dispatch.cpp
  mpi/collectives.cpp mpi/communicators.cpp mpi/completion.cpp mpi/environment.cpp
  mpi/point_to_point.cpp mpi/state.cpp)
set_source_files_properties(mpi/dispatch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(waitscope_record PRIVATE waitscope_codec ${CMAKE_DL_LIBS} Threads::Threads)
target_include_directories(waitscope_record SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(waitscope_record PRIVATE OMPI_SKIP_MPICXX)
target_compile_options(waitscope_record PRIVATE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables
  -ftls-model=initial-exec -U_GLIBCXX_ASSERTIONS)
target_link_options(waitscope_record PRIVATE LINKER:-z,defs LINKER:--as-needed
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(waitscope_record PROPERTIES
  OUTPUT_NAME waitscope-record
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope"
  CXX_VISIBILITY_PRESET hidden
  LINKER_LANGUAGE C)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
