add_executable(metrics_manual metrics_manual.cpp)
target_link_libraries(metrics_manual PRIVATE waitscope_profile)

add_test(NAME docs.metrics_are_current
  COMMAND sh -c "\"$0\" | diff -u \"$1\" - || { echo 'run ./dev docs'; exit 1; }"
          $<TARGET_FILE:metrics_manual> "${PROJECT_SOURCE_DIR}/docs/metrics.md")
