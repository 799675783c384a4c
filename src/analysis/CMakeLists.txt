waitscope_library(analysis
  SOURCES
    analyze.cpp device_traits.cpp efficiency_figures.cpp partition.cpp region_catalog.cpp region_traits.cpp
    scan/call_stack.cpp scan/collective_records.cpp scan/counter_records.cpp
    scan/device_records.cpp scan/location_scanner.cpp scan/message_records.cpp scan/one_sided_records.cpp
    scan/poll_watch.cpp scan/record_growth.cpp scan/scan.cpp scan/thread_records.cpp
    patterns/collective.cpp patterns/host_waits.cpp patterns/stream_gaps.cpp
    patterns/threads.cpp patterns/wrong_order.cpp
    match/collectives.cpp match/dependencies.cpp match/epochs.cpp match/membership.cpp
    match/device_collectives.cpp match/devices.cpp match/launches.cpp
    match/message_waits.cpp match/messages.cpp match/one_sided.cpp match/operations.cpp
    match/pairing.cpp match/send_queues.cpp match/threads.cpp
    clocks/correction.cpp clocks/estimate.cpp clocks/observe.cpp clocks/pair_fit.cpp
    causes/critical_path.cpp causes/debts.cpp causes/delay_costs.cpp causes/idle_threads.cpp
    causes/impact.cpp causes/intervals.cpp causes/propagation.cpp
    findings/findings.cpp findings/groups.cpp findings/tally.cpp
    summary/efficiency.cpp summary/gather.cpp summary/hang.cpp summary/imbalance.cpp
    summary/device_use.cpp summary/keep_details.cpp summary/of_profile.cpp summary/statistics.cpp
  LINKS waitscope_otf2 waitscope_profile waitscope_exchange TBB::tbb)
