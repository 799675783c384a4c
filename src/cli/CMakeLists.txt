add_executable(waitscope
  analysed_input.cpp export_tables.cpp query.cpp query_shell.cpp scale.cpp
  algebra.cpp analyze.cpp check.cpp common.cpp doctor.cpp export.cpp file_transfer.cpp import.cpp
  live.cpp main.cpp memory_guard.cpp open_trace.cpp output_checks.cpp ranks.cpp record.cpp record_options.cpp
  result_files.cpp run.cpp score.cpp status.cpp values.cpp view.cpp view_routes.cpp whatif.cpp)
target_link_libraries(waitscope PRIVATE
  waitscope_query waitscope_report waitscope_formats waitscope_launch waitscope_doctor CLI11::CLI11)
target_compile_definitions(waitscope PRIVATE WAITSCOPE_VERSION="${PROJECT_VERSION}")
set_target_properties(waitscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(waitscope waitscope_http_module)
if(TARGET waitscope_parquet)
  add_dependencies(waitscope waitscope_parquet)
endif()
if(TARGET waitscope_record)
  list(TRANSFORM WAITSCOPE_MPIS PREPEND waitscope_exchange_ OUTPUT_VARIABLE mpi_modules)
  add_dependencies(waitscope waitscope_record waitscope_filter_module ${mpi_modules})
endif()
