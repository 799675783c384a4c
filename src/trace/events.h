#pragma once

#include <cstdint>
#include <span>

#include "trace/enums.h"
#include "trace/refs.h"

// Every kind of event. The codec derives a record's layout from the order and the types of its
// fields, so neither may change.
namespace waitscope::trace {

// A field that holds a time, in ticks.
enum class Timestamp : uint64_t {};

// A value of any type, as its bits, extended with zeros.
struct TypedValue {
    ValueType type;
    uint64_t bits;
};

struct Attribute {
    AttributeRef key;
    TypedValue value;
};

// A record that is newer than OTF2 3.0.
struct UnknownEvent {
    uint8_t record_id;
};

// Measurement and regions.
struct BufferFlush {
    Timestamp stop_time;
};
struct MeasurementOnOff {
    MeasurementMode mode;
};
struct Enter {
    RegionRef region;
};
struct Leave {
    RegionRef region;
};

// MPI. Ranks are relative to the communicator.
struct MpiSend {
    uint32_t receiver;
    CommRef comm;
    uint32_t tag;
    uint64_t bytes;
};
struct MpiIsend {
    uint32_t receiver;
    CommRef comm;
    uint32_t tag;
    uint64_t bytes;
    uint64_t request;
};
struct MpiIsendComplete {
    uint64_t request;
};
struct MpiIrecvRequest {
    uint64_t request;
};
struct MpiRecv {
    uint32_t sender;
    CommRef comm;
    uint32_t tag;
    uint64_t bytes;
};
struct MpiIrecv {
    uint32_t sender;
    CommRef comm;
    uint32_t tag;
    uint64_t bytes;
    uint64_t request;
};
struct MpiRequestTest {
    uint64_t request;
};
struct MpiRequestCancelled {
    uint64_t request;
};
struct MpiCollectiveBegin {};
struct MpiCollectiveEnd {
    CollectiveOp op;
    CommRef comm;
    uint32_t root;
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

// OpenMP as OTF2 1.0 and 1.1 wrote it. The Thread records have replaced these.
struct OmpFork {
    uint32_t requested_threads;
};
struct OmpJoin {};
struct OmpAcquireLock {
    uint32_t lock;
    uint32_t acquisition_order;
};
struct OmpReleaseLock {
    uint32_t lock;
    uint32_t acquisition_order;
};
struct OmpTaskCreate {
    uint64_t task;
};
struct OmpTaskSwitch {
    uint64_t task;
};
struct OmpTaskComplete {
    uint64_t task;
};

// Counters and parameters.
struct Metric {
    MetricRef metric;
    std::span<const TypedValue> values;
};
struct ParameterString {
    ParameterRef parameter;
    StringRef value;
};
struct ParameterInt {
    ParameterRef parameter;
    int64_t value;
};
struct ParameterUnsignedInt {
    ParameterRef parameter;
    uint64_t value;
};

// One-sided communication.
struct RmaWinCreate {
    WindowRef window;
};
struct RmaWinDestroy {
    WindowRef window;
};
struct RmaCollectiveBegin {};
struct RmaCollectiveEnd {
    CollectiveOp op;
    uint32_t sync_level;
    WindowRef window;
    uint32_t root;
    uint64_t bytes_sent;
    uint64_t bytes_received;
};
struct RmaGroupSync {
    uint32_t sync_level;
    WindowRef window;
    GroupRef group;
};
struct RmaRequestLock {
    WindowRef window;
    uint32_t remote;
    uint64_t lock;
    LockType type;
};
struct RmaAcquireLock {
    WindowRef window;
    uint32_t remote;
    uint64_t lock;
    LockType type;
};
struct RmaTryLock {
    WindowRef window;
    uint32_t remote;
    uint64_t lock;
    LockType type;
};
struct RmaReleaseLock {
    WindowRef window;
    uint32_t remote;
    uint64_t lock;
};
struct RmaSync {
    WindowRef window;
    uint32_t remote;
    uint8_t sync_type;
};
struct RmaWaitChange {
    WindowRef window;
};
struct RmaPut {
    WindowRef window;
    uint32_t remote;
    uint64_t bytes;
    uint64_t matching_id;
};
struct RmaGet {
    WindowRef window;
    uint32_t remote;
    uint64_t bytes;
    uint64_t matching_id;
};
struct RmaAtomic {
    WindowRef window;
    uint32_t remote;
    uint8_t type;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t matching_id;
};
struct RmaOpCompleteBlocking {
    WindowRef window;
    uint64_t matching_id;
};
struct RmaOpCompleteNonBlocking {
    WindowRef window;
    uint64_t matching_id;
};
struct RmaOpTest {
    WindowRef window;
    uint64_t matching_id;
};
struct RmaOpCompleteRemote {
    WindowRef window;
    uint64_t matching_id;
};

// Threads.
struct ThreadFork {
    Paradigm model;
    uint32_t requested_threads;
};
struct ThreadJoin {
    Paradigm model;
};
struct ThreadTeamBegin {
    CommRef team;
};
struct ThreadTeamEnd {
    CommRef team;
};
struct ThreadAcquireLock {
    Paradigm model;
    uint32_t lock;
    uint32_t acquisition_order;
};
struct ThreadReleaseLock {
    Paradigm model;
    uint32_t lock;
    uint32_t acquisition_order;
};
struct ThreadTaskCreate {
    CommRef team;
    uint32_t creating_thread;
    uint32_t generation;
};
struct ThreadTaskSwitch {
    CommRef team;
    uint32_t creating_thread;
    uint32_t generation;
};
struct ThreadTaskComplete {
    CommRef team;
    uint32_t creating_thread;
    uint32_t generation;
};
struct ThreadCreate {
    CommRef contingent;
    uint64_t sequence;
};
struct ThreadBegin {
    CommRef contingent;
    uint64_t sequence;
};
struct ThreadWait {
    CommRef contingent;
    uint64_t sequence;
};
struct ThreadEnd {
    CommRef contingent;
    uint64_t sequence;
};

// Unwound call stacks.
struct CallingContextEnter {
    CallingContextRef context;
    uint32_t unwind_distance;
};
struct CallingContextLeave {
    CallingContextRef context;
};
struct CallingContextSample {
    CallingContextRef context;
    uint32_t unwind_distance;
    InterruptGeneratorRef generator;
};

// File I/O.
struct IoCreateHandle {
    IoHandleRef handle;
    uint8_t mode;
    uint32_t creation_flags;
    uint32_t status_flags;
};
struct IoDestroyHandle {
    IoHandleRef handle;
};
struct IoDuplicateHandle {
    IoHandleRef old_handle;
    IoHandleRef new_handle;
    uint32_t status_flags;
};
struct IoSeek {
    IoHandleRef handle;
    int64_t requested_offset;
    uint8_t whence;
    uint64_t offset;
};
struct IoChangeStatusFlags {
    IoHandleRef handle;
    uint32_t status_flags;
};
struct IoDeleteFile {
    uint8_t io_paradigm;
    IoFileRef file;
};
struct IoOperationBegin {
    IoHandleRef handle;
    uint8_t mode;
    uint32_t flags;
    uint64_t requested_bytes;
    uint64_t matching_id;
};
struct IoOperationTest {
    IoHandleRef handle;
    uint64_t matching_id;
};
struct IoOperationIssued {
    IoHandleRef handle;
    uint64_t matching_id;
};
struct IoOperationComplete {
    IoHandleRef handle;
    uint64_t bytes;
    uint64_t matching_id;
};
struct IoOperationCancelled {
    IoHandleRef handle;
    uint64_t matching_id;
};
struct IoAcquireLock {
    IoHandleRef handle;
    LockType type;
};
struct IoReleaseLock {
    IoHandleRef handle;
    LockType type;
};
struct IoTryLock {
    IoHandleRef handle;
    LockType type;
};

// The program.
struct ProgramBegin {
    StringRef name;
    std::span<const StringRef> arguments;
};
struct ProgramEnd {
    int64_t exit_status;
};

// Non-blocking collectives and the life of communicators.
struct NonBlockingCollectiveRequest {
    uint64_t request;
};
struct NonBlockingCollectiveComplete {
    CollectiveOp op;
    CommRef comm;
    uint32_t root;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t request;
};
struct CommCreate {
    CommRef comm;
};
struct CommDestroy {
    CommRef comm;
};

}  // namespace waitscope::trace
