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

inline constexpr const char* for_kernel_waits =
    "speeding up this kernel, or giving the host work to do before it synchronises";
inline constexpr const char* for_copy_waits =
    "copying less, or copying from pinned memory without blocking, while kernels run";
inline constexpr const char* for_late_launches =
    "launching before this host work, or making fewer and larger launches";

// clang-format off
inline constexpr const char* host_waits_for_kernel =
    "host    |launch|==work==|......synchronise|\n"
    "stream         |==kernel======|";
inline constexpr const char* host_waits_for_copy =
    "host    ==work==|........copy|\n"
    "stream          |==copy==|";

inline constexpr MetricSpec metrics[] = {
{"time", "", Summand, Seconds, "time", "Wall-clock time, summed over locations."},
{"execution", "time", Summand, Seconds, "execution", "All time but the recorder's overhead."},
{"comp", "execution", Summand, Seconds, "computation",
 "Time outside MPI, OpenMP, Pthread and GPU calls in which a thread runs or sleeps."},
{"blocked", "execution", Summand, Seconds, "I/O and other blocking",
 "Time in file I/O, or off the CPU for another reason than a sleep or a lack of cores."},
{"wakeup_wait", "blocked", NewWait, Seconds, "wait for another process or thread",
 "A thread is blocked on a pipe, a socket, a semaphore or a child, until another acts on that. "
 "Python's queues, events and futures wait in these ways.",
 "speeding up the one that is waited for, or giving this one other work",
 "process 0  ==work==========|write|\n"
 "process 1  ==work==|........read|"},
{"semaphore_contention", "blocked", NewWait, Seconds, "contention for a semaphore",
 "The same on a semaphore that serves as a lock, as those of Python do.",
 "holding the lock for less time, or splitting it into several",
 "thread 0  |sem_wait|==work==|sem_post|\n"
 "thread 1    |................sem_wait|"},
{"cpu_wait", "execution", Summand, Seconds, "waiting for a CPU",
 "Time in the program's own code in which a thread was ready to run, and had no core."},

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
{"mpi_comm_create_wait", "mpi_mgmt_comm", NewWait, Seconds, "wait at communicator creation",
 "A rank reaches a call that makes a communicator, or prepares a persistent collective, before the last one.",
 "making communicators once and keeping them, or evening out the work before this call",
 "rank 0  ==work==========|Comm_split|\n"
 "rank 1  ==work==|........Comm_split|"},
{"mpi_mgmt_file", "mpi_management", Summand, Seconds, "file management",
 "Time in MPI file calls that move no data."},
{"mpi_file_open_wait", "mpi_mgmt_file", NewWait, Seconds, "wait at file open or close",
 "A rank reaches MPI_File_open or MPI_File_close before the last one, and is still there when "
 "that one comes.",
 "keeping files open, or evening out the work before this call",
 "rank 0  ==work==========|File_open|\n"
 "rank 1  ==work==|........File_open|"},
{"mpi_mgmt_win", "mpi_management", Summand, Seconds, "window management",
 "Time in creating, describing and freeing windows."},
{"mpi_rma_wait_at_create", "mpi_mgmt_win", NewWait, Seconds, "wait at window creation",
 "A rank reaches the creation of a window before the last one.",
 "making windows once and keeping them, or evening out the work before this call",
 "rank 0  ==work==========|Win_create|\n"
 "rank 1  ==work==|........Win_create|"},
{"mpi_rma_wait_at_free", "mpi_mgmt_win", NewWait, Seconds, "wait at window release",
 "A rank reaches MPI_Win_free before the last one.",
 "making windows once and keeping them, or evening out the work before this call",
 "rank 0  ==work==========|Win_free|\n"
 "rank 1  ==work==|........Win_free|"},
{"mpi_synchronization", "mpi", Summand, Seconds, "MPI synchronisation",
 "Time in calls whose purpose is to synchronise."},
{"mpi_sync_collective", "mpi_synchronization", Summand, Seconds, "barriers",
 "Time in MPI_Barrier."},
{"mpi_barrier_wait", "mpi_sync_collective", Wait, Seconds, "wait at barrier",
 "A rank reaches a barrier before the last one.",
 {"evening out the work before the barrier", "removing the barrier if nothing needs it"},
 "rank 0  ==work==========|Barrier|\n"
 "rank 1  ==work==|........Barrier|"},
{"mpi_barrier_completion", "mpi_sync_collective", Part, Seconds, "barrier completion",
 "Time in a barrier after the first rank has left it."},
{"mpi_intercomm_barrier_wait", "mpi_sync_collective", NewWait, Seconds, "wait at inter-communicator barrier",
 "A rank reaches a barrier before the last rank of the other group.",
 "sizing the two groups so that they take equally long",
 "group A ==work==========|Barrier|\n"
 "group B ==work==|........Barrier|"},
{"mpi_rma_synchronization", "mpi_synchronization", Summand, Seconds, "one-sided synchronisation",
 "Time in the calls that open and close one-sided epochs."},
{"mpi_rma_sync_active", "mpi_rma_synchronization", Summand, Seconds, "active target",
 "Time in MPI_Win_fence, _post, _start, _complete, _wait and _test."},
{"mpi_rma_wait_at_fence", "mpi_rma_sync_active", NewWait, Seconds, "wait at fence",
 "A rank reaches a fence before the last one.",
 {"evening out the work before this call",
  "synchronising only neighbours with MPI_Win_post and MPI_Win_start"},
 "rank 0  ==work==========|Win_fence|\n"
 "rank 1  ==work==|........Win_fence|"},
{"mpi_rma_early_fence", "mpi_rma_wait_at_fence", Part, Seconds, "early fence",
 "The part of it before the last transfer to this rank had been issued."},
{"mpi_rma_sync_late_post", "mpi_rma_sync_active", NewWait, Seconds, "late post",
 "MPI_Win_start or MPI_Win_complete is under way before the last target has opened its window.",
 "calling MPI_Win_post earlier",
 "target  ==work==========|Win_post|\n"
 "origin  ==work==|........Win_start|"},
{"mpi_rma_early_wait", "mpi_rma_sync_active", NewWait, Seconds, "early wait",
 "MPI_Win_wait begins before the last origin calls MPI_Win_complete.",
 "completing the epoch earlier, or working before MPI_Win_wait",
 "origin  ==work==========|Win_complete|\n"
 "target  ==work==|........Win_wait|"},
{"mpi_rma_late_complete", "mpi_rma_early_wait", Part, Seconds, "late complete",
 "The part of it after the last transfer had been issued."},
{"mpi_rma_sync_passive", "mpi_rma_synchronization", Summand, Seconds, "passive target",
 "Time in MPI_Win_lock, _unlock, _flush, _sync and their variants."},
{"mpi_rma_sync_lock_competition", "mpi_rma_sync_passive", NewWait, Seconds, "window lock contention",
 "A lock, flush or unlock call is held up until another rank releases a conflicting lock.",
 "holding the lock for less time, or taking shared locks and using atomic operations",
 "rank 0  |Win_lock|==work==|Win_unlock|\n"
 "rank 1     |...............Win_lock|"},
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
{"mpi_latereceiver_combined", "mpi_point2point", NewWait, Seconds, "late receiver in a combined call",
 "A Sendrecv, or a Waitall that also had a late sender, goes on until one of its sends has a "
 "receive. Only the time after the late sender counts.",
 "posting the receives earlier with MPI_Irecv",
 "rank 0  ==work==|........Sendrecv|\n"
 "rank 1  |Send|==work====|Recv|"},
{"mpi_probe_wait", "mpi_point2point", NewWait, Seconds, "wait in probe",
 "A blocking probe begins before the send does.",
 "sending earlier, or working between calls of MPI_Iprobe",
 "rank 0  ==work==========|Send|\n"
 "rank 1  ==work==|........Probe|"},
{"mpi_polling_wait", "mpi_point2point", NewWait, Seconds, "polling",
 "Time in Test and Iprobe calls before the partner began its side of the operation.",
 "giving the loop other work to do, or getting the partner there earlier",
 "rank 0  ==work==============|Send|\n"
 "rank 1  |.Test.|.Test.|.Test.|Test|"},
{"mpi_icollective_wait", "mpi_point2point", NewWait, Seconds, "wait for a non-blocking collective",
 "A Wait call is held up until the last rank that it depends on starts the collective.",
 "starting the collective earlier on the late ranks, or doing more work before the Wait",
 "rank 0  ==work================|Ibarrier|Wait|\n"
 "rank 1  |Ibarrier|==work==|....Wait|"},
{"mpi_collective", "mpi_communication", Summand, Seconds, "collective",
 "Time in collective calls other than barriers."},
{"mpi_earlyreduce", "mpi_collective", Wait, Seconds, "early reduce",
 "The root of a Reduce or Gather arrives before the last rank that sends.",
 {"evening out the work before this call", "using MPI_Ireduce or MPI_Igather"},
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
 {"evening out the work before this call", "overlapping it with work in its non-blocking form"},
 "rank 0  ==work==========|Allreduce|\n"
 "rank 1  ==work==|........Allreduce|"},
{"mpi_nxn_completion", "mpi_collective", Part, Seconds, "N x N completion",
 "Time in such a call after the first rank has left it."},
{"mpi_alltoallv_wait", "mpi_collective", NewWait, Seconds, "wait at irregular all-to-all",
 "A rank reaches an Alltoallv or Alltoallw before the last one.",
 {"evening out the work before this call", "exchanging with the real partners alone"},
 "rank 0  ==work==========|Alltoallv|\n"
 "rank 1  ==work==|........Alltoallv|"},
{"mpi_neighbor_wait", "mpi_collective", NewWait, Seconds, "wait for a neighbour",
 "A rank reaches a neighbourhood collective before the last of its neighbours.",
 {"evening out the work before this call", "using its non-blocking form"},
 "rank 0  ==work==========|Neighbor_alltoall|\n"
 "rank 1  ==work==|........Neighbor_alltoall|"},
{"mpi_intercomm_wait", "mpi_collective", NewWait, Seconds, "wait for the other group",
 "A rank reaches a collective on an inter-communicator before the ranks of the other group "
 "whose data it needs.",
 "sizing the two groups so that they take equally long",
 "group A ==work==========|Allreduce|\n"
 "group B ==work==|........Allreduce|"},
{"mpi_rma_communication", "mpi_communication", Summand, Seconds, "one-sided communication",
 "Time in puts, gets and atomic operations."},
{"mpi_rma_comm_late_post", "mpi_rma_communication", NewWait, Seconds, "late post in a transfer",
 "A put or get is held up until the last target opens its window.",
 "calling MPI_Win_post earlier",
 "target  ==work==========|Win_post|\n"
 "origin  ==work==|........Put|"},
{"mpi_rma_comm_lock_competition", "mpi_rma_communication", NewWait, Seconds, "window lock contention in a transfer",
 "A put or get is held up until another rank releases a conflicting lock.",
 "holding the lock for less time, or taking shared locks and using atomic operations",
 "rank 0  |Win_lock|==work==|Win_unlock|\n"
 "rank 1  |Win_lock|.........Put|"},
{"mpi_io", "mpi", Summand, Seconds, "MPI file I/O", "Time in reading and writing MPI files."},
{"mpi_io_individual", "mpi_io", Summand, Seconds, "individual I/O", "By one rank on its own."},
{"mpi_io_collective", "mpi_io", Summand, Seconds, "collective I/O", "By all ranks together."},
{"mpi_file_wait", "mpi_io_collective", NewWait, Seconds, "wait at collective I/O",
 "A rank reaches a collective read or write before the last one, and is still there when that "
 "one comes.",
 {"evening out the work before this call", "using its non-blocking form"},
 "rank 0  ==work==========|File_write_all|\n"
 "rank 1  ==work==|........File_write_all|"},

{"omp_time", "execution", Summand, Seconds, "OpenMP", "Time in the OpenMP runtime."},
{"omp_management", "omp_time", Summand, Seconds, "thread management",
 "Starting and ending the threads of parallel regions."},
{"omp_fork", "omp_management", Part, Seconds, "fork",
 "From the fork until the thread enters the region."},
{"omp_synchronization", "omp_time", Summand, Seconds, "OpenMP synchronisation",
 "Time in barriers, locks and their like."},
{"omp_barrier", "omp_synchronization", Summand, Seconds, "OpenMP barriers", "Time in barriers."},
{"omp_ebarrier", "omp_barrier", Summand, Seconds, "explicit barriers",
 "Time in `barrier` directives."},
{"omp_ebarrier_wait", "omp_ebarrier", Wait, Seconds, "wait at explicit barrier",
 "A thread reaches a `barrier` before the last one. Tasks that it runs there are work.",
 "sharing the work before the barrier more evenly among the threads",
 "thread 0  ==work==========|barrier|\n"
 "thread 1  ==work==|........barrier|"},
{"omp_ebarrier_task_wait", "omp_ebarrier", NewWait, Seconds, "wait for tasks at explicit barrier",
 "All threads have reached a `barrier`, and this one has nothing to do while another runs a "
 "task.",
 "making more and smaller tasks, and the long ones first",
 "thread 0  |barrier|==task======|\n"
 "thread 1  |barrier|==task==|...|"},
{"omp_ibarrier", "omp_barrier", Summand, Seconds, "implicit barriers",
 "Time in the barriers that end parallel regions and worksharing constructs."},
{"omp_ibarrier_wait", "omp_ibarrier", Wait, Seconds, "wait at implicit barrier",
 "A thread reaches the end of a loop or a parallel region before the last one. Tasks that it "
 "runs there are work.",
 "schedule(dynamic) or schedule(guided), or nowait where nothing needs the barrier",
 "thread 0  ==work==========|end of loop|\n"
 "thread 1  ==work==|........end of loop|"},
{"omp_ibarrier_task_wait", "omp_ibarrier", NewWait, Seconds, "wait for tasks at implicit barrier",
 "All threads have reached the end of a construct, and this one has nothing to do while another "
 "runs a task.",
 "making more and smaller tasks, and the long ones first",
 "thread 0  |end|==task======|\n"
 "thread 1  |end|==task==|...|"},
{"omp_critical", "omp_synchronization", Summand, Seconds, "critical and atomic",
 "Time in entering and leaving critical sections, and in atomics."},
{"omp_lock_contention_critical", "omp_critical", Wait, Seconds, "contention for a critical section",
 "A thread cannot enter a critical section until another leaves it.",
 "doing less inside the section, or using a reduction, atomics or differently named sections",
 "thread 0  |critical|==work==|end|\n"
 "thread 1    |................critical|"},
{"omp_lock_api", "omp_synchronization", Summand, Seconds, "OpenMP locks",
 "Time in the omp_*_lock calls."},
{"omp_lock_contention_api", "omp_lock_api", Wait, Seconds, "contention for an OpenMP lock",
 "A thread cannot set a lock until another unsets it.",
 "holding the lock for less time, or splitting it into several",
 "thread 0  |set_lock|==work==|unset_lock|\n"
 "thread 1    |................set_lock|"},
{"omp_ordered", "omp_synchronization", Summand, Seconds, "ordered",
 "Time in entering `ordered` blocks, and in the sinks of doacross loops."},
{"omp_ordered_wait", "omp_ordered", NewWait, Seconds, "wait for an earlier iteration",
 "An iteration of an `ordered` or doacross loop cannot go on until an earlier one has got far enough.",
 "moving work out of the part of each iteration that must be in order",
 "thread 0  |ordered|==work==|end|\n"
 "thread 1    |...........ordered|"},
{"omp_taskwait", "omp_synchronization", Summand, Seconds, "taskwait",
 "Time in `taskwait`, without the tasks that run there."},
{"omp_flush", "omp_time", Summand, Seconds, "flush", "Time in `flush` directives."},

{"pthread_time", "execution", Summand, Seconds, "Pthreads", "Time in Pthread calls."},
{"pthread_management", "pthread_time", Summand, Seconds, "thread management",
 "Time in creating, joining, detaching and ending threads."},
{"pthread_join_wait", "pthread_management", NewWait, Seconds, "wait at join",
 "A thread joins another that is still running.",
 "giving the joining thread a share of the work",
 "thread 0  ==work==========|end|\n"
 "thread 1  ==work==|........join|"},
{"pthread_synchronization", "pthread_time", Summand, Seconds, "Pthread synchronisation",
 "Time in calls on locks and condition variables."},
{"pthread_lock_api", "pthread_synchronization", Summand, Seconds, "mutexes",
 "Time in calls on locks."},
{"pthread_lock_contention_mutex_lock", "pthread_lock_api", Wait, Seconds, "contention for a mutex",
 "A thread cannot lock a mutex until another unlocks it.",
 "holding the mutex for less time, or splitting it into several",
 "thread 0  |lock|==work==|unlock|\n"
 "thread 1    |............lock|"},
{"python_gil_wait", "pthread_lock_api", NewWait, Seconds, "contention for the GIL",
 "A thread cannot run Python code until another drops the global interpreter lock.",
 "running this work in processes, or in a library that releases the GIL",
 "thread 0  ==Python==========|drop|\n"
 "thread 1    |............take GIL|"},
{"pthread_conditional", "pthread_synchronization", Summand, Seconds, "condition variables",
 "Time in calls on condition variables."},
{"pthread_lock_contention_conditional", "pthread_conditional", Wait, Seconds, "wait on a condition",
 "A thread waits for a signal, and then for the mutex.",
 "speeding up the thread that signals, or giving this one other work",
 "thread 0  ==work==========|signal|\n"
 "thread 1  ==work==|........cond_wait|"},
{"pthread_barrier", "pthread_synchronization", Summand, Seconds, "Pthread barriers",
 "Time in `pthread_barrier_wait`."},
{"pthread_barrier_wait", "pthread_barrier", NewWait, Seconds, "wait at a Pthread barrier",
 "A thread waits for the last one to reach the barrier.",
 {"evening out the threads' work", "meeting less often"},
 "thread 0  ==work==========|barrier|\n"
 "thread 1  ==work==|........barrier|"},

{"gloo_time", "execution", Summand, Seconds, "gloo",
 "Time in which a thread of torch.distributed starts a collective, or is blocked until it is complete."},
{"gloo_collective_wait", "gloo_time", NewWait, Seconds, "wait for a gloo collective",
 "A rank needs a collective's result before the last rank has started it.",
 {"evening out the work before this collective", "synchronising less often"},
 "rank 0  ==work================|start|wait|\n"
 "rank 1  ==work==|start|..............wait|"},

{"openacc_time", "execution", Summand, Seconds, "OpenACC", "Host time in the OpenACC runtime."},
{"opencl_time", "execution", Summand, Seconds, "OpenCL", "Host time in OpenCL calls."},
{"opencl_kernel_wait", "opencl_time", NewWait, Seconds, "wait for a kernel",
 "clFinish, clWaitForEvents or a blocking command goes on until a kernel has ended.",
 for_kernel_waits, host_waits_for_kernel},
{"opencl_copy_wait", "opencl_time", NewWait, Seconds, "wait for a copy",
 "Such a call goes on until a copy has ended.", for_copy_waits, host_waits_for_copy},
{"cuda_time", "execution", Summand, Seconds, "CUDA", "Host time in CUDA calls."},
{"cuda_kernel_wait", "cuda_time", NewWait, Seconds, "wait for a kernel",
 "A device, stream or event synchronisation, or a blocking copy, goes on until a kernel has ended.",
 for_kernel_waits, host_waits_for_kernel},
{"cuda_copy_wait", "cuda_time", NewWait, Seconds, "wait for a copy",
 "Such a call goes on until a copy has ended.", for_copy_waits, host_waits_for_copy},
{"hip_time", "execution", Summand, Seconds, "HIP", "Host time in HIP and HSA calls."},
{"hip_kernel_wait", "hip_time", NewWait, Seconds, "wait for a kernel",
 "A device, stream or event synchronisation, or a blocking copy, goes on until a kernel has ended.",
 for_kernel_waits, host_waits_for_kernel},
{"hip_copy_wait", "hip_time", NewWait, Seconds, "wait for a copy",
 "Such a call goes on until a copy has ended.", for_copy_waits, host_waits_for_copy},
{"device_time", "execution", Summand, Seconds, "device time",
 "Time on the streams of accelerators."},
{"device_kernels", "device_time", Summand, Seconds, "kernels", "Time in kernels."},
{"device_collectives", "device_kernels", Summand, Seconds, "collective kernels",
 "Time in the kernels of NCCL and RCCL."},
{"device_collective_wait", "device_collectives", NewWait, Seconds, "wait in a collective kernel",
 "A rank's NCCL or RCCL kernel starts before the last rank's.",
 {"evening out the work before this collective", "overlapping it with kernels on another stream"},
 "stream of rank 0  ==kernel========|AllReduce|\n"
 "stream of rank 1  ==kernel==|......AllReduce|"},
{"device_copies", "device_time", Summand, Seconds, "device copies",
 "Time in copies to, from and on a device, and in fills."},
{"overhead", "time", Summand, Seconds, "overhead",
 "Time that the recorder marked as spent on writing out its buffers."},

{"omp_idle_threads", "", Summand, Seconds, "idle threads",
 "OpenMP threads have nothing to do while their master runs serial code. This is no part of "
 "`time`.",
 "running this code in parallel, or running more ranks with fewer threads",
 "thread 0  |parallel|==serial==|parallel|\n"
 "thread 1  |parallel|..........|parallel|"},
{"omp_limited_parallelism", "omp_idle_threads", Summand, Seconds, "limited parallelism",
 "Threads that a parallel region does not use."},

{"device_idle", "", Summand, Seconds, "idle streams",
 "A stream has no work running, between its first and its last. This is no part of `time`."},
{"device_unfed", "device_idle", Part, Seconds, "unfed stream",
 "Its next work is not launched yet while other streams keep the device busy, or follows work on "
 "another of its lanes. That costs nothing unless somebody waits for that work.",
 for_late_launches},
{"device_late_launch", "device_idle", NewWait, Seconds, "late launch",
 "None of a process's streams on a device has work, until the host launches the next.",
 for_late_launches,
 "host    |launch|==work==========|launch|\n"
 "stream         |==kernel==|............|==kernel==|"},
{"device_stream_wait", "device_idle", NewWait, Seconds, "wait for another stream",
 "Work that is launched cannot start until work on another stream has ended.",
 "making the stream depend on less, or speeding up what it waits for",
 "stream 0  |==kernel========|\n"
 "stream 1     |.............|==kernel==|"},

{"service_idle", "", Summand, Seconds, "idle services",
 "A thread or a process that idles by design is blocked until it is needed. That is part of `time`, "
 "and costs nothing unless somebody waits for it."},

{"device_overlap", "", Summand, Seconds, "hidden transfers",
 "Time in copies and collective kernels while the process computes on the same device."},

{"visits", "", Summand, Count, "visits", "How often a call path was entered."},
{"collapsed_visits", "", Summand, Count, "collapsed visits",
 "Visits without events of their own: failed tests and probes that closely followed another."},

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

{"mpi_rma_pairsync_count", "", Summand, Count, "pairwise one-sided synchronisations",
 "Partners of each fence, MPI_Win_complete and MPI_Win_wait."},
{"mpi_rma_pairsync_unneeded_count", "mpi_rma_pairsync_count", Part, Count, "unneeded ones",
 "Those with which no data was exchanged."},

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

{"io_bytes_read", "", Summand, Bytes, "bytes read", "From files."},
{"io_bytes_written", "", Summand, Bytes, "bytes written", "To files."},

{"device_kernel_count", "", Summand, Count, "kernels run", "Collective ones included."},
{"device_copy_count", "", Summand, Count, "device copies made", "Fills included."},
{"bytes_device", "", Summand, Bytes, "device bytes", "Copied to, from and on devices, or filled."},

{"delay", "", Summand, Seconds, "delay costs",
 "Waiting, charged to the work that caused it, on the location that did that work."},
{"delay_mpi", "delay", Summand, Seconds, "MPI delay costs", "Of waits in MPI."},
{"delay_p2p", "delay_mpi", Summand, Seconds, "point-to-point delay costs",
 "Of waits for messages."},
{"delay_collective", "delay_mpi", Summand, Seconds, "collective delay costs",
 "Of waits in collectives."},
{"delay_omp", "delay", Summand, Seconds, "OpenMP delay costs",
 "Of OpenMP barriers and idle threads."},
{"delay_latesender_aggregate", "delay_p2p", Summand, Seconds, "cost of late senders",
 "Of late senders."},
{"delay_latesender", "delay_latesender_aggregate", Summand, Seconds, "short-term",
 "Caused directly."},
{"delay_latesender_longterm", "delay_latesender_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_latereceiver_aggregate", "delay_p2p", Summand, Seconds, "cost of late receivers",
 "Of late receivers."},
{"delay_latereceiver", "delay_latereceiver_aggregate", Summand, Seconds, "short-term",
 "Caused directly."},
{"delay_latereceiver_longterm", "delay_latereceiver_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_barrier_aggregate", "delay_collective", Summand, Seconds, "cost of waits at barriers",
 "Of waits at barriers."},
{"delay_barrier", "delay_barrier_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_barrier_longterm", "delay_barrier_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_n2n_aggregate", "delay_collective", Summand, Seconds, "cost of waits in N x N operations",
 "Of waits in N x N operations."},
{"delay_n2n", "delay_n2n_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_n2n_longterm", "delay_n2n_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_12n_aggregate", "delay_collective", Summand, Seconds, "cost of late broadcasts",
 "Of late broadcasts."},
{"delay_12n", "delay_12n_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_12n_longterm", "delay_12n_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_n21_aggregate", "delay_collective", Summand, Seconds, "cost of early reductions",
 "Of early reductions."},
{"delay_n21", "delay_n21_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_n21_longterm", "delay_n21_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_finalize_aggregate", "delay_mpi", Summand, Seconds, "cost of waits at finalize",
 "Of waits at finalize."},
{"delay_finalize", "delay_finalize_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_finalize_longterm", "delay_finalize_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_rma_aggregate", "delay_mpi", Summand, Seconds, "cost of one-sided waits",
 "Of one-sided waits."},
{"delay_rma", "delay_rma_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_rma_longterm", "delay_rma_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_ompbarrier_aggregate", "delay_omp", Summand, Seconds, "cost of waits at OpenMP barriers",
 "Of waits at OpenMP barriers."},
{"delay_ompbarrier", "delay_ompbarrier_aggregate", Summand, Seconds, "short-term",
 "Caused directly."},
{"delay_ompbarrier_longterm", "delay_ompbarrier_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_ompidle_aggregate", "delay_omp", Summand, Seconds, "cost of idle threads",
 "Of idle threads."},
{"delay_ompidle", "delay_ompidle_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_ompidle_longterm", "delay_ompidle_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_thread_aggregate", "delay", Summand, Seconds, "cost of waits for locks, conditions and joins",
 "Of waits for locks, conditions and joins."},
{"delay_thread", "delay_thread_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_thread_longterm", "delay_thread_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_device_aggregate", "delay", Summand, Seconds, "cost of waits for and on devices",
 "Of waits for and on devices."},
{"delay_device", "delay_device_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_device_longterm", "delay_device_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},
{"delay_wakeup_aggregate", "delay", Summand, Seconds, "cost of waits for other processes",
 "Of waits on pipes, sockets, semaphores and children."},
{"delay_wakeup", "delay_wakeup_aggregate", Summand, Seconds, "short-term", "Caused directly."},
{"delay_wakeup_longterm", "delay_wakeup_aggregate", Summand, Seconds, "long-term",
 "Caused through other waits."},

{"waitstates_direct_vs_indirect", "", Summand, Seconds, "direct and indirect waits",
 "Late senders and receivers, by what caused them."},
{"mpi_wait_direct", "waitstates_direct_vs_indirect", Summand, Seconds, "direct waits",
 "Caused by work."},
{"mpi_wait_direct_latesender", "mpi_wait_direct", Summand, Seconds, "direct late sender",
 "Of late senders."},
{"mpi_wait_direct_latereceiver", "mpi_wait_direct", Summand, Seconds, "direct late receiver",
 "Of late receivers."},
{"mpi_wait_indirect", "waitstates_direct_vs_indirect", Summand, Seconds, "indirect waits",
 "Caused by other waiting."},
{"mpi_wait_indirect_latesender", "mpi_wait_indirect", Summand, Seconds, "indirect late sender",
 "Of late senders."},
{"mpi_wait_indirect_latereceiver", "mpi_wait_indirect", Summand, Seconds, "indirect late receiver",
 "Of late receivers."},
{"waitstates_propagating_vs_terminal", "", Summand, Seconds, "propagating and terminal waits",
 "Late senders and receivers, by what they led to."},
{"mpi_wait_propagating", "waitstates_propagating_vs_terminal", Summand, Seconds, "propagating waits",
 "Made others wait in turn."},
{"mpi_wait_propagating_ls", "mpi_wait_propagating", Summand, Seconds, "propagating late sender",
 "Of late senders."},
{"mpi_wait_propagating_lr", "mpi_wait_propagating", Summand, Seconds, "propagating late receiver",
 "Of late receivers."},
{"mpi_wait_terminal", "waitstates_propagating_vs_terminal", Summand, Seconds, "terminal waits",
 "Held up nobody else."},
{"mpi_wait_terminal_ls", "mpi_wait_terminal", Summand, Seconds, "terminal late sender",
 "Of late senders."},
{"mpi_wait_terminal_lr", "mpi_wait_terminal", Summand, Seconds, "terminal late receiver",
 "Of late receivers."},

{"cpu_wait_in_calls", "", Summand, Seconds, "waiting for a CPU in calls",
 "Time in a sleep, or in a call of MPI or another runtime, in which a thread was ready to run and had no core."},

{"critical_path", "", Summand, Seconds, "critical path",
 "The longest chain of work through the run. Only shortening it shortens the run."},
{"critical_path_imbalance", "critical_path", Part, Seconds, "critical-path imbalance",
 "How much longer a call path is on it than on the average location: what balancing could save."},
{"performance_impact", "", Summand, Seconds, "performance impact",
 "All locations' time, charged to the call paths that make the run as long as it is."},
{"performance_impact_criticalpath", "performance_impact", Summand, Seconds, "impact of the critical path",
 "Of the call paths on the critical path."},
{"critical_path_activities", "performance_impact_criticalpath", Summand, Seconds, "critical activities",
 "A location's own time in them, up to their time on the critical path."},
{"critical_imbalance_impact", "performance_impact_criticalpath", Summand, Seconds, "impact of imbalance",
 "The waiting that their imbalance causes."},
{"inter_partition_imbalance", "critical_imbalance_impact", Part, Seconds, "between partitions",
 "On locations that never run the call path."},
{"intra_partition_imbalance", "critical_imbalance_impact", Part, Seconds, "within partitions",
 "On locations that run it too."},
{"non_critical_path_activities", "performance_impact", Summand, Seconds, "other activities",
 "Time beyond that on the critical path."},

{"imbalance", "", Summand, Seconds, "computational imbalance",
 "How far a location's computation in a call path is from the mean."},
{"imbalance_above", "imbalance", Summand, Seconds, "overload", "Above the mean."},
{"imbalance_above_single", "imbalance_above", Summand, Seconds, "single participant",
 "No other location runs the call path."},
{"imbalance_below", "imbalance", Summand, Seconds, "underload", "Below the mean."},
{"imbalance_below_bypass", "imbalance_below", Summand, Seconds, "non-participation",
 "The location never runs the call path."},
{"imbalance_below_singularity", "imbalance_below_bypass", Summand, Seconds, "singularity",
 "Only one other location does."},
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
