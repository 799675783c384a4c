waitscope_library(analysis
  SOURCES
    analyze.cpp gather.cpp partition.cpp region_catalog.cpp region_traits.cpp
    scan/call_stack.cpp scan/location_scanner.cpp scan/mpi_records.cpp scan/record_growth.cpp
    scan/scan.cpp
    match/collectives.cpp match/membership.cpp match/message_waits.cpp match/messages.cpp
    match/send_queues.cpp
    patterns/collective.cpp patterns/wrong_order.cpp
    findings/findings.cpp
  LINKS waitscope_otf2 waitscope_profile waitscope_exchange TBB::tbb)
