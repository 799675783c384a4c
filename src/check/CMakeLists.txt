waitscope_library(check
  SOURCES check.cpp definition_rules.cpp device_rules.cpp event_rules.cpp
  LINKS waitscope_analysis)
