waitscope_library(report
  SOURCES json.cpp json_writer.cpp page.cpp phrases.cpp progress_bar.cpp score.cpp terminal.cpp verdict.cpp
  LINKS waitscope_analysis waitscope_check)
