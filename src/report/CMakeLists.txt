waitscope_library(report
  SOURCES
    comparison.cpp gate.cpp json.cpp json_writer.cpp page.cpp phrases.cpp
    progress_bar.cpp scaling.cpp score.cpp server.cpp status.cpp terminal.cpp verdict.cpp what_if.cpp
    words/advice.cpp words/finding_words.cpp words/parties.cpp words/reasons.cpp words/standstill.cpp words/stripped.cpp words/user_patterns.cpp
    html/card.cpp html/communication.cpp html/html.cpp html/overview.cpp html/packed.cpp
    html/page_metrics.cpp html/scaling_page.cpp html/structure.cpp html/traffic.cpp
    timeline/digest.cpp timeline/index.cpp timeline/instances.cpp
    timeline/links.cpp timeline/own_times.cpp timeline/piece.cpp timeline/pyramid.cpp
    timeline/span.cpp timeline/step_times.cpp timeline/tracks.cpp timeline/why.cpp
  LINKS waitscope_formats waitscope_check)
target_link_libraries(waitscope_report PRIVATE ZLIB::ZLIB)
target_compile_definitions(waitscope_report PRIVATE ZLIB_CONST)

add_library(waitscope_http_module MODULE http_module.cpp)
target_include_directories(waitscope_http_module PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(waitscope_http_module PRIVATE waitscope_httplib)
set_target_properties(waitscope_http_module PROPERTIES
  OUTPUT_NAME waitscope-http
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/waitscope")

set(bundle "${CMAKE_CURRENT_BINARY_DIR}/page")
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/web/src/*")
add_custom_command(
  OUTPUT "${bundle}.js" "${bundle}.css"
  COMMAND "${ESBUILD}" src/main.ts --bundle --minify --target=es2021 --log-level=warning "--outfile=${bundle}.js"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/web"
  DEPENDS ${page_sources}
  VERBATIM)
set_source_files_properties(html/html.cpp PROPERTIES
  OBJECT_DEPENDS "${bundle}.js;${bundle}.css" COMPILE_DEFINITIONS "PAGE_BUNDLE=\"${bundle}\"")
