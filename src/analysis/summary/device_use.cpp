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

// The time that any of some spans covers.
class Cover {
public:
    Cover(std::vector<BusyTime> spans, bool computing_only) {
        std::sort(spans.begin(), spans.end(),
                  [](const BusyTime& a, const BusyTime& b) { return a.start < b.start; });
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

    std::vector<Piece> pieces_;
};

void charge_overlap(Timeline& stream, const Cover& computing) {
    for (const DeviceWork& work : stream.device.work) {
        if (work.kind != CallKind::Kernel) {
            stream.charge("device_overlap"_metric, work.place.point,
                          computing.until(work.end) - computing.until(work.start));
        }
    }
}

// A device's times are put together at its first stream.
void survey_process(Partition& partition, ProcessId process,
                    const IdVector<trace::DeviceId, LocationId>& first_streams,
                    Mail<BusyTime>& mail) {
    std::map<trace::DeviceId, std::vector<LocationId>> devices;
    for (const LocationId location : partition.locations_of(process)) {
        if (!partition[location].device.work.empty()) {
            devices[partition.definitions().locations[location].device].push_back(location);
        }
    }
    Mail<BusyTime>::Outbox outbox(mail);
    for (const auto& [device, streams] : devices) {
        std::vector<BusyTime> spans;
        for (const LocationId stream : streams) {
            for (const DeviceWork& work : partition[stream].device.work) {
                spans.push_back({work.start, work.end, work.kind == CallKind::Kernel});
                outbox.post(first_streams[device], spans.back());
            }
        }
        const Cover computing(std::move(spans), true);
        for (const LocationId stream : streams) {
            charge_overlap(partition[stream], computing);
        }
    }
}

}  // namespace

std::vector<DeviceUse> measure_device_use(Partition& partition) {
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
    Mail<BusyTime> mail(partition);
    partition.for_each_process(
        [&](ProcessId process) { survey_process(partition, process, first_streams, mail); });
    mail.deliver();
    std::vector<DeviceUse> devices;
    for (const LocationId location : partition.locations()) {
        if (const std::vector<BusyTime> spans = mail.take(location); !spans.empty()) {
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
