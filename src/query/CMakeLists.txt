waitscope_library(query
  SOURCES
    schema.cpp profile_tables.cpp event_tables.cpp wait_tables.cpp
    database.cpp functions.cpp grouping.cpp index.cpp plan.cpp printers.cpp virtual_table.cpp
    instances.cpp pattern.cpp parquet_files.cpp sqlite_file.cpp
  LINKS waitscope_report waitscope_filter)
target_link_libraries(waitscope_query PRIVATE SQLite::SQLite3)

file(GLOB patterns CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/patterns/*.sql")
foreach(pattern IN LISTS patterns)
  cmake_path(GET pattern FILENAME name)
  configure_file("${pattern}" "${PROJECT_BINARY_DIR}/share/waitscope/patterns/${name}" COPYONLY)
endforeach()

# Arrow is looked for by hand: its package files would bring all of a conda prefix into the build.
find_path(PARQUET_INCLUDE_DIR parquet/arrow/writer.h HINTS "${PROJECT_SOURCE_DIR}/build/arrow/include")
find_library(PARQUET_LIBRARY parquet HINTS "${PARQUET_INCLUDE_DIR}/../lib")
find_library(ARROW_LIBRARY arrow HINTS "${PARQUET_INCLUDE_DIR}/../lib")
if(PARQUET_INCLUDE_DIR AND PARQUET_LIBRARY AND ARROW_LIBRARY AND NOT WAITSCOPE_SANITIZE)
  add_executable(waitscope_parquet parquet/writer.cpp)
  target_include_directories(waitscope_parquet PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(waitscope_parquet SYSTEM PRIVATE "${PARQUET_INCLUDE_DIR}")
  target_link_libraries(waitscope_parquet PRIVATE "${PARQUET_LIBRARY}" "${ARROW_LIBRARY}")
  # A prefix may have a newer C++ library than the compiler's, which Arrow then needs.
  cmake_path(GET ARROW_LIBRARY PARENT_PATH arrow_folder)
  target_link_directories(waitscope_parquet PRIVATE "${arrow_folder}")
  set_target_properties(waitscope_parquet PROPERTIES
    OUTPUT_NAME waitscope-parquet INSTALL_RPATH_USE_LINK_PATH ON
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope")
endif()
