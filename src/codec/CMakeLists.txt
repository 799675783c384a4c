# Headers only, so that the recorder and the scan can inline all of it.
add_library(waitscope_codec INTERFACE)
target_include_directories(waitscope_codec INTERFACE "${PROJECT_SOURCE_DIR}/src")
