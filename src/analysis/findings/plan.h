#pragma once

#include "analysis/findings/path_facts.h"
#include "exchange/exchange.h"

// Which finding each part of a wait goes to is settled before the waits are gone through.
namespace waitscope::analysis {

enum class Topic : uint8_t {
    // A run has one subject of each of these.
    Unexplained,
    Shutdown,
    LostCpu,
    Transfer,
    Runtime,
    Lock,
    BusyDevice,
    LateLaunch,
    DeviceCollective,
    SerialSetUp,
    SerialSteps,
    Join,
    // And any number of these.
    AmongRanks,
    AmongThreads,
};

// What may become a finding. Those of which there is one have the number of their topic.
enum class SubjectId : uint8_t {};

constexpr SubjectId subject_of(Topic topic) {
    return SubjectId{raw(topic)};
}

struct Plan {
    // The subjects of one call path's extra time, by who waits for it.
    struct Route {
        SubjectId of_ranks = none<SubjectId>;
        SubjectId of_threads = none<SubjectId>;
        SubjectId of_idle_threads = none<SubjectId>;
        PathRole role = PathRole::Work;
        // Waiting at the end belongs to a cause that is a finding anyway, if it is the smaller part
        // of it.
        bool takes_shutdown = false;
    };

    IdVector<SubjectId, Topic> topics;
    IdVector<CallPathId, Route> routes;

    // The first partition's plan, on all.
    Plan shared(exchange::Exchange& exchange) const;
};

// Call paths are one subject if the same ranks or threads are late by them, in the same part of the
// run. A subject with less than `threshold` seconds will be no finding.
Plan plan_subjects(const PathFacts& paths, double threshold);

// What a wait is about, before its cause is known.
Topic topic_of(MetricId wait, bool is_caused_by_stream);

}  // namespace waitscope::analysis
