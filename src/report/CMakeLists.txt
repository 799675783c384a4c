waitscope_library(report
  SOURCES comparison.cpp finding_words.cpp gate.cpp json.cpp json_writer.cpp page.cpp phrases.cpp progress_bar.cpp
          score.cpp terminal.cpp verdict.cpp
  LINKS waitscope_formats waitscope_check)
