#include "analysis/scan/wake_records.h"
#include "trace/python.h"

namespace waitscope::analysis {
namespace {

uint64_t hash_of_host(const Partition& partition, LocationId location) {
    return std::hash<std::string>()(
        partition.definitions().processes[partition.process_of(location)].host);
}

// A lock of multiprocessing is taken in one method, and released in another.
bool is_method_of_lock(std::string_view name) {
    return name.ends_with(".__enter__") || name.ends_with(".__exit__") ||
           name.ends_with(".acquire") || name.ends_with(".release");
}

}  // namespace

WakeRecords::WakeRecords(const ScanContext& scan, const RegionCatalog& regions, CallStack& stack,
                         SampleGaps& gaps, Column<WakeEvent>& events)
    : scan_(scan),
      regions_(regions),
      stack_(stack),
      gaps_(gaps),
      events_(events),
      host_(hash_of_host(scan.partition, scan.location)) {
    namespace parameter = trace::parameter;
    const Definitions& definitions = scan.partition.definitions();
    parameters_ = {definitions.parameter(parameter::wakes),
                   definitions.parameter(parameter::woken_by),
                   definitions.parameter(parameter::starts_collective),
                   definitions.parameter(parameter::completes_collective)};
}

void WakeRecords::on_parameter(const trace::ParameterUnsignedInt& event) {
    const auto* const found = std::ranges::find(parameters_, event.parameter);
    if (found == parameters_.end() || event.parameter == none<trace::ParameterRef> ||
        stack_.is_empty()) {
        return;
    }
    const auto kind = id_at<WakeEvent::Kind>(found - parameters_.begin());
    const uint64_t key =
        kind >= WakeEvent::Kind::StartsCollective ? event.value : event.value ^ host_;
    if (kind == WakeEvent::Kind::Wakes || kind == WakeEvent::Kind::StartsCollective) {
        add_signal(kind, key);
    } else if (is_in_system_call()) {
        add_block(kind, key);
    }
}

bool WakeRecords::is_in_system_call() const {
    const RegionTraits& traits = scan_.calls.paths[stack_.path()].traits;
    return traits.nature == Nature::OffCpu || is_of_gloo(traits);
}

WakeRecords::User WakeRecords::user_of_semaphore() {
    const size_t known = users_.size();
    User& user = *users_.insert(stack_.path());
    const LocalPath* path = &scan_.calls.paths[stack_.path()];
    if (users_.size() == known || !regions_.describe(path->region).name.starts_with("sem_")) {
        return user;
    }
    while (path->parent != none<LocalPathId> && user.region == WakeEvent::no_user) {
        path = &scan_.calls.paths[path->parent];
        const trace::Region caller = regions_.describe(path->region);
        if (path->traits.nature != Nature::Sampled) {
            break;
        }
        if (trace::is_python(caller) ? !is_method_of_lock(caller.name)
                                     : !trace::is_of_library(caller)) {
            user = {path->region.id, trace::is_python(caller)};
        }
    }
    return user;
}

// Dropping the GIL and ending a process are no calls.
void WakeRecords::add_signal(WakeEvent::Kind kind, uint64_t key) {
    const bool is_in_call = is_in_system_call() && stack_.enter_time() == stack_.now();
    if (!is_in_call) {
        gaps_.charge_until_now();
    }
    const LocalPoint point = is_in_call ? stack_.mark() : stack_.mark_instant();
    // In C, a parent's wait and its child's post may lie in one function. So a post releases a lock
    // only if this thread has waited on it before. Python makes a new semaphore for each wait.
    const User user = user_of_semaphore();
    const bool may_hold_lock = user.is_in_python || taken_semaphores_.find(key) != nullptr;
    events_.push_back({key, kind, false, may_hold_lock ? user.region : WakeEvent::no_user,
                       stack_.now(), stack_.now(), stack_.here(point)});
    latest_collective_ = kind == WakeEvent::Kind::StartsCollective ? key : latest_collective_;
}

// The instant at the end lets an interval begin after the call.
void WakeRecords::add_block(WakeEvent::Kind kind, uint64_t key) {
    if (stack_.call() == none<CallId> || stack_.call() != blocked_at_.call) {
        blocked_at_ = stack_.mark();
        for (uint32_t point = 1; point < WakeEvent::points; ++point) {
            stack_.mark();
        }
        stack_.mark_instant();
    }
    const User user = user_of_semaphore();
    if (user.region != WakeEvent::no_user && !user.is_in_python) {
        taken_semaphores_.insert(key);
    }
    events_.push_back({key, kind, key == latest_collective_, user.region, stack_.enter_time(),
                       stack_.now(), stack_.here(blocked_at_)});
}

}  // namespace waitscope::analysis
