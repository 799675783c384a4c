waitscope_library(analysis
  SOURCES
    analyze.cpp device_traits.cpp efficiency_figures.cpp partition.cpp region_catalog.cpp region_traits.cpp
    wait_states.cpp
    scan/call_stack.cpp scan/collective_records.cpp scan/counter_records.cpp
    scan/device_records.cpp scan/location_scanner.cpp scan/loose_ends.cpp scan/message_records.cpp
    scan/one_sided_records.cpp scan/poll_watch.cpp scan/scan.cpp scan/services.cpp
    scan/thread_records.cpp scan/wake_records.cpp
    match/collectives.cpp match/epochs.cpp match/launches.cpp match/locks.cpp match/membership.cpp
    match/messages.cpp match/operations.cpp match/send_queues.cpp match/synchronisation.cpp match/teams.cpp
    match/wakeups.cpp
    patterns/active_target.cpp patterns/barriers.cpp patterns/collective_waits.cpp
    patterns/device_collectives.cpp patterns/host_waits.cpp patterns/merge.cpp patterns/message_waits.cpp
    patterns/passive_target.cpp patterns/process_work.cpp patterns/request_waits.cpp patterns/stream_gaps.cpp
    patterns/thread_beginnings.cpp patterns/threads.cpp patterns/wakeup_waits.cpp patterns/wrong_order.cpp
    clocks/correction.cpp clocks/estimate.cpp clocks/observe.cpp clocks/pair_fit.cpp
    causes/added_waits.cpp causes/cost_sweep.cpp causes/critical_path.cpp causes/critical_times.cpp causes/delay_costs.cpp
    causes/delays.cpp causes/explanation.cpp causes/extra_work.cpp causes/idle_threads.cpp causes/impact.cpp
    causes/intervals.cpp causes/net_times.cpp causes/propagation.cpp
    replay/balance.cpp replay/collective_needs.cpp replay/device_needs.cpp replay/graph.cpp
    replay/message_needs.cpp replay/phases.cpp replay/portions.cpp replay/replay.cpp replay/sweep.cpp
    replay/thread_needs.cpp replay/wakeup_needs.cpp replay/what_if.cpp
    findings/breakdown.cpp findings/call_sites.cpp findings/contention.cpp findings/contributions.cpp findings/drafts.cpp
    findings/finding.cpp findings/findings.cpp findings/inquiry.cpp findings/path_facts.cpp findings/plan.cpp
    findings/steps.cpp findings/tally.cpp findings/trials.cpp findings/wakeup_inquiry.cpp
    findings/work_inquiry.cpp
    hang/hang.cpp hang/messages.cpp hang/needs.cpp hang/stops.cpp hang/wait_graph.cpp
    summary/device_use.cpp summary/efficiency.cpp summary/gather.cpp summary/imbalance.cpp
    summary/of_profile.cpp summary/scaling.cpp summary/statistics.cpp
  LINKS waitscope_otf2 waitscope_profile waitscope_exchange waitscope_store TBB::tbb)
