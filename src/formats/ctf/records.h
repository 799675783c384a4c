#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The events that Trace Compass's OTF2 plug-in knows, by name. Their fields are written in order.
// clang-format off
#define WAITSCOPE_CTF_RECORDS(X) \
    X(GlobalDef_String, "u32 self; string stringValue;") \
    X(GlobalDef_ClockProperties, "u64 timerResolution; u64 globalOffset; u64 traceLength;") \
    X(GlobalDef_SystemTreeNode, "u32 self; u32 name; u32 className; u32 systemTreeParent;") \
    X(GlobalDef_LocationGroup, "u32 self; u32 name; u8 locationGroupType; u32 systemTreeParent;") \
    X(GlobalDef_Location, "u64 self; u32 name; u8 locationType; u64 numberOfEvents; u32 locationGroup;") \
    X(GlobalDef_Region, "u32 self; u32 name; u32 canonicalName; u32 description; u8 regionRole; u8 paradigm; " \
                        "u32 regionFlag; u32 sourceFile; u32 beginLineNumber; u32 endLineNumber;") \
    X(GlobalDef_Group, "u32 self; u32 name; u8 groupType; u8 paradigm; u32 groupFlags; u32 numberOfMembers;") \
    X(GlobalDef_GroupMember, "u32 group; u32 rank; u64 location;") \
    X(GlobalDef_Comm, "u32 self; u32 name; u32 group; u32 parent;") \
    X(GlobalDef_MetricMember, "u32 self; u32 name; u32 description; u8 metricType; u8 metricMode; " \
                              "u8 valueType; u8 base; s64 exponent; u32 unit;") \
    X(GlobalDef_MetricClass, "u32 self; u8 __metricMembers_len; u32 metricMembers[__metricMembers_len]; " \
                             "u8 metricOccurrence; u8 recorderKind;") \
    X(Event_Enter, "u64 locationID; u32 region;") \
    X(Event_Leave, "u64 locationID; u32 region;") \
    X(Event_MpiSend, "u64 locationID; u32 receiver; u32 communicator; u32 msgTag; u64 msgLength; u32 mpiTag;") \
    X(Event_MpiIsend, "u64 locationID; u32 receiver; u32 communicator; u32 msgTag; u64 msgLength; u64 requestID; u32 mpiTag;") \
    X(Event_MpiRecv, "u64 locationID; u32 sender; u32 communicator; u32 msgTag; u64 msgLength; u32 mpiTag;") \
    X(Event_MpiIrecv, "u64 locationID; u32 sender; u32 communicator; u32 msgTag; u64 msgLength; u64 requestID; u32 mpiTag;") \
    X(Event_MpiIrecvRequest, "u64 locationID; u64 requestID;") \
    X(Event_MpiIsendComplete, "u64 locationID; u64 requestID;") \
    X(Event_MpiRequestTest, "u64 locationID; u64 requestID;") \
    X(Event_MpiRequestCancelled, "u64 locationID; u64 requestID;") \
    X(Event_MpiCollectiveBegin, "u64 locationID;") \
    X(Event_MpiCollectiveEnd, "u64 locationID; u8 collectiveOp; u32 communicator; u32 root; u64 sizeSent; u64 sizeReceived;") \
    X(Event_Metric, "u64 locationID; u32 metric; u8 numberOfMetrics;") \
    X(MetricValue_Double, "u64 locationID; u32 metric; u8 index; f64 metricValue;") \
    WAITSCOPE_CTF_LISTED(WAITSCOPE_CTF_EVENT, X)

// These only reach its table of events. Their fields are those of trace/events.h.
#define WAITSCOPE_CTF_LISTED(Y, X) \
    Y(X, ThreadFork, "u8 model; u32 numberOfRequestedThreads;") \
    Y(X, ThreadJoin, "u8 model;") \
    Y(X, ThreadAcquireLock, "u8 model; u32 lockID; u32 acquisitionOrder;") \
    Y(X, ThreadReleaseLock, "u8 model; u32 lockID; u32 acquisitionOrder;") \
    Y(X, RmaPut, "u32 win; u32 remote; u64 bytes; u64 matchingId;") \
    Y(X, RmaGet, "u32 win; u32 remote; u64 bytes; u64 matchingId;") \
    Y(X, IoOperationBegin, "u32 handle; u8 mode; u32 operationFlags; u64 bytesRequest; u64 matchingId;") \
    Y(X, IoOperationComplete, "u32 handle; u64 bytesResult; u64 matchingId;") \
    Y(X, MeasurementOnOff, "u8 measurementMode;")
#define WAITSCOPE_CTF_EVENT(X, name, fields) X(Event_##name, "u64 locationID; " fields)
// clang-format on

namespace waitscope::formats::ctf {

enum class Record : uint64_t {
#define WAITSCOPE_ENUMERATOR(name, fields) name,
    WAITSCOPE_CTF_RECORDS(WAITSCOPE_ENUMERATOR)
#undef WAITSCOPE_ENUMERATOR
};

// The text of the trace's `metadata` file.
std::string metadata();

}  // namespace waitscope::formats::ctf
