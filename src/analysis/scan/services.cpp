#include "analysis/scan/services.h"

namespace waitscope::analysis {
namespace {

// What a thread has spent its life on.
struct Habits {
    explicit Habits(const CallTable& calls) {
        for (const LocalPath& path : calls.paths) {
            const RegionTraits& traits = path.traits;
            life += path.time;
            blocked += traits.time_metric == "blocked"_metric ? path.time : 0;
            idle += traits.nature == Nature::OffCpu || traits.can_block ? path.time : 0;
            runs_users_code |= traits.authorship == Authorship::User || is_mpi(traits.kind) ||
                               is_device_call(traits.kind);
            runs_python |= traits.authorship == Authorship::Python;
            runs_service_loop |= traits.authorship == Authorship::ServiceLoop;
        }
    }

    Ticks life = 0;
    Ticks blocked = 0;  // On anything but a lock, a condition or a timer.
    Ticks idle = 0;
    bool runs_users_code = false;
    bool runs_python = false;
    bool runs_service_loop = false;
};

// In Python, a worker that starves has run the user's functions, and a service has not. Elsewhere
// that cannot be told, and a service is only a thread that nobody in the run ever wakes.
bool idles_by_design(const Habits& habits, bool is_in_python, bool is_ever_woken) {
    if (habits.runs_service_loop) {
        return true;
    }
    if (is_in_python && !habits.runs_users_code) {
        return habits.idle >= habits.life - habits.life / 4;
    }
    return !is_ever_woken && habits.blocked > habits.life - habits.life / 100;
}

}  // namespace

// Beside ranks, workers are there to serve those.
void find_services(const Partition& partition, Scan& scan) {
    partition.for_each_process([&](ProcessId process) {
        const IdRange<LocationId> locations = partition.locations_of(process);
        const bool is_worker = partition.definitions().processes[process].parent != none<ProcessId>;
        if (locations.size() < (is_worker ? 1 : 2)) {
            return;
        }
        const bool is_in_python = Habits(scan.calls[locations.first]).runs_python;
        for (const LocationId location : locations) {
            LocationFacts& facts = scan.locations[location];
            const Column<WakeEvent>& events = scan.wake_events[location];
            const bool is_woken =
                std::any_of(events.begin(), events.end(), std::mem_fn(&WakeEvent::is_blocked));
            const bool may_serve =
                location == locations.first ? is_worker : facts.is_pthread && !facts.is_worker;
            facts.is_service = (is_worker && !partition.takes_part(process)) ||
                               (may_serve && idles_by_design(Habits(scan.calls[location]),
                                                             is_in_python, is_woken));
        }
    });
}

}  // namespace waitscope::analysis
