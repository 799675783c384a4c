#include "analysis/region_traits.h"

#include <optional>
#include <string>
#include <string_view>

#include "analysis/device_traits.h"
#include "base/text.h"
#include "trace/properties.h"
#include "trace/python.h"

namespace waitscope::analysis {
namespace {

using trace::Paradigm;
using trace::Region;
using trace::RegionRole;

// "send" for MPI_Send, MPI_Send_c, Fortran's mpi_send_ and "MPI_Send()". Empty for other names.
std::string mpi_function(const std::string& region_name) {
    std::string name = lower_case(region_name.substr(0, region_name.find_first_of("( ")));
    if (!name.starts_with("mpi_")) {
        return "";
    }
    name.erase(0, 4);
    name.erase(name.find_last_not_of('_') + 1);
    if (name.ends_with("_c")) {
        name.resize(name.size() - 2);
    }
    return name;
}

bool is_neighbourhood(std::string_view function) {
    return starts_with_any(function, {"neighbor_", "ineighbor_"});
}

CallKind mpi_kind(std::string_view function) {
    using K = CallKind;
    constexpr std::pair<std::string_view, CallKind> kinds[] = {{"init", K::Init},
                                                               {"init_thread", K::Init},
                                                               {"finalize", K::Finalize},
                                                               {"send", K::BlockingSend},
                                                               {"ssend", K::BlockingSend},
                                                               {"sendrecv", K::Sendrecv},
                                                               {"sendrecv_replace", K::Sendrecv},
                                                               {"wait", K::WaitOne},
                                                               {"waitany", K::WaitOne},
                                                               {"waitall", K::WaitAll},
                                                               {"waitsome", K::WaitSome},
                                                               {"test", K::Test},
                                                               {"testany", K::Test},
                                                               {"testall", K::Test},
                                                               {"testsome", K::Test},
                                                               {"request_get_status", K::Test},
                                                               {"parrived", K::Test},
                                                               {"probe", K::Probe},
                                                               {"mprobe", K::Probe},
                                                               {"iprobe", K::Iprobe},
                                                               {"improbe", K::Iprobe},
                                                               {"win_fence", K::WinFence},
                                                               {"win_post", K::WinPost},
                                                               {"win_start", K::WinStart},
                                                               {"win_complete", K::WinComplete},
                                                               {"win_wait", K::WinWait},
                                                               {"win_test", K::WinWait}};
    for (const auto& [name, kind] : kinds) {
        if (name == function) {
            return kind;
        }
    }
    return is_neighbourhood(function) ? K::Neighbours : K::OtherMpi;
}

bool is_point_to_point(std::string_view function) {
    return starts_with_any(function,
                           {"wait", "test", "isendrecv", "psend", "precv", "pready", "parrived"}) ||
           function.ends_with("probe") ||
           is_any(function, {"send",
                             "bsend",
                             "ssend",
                             "rsend",
                             "isend",
                             "ibsend",
                             "issend",
                             "irsend",
                             "send_init",
                             "bsend_init",
                             "ssend_init",
                             "rsend_init",
                             "recv",
                             "irecv",
                             "recv_init",
                             "mrecv",
                             "imrecv",
                             "sendrecv",
                             "sendrecv_replace",
                             "start",
                             "startall",
                             "cancel",
                             "request_free",
                             "request_get_status"});
}

bool is_collective(std::string_view function) {
    if (function.starts_with('i')) {
        function.remove_prefix(1);
    }
    return function != "reduce_local" &&
           starts_with_any(function, {"bcast", "scatter", "gather", "reduce", "allgather",
                                      "allreduce", "alltoall", "scan", "exscan", "neighbor_"});
}

bool prepares_collective(std::string_view function) {
    return function == "barrier_init" || (function.ends_with("_init") && is_collective(function));
}

MetricId file_metric(std::string_view function) {
    if (!starts_with_any(function, {"file_read", "file_write", "file_iread", "file_iwrite"})) {
        return "mpi_mgmt_file"_metric;
    }
    const bool collective = contains(function, "_all") || contains(function, "_ordered");
    return collective ? "mpi_io_collective"_metric : "mpi_io_individual"_metric;
}

RegionTraits window_traits(std::string_view function) {
    if (is_any(function,
               {"win_fence", "win_post", "win_start", "win_complete", "win_wait", "win_test"})) {
        return {mpi_kind(function), "mpi_rma_sync_active"_metric, "syncs_rma"_metric};
    }
    if (starts_with_any(function, {"win_lock", "win_unlock", "win_flush", "win_sync"})) {
        return {CallKind::OtherMpi, "mpi_rma_sync_passive"_metric, "syncs_rma"_metric};
    }
    return {CallKind::OtherMpi, "mpi_mgmt_win"_metric};
}

RegionTraits mpi_traits(std::string_view function, RegionRole role) {
    const CallKind kind = mpi_kind(function);
    if (is_any(function, {"init", "init_thread", "initialized", "finalize", "finalized",
                          "session_init", "session_finalize"})) {
        return {kind, "mpi_init_exit"_metric};
    }
    if (prepares_collective(function)) {
        return {CallKind::OtherMpi, "mpi_mgmt_comm"_metric};
    }
    if (starts_with_any(function, {"comm_", "intercomm_", "cart", "graph", "dist_graph_", "topo_",
                                   "open_port", "close_port"})) {
        return {kind, "mpi_mgmt_comm"_metric};
    }
    if (function.starts_with("file_")) {
        return {kind, file_metric(function), "mpi_file_ops"_metric};
    }
    if (function.starts_with("win_")) {
        return window_traits(function);
    }
    if (is_any(function, {"barrier", "ibarrier"})) {
        return {kind, "mpi_sync_collective"_metric};
    }
    if (is_point_to_point(function) || role == RegionRole::PointToPoint) {
        return {kind, "mpi_point2point"_metric};
    }
    if (is_collective(function)) {
        return {kind, "mpi_collective"_metric};
    }
    if (is_any(function, {"put", "rput", "get", "rget", "fetch_and_op", "compare_and_swap"}) ||
        function.ends_with("accumulate")) {
        return {kind, "mpi_rma_communication"_metric, "comms_rma"_metric};
    }
    return {kind, "mpi"_metric};
}

bool creates_communicator(std::string_view function) {
    return starts_with_any(function,
                           {"comm_dup", "comm_split", "intercomm_", "dist_graph_create"}) ||
           is_any(function, {"comm_create", "comm_create_group", "comm_create_from_group",
                             "cart_create", "cart_sub", "graph_create"});
}

void add_waiting_habits(std::string_view function, RegionTraits& traits) {
    const MetricId metric = traits.time_metric;
    const bool is_collective_call =
        metric == "mpi_collective"_metric || metric == "mpi_sync_collective"_metric;
    const bool is_immediate = function.starts_with('i') || function.starts_with("file_i");
    const bool synchronises =
        is_collective_call || creates_communicator(function) || prepares_collective(function) ||
        metric == "mpi_io_collective"_metric || metric == "mpi_rma_sync_active"_metric;
    if (function == "mrecv" || (is_collective_call && is_immediate)) {
        traits.needs = Needs::Records;
    } else if (synchronises || traits.kind == CallKind::Sendrecv || function == "recv") {
        traits.needs = Needs::RecordsIfLong;
    }
    if (is_any(function, {"ssend", "issend"})) {
        traits.protocol = SendProtocol::Synchronous;
    } else if (is_any(function, {"bsend", "ibsend"})) {
        traits.protocol = SendProtocol::Buffered;
    }
    traits.can_block =
        (synchronises && (!is_immediate || function.starts_with("intercomm_"))) ||
        starts_with_any(function, {"wait", "sendrecv", "win_lock", "win_free"}) ||
        is_any(function, {"send", "ssend", "rsend", "recv", "mrecv", "probe", "mprobe", "init",
                          "init_thread", "finalize", "session_finalize"});
}

RegionTraits blocking(CallKind kind, MetricId time_metric) {
    return {kind, time_metric, none<MetricId>, Needs::Nothing, true};
}

RegionTraits openmp_traits(const Region& region) {
    if (region.name.starts_with("omp_") && region.name.ends_with("_lock")) {
        return blocking(CallKind::Other, "omp_lock_api"_metric);
    }
    if (region.role == RegionRole::Barrier || region.name.starts_with("!$omp barrier")) {
        return blocking(CallKind::OmpBarrier, "omp_ebarrier"_metric);
    }
    if (region.role == RegionRole::ImplicitBarrier ||
        region.name.starts_with("!$omp implicit barrier")) {
        return blocking(CallKind::OmpBarrier, "omp_ibarrier"_metric);
    }
    if (region.name.starts_with("!$omp critical") && !contains(region.name, "sblock")) {
        return blocking(CallKind::Other, "omp_critical"_metric);
    }
    switch (region.role) {
    case RegionRole::Critical:
    case RegionRole::Atomic:
        return {CallKind::Other, "omp_critical"_metric};
    case RegionRole::Ordered:
        return blocking(CallKind::Other, "omp_ordered"_metric);
    case RegionRole::TaskWait:
        return {CallKind::Other, "omp_taskwait"_metric};
    case RegionRole::Flush:
        return {CallKind::Other, "omp_flush"_metric};
    default:
        return {};
    }
}

RegionTraits pthread_traits(std::string_view name) {
    if (name.starts_with("pthread_cond")) {
        return {CallKind::Other, "pthread_conditional"_metric};
    }
    if (starts_with_any(name, {"pthread_mutex", "pthread_rwlock", "pthread_spin"})) {
        return {CallKind::Other, "pthread_lock_api"_metric};
    }
    if (name.starts_with("pthread_barrier")) {
        return {CallKind::Other, "pthread_barrier"_metric};
    }
    return {CallKind::Other, "pthread_management"_metric};
}

bool is_system_call(const Region& region) {
    return region.paradigm == Paradigm::None && region.file.empty() &&
           (region.role == RegionRole::Wrapper || region.role == RegionRole::FileIo ||
            region.role == RegionRole::FileIoMetadata);
}

// A DataLoader's workers are meant to be ahead of the training, and then to idle.
Authorship authorship_of(const Region& region) {
    if (is_any(region.name, {"_worker_loop", "_pin_memory_loop"}) &&
        contains(region.file, "/torch/")) {
        return Authorship::ServiceLoop;
    }
    // The recorder's own frames, like "(unknown callers)", are nobody's.
    if (region.role == RegionRole::Artificial || trace::is_of_library(region) ||
        region.name == "<module>") {
        return trace::is_python(region) ? Authorship::Python : Authorship::Unknown;
    }
    return Authorship::User;
}

std::optional<RegionTraits> python_traits(const Region& region) {
    namespace name = trace::region_name;
    if (is_system_call(region) && region.name == name::take_gil) {
        return RegionTraits{.time_metric = "pthread_lock_api"_metric, .nature = Nature::OffCpu};
    }
    if (is_system_call(region) && is_any(region.name, {name::gloo_start, name::gloo_wait})) {
        return RegionTraits{.time_metric = "gloo_time"_metric,
                            .can_block = region.name == name::gloo_wait};
    }
    if (region.paradigm == Paradigm::User && region.name.starts_with("gloo:")) {
        return RegionTraits{.time_metric = "blocked"_metric, .authorship = Authorship::ServiceLoop};
    }
    if (region.paradigm == Paradigm::User &&
        starts_with_any(region.name, {name::optimizer_step, name::profiler_step})) {
        return RegionTraits{CallKind::Annotation};
    }
    return std::nullopt;
}

// A sleep counts as computation, since that is what it stands for in most programs that have one.
RegionTraits sampled_or_system_traits(const Region& region) {
    const bool is_io = is_system_call(region) &&
                       (region.role != RegionRole::Wrapper ||
                        is_any(region.name, {"poll", "select", "epoll_wait", "pause", "recv",
                                             "send", "sem_wait", "sem_post", "waitpid"}));
    RegionTraits traits;
    traits.nature = Nature::OffCpu;
    if (region.name == trace::pseudo_frame::runnable) {
        traits.time_metric = "cpu_wait"_metric;
    } else if (is_io || region.name == trace::pseudo_frame::blocked) {
        traits.time_metric = "blocked"_metric;
    } else if (!is_system_call(region)) {
        traits.nature = Nature::Sampled;
        traits.authorship = authorship_of(region);
    }
    return traits;
}

}  // namespace

RegionTraits traits_of(const Region& region) {
    // A function that the compiler instrumented is the user's own, whatever it is called.
    if (region.paradigm == Paradigm::Compiler) {
        return {};
    }
    if (const std::optional<RegionTraits> traits = python_traits(region)) {
        return *traits;
    }
    if (region.paradigm == Paradigm::Sampling || is_system_call(region)) {
        return sampled_or_system_traits(region);
    }
    const std::string function = mpi_function(region.name);
    const bool marked_mpi = region.paradigm == Paradigm::Mpi || region.file == "MPI";
    if (!function.empty()) {
        RegionTraits traits = mpi_traits(function, region.role);
        add_waiting_habits(function, traits);
        // MPI reserves the prefix in capitals; "mpi_setup" may well be the user's.
        if (marked_mpi || region.name.starts_with("MPI_") || traits.time_metric != "mpi"_metric) {
            return traits;
        }
    }
    if (marked_mpi && region.role != RegionRole::Artificial) {
        return {CallKind::OtherMpi, "mpi"_metric};
    }
    if (region.paradigm == Paradigm::OpenMp || region.file == "OMP" ||
        region.name.starts_with("!$omp")) {
        return openmp_traits(region);
    }
    if (region.name.starts_with("pthread_")) {
        RegionTraits traits = pthread_traits(region.name);
        traits.can_block = region.name.ends_with("wait") || region.name.ends_with("_join") ||
                           region.name.ends_with("lock");
        return traits;
    }
    if (region.paradigm == Paradigm::User && region.role == RegionRole::Code) {
        return {CallKind::Annotation};
    }
    return device_call_traits(region);
}

}  // namespace waitscope::analysis
