// What the devices did, and who waited for it.

#include <fmt/core.h>

#include "formats/nsight/tables.h"

namespace waitscope::formats::nsight {
namespace {

// In place of a stream or an event that a synchronisation is not about.
constexpr int64_t no_id = UINT32_MAX;

// Every query of work begins like this.
constexpr const char* work_columns =
    "start, end, globalPid, deviceId, contextId, streamId, correlationId";

std::string_view copy_name(int64_t kind) {
    constexpr std::array names{"Memcpy",
                               "Memcpy HtoD",
                               "Memcpy DtoH",
                               "Memcpy HtoA",
                               "Memcpy AtoH",
                               "Memcpy AtoA",
                               "Memcpy AtoD",
                               "Memcpy DtoA",
                               "Memcpy DtoD",
                               "Memcpy HtoH",
                               "Memcpy PtoP",
                               "Unified memory HtoD",
                               "Unified memory DtoH",
                               "Unified memory DtoD"};
    return names[kind > 0 && kind < std::ssize(names) ? kind : 0];
}

class Devices {
public:
    explicit Devices(Export& source) : source_(source), capture_(source.capture()) {
        source.for_each("TARGET_INFO_CUDA_DEVICE",
                        "SELECT pid, cudaId, gpuId FROM {} WHERE gpuId IS NOT NULL",
                        [&](const Row& row) {
                            gpus_[{row.number(0), row.number(1)}] = row.number(2);
                        });
    }

    void read_work() {
        read("KERNEL", "demangledName", [&](const Row& row) { add_kernel(row); });
        read("GRAPH_TRACE", "graphId", [&](const Row& row) {
            add(row, capture_.work_region(fmt::format("CUDA graph {}", row.number(7)), false));
        });
        read("MEMCPY", "bytes, copyKind", [&](const Row& row) {
            add(row, capture_.work_region(copy_name(row.number(8)), true), row.number(7));
        });
        read("MEMSET", "bytes", [&](const Row& row) {
            add(row, capture_.work_region("Memset", true), row.number(7));
        });
    }

    // An event stands for its last record, so both tables are gone through in the order of the
    // calls.
    void read_synchronisations(const std::vector<CallKey>& queries) {
        std::string query = "SELECT globalPid, correlationId, streamId, eventId, 0 FROM {}";
        if (source_.database().has("CUPTI_ACTIVITY_KIND_CUDA_EVENT")) {
            query +=
                " UNION ALL SELECT globalPid, correlationId, streamId, eventId, 1 FROM "
                "CUPTI_ACTIVITY_KIND_CUDA_EVENT";
        }
        source_.for_each(
            "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", query + " ORDER BY 1, 2", [&](const Row& row) {
                if (!source_.has_process(global_id(row, 0))) {
                    return;
                }
                const CallKey call{source_.process(global_id(row, 0)), row.number(1)};
                if (row.number(4) != 0) {
                    records_[{call.first, row.number(3)}] = {stream_of(call.first, row.number(2)),
                                                             call.second};
                } else if (call.second != 0 && !std::ranges::binary_search(queries, call)) {
                    add_synchronisation(call, row.number(2), row.number(3));
                }
            });
    }

private:
    struct EventRecord {
        otf2::StreamId stream;
        otf2::StackId call;
    };

    void read(const char* kind, const char* more_columns,
              const std::function<void(const Row&)>& add_row) {
        source_.for_each(fmt::format("CUPTI_ACTIVITY_KIND_{}", kind),
                         fmt::format("SELECT {}, {} FROM {{}}", work_columns, more_columns),
                         [&](const Row& row) {
                             if (source_.has_times(row)) {
                                 add_row(row);
                             }
                         });
    }

    void add_kernel(const Row& row) {
        const auto [region, is_new] = kernels_.try_emplace(row.number(7));
        if (is_new) {
            const std::string& name = source_.string(row.number(7));
            region->second = {capture_.work_region(name, false), trace::is_collective_kernel(name)};
        }
        const auto [number, is_of_nccl] = region->second;
        add(row, number);
        capture_.processes[source_.process(global_id(row, 2))].has_own_devices |= is_of_nccl;
    }

    void add(const Row& row, uint32_t region, int64_t bytes = 0) {
        const GlobalId id = global_id(row, 2);
        const ProcessNumber process = source_.process(id);
        const auto [stream, is_new] = streams_.try_emplace({process, row.number(5), row.number(3)});
        if (is_new) {
            const auto gpu = gpus_.find({Export::pid_of(id), row.number(3)});
            const auto device =
                static_cast<uint32_t>(gpu != gpus_.end() ? gpu->second : row.number(3));
            stream->second = capture_.add_stream({{"NVIDIA GPU", device},
                                                  fmt::format("context {}", row.number(4)),
                                                  fmt::format("stream {}", row.number(5))},
                                                 process);
        }
        capture_.add(otf2::Work{stream->second, region, row.number(0), row.number(1),
                                static_cast<otf2::StackId>(row.number(6)),
                                static_cast<uint64_t>(std::max<int64_t>(bytes, 0))});
    }

    // None for a stream that has no work.
    otf2::StreamId stream_of(ProcessNumber process, int64_t stream) const {
        const auto found = streams_.lower_bound({process, stream, INT64_MIN});
        const bool is_it = found != streams_.end() && std::get<0>(found->first) == process &&
                           std::get<1>(found->first) == stream;
        return is_it ? found->second : none<otf2::StreamId>;
    }

    // The column syncType means different things from version to version, while the ids tell the
    // kind in all. Which device a call synchronises is not known, and the analysis infers that from
    // its times.
    void add_synchronisation(CallKey call, int64_t stream_id, int64_t event_id) {
        const auto [process, id] = call;
        const otf2::StreamId stream = stream_of(process, stream_id);
        if (event_id == no_id) {
            if (stream != none<otf2::StreamId>) {
                capture_.devices.add(otf2::Await{id, none<otf2::StreamId>, stream, id});
            }
            return;
        }
        const auto record = records_.find({process, event_id});
        const bool has_waiter = stream_id == no_id || stream != none<otf2::StreamId>;
        if (has_waiter && record != records_.end() &&
            record->second.stream != none<otf2::StreamId>) {
            capture_.devices.add(
                otf2::Await{id, stream, record->second.stream, record->second.call});
        }
    }

    Export& source_;
    Capture& capture_;
    // The host's number of each process's device.
    std::map<std::pair<int64_t, int64_t>, int64_t> gpus_;
    // A name's region, and whether it is NCCL's.
    std::unordered_map<int64_t, std::pair<uint32_t, bool>> kernels_;
    // By process, stream and device.
    std::map<std::tuple<ProcessNumber, int64_t, int64_t>, otf2::StreamId> streams_;
    std::map<std::pair<ProcessNumber, int64_t>, EventRecord> records_;
};

}  // namespace

void read_devices(Export& source, const std::vector<CallKey>& queries) {
    Devices devices(source);
    devices.read_work();
    devices.read_synchronisations(queries);
}

}  // namespace waitscope::formats::nsight
