#include "profile/alignment.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace waitscope::profile {
namespace {

using trace::LocationId;
using trace::Region;
using trace::RegionId;

// "!$omp for @a.c" of "!$omp for @a.c:12"
std::string_view without_line(std::string_view name) {
    const size_t colon = name.find_last_not_of("0123456789");
    const bool has_line = colon != std::string_view::npos && colon + 1 < name.size() &&
                          name[colon] == ':' && name.find('@') < colon;
    return has_line ? name.substr(0, colon) : name;
}

auto place_of(const Region& region) {
    const std::string_view file = region.file;
    return std::tuple(file.substr(file.rfind('/') + 1), region.line, region.name.size(),
                      std::string_view(region.name));
}

// Two builds of a program may well have different names.
bool is_program(const Profile& profile, RegionId region) {
    return !profile.paths.empty() && profile.paths.front().region == region &&
           profile.regions[region].role == trace::RegionRole::Artificial;
}

using Namesakes = std::map<std::string, std::vector<RegionId>>;

Namesakes namesakes_in(const Profile& profile) {
    Namesakes all;
    for (const RegionId region : profile.regions.ids()) {
        all[is_program(profile, region)
                ? ""
                : ":" + std::string(without_line(profile.regions[region].name))]
            .push_back(region);
    }
    for (auto& [name, regions] : all) {
        std::stable_sort(regions.begin(), regions.end(), [&](RegionId a, RegionId b) {
            return place_of(profile.regions[a]) < place_of(profile.regions[b]);
        });
    }
    return all;
}

class Union {
public:
    // Renumbers the profile's cells. Locations must all have been seen.
    void take_in(Profile& profile) {
        const IdVector<CallPathId, CallPathId> paths = match_paths(profile);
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
                all_.metrics.add({metric.name,
                                  metric.unit,
                                  parent,
                                  metric.relation,
                                  {},
                                  metric.fold,
                                  metric.explanation});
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

    // As many on both sides match in order. Else those in the same place do, and then the rest.
    void match_namesakes(const Profile& profile, std::vector<RegionId> own,
                         std::vector<RegionId> known, IdVector<RegionId, RegionId>& ids) {
        if (own.size() != known.size()) {
            std::erase_if(own, [&](RegionId region) {
                const auto same = std::find_if(known.begin(), known.end(), [&](RegionId other) {
                    return place_of(all_.regions[other]) == place_of(profile.regions[region]);
                });
                if (same == known.end()) {
                    return false;
                }
                ids[region] = *same;
                known.erase(same);
                return true;
            });
        }
        for (size_t index = 0; index < own.size(); ++index) {
            ids[own[index]] =
                index < known.size() ? known[index] : all_.regions.add(profile.regions[own[index]]);
        }
    }

    IdVector<CallPathId, CallPathId> match_paths(const Profile& profile) {
        Namesakes known = namesakes_in(all_);
        IdVector<RegionId, RegionId> regions(profile.regions.size());
        for (const auto& [name, own] : namesakes_in(profile)) {
            match_namesakes(profile, own, known[name], regions);
        }
        IdVector<CallPathId, CallPathId> ids;
        for (const CallPath& path : profile.paths) {
            const CallPath mapped{path.parent == none<CallPathId> ? path.parent : ids[path.parent],
                                  regions[path.region]};
            const auto [entry, is_new] =
                paths_.try_emplace({mapped.parent, mapped.region}, all_.paths.next_id());
            ids.push_back(is_new ? all_.paths.add(mapped) : entry->second);
        }
        return ids;
    }

    Profile all_;
    std::map<Seat, std::pair<Location, LocationId>> seats_;
    std::map<uint32_t, std::string> hosts_;
    std::map<std::pair<std::string, std::string>, trace::DeviceId> devices_;
    std::map<std::pair<CallPathId, RegionId>, CallPathId> paths_;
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
