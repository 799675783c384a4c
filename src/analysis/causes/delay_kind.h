#pragma once

#include <array>
#include <optional>

#include "analysis/vocabulary.h"

namespace waitscope::analysis {

enum class DelayKind : uint8_t {
    LateSender,
    LateReceiver,
    Barrier,
    AllToAll,
    OneToAll,
    AllToOne,
    Finalize,
    OneSided,
    Device,
    Wakeup,
    OmpBarrier,
    OmpIdle,
    Thread,
};

struct DelayMetrics {
    MetricId short_term;
    MetricId long_term;
};

inline constexpr std::array delay_metrics{
    DelayMetrics{"delay_latesender"_metric, "delay_latesender_longterm"_metric},
    DelayMetrics{"delay_latereceiver"_metric, "delay_latereceiver_longterm"_metric},
    DelayMetrics{"delay_barrier"_metric, "delay_barrier_longterm"_metric},
    DelayMetrics{"delay_n2n"_metric, "delay_n2n_longterm"_metric},
    DelayMetrics{"delay_12n"_metric, "delay_12n_longterm"_metric},
    DelayMetrics{"delay_n21"_metric, "delay_n21_longterm"_metric},
    DelayMetrics{"delay_finalize"_metric, "delay_finalize_longterm"_metric},
    DelayMetrics{"delay_rma"_metric, "delay_rma_longterm"_metric},
    DelayMetrics{"delay_device"_metric, "delay_device_longterm"_metric},
    DelayMetrics{"delay_wakeup"_metric, "delay_wakeup_longterm"_metric},
    DelayMetrics{"delay_ompbarrier"_metric, "delay_ompbarrier_longterm"_metric},
    DelayMetrics{"delay_ompidle"_metric, "delay_ompidle_longterm"_metric},
    DelayMetrics{"delay_thread"_metric, "delay_thread_longterm"_metric},
};

// The kind of cost that a wait starts.
constexpr DelayKind delay_kind_of(MetricId wait) {
    switch (raw(wait)) {
    case raw("mpi_latesender"_metric):
    case raw("mpi_probe_wait"_metric):
    case raw("mpi_polling_wait"_metric):
        return DelayKind::LateSender;
    case raw("mpi_latereceiver"_metric):
    case raw("mpi_latereceiver_combined"_metric):
        return DelayKind::LateReceiver;
    case raw("mpi_barrier_wait"_metric):
    case raw("mpi_intercomm_barrier_wait"_metric):
        return DelayKind::Barrier;
    case raw("mpi_wait_nxn"_metric):
    case raw("mpi_alltoallv_wait"_metric):
    case raw("mpi_neighbor_wait"_metric):
    case raw("mpi_intercomm_wait"_metric):
    case raw("mpi_icollective_wait"_metric):
    case raw("mpi_comm_create_wait"_metric):
    case raw("mpi_file_wait"_metric):
    case raw("mpi_file_open_wait"_metric):
    case raw("gloo_collective_wait"_metric):
        return DelayKind::AllToAll;
    case raw("mpi_latebroadcast"_metric):
        return DelayKind::OneToAll;
    case raw("mpi_earlyreduce"_metric):
    case raw("mpi_earlyscan"_metric):
        return DelayKind::AllToOne;
    case raw("mpi_finalize_wait"_metric):
        return DelayKind::Finalize;
    case raw("mpi_rma_wait_at_create"_metric):
    case raw("mpi_rma_wait_at_free"_metric):
    case raw("mpi_rma_wait_at_fence"_metric):
    case raw("mpi_rma_sync_late_post"_metric):
    case raw("mpi_rma_comm_late_post"_metric):
    case raw("mpi_rma_early_wait"_metric):
    case raw("mpi_rma_sync_lock_competition"_metric):
    case raw("mpi_rma_comm_lock_competition"_metric):
        return DelayKind::OneSided;
    case raw("opencl_kernel_wait"_metric):
    case raw("opencl_copy_wait"_metric):
    case raw("cuda_kernel_wait"_metric):
    case raw("cuda_copy_wait"_metric):
    case raw("hip_kernel_wait"_metric):
    case raw("hip_copy_wait"_metric):
    case raw("device_collective_wait"_metric):
    case raw("device_unfed"_metric):
    case raw("device_late_launch"_metric):
    case raw("device_stream_wait"_metric):
        return DelayKind::Device;
    case raw("wakeup_wait"_metric):
    case raw("service_idle"_metric):
        return DelayKind::Wakeup;
    case raw("omp_ebarrier_wait"_metric):
    case raw("omp_ibarrier_wait"_metric):
    case raw("omp_ebarrier_task_wait"_metric):
    case raw("omp_ibarrier_task_wait"_metric):
        return DelayKind::OmpBarrier;
    default:
        return DelayKind::Thread;
    }
}

constexpr bool is_point_to_point(DelayKind kind) {
    return kind == DelayKind::LateSender || kind == DelayKind::LateReceiver;
}

constexpr bool is_among_threads(DelayKind kind) {
    return kind >= DelayKind::OmpBarrier;
}

// To Scalasca these count as work when it looks for causes.
constexpr bool scalasca_ignores(MetricId wait) {
    return wait == "mpi_earlyscan"_metric || delay_kind_of(wait) == DelayKind::Thread;
}

}  // namespace waitscope::analysis
