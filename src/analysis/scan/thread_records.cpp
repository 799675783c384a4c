#include "analysis/scan/thread_records.h"

#include <algorithm>

namespace waitscope::analysis {

ScanRounds plan_rounds(const Partition& partition) {
    constexpr uint8_t deepest_nesting = 16;
    const Definitions& definitions = partition.definitions();
    const IdRange<LocationId> own = partition.locations();
    ScanRounds rounds(partition);
    for (const LocationId location : own) {
        rounds[location] = definitions.locations[location].thread == 0 ? 0 : 1;
    }
    bool changed = true;
    for (uint8_t pass = 0; changed && pass < deepest_nesting; ++pass) {
        changed = false;
        for (const trace::Comm& team : definitions.comms) {
            if (team.paradigm != trace::Paradigm::OpenMp || team.is_self()) {
                continue;
            }
            const trace::Group& threads = definitions.groups[team.group];
            for (uint32_t rank = 1; rank < threads.size() && own.contains(threads.location(0));
                 ++rank) {
                const int after_master = rounds[threads.location(0)] + 1;
                const LocationId worker = threads.location(rank);
                if (own.contains(worker) && rounds[worker] != 0 &&
                    rounds[worker] < std::min<int>(after_master, deepest_nesting)) {
                    rounds[worker] = static_cast<uint8_t>(after_master);
                    changed = true;
                }
            }
        }
    }
    return rounds;
}

ThreadRecords::ThreadRecords(const ScanContext& scan, CallStack& stack, const ScanRounds& rounds,
                             Scan& tables, ByLocation<Forks>& forks)
    : scan_(scan), stack_(stack), rounds_(rounds), tables_(tables), forks_(forks) {}

bool ThreadRecords::is_first_thread() const {
    return scan_.partition.definitions().locations[scan_.location].thread == 0;
}

// Whether it is a thread of the same process whose scan is over.
bool ThreadRecords::is_scanned(LocationId location) const {
    const ProcessId process = scan_.partition.process_of(scan_.location);
    return scan_.partition.locations_of(process).contains(location) &&
           rounds_[location] < rounds_[scan_.location];
}

Column<Fork>& ThreadRecords::own_forks(CommId team) {
    return forks_[scan_.location].try_emplace(team, scan_.partition.store()).first->second;
}

const Fork* ThreadRecords::fork_of(LocationId master, CommId team, size_t index) const {
    if (!is_scanned(master)) {
        return nullptr;
    }
    const auto found = forks_[master].find(team);
    return found != forks_[master].end() && index < found->second.size() ? &found->second[index]
                                                                         : nullptr;
}

void ThreadRecords::spend_on_management(LocalPathId region, Ticks from, Ticks until) {
    stack_.spend(region, from, until);
    scan_.ledger.charge("omp_management"_metric, region, until - from);
    if (stack_.keeps_call_log() && from < until) {
        tables_.threads.management[scan_.location].push_back({from, until, region});
    }
}

LocalPathId ThreadRecords::graft(const CallTable& other, LocalPathId path) {
    std::vector<const LocalPath*> chain;
    for (; path != none<LocalPathId>; path = other.paths[path].parent) {
        chain.push_back(&other.paths[path]);
    }
    for (; !chain.empty(); chain.pop_back()) {
        path = stack_.child(path, chain.back()->region);
        scan_.calls.paths[path].is_threaded = chain.back()->is_threaded;
    }
    return path;
}

LocalPathId ThreadRecords::under_root(Artificial region) {
    const LocationId first = scan_.partition.first_location_beside(scan_.location);
    const CallTable* main = is_first_thread()   ? &scan_.calls
                            : is_scanned(first) ? &tables_.calls[first]
                                                : nullptr;
    const LocalPathId root = main == nullptr || main->paths.empty()
                                 ? none<LocalPathId>
                                 : stack_.child(none<LocalPathId>, main->paths.front().region);
    const LocalPathId path = stack_.child(root, RegionKey::of(region));
    scan_.calls.paths[path].is_threaded = true;
    return path;
}

void ThreadRecords::on(const trace::ThreadFork& /*event*/) {
    const LocalPathId caller = stack_.path();
    const LocalPoint point = stack_.mark_instant();
    if (teams_.empty() && is_first_thread()) {
        tables_.threads.serial_intervals[scan_.location].push_back({serial_since_, point.call});
    }
    teams_.push_back({none<CommId>, true, {stack_.now(), stack_.now(), caller, point}});
    teams_.back().point = point;
    forking_tasks_.push_back(std::exchange(running_task_, std::nullopt));
}

void ThreadRecords::on(const trace::ThreadTeamBegin& event) {
    if (teams_.empty() || !teams_.back().is_master || teams_.back().region != none<LocalPathId>) {
        teams_.emplace_back();
    }
    Team& team = teams_.back();
    const CommId* id = scan_.partition.definitions().comm_ids.find(event.team);
    team.id = id != nullptr ? *id : none<CommId>;
    if (team.is_master) {
        team.fork_index = own_forks(team.id).size();
        own_forks(team.id).push_back(team.fork);
    } else {
        join_as_worker(team);
    }
    expects_region_ = true;
}

// The k-th time that a thread joins a team is the k-th fork of that team.
void ThreadRecords::join_as_worker(Team& team) {
    const Definitions& definitions = scan_.partition.definitions();
    scan_.facts.is_worker = true;
    team.fork = {stack_.now(), stack_.now(), none<LocalPathId>, {}};
    const bool is_known = team.id != none<CommId> && !definitions.comms[team.id].is_self();
    const LocationId master = is_known
                                  ? definitions.groups[definitions.comms[team.id].group].location(0)
                                  : none<LocationId>;
    LocalPathId base = none<LocalPathId>;
    if (const Fork* fork = fork_of(master, team.id, regions_joined_[team.id]++)) {
        team.fork = *fork;
        team.master = master;
        base = graft(tables_.calls[master], team.fork.caller);
    } else {
        base = under_root(Artificial::Threads);
        scan_.problems.note(ProblemKind::MissingRecords, [&] {
            return "a parallel region without its fork, on " + stack_.where();
        });
    }
    team.before = stack_.switch_to(stack_.empty_stack_under(base));
}

void ThreadRecords::before_region() {
    Team& team = teams_.back();
    const Ticks uncharged = stack_.take_uncharged_time();
    if (team.is_master) {
        team.fork_time = uncharged;
    } else {
        team.point = stack_.mark_instant();
        team.fork_time =
            team.master == none<LocationId> ? 0 : std::max<Ticks>(0, stack_.now() - team.fork.time);
    }
}

// The region's point is a call that lasts from the fork to the Enter.
void ThreadRecords::after_region() {
    expects_region_ = false;
    Team& team = teams_.back();
    team.region = stack_.any_path();
    scan_.calls.paths[team.region].is_threaded = true;
    if (team.is_master) {
        // With calling contexts, only the region's Enter says who forked.
        own_forks(team.id)[team.fork_index].caller = scan_.calls.paths[team.region].parent;
    }
    Call& call = scan_.calls.synchronising[team.point.call];
    call = {stack_.now() - team.fork_time, stack_.now(), team.region, call.checkpoint};
    spend_on_management(team.region, stack_.now() - team.fork_time, stack_.now());
    scan_.ledger.charge("omp_fork"_metric, team.region, team.fork_time);

    tables_.threads.teams[scan_.location].push_back({team.id, false, team.point, stack_.now()});
    if (team.master != none<LocationId>) {
        tables_.origins[scan_.location].push_back(
            {Dependency::Kind::Origin, team.point, {team.master, team.fork.point}});
    }
}

void ThreadRecords::on(const trace::ThreadTeamEnd& /*event*/) {
    expects_region_ = false;
    if (teams_.empty()) {
        return;
    }
    Team& team = teams_.back();
    resume_implicit_task(team);
    if (team.is_master) {
        return;
    }
    const Ticks left = stack_.now() - stack_.take_uncharged_time();
    if (team.region != none<LocalPathId> && team.master != none<LocationId>) {
        spend_on_management(team.region, left, std::max(left, team.fork.join_time));
    }
    // What a worker does from its last barrier on holds up nobody.
    if (team.last_barrier_call != none<CallId> &&
        raw(team.last_barrier_call) + 1 == scan_.calls.synchronising.size()) {
        stack_.skip_logging();
    }
    stack_.switch_to(std::move(team.before));
    teams_.pop_back();
}

void ThreadRecords::on(const trace::ThreadJoin& /*event*/) {
    expects_region_ = false;
    if (teams_.empty() || !teams_.back().is_master) {
        return;
    }
    Team& team = teams_.back();
    resume_implicit_task(team);
    if (team.region != none<LocalPathId>) {
        spend_on_management(team.region, stack_.now() - stack_.take_uncharged_time(), stack_.now());
        own_forks(team.id)[team.fork_index].join_time = stack_.now();
    }
    teams_.pop_back();
    running_task_ = forking_tasks_.back();
    forking_tasks_.pop_back();
    if (teams_.empty()) {
        serial_since_ = stack_.mark_instant().call;
    }
}

void ThreadRecords::entered_barrier() {
    if (!teams_.empty() && !running_task_) {
        teams_.back().barrier = {teams_.back().id, true, stack_.mark(), stack_.now()};
    }
}

void ThreadRecords::leaving_barrier() {
    if (teams_.empty() || !teams_.back().barrier || running_task_) {
        return;
    }
    Team& team = teams_.back();
    TeamEvent barrier = *std::exchange(team.barrier, std::nullopt);
    barrier.after_tasks = barrier.task_time > 0 ? stack_.mark_instant() : barrier.point;
    team.last_barrier_call = barrier.after_tasks.call;
    tables_.threads.teams[scan_.location].push_back(barrier);
}

void ThreadRecords::suspend_task(CallStack::Suspended frames) {
    if (frames.size() > 1) {
        suspended_tasks_[*running_task_] = std::move(frames);
    }
}

void ThreadRecords::resume_implicit_task(Team& team) {
    if (team.implicit.empty()) {
        return;
    }
    suspend_task(stack_.switch_to(std::exchange(team.implicit, {})));
    running_task_.reset();
    if (team.barrier) {
        team.barrier->task_time += stack_.now() - tasks_since_;
        team.barrier->tasks_end = stack_.now();
    }
}

void ThreadRecords::on(const trace::ThreadTaskSwitch& event) {
    constexpr uint32_t implicit_generation = 0;
    if (teams_.empty()) {
        return;
    }
    Team& team = teams_.back();
    if (event.generation == implicit_generation) {
        resume_implicit_task(team);
        return;
    }
    const TaskKey task{event.team, event.creating_thread, event.generation};
    if (task == running_task_) {
        return;
    }
    auto suspended = suspended_tasks_.extract(task);
    CallStack::Suspended before =
        stack_.switch_to(suspended ? std::move(suspended.mapped())
                                   : stack_.empty_stack_under(under_root(Artificial::Tasks)));
    if (team.implicit.empty()) {
        team.implicit = std::move(before);
        tasks_since_ = stack_.now();
    } else {
        suspend_task(std::move(before));
    }
    running_task_ = task;
}

// A release has a checkpoint of its own, since a critical section is one call from acquiring to
// releasing.
void ThreadRecords::lock(trace::Paradigm model, uint32_t id, uint32_t acquisition,
                         bool is_release) {
    if (acquisition == 0) {
        return;
    }
    const bool in_lock_call =
        !stack_.is_empty() && !is_work(scan_.calls.paths[stack_.path()].traits);
    if (is_release && in_lock_call) {
        stack_
            .mark();  // A condition's wait releases first, and its checkpoint must be at its Enter.
    }
    const LocalPoint point = !is_release && in_lock_call ? stack_.mark() : stack_.mark_instant();
    tables_.threads.locks[scan_.location].push_back({uint64_t{raw(model)} << 32 | id, acquisition,
                                                     is_release, stack_.now(), stack_.here(point)});
}

void ThreadRecords::life(Life kind, trace::CommRef contingent, uint64_t sequence) {
    const bool in_join = kind == Life::Join && !stack_.is_empty() &&
                         scan_.calls.paths[stack_.path()].traits.can_block;
    if (in_join || stack_.path() != none<LocalPathId>) {
        const LocalPoint point = in_join ? stack_.mark() : stack_.mark_instant();
        tables_.threads.lives[scan_.location].push_back(
            {sequence, contingent, kind, stack_.here(point)});
    }
}

void ThreadRecords::on(const trace::ThreadBegin& event) {
    if (!is_first_thread() && stack_.is_empty()) {
        scan_.facts.is_pthread = true;
        scan_.facts.ending.sequence = static_cast<uint32_t>(event.sequence);
        stack_.switch_to(stack_.empty_stack_under(under_root(Artificial::Threads)));
        life(Life::Begin, event.contingent, event.sequence);
    }
}

// A process may end while its other threads sleep or work, and nothing is wrong with that.
bool ThreadRecords::was_ended_by_exit() const {
    const ProcessId process = scan_.partition.process_of(scan_.location);
    const LocationId main = scan_.partition.locations_of(process).first;
    return scan_.partition.definitions().processes[process].has_exited ||
           (scan_.facts.is_pthread && is_scanned(main) && tables_.locations[main].has_program_end);
}

void ThreadRecords::finish() {
    if (teams_.empty() && !tables_.threads.serial_intervals[scan_.location].empty()) {
        tables_.threads.serial_intervals[scan_.location].push_back({serial_since_, none<CallId>});
    }
    if (is_first_thread() || !scan_.partition.is_thread(scan_.location) || scan_.facts.is_worker ||
        scan_.facts.is_pthread) {
        return;
    }
    const auto works = [](const LocalPath& path) { return !is_mpi(path.traits.kind); };
    if (std::any_of(scan_.calls.paths.begin(), scan_.calls.paths.end(), works)) {
        scan_.problems.add(ProblemKind::MissingRecords, scan_.partition.name_of(scan_.location) +
                                                            " has no fork or team records");
    }
}

}  // namespace waitscope::analysis
