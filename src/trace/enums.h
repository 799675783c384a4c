#pragma once

#include <cstdint>

// The numbers are OTF2's. A trace may hold values that are not named here, and they are kept.
namespace waitscope::trace {

enum class Paradigm : uint8_t {
    Unknown = 0,
    User = 1,
    Compiler = 2,
    OpenMp = 3,
    Mpi = 4,
    Cuda = 5,
    MeasurementSystem = 6,
    Pthread = 7,
    OpenAcc = 18,
    OpenCl = 19,
    Sampling = 21,
    None = 22,
    Hip = 23,
};

enum class RegionRole : uint8_t {
    Unknown = 0,
    Function = 1,
    Wrapper = 2,
    Loop = 3,
    Code = 4,
    Parallel = 5,
    Critical = 12,
    Atomic = 14,
    Barrier = 15,
    ImplicitBarrier = 16,
    Flush = 17,
    Ordered = 18,
    Task = 20,
    TaskWait = 22,
    OneToAll = 23,
    AllToOne = 24,
    AllToAll = 25,
    OtherCollective = 26,
    FileIo = 27,
    PointToPoint = 28,
    Rma = 29,
    DataTransfer = 30,
    Artificial = 31,
    ThreadCreate = 32,
    ThreadWait = 33,
    Allocate = 35,
    Deallocate = 36,
    FileIoMetadata = 38,
};

enum class CollectiveOp : uint8_t {
    Barrier,
    Bcast,
    Gather,
    Gatherv,
    Scatter,
    Scatterv,
    Allgather,
    Allgatherv,
    Alltoall,
    Alltoallv,
    Alltoallw,
    Allreduce,
    Reduce,
    ReduceScatter,
    Scan,
    Exscan,
    ReduceScatterBlock,
    CreateHandle,
    DestroyHandle,
    Allocate,
    Deallocate,
    CreateHandleAndAllocate,
    DestroyHandleAndDeallocate,
};

// A collective's root, where it is no rank. The last two occur on inter-communicators.
inline constexpr uint32_t no_root = UINT32_MAX;
inline constexpr uint32_t root_is_self = UINT32_MAX - 1;
inline constexpr uint32_t root_in_this_group = UINT32_MAX - 2;

enum class MeasurementMode : uint8_t { On = 1, Off = 2 };

enum class LockType : uint8_t { Exclusive = 0, Shared = 1 };

enum class IoMode : uint8_t { Read = 0, Write = 1, Flush = 2 };

// The flags of an I/O operation.
inline constexpr uint32_t io_non_blocking = 1;
inline constexpr uint32_t io_collective = 2;

enum class ValueType : uint8_t {
    None,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Int8,
    Int16,
    Int32,
    Int64,
    Float,
    Double,
    String,
    Attribute,
    Location,
    Region,
    Group,
    Metric,
    Comm,
    Parameter,
    Window,
    SourceCodeLocation,
    CallingContext,
    InterruptGenerator,
    IoFile,
    IoHandle,
    LocationGroup,
};

}  // namespace waitscope::trace
