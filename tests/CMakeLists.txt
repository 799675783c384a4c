find_package(GTest)
find_package(nlohmann_json)
if(NOT GTest_FOUND OR NOT nlohmann_json_FOUND)
  message(STATUS "GoogleTest or nlohmann-json was not found: the tests are not built")
  return()
endif()
include(GoogleTest)
add_compile_options(-O0)  # Test code gains nothing from optimisation but a longer build.
set(CMAKE_UNITY_BUILD ON)  # GoogleMock's headers take longer than most of its files.

add_library(test_support STATIC support/scratch.cpp support/test_trace.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC
  waitscope_report waitscope_formats waitscope_archive waitscope_filter
  GTest::gtest_main GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Everything that needs no MPI. These also run under the sanitizers.
add_executable(unit_tests
  base/base_test.cpp base/memory_test.cpp
  exchange/network_test.cpp store/store_test.cpp
  codec/differential_test.cpp codec/libotf2_peer.cpp
  otf2/bad_input_test.cpp
  archive/device_clock_test.cpp archive/finish_test.cpp archive/parallel_test.cpp
  analysis/collective_test.cpp analysis/point_to_point_test.cpp analysis/profile_test.cpp
  analysis/causes_test.cpp analysis/clock_test.cpp analysis/new_patterns_test.cpp
  analysis/odd_traces_test.cpp analysis/property_test.cpp analysis/random_program.cpp
  analysis/devices_test.cpp analysis/threads_test.cpp analysis/findings_test.cpp analysis/replay_test.cpp
  analysis/wakeups_test.cpp
  check/check_test.cpp check/device_rules_test.cpp
  formats/ctf_test.cpp formats/cube_test.cpp formats/kineto_test.cpp formats/perfetto_reader.cpp
  formats/kineto_waits_test.cpp formats/perfetto_test.cpp formats/rocpd_test.cpp
  formats/folders_test.cpp formats/nsight_test.cpp formats/otf1_test.cpp formats/rocprofv3_test.cpp
  profile/algebra_test.cpp profile/alignment_test.cpp
  filter/filter_test.cpp
  report/agreement_test.cpp report/evidence_test.cpp report/report_test.cpp report/timeline_test.cpp)
# Before glibc 2.34, openpty is in libutil.
target_link_libraries(unit_tests PRIVATE test_support OTF2::OTF2 SQLite::SQLite3 ZLIB::ZLIB util)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

# `./dev fuzz` links this with libFuzzer. Here it is only kept compiling.
add_library(decoder_fuzzer OBJECT fuzz/decoder_fuzzer.cpp)
target_link_libraries(decoder_fuzzer PRIVATE waitscope_codec)

if(WAITSCOPE_SANITIZE)
  return()
endif()

add_executable(write_traces page/write_traces.cpp)
target_link_libraries(write_traces PRIVATE test_support)
foreach(browser chromium firefox)
  add_test(NAME page_in_${browser}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/page/run" "${PROJECT_BINARY_DIR}" ${browser})
  set_tests_properties(page_in_${browser} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()

if(NOT OPEN_MPI_FOUND)
  add_test(NAME end_to_end COMMAND sh -c "echo 'skipped: Open MPI was not found'; exit 77")
  set_tests_properties(end_to_end PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_subdirectory(programs)
add_executable(end_to_end_tests
  end_to_end/shell.cpp end_to_end/command_line_test.cpp end_to_end/mpi_test.cpp
  end_to_end/instrumentation_test.cpp end_to_end/mpi_libraries_test.cpp
  end_to_end/diagnosis_test.cpp end_to_end/live_test.cpp end_to_end/python_test.cpp end_to_end/query_test.cpp
  end_to_end/devices_test.cpp end_to_end/results_test.cpp end_to_end/survival_test.cpp end_to_end/threads_test.cpp
  end_to_end/harmless_test.cpp end_to_end/hosts_test.cpp end_to_end/installation_test.cpp end_to_end/ranks_test.cpp
  end_to_end/loader_test.cpp)
target_link_libraries(end_to_end_tests PRIVATE test_support)
target_compile_definitions(end_to_end_tests PRIVATE
  BINARY_DIR="${PROJECT_BINARY_DIR}" MPIRUN="${OPEN_MPI_MPIRUN}" MPICC="${OPEN_MPI_MPICC}"
  NVCC="${NVCC}" CMAKE="${CMAKE_COMMAND}" CPACK="${CMAKE_CPACK_COMMAND}"
  IS_PORTABLE=$<IF:$<BOOL:${WAITSCOPE_TOOLCHAIN}>,true,false>)
add_dependencies(end_to_end_tests waitscope test_programs heat bench man_page)
gtest_discover_tests(end_to_end_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
