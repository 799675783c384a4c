add_executable(metrics_manual metrics_manual.cpp)
target_link_libraries(metrics_manual PRIVATE waitscope_profile)

add_test(NAME docs.metrics_are_current
  COMMAND sh -c "\"$0\" | diff -u \"$1\" - || { echo 'run ./dev docs'; exit 1; }"
          $<TARGET_FILE:metrics_manual> "${PROJECT_SOURCE_DIR}/docs/metrics.md")

add_executable(queries_manual queries_manual.cpp)
target_link_libraries(queries_manual PRIVATE waitscope_query)

add_test(NAME docs.schema_is_current
  COMMAND sh -c "\"$0\" <\"$1\" | diff -u \"$1\" - || { echo 'run ./dev docs'; exit 1; }"
          $<TARGET_FILE:queries_manual> "${PROJECT_SOURCE_DIR}/docs/queries.md")
