waitscope_library(report
  SOURCES finding_words.cpp json.cpp json_writer.cpp page.cpp phrases.cpp progress_bar.cpp
          score.cpp terminal.cpp verdict.cpp
  LINKS waitscope_analysis waitscope_check)
