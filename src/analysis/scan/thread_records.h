#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "analysis/scan/call_stack.h"
#include "analysis/scan/scan.h"
#include "trace/events.h"

namespace waitscope::analysis {

// In which round each of a partition's locations is scanned. A thread's call paths continue those
// of its team's master, or of its process's first thread, so those come in earlier rounds.
using ScanRounds = ByLocation<uint8_t>;

ScanRounds plan_rounds(const Partition& partition);

// A parallel region, on its master.
struct Fork {
    Ticks time;
    Ticks join_time;
    LocalPathId caller;
    LocalPoint point;
};

// A master's forks, by team. Its workers look them up while they are scanned.
using Forks = std::map<CommId, Column<Fork>>;

// Follows a location through parallel regions, barriers, tasks, locks and the life of Pthreads.
class ThreadRecords {
    using Life = ThreadEvent::Kind;

public:
    // Of `tables` and `forks`, it also reads the rows of the locations of earlier rounds.
    ThreadRecords(const ScanContext& scan, CallStack& stack, const ScanRounds& rounds, Scan& tables,
                  ByLocation<Forks>& forks);

    void on(const trace::ThreadFork& event);
    void on(const trace::ThreadTeamBegin& event);
    void on(const trace::ThreadTeamEnd& event);
    void on(const trace::ThreadJoin& event);
    void on(const trace::ThreadTaskSwitch& event);
    // Until the next switch, the thread is back in the barrier or taskwait that ran the task.
    void on(const trace::ThreadTaskComplete& event) {
        on(trace::ThreadTaskSwitch{event.team, 0, 0});
    }
    void on(const trace::ThreadAcquireLock& event) {
        lock(event.model, event.lock, event.acquisition_order, false);
    }
    void on(const trace::ThreadReleaseLock& event) {
        lock(event.model, event.lock, event.acquisition_order, true);
    }
    void on(const trace::OmpAcquireLock& event) {
        lock(trace::Paradigm::OpenMp, event.lock, event.acquisition_order, false);
    }
    void on(const trace::OmpReleaseLock& event) {
        lock(trace::Paradigm::OpenMp, event.lock, event.acquisition_order, true);
    }
    void on(const trace::ThreadCreate& event) {
        life(Life::Create, event.contingent, event.sequence);
    }
    void on(const trace::ThreadBegin& event);
    void on(const trace::ThreadEnd& event) { life(Life::End, event.contingent, event.sequence); }
    void on(const trace::ThreadWait& event) { life(Life::Join, event.contingent, event.sequence); }

    // The first region after a team has begun is the parallel region.
    bool expects_region() const { return expects_region_; }
    void before_region();
    void after_region();

    void entered_barrier();
    void leaving_barrier();
    bool was_ended_by_exit() const;
    void finish();

private:
    struct Team {
        CommId id = none<CommId>;
        bool is_master = false;
        Fork fork{};  // On a worker, its master's; without a point if that is unknown.
        LocationId master = none<LocationId>;
        LocalPoint point{};
        Ticks fork_time = 0;  // From the fork to the region's Enter.
        LocalPathId region = none<LocalPathId>;
        size_t fork_index = 0;
        std::optional<TeamEvent> barrier{};
        CallId last_barrier_call = none<CallId>;
        CallStack::Suspended before{};    // What a worker was doing.
        CallStack::Suspended implicit{};  // The implicit task, while another runs.
    };

    using TaskKey = std::tuple<trace::CommRef, uint32_t, uint32_t>;

    bool is_scanned(LocationId location) const;
    Column<Fork>& own_forks(CommId team);
    const Fork* fork_of(LocationId master, CommId team, size_t index) const;
    void spend_on_management(LocalPathId region, Ticks from, Ticks until);
    LocalPathId graft(const CallTable& other, LocalPathId path);
    LocalPathId under_root(Artificial region);
    void join_as_worker(Team& team);
    void resume_implicit_task(Team& team);
    void suspend_task(CallStack::Suspended frames);
    void lock(trace::Paradigm model, uint32_t id, uint32_t acquisition, bool is_release);
    void life(Life kind, trace::CommRef contingent, uint64_t sequence);
    bool is_first_thread() const;

    const ScanContext scan_;
    CallStack& stack_;
    const ScanRounds& rounds_;
    Scan& tables_;
    ByLocation<Forks>& forks_;
    bool expects_region_ = false;
    std::vector<Team> teams_;  // Innermost last.
    FlatMap<CommId, size_t> regions_joined_;
    CallId serial_since_ = none<CallId>;

    std::optional<TaskKey> running_task_;
    std::vector<std::optional<TaskKey>> forking_tasks_;  // For each team that this thread leads.
    std::map<TaskKey, CallStack::Suspended> suspended_tasks_;
    Ticks tasks_since_ = 0;
};

}  // namespace waitscope::analysis
