#pragma once

#include <iterator>

#include "profile/metric_spec.h"

// Every built-in metric, parents first. All outputs and docs/metrics.md are made from this table.
namespace waitscope::profile {
namespace table {

inline constexpr Relation Summand = Relation::Summand;
inline constexpr Relation Part = Relation::Part;
inline constexpr Relation Wait = Relation::Wait;
inline constexpr Relation NewWait = Relation::NewWait;
inline constexpr Unit Seconds = Unit::Seconds;
inline constexpr Unit Count = Unit::Count;
inline constexpr Unit Bytes = Unit::Bytes;

// clang-format off
inline constexpr MetricSpec metrics[] = {
{"time", "", Summand, Seconds, "time", "Wall-clock time, summed over locations."},
{"execution", "time", Summand, Seconds, "execution", "All time but the recorder's overhead."},
{"comp", "execution", Summand, Seconds, "computation",
 "Time outside MPI, OpenMP, Pthread and GPU calls."},

{"mpi", "execution", Summand, Seconds, "MPI", "Time in MPI calls."},
{"mpi_management", "mpi", Summand, Seconds, "MPI management",
 "Setting up and releasing MPI and its objects."},
{"mpi_init_exit", "mpi_management", Summand, Seconds, "MPI start-up and shutdown",
 "Time in MPI_Init, MPI_Finalize and the calls that ask about them."},
{"mpi_init_completion", "mpi_init_exit", Part, Seconds, "init completion",
 "Time in MPI_Init after the first rank has left it."},
{"mpi_finalize_wait", "mpi_init_exit", Wait, Seconds, "wait at finalize",
 "A rank reaches MPI_Finalize before the last one.",
 "sharing out the work at the end of the run, such as writing the results",
 "rank 0  ==work==========|Finalize|\n"
 "rank 1  ==work==|........Finalize|"},
{"mpi_mgmt_comm", "mpi_management", Summand, Seconds, "communicator management",
 "Time in communicator, topology and port calls."},
{"mpi_mgmt_file", "mpi_management", Summand, Seconds, "file management",
 "Time in MPI file calls that move no data."},
{"mpi_mgmt_win", "mpi_management", Summand, Seconds, "window management",
 "Time in creating, describing and freeing windows."},
{"mpi_synchronization", "mpi", Summand, Seconds, "MPI synchronisation",
 "Time in calls whose purpose is to synchronise."},
{"mpi_sync_collective", "mpi_synchronization", Summand, Seconds, "barriers",
 "Time in MPI_Barrier."},
{"mpi_barrier_wait", "mpi_sync_collective", Wait, Seconds, "wait at barrier",
 "A rank reaches a barrier before the last one.",
 "evening out the work before the barrier, or removing the barrier if nothing needs it",
 "rank 0  ==work==========|Barrier|\n"
 "rank 1  ==work==|........Barrier|"},
{"mpi_barrier_completion", "mpi_sync_collective", Part, Seconds, "barrier completion",
 "Time in a barrier after the first rank has left it."},
{"mpi_rma_synchronization", "mpi_synchronization", Summand, Seconds, "one-sided synchronisation",
 "Time in the calls that open and close one-sided epochs."},
{"mpi_rma_sync_active", "mpi_rma_synchronization", Summand, Seconds, "active target",
 "Time in MPI_Win_fence, _post, _start, _complete, _wait and _test."},
{"mpi_rma_sync_passive", "mpi_rma_synchronization", Summand, Seconds, "passive target",
 "Time in MPI_Win_lock, _unlock, _flush, _sync and their variants."},
{"mpi_communication", "mpi", Summand, Seconds, "MPI communication",
 "Time in calls that move data between ranks."},
{"mpi_point2point", "mpi_communication", Summand, Seconds, "point-to-point",
 "Time in sends, receives and probes, and in every Wait and Test."},
{"mpi_latesender", "mpi_point2point", Wait, Seconds, "late sender",
 "A receive, or the Wait that completes it, begins before the send does. A Waitall or Waitsome "
 "counts its longest such wait.",
 "sending earlier, or receiving with MPI_Irecv and working until the data is needed",
 "rank 0  ==work==========|Send|\n"
 "rank 1  ==work==|........Recv|"},
{"mpi_latesender_wo", "mpi_latesender", Part, Seconds, "messages in the wrong order",
 "Late-sender time while a message that was sent earlier, and is received later, was on its way.",
 "receiving the messages in the order in which they arrive, with MPI_Waitany or MPI_ANY_SOURCE",
 "rank 0  |Send A|==work==|Send B|\n"
 "rank 1  |................Recv B|Recv A|"},
{"mpi_lswo_different", "mpi_latesender_wo", Summand, Seconds, "from different senders",
 "The two messages came from different ranks."},
{"mpi_lswo_same", "mpi_latesender_wo", Summand, Seconds, "from the same sender",
 "The two messages came from one rank."},
{"mpi_latereceiver", "mpi_point2point", Wait, Seconds, "late receiver",
 "A send, or the Wait that completes it, is still going on when the receive is posted.",
 "posting the receive earlier with MPI_Irecv, or sending with MPI_Isend and working meanwhile",
 "rank 0  ==work==|........Send|\n"
 "rank 1  ==work==========|Recv|"},
{"mpi_collective", "mpi_communication", Summand, Seconds, "collective",
 "Time in collective calls other than barriers."},
{"mpi_earlyreduce", "mpi_collective", Wait, Seconds, "early reduce",
 "The root of a Reduce or Gather arrives before the last rank that sends.",
 "evening out the work before this call, or using MPI_Ireduce or MPI_Igather",
 "root    ==work==|........Reduce|\n"
 "rank 1  ==work==========|Reduce|"},
{"mpi_earlyscan", "mpi_collective", Wait, Seconds, "early scan",
 "A rank reaches a Scan or Exscan before a lower rank does.",
 "giving the lower ranks less work before this call, or using MPI_Iscan",
 "rank 0  ==work==========|Scan|\n"
 "rank 1  ==work==|........Scan|"},
{"mpi_latebroadcast", "mpi_collective", Wait, Seconds, "late broadcast",
 "A rank reaches a Bcast or Scatter before the root does.",
 "taking work off the root before this call, or using MPI_Ibcast or MPI_Iscatter",
 "root    ==work==========|Bcast|\n"
 "rank 1  ==work==|........Bcast|"},
{"mpi_wait_nxn", "mpi_collective", Wait, Seconds, "wait at N x N",
 "A rank reaches an Allreduce, Allgather, Alltoall or Reduce_scatter before the last one.",
 "evening out the work before this call, or overlapping it with work in its non-blocking form",
 "rank 0  ==work==========|Allreduce|\n"
 "rank 1  ==work==|........Allreduce|"},
{"mpi_nxn_completion", "mpi_collective", Part, Seconds, "N x N completion",
 "Time in such a call after the first rank has left it."},
{"mpi_rma_communication", "mpi_communication", Summand, Seconds, "one-sided communication",
 "Time in puts, gets and atomic operations."},
{"mpi_io", "mpi", Summand, Seconds, "MPI file I/O", "Time in reading and writing MPI files."},
{"mpi_io_individual", "mpi_io", Summand, Seconds, "individual I/O", "By one rank on its own."},
{"mpi_io_collective", "mpi_io", Summand, Seconds, "collective I/O", "By all ranks together."},

{"omp_time", "execution", Summand, Seconds, "OpenMP", "Time in the OpenMP runtime."},
{"omp_synchronization", "omp_time", Summand, Seconds, "OpenMP synchronisation",
 "Time in barriers, locks and their like."},
{"omp_barrier", "omp_synchronization", Summand, Seconds, "OpenMP barriers", "Time in barriers."},
{"omp_ebarrier", "omp_barrier", Summand, Seconds, "explicit barriers",
 "Time in `barrier` directives."},
{"omp_ibarrier", "omp_barrier", Summand, Seconds, "implicit barriers",
 "Time in the barriers that end parallel regions and worksharing constructs."},
{"omp_critical", "omp_synchronization", Summand, Seconds, "critical and atomic",
 "Time in entering and leaving critical sections, and in atomics."},
{"omp_lock_api", "omp_synchronization", Summand, Seconds, "OpenMP locks",
 "Time in the omp_*_lock calls."},
{"omp_ordered", "omp_synchronization", Summand, Seconds, "ordered",
 "Time in entering `ordered` blocks."},
{"omp_taskwait", "omp_synchronization", Summand, Seconds, "taskwait",
 "Time in `taskwait`, without the tasks that run there."},
{"omp_flush", "omp_time", Summand, Seconds, "flush", "Time in `flush` directives."},

{"pthread_time", "execution", Summand, Seconds, "Pthreads", "Time in Pthread calls."},
{"pthread_management", "pthread_time", Summand, Seconds, "thread management",
 "Time in creating, joining, detaching and ending threads."},
{"pthread_synchronization", "pthread_time", Summand, Seconds, "Pthread synchronisation",
 "Time in calls on locks and condition variables."},
{"pthread_lock_api", "pthread_synchronization", Summand, Seconds, "mutexes",
 "Time in calls on locks."},
{"pthread_conditional", "pthread_synchronization", Summand, Seconds, "condition variables",
 "Time in calls on condition variables."},

{"openacc_time", "execution", Summand, Seconds, "OpenACC", "Host time in the OpenACC runtime."},
{"opencl_time", "execution", Summand, Seconds, "OpenCL", "Host time in OpenCL calls."},
{"cuda_time", "execution", Summand, Seconds, "CUDA", "Host time in CUDA calls."},
{"overhead", "time", Summand, Seconds, "overhead",
 "Time that the recorder marked as spent on writing out its buffers."},

{"visits", "", Summand, Count, "visits", "How often a call path was entered."},

{"syncs", "", Summand, Count, "synchronisations", "MPI operations that moved no data."},
{"syncs_p2p", "syncs", Summand, Count, "point-to-point synchronisations", "Empty messages."},
{"syncs_send", "syncs_p2p", Summand, Count, "empty sends", "Sends of no bytes."},
{"mpi_slr_count", "syncs_send", Part, Count, "empty sends to a late receiver",
 "Those that met a late receiver."},
{"syncs_recv", "syncs_p2p", Summand, Count, "empty receives", "Receives of no bytes."},
{"mpi_sls_count", "syncs_recv", Part, Count, "empty receives from a late sender",
 "Those that met a late sender."},
{"mpi_slswo_count", "mpi_sls_count", Part, Count, "empty receives in the wrong order",
 "Those of them that were in the wrong order."},
{"syncs_coll", "syncs", Summand, Count, "collective synchronisations",
 "Barriers, and other collectives in which the rank moved no data."},
{"syncs_rma", "syncs", Summand, Count, "one-sided synchronisations",
 "Calls that open or close a one-sided epoch."},

{"comms", "", Summand, Count, "communications", "MPI operations that moved data."},
{"comms_p2p", "comms", Summand, Count, "point-to-point communications", "Messages with data."},
{"comms_send", "comms_p2p", Summand, Count, "sends", "Sends, including cancelled ones."},
{"mpi_clr_count", "comms_send", Part, Count, "sends to a late receiver",
 "Those that met a late receiver."},
{"comms_recv", "comms_p2p", Summand, Count, "receives", "Completed receives."},
{"mpi_cls_count", "comms_recv", Part, Count, "receives from a late sender",
 "Those that met a late sender."},
{"mpi_clswo_count", "mpi_cls_count", Part, Count, "receives in the wrong order",
 "Those of them that were in the wrong order."},
{"comms_coll", "comms", Summand, Count, "collective communications", "Collectives with data."},
{"comms_cxch", "comms_coll", Summand, Count, "exchanges", "The rank sent and received."},
{"comms_csrc", "comms_coll", Summand, Count, "as source", "The rank only sent."},
{"comms_cdst", "comms_coll", Summand, Count, "as destination", "The rank only received."},
{"comms_rma", "comms", Summand, Count, "one-sided communications",
 "Puts, gets and atomic operations."},

{"bytes", "", Summand, Bytes, "bytes transferred", "Data moved by MPI."},
{"bytes_p2p", "bytes", Summand, Bytes, "point-to-point bytes", "In messages."},
{"bytes_sent", "bytes_p2p", Summand, Bytes, "bytes sent", "At the sender."},
{"bytes_rcvd", "bytes_p2p", Summand, Bytes, "bytes received",
 "At the receiver, by the size that the sender recorded."},
{"bytes_coll", "bytes", Summand, Bytes, "collective bytes",
 "In collectives, counted as if every rank sent to every other directly."},
{"bytes_cout", "bytes_coll", Summand, Bytes, "outgoing collective bytes", "Sent by the rank."},
{"bytes_cin", "bytes_coll", Summand, Bytes, "incoming collective bytes", "Received by the rank."},
{"bytes_rma", "bytes", Summand, Bytes, "one-sided bytes", "At the origin of the operation."},
{"bytes_put", "bytes_rma", Summand, Bytes, "bytes put", "Written to a window."},
{"bytes_get", "bytes_rma", Summand, Bytes, "bytes got", "Read from a window."},

{"mpi_file_ops", "", Summand, Count, "MPI file operations", "Calls on MPI files."},
};
// clang-format on

}  // namespace table

inline constexpr size_t built_in_metric_count = std::size(table::metrics);

constexpr const MetricSpec& spec_of(MetricId metric) {
    return table::metrics[static_cast<size_t>(metric)];
}

}  // namespace waitscope::profile

namespace waitscope {

// "mpi_latesender"_metric. A name that is not in the table does not compile.
consteval profile::MetricId operator""_metric(const char* name, size_t length) {
    size_t index = 0;
    while (profile::table::metrics[index].name != std::string_view(name, length)) {
        ++index;
    }
    return static_cast<profile::MetricId>(index);
}

}  // namespace waitscope
