#pragma once

#include <cstdint>
#include <type_traits>

#include "trace/events.h"

// Calls X(name, id) for every event record of OTF2 3.0.
// clang-format off
#define WAITSCOPE_EVENT_RECORDS(X) \
    X(BufferFlush, 10) \
    X(MeasurementOnOff, 11) \
    X(Enter, 12) \
    X(Leave, 13) \
    X(MpiSend, 14) \
    X(MpiIsend, 15) \
    X(MpiIsendComplete, 16) \
    X(MpiIrecvRequest, 17) \
    X(MpiRecv, 18) \
    X(MpiIrecv, 19) \
    X(MpiRequestTest, 20) \
    X(MpiRequestCancelled, 21) \
    X(MpiCollectiveBegin, 22) \
    X(MpiCollectiveEnd, 23) \
    X(OmpFork, 24) \
    X(OmpJoin, 25) \
    X(OmpAcquireLock, 26) \
    X(OmpReleaseLock, 27) \
    X(OmpTaskCreate, 28) \
    X(OmpTaskSwitch, 29) \
    X(OmpTaskComplete, 30) \
    X(Metric, 31) \
    X(ParameterString, 32) \
    X(ParameterInt, 33) \
    X(ParameterUnsignedInt, 34) \
    X(RmaWinCreate, 35) \
    X(RmaWinDestroy, 36) \
    X(RmaCollectiveBegin, 37) \
    X(RmaCollectiveEnd, 38) \
    X(RmaGroupSync, 39) \
    X(RmaRequestLock, 40) \
    X(RmaAcquireLock, 41) \
    X(RmaTryLock, 42) \
    X(RmaReleaseLock, 43) \
    X(RmaSync, 44) \
    X(RmaWaitChange, 45) \
    X(RmaPut, 46) \
    X(RmaGet, 47) \
    X(RmaAtomic, 48) \
    X(RmaOpCompleteBlocking, 49) \
    X(RmaOpCompleteNonBlocking, 50) \
    X(RmaOpTest, 51) \
    X(RmaOpCompleteRemote, 52) \
    X(ThreadFork, 53) \
    X(ThreadJoin, 54) \
    X(ThreadTeamBegin, 55) \
    X(ThreadTeamEnd, 56) \
    X(ThreadAcquireLock, 57) \
    X(ThreadReleaseLock, 58) \
    X(ThreadTaskCreate, 59) \
    X(ThreadTaskSwitch, 60) \
    X(ThreadTaskComplete, 61) \
    X(ThreadCreate, 62) \
    X(ThreadBegin, 63) \
    X(ThreadWait, 64) \
    X(ThreadEnd, 65) \
    X(CallingContextEnter, 66) \
    X(CallingContextLeave, 67) \
    X(CallingContextSample, 68) \
    X(IoCreateHandle, 69) \
    X(IoDestroyHandle, 70) \
    X(IoDuplicateHandle, 71) \
    X(IoSeek, 72) \
    X(IoChangeStatusFlags, 73) \
    X(IoDeleteFile, 74) \
    X(IoOperationBegin, 75) \
    X(IoOperationTest, 76) \
    X(IoOperationIssued, 77) \
    X(IoOperationComplete, 78) \
    X(IoOperationCancelled, 79) \
    X(IoAcquireLock, 80) \
    X(IoReleaseLock, 81) \
    X(IoTryLock, 82) \
    X(ProgramBegin, 83) \
    X(ProgramEnd, 84) \
    X(NonBlockingCollectiveRequest, 85) \
    X(NonBlockingCollectiveComplete, 86) \
    X(CommCreate, 87) \
    X(CommDestroy, 88)
// clang-format on

namespace waitscope::codec {

template <class Record>
inline constexpr uint8_t record_id = 0;

#define WAITSCOPE_RECORD_ID(name, id) \
    template <>                       \
    inline constexpr uint8_t record_id<trace::name> = id;
WAITSCOPE_EVENT_RECORDS(WAITSCOPE_RECORD_ID)
#undef WAITSCOPE_RECORD_ID

template <class T, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<T, Candidates> || ...);

// The records of OTF2 1.0 that hold one number are written without a length.
template <class Record>
inline constexpr bool has_length =
    !is_one_of<Record, trace::Enter, trace::Leave, trace::MpiIsendComplete, trace::MpiIrecvRequest,
               trace::MpiRequestTest, trace::MpiRequestCancelled, trace::OmpFork,
               trace::OmpTaskCreate, trace::OmpTaskSwitch, trace::OmpTaskComplete>;

}  // namespace waitscope::codec
