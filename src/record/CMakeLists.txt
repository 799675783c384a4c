# The recorder lives in other people's processes, so it needs nothing but the C library: it is
# linked as C, and `-z defs` rejects any use of libstdc++ or of an MPI's symbols.
if(NOT WAITSCOPE_ONLY_LINT)
  set(CMAKE_UNITY_BUILD OFF)  # The recorder is compiled alike for CI, for releases and for users.
endif()
add_library(waitscope_record_flags INTERFACE)
target_link_libraries(waitscope_record_flags INTERFACE waitscope_codec)
target_include_directories(waitscope_record_flags INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(waitscope_record_flags INTERFACE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables -fPIC
  -fvisibility=hidden -fno-strict-aliasing -ftls-model=initial-exec
  -U_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE
  -O2 -foptimize-sibling-calls)  # Several wrappers are correct only as tail calls.

set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(READ exports.map versions)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  file(READ exports_x86_64.map more_versions)
  string(APPEND versions "${more_versions}")
endif()
file(GENERATE OUTPUT "${exports}" CONTENT "${versions}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.map exports_x86_64.map)

add_library(waitscope_record SHARED
  system/busy.cpp system/clock.cpp system/descriptor.cpp system/loaded_object.cpp
  system/loader.cpp system/scope.cpp system/system.cpp
  stack/frame_rules.cpp stack/module_table.cpp stack/modules.cpp stack/python_code.cpp
  stack/python_interpreter.cpp stack/unwinder.cpp stack/unwinder_guesses.cpp
  core/beat.cpp core/heartbeat.cpp core/open_files.cpp core/sighting.cpp
  core/call_recorder.cpp core/call_recorder_pauses.cpp core/call_recorder_samples.cpp
  core/call_tree.cpp core/counters.cpp core/cpu_watch.cpp core/event_file.cpp core/event_output.cpp
  core/filter.cpp core/journal.cpp core/life.cpp core/location.cpp core/process.cpp
  core/sampling.cpp core/signal_actions.cpp core/summary.cpp core/team.cpp core/thread.cpp
  core/python_stack.cpp core/trainer.cpp core/window_watch.cpp
  threads/gil.cpp threads/locks.cpp threads/pthread_life.cpp threads/pthread_locks.cpp
  openmp/doacross.cpp openmp/gomp.cpp openmp/gomp_runtime.cpp openmp/gomp_tasks.cpp
  loading/launcher_command.cpp loading/lookups.cpp loading/open_mpi_launcher.cpp
  loading/preload.cpp loading/weak_references.cpp
  posix/channels.cpp posix/children.cpp posix/files.cpp posix/semaphores.cpp posix/signals.cpp
  posix/sleeps.cpp posix/workers.cpp
  torch/gloo.cpp torch/steps.cpp
  user/annotations.cpp user/functions.cpp user/treatment.cpp
  devices/device_log.cpp
  mpi/dispatch.cpp)
target_link_libraries(waitscope_record PRIVATE waitscope_record_flags ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(waitscope_record PRIVATE LINKER:-z,defs LINKER:-z,now LINKER:--as-needed
  "LINKER:--version-script=${exports}")
set_target_properties(waitscope_record PROPERTIES
  OUTPUT_NAME waitscope-record
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope"
  LINK_DEPENDS "${exports}"
  LINKER_LANGUAGE C)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

# The same wrappers are compiled once for each MPI's binary interface.
set(mpi_names "")
foreach(mpi IN LISTS WAITSCOPE_MPIS)
  add_library(waitscope_record_${mpi} OBJECT
    mpi/clock_sync.cpp mpi/collectives.cpp mpi/communicators.cpp mpi/completion.cpp
    mpi/environment.cpp mpi/files.cpp mpi/groups.cpp mpi/one_sided.cpp mpi/persistent.cpp
    mpi/point_to_point.cpp mpi/state.cpp mpi/topologies.cpp mpi/world.cpp)
  target_link_libraries(waitscope_record_${mpi} PRIVATE waitscope_record_flags)
  target_include_directories(waitscope_record_${mpi} SYSTEM PRIVATE ${${mpi}_INCLUDE_DIRS})
  target_compile_definitions(waitscope_record_${mpi} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(waitscope_record PRIVATE waitscope_record_${mpi})
  target_compile_definitions(waitscope_record PRIVATE WAITSCOPE_HAS_${mpi})
  list(APPEND mpi_names "${${mpi}_TITLE}")
endforeach()
list(JOIN mpi_names " and " mpi_names)
if(NOT mpi_names)
  set(mpi_names "no MPI")
endif()
target_compile_definitions(waitscope_record PRIVATE WAITSCOPE_MPI_NAMES="${mpi_names}")

if(OMPT_HEADER)
  # Its folder may be Clang's own, whose other headers GCC must not see.
  configure_file("${OMPT_HEADER}" ompt/omp-tools.h COPYONLY)
  target_sources(waitscope_record PRIVATE openmp/ompt.cpp)
  target_include_directories(waitscope_record SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/ompt")
endif()
if(PAPI_FILE)
  target_include_directories(waitscope_record SYSTEM PRIVATE "${PAPI_INCLUDE_DIR}")
  target_compile_definitions(waitscope_record PRIVATE WAITSCOPE_PAPI_LIBRARY="${PAPI_FILE}")
endif()
if(OPENCL_INCLUDE_DIR)
  target_sources(waitscope_record PRIVATE opencl/calls.cpp opencl/commands.cpp
    opencl/device_names.cpp opencl/library.cpp opencl/profiling.cpp opencl/queues.cpp)
  target_include_directories(waitscope_record SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
endif()
if(CUPTI_FOUND)
  target_sources(waitscope_record PRIVATE cuda/activities.cpp cuda/buffers.cpp cuda/calls.cpp
    cuda/cupti.cpp cuda/library.cpp cuda/nvtx.cpp)
  target_include_directories(waitscope_record SYSTEM PRIVATE ${CUPTI_INCLUDE_DIRS})
  target_compile_definitions(waitscope_record PRIVATE WAITSCOPE_CUPTI_LIBRARY="${CUPTI_FILE}")
endif()
