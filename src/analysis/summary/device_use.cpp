#include "analysis/summary/device_use.h"

#include <algorithm>
#include <map>

#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

struct BusyTime {
    Ticks start;
    Ticks end;
    bool computes;
};

void sort_by_start(Column<BusyTime>& spans) {
    store::sort(spans, [](const BusyTime& a, const BusyTime& b) { return a.start < b.start; });
}

// The time that any of some spans covers.
class Cover {
public:
    // The spans must be in order of their starts.
    Cover(const Column<BusyTime>& spans, bool computing_only) : pieces_(spans.store()) {
        for (const BusyTime& span : spans) {
            if (computing_only && !span.computes) {
                continue;
            }
            if (pieces_.empty() || span.start > pieces_.back().end) {
                pieces_.push_back({span.start, span.end, total()});
            }
            pieces_.back().end = std::max(pieces_.back().end, span.end);
        }
    }

    Ticks total() const { return pieces_.empty() ? 0 : until(pieces_.back().end); }

    Ticks extent() const { return pieces_.back().end - pieces_.front().start; }

    Ticks until(Ticks time) const {
        const auto next =
            std::partition_point(pieces_.begin(), pieces_.end(),
                                 [&](const Piece& piece) { return piece.start <= time; });
        return next == pieces_.begin()
                   ? 0
                   : next[-1].before + std::min(time, next[-1].end) - next[-1].start;
    }

private:
    struct Piece {
        Ticks start;
        Ticks end;
        Ticks before;
    };

    Column<Piece> pieces_;
};

void charge_overlap(const CallTable& calls, const Column<DeviceWork>& stream,
                    const Cover& computing, Ledger& ledger) {
    for (const DeviceWork& work : stream) {
        if (work.kind != CallKind::Kernel) {
            ledger.charge("device_overlap"_metric, calls.path_of(work.at.point),
                          computing.until(work.end) - computing.until(work.start));
        }
    }
}

// A process's streams, by their devices.
std::map<trace::DeviceId, std::vector<LocationId>> busy_streams(const Partition& partition,
                                                                const Table<DeviceWork>& work,
                                                                ProcessId process) {
    std::map<trace::DeviceId, std::vector<LocationId>> devices;
    for (const LocationId location : partition.locations_of(process)) {
        if (!work[location].empty()) {
            devices[partition.definitions().locations[location].device].push_back(location);
        }
    }
    return devices;
}

Column<BusyTime> busy_times(const Partition& partition, const Table<DeviceWork>& work,
                            const std::vector<LocationId>& streams) {
    Column<BusyTime> spans(partition.store());
    for (const LocationId stream : streams) {
        for (const DeviceWork& piece : work[stream]) {
            spans.push_back({piece.start, piece.end, piece.kind == CallKind::Kernel});
        }
    }
    sort_by_start(spans);
    return spans;
}

}  // namespace

std::vector<DeviceUse> measure_device_use(const Partition& partition, const Calls& calls,
                                          const Table<DeviceWork>& work, Ledgers& ledgers) {
    const Definitions& definitions = partition.definitions();
    if (definitions.devices.empty()) {
        return {};
    }
    IdVector<trace::DeviceId, LocationId> first_streams(definitions.devices.size(),
                                                        none<LocationId>);
    for (const LocationId location : definitions.locations.ids()) {
        if (partition.is_stream(location)) {
            LocationId& first = first_streams[definitions.locations[location].device];
            first = std::min(first, location);
        }
    }
    // A device's times are put together at its first stream.
    Table<BusyTime> gathered =
        mail_from_processes<BusyTime>(partition, [&](ProcessId process, auto& outbox) {
            for (const auto& [device, streams] : busy_streams(partition, work, process)) {
                const Column<BusyTime> spans = busy_times(partition, work, streams);
                for (const BusyTime& span : spans) {
                    outbox.post(first_streams[device], span);
                }
                const Cover computing(spans, true);
                for (const LocationId stream : streams) {
                    charge_overlap(calls[stream], work[stream], computing, ledgers[stream]);
                }
            }
        });
    std::vector<DeviceUse> devices;
    for (const LocationId location : partition.locations()) {
        if (Column<BusyTime>& spans = gathered[location]; !spans.empty()) {
            sort_by_start(spans);
            const Cover busy(spans, false);
            devices.push_back({static_cast<double>(Cover(spans, true).total()),
                               static_cast<double>(busy.total()),
                               static_cast<double>(busy.extent())});
        }
    }
    return partition.exchange().collect(std::move(devices));
}

DeviceFactors device_factors(const std::vector<DeviceUse>& devices, double span) {
    double computing = 0;
    DeviceUse most;
    for (const DeviceUse& device : devices) {
        computing += device.computing / static_cast<double>(devices.size());
        most = {std::max(most.computing, device.computing), std::max(most.busy, device.busy)};
        span = std::max(span, device.extent);
    }
    const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 1; };
    return {share(computing, span), share(computing, most.computing),
            share(most.computing, most.busy), share(most.busy, span)};
}

}  // namespace waitscope::analysis
