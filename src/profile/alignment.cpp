#include "profile/alignment.h"

#include <map>
#include <tuple>

#include "profile/path_union.h"

namespace waitscope::profile {
namespace {

using trace::LocationId;

class Union {
public:
    // Renumbers the profile's cells. Locations must all have been seen.
    void take_in(Profile& profile) {
        const IdVector<CallPathId, CallPathId> paths = paths_.add(profile);
        const IdVector<LocationId, LocationId> locations = match_locations(profile);
        IdVector<MetricId, Metric> metrics(all_.metrics.size());
        for (Metric& metric : profile.metrics) {
            for (Cell& cell : metric.own_cells) {
                cell = {paths[cell.path], locations[cell.location], cell.value};
            }
            metric.own_cells = combined(std::move(metric.own_cells), metric.fold);
            metrics[*all_.find_metric(metric.name)] = std::move(metric);
        }
        profile.metrics = std::move(metrics);
    }

    void see(const Profile& profile) {
        for (const Metric& metric : profile.metrics) {
            if (!all_.find_metric(metric.name)) {
                const MetricId parent =
                    metric.parent == none<MetricId>
                        ? metric.parent
                        : *all_.find_metric(profile.metrics[metric.parent].name);
                all_.add_metric({.name = metric.name,
                                 .unit = metric.unit,
                                 .parent = parent,
                                 .relation = metric.relation,
                                 .fold = metric.fold,
                                 .explanation = metric.explanation,
                                 .title = metric.title,
                                 .advice = metric.advice,
                                 .sketch = metric.sketch});
            }
        }
        for_each_seat(profile, [&](const Seat& seat, Location location) {
            if (location.device != none<trace::DeviceId> && !seats_.contains(seat)) {
                const trace::Device& device = profile.devices[location.device];
                const auto [entry, is_new] =
                    devices_.try_emplace({location.host, device.title()}, all_.devices.next_id());
                if (is_new) {
                    all_.devices.add(device);
                }
                location.device = entry->second;
            }
            location.host = hosts_.try_emplace(location.rank, location.host).first->second;
            seats_.try_emplace(seat, std::move(location), LocationId{});
        });
    }

    void number_locations() {
        for (auto& [seat, entry] : seats_) {
            const bool follows =
                !all_.locations.empty() && all_.locations.back().rank == entry.first.rank;
            entry.first.thread = follows ? all_.locations.back().thread + 1 : 0;
            entry.second = all_.locations.add(entry.first);
        }
    }

    void give_shape(Profile& profile) const {
        IdVector<MetricId, Metric> own = std::move(profile.metrics);
        profile = all_;
        for (const MetricId id : own.ids()) {
            profile.metrics[id].is_held = !own[id].name.empty() && own[id].is_held;
            profile.metrics[id].own_cells = std::move(own[id].own_cells);
        }
    }

private:
    using Seat = std::tuple<uint32_t, trace::LocationKind, uint32_t>;

    template <class Visit>
    static void for_each_seat(const Profile& profile, Visit&& visit) {
        std::map<std::pair<uint32_t, trace::LocationKind>, uint32_t> counts;
        for (const Location& location : profile.locations) {
            visit(Seat{location.rank, location.kind, counts[{location.rank, location.kind}]++},
                  location);
        }
    }

    IdVector<LocationId, LocationId> match_locations(const Profile& profile) const {
        IdVector<LocationId, LocationId> ids;
        for_each_seat(profile, [&](const Seat& seat, const Location& /*location*/) {
            ids.push_back(seats_.at(seat).second);
        });
        return ids;
    }

    Profile all_;
    std::map<Seat, std::pair<Location, LocationId>> seats_;
    std::map<uint32_t, std::string> hosts_;
    std::map<std::pair<std::string, std::string>, trace::DeviceId> devices_;
    PathUnion paths_{all_};
};

}  // namespace

void align_profiles(std::vector<Profile>& profiles) {
    Union all;
    for (const Profile& profile : profiles) {
        all.see(profile);
    }
    all.number_locations();
    for (Profile& profile : profiles) {
        all.take_in(profile);
    }
    for (Profile& profile : profiles) {
        all.give_shape(profile);
    }
}

}  // namespace waitscope::profile
