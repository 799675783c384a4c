#include "profile/path_union.h"

#include <algorithm>
#include <cstdlib>

namespace waitscope::profile {
namespace {

using trace::Region;

// "!$omp for @a.c" of "!$omp for @a.c:12"
std::string_view without_line(std::string_view name) {
    const size_t colon = name.find_last_not_of("0123456789");
    const bool has_line = colon != std::string_view::npos && colon + 1 < name.size() &&
                          name[colon] == ':' && name.find('@') < colon;
    return has_line ? name.substr(0, colon) : name;
}

struct SourcePlace {
    explicit SourcePlace(const Region& region)
        : file(std::string_view(region.file).substr(region.file.rfind('/') + 1)),
          line(region.line) {
        if (const size_t stem = without_line(region.name).size(); stem < region.name.size()) {
            line = static_cast<uint32_t>(std::strtoul(&region.name[stem + 1], nullptr, 10));
        }
    }

    auto tie() const { return std::tie(file, line); }

    std::string_view file;
    int64_t line;
};

// Two builds of a program may well have different names.
std::string name_to_match(const Profile& profile, CallPathId path) {
    const Region& region = profile.region_of(path);
    const bool is_program = path == CallPathId{} && region.role == trace::RegionRole::Artificial;
    return is_program ? "" : ":" + std::string(without_line(region.name));
}

std::vector<SourcePlace> sort_by_place(const Profile& profile, std::vector<CallPathId>& paths) {
    const auto place_of = [&](CallPathId path) { return SourcePlace(profile.region_of(path)); };
    std::stable_sort(paths.begin(), paths.end(), [&](CallPathId a, CallPathId b) {
        return place_of(a).tie() < place_of(b).tie();
    });
    std::vector<SourcePlace> places;
    std::transform(paths.begin(), paths.end(), std::back_inserter(places), place_of);
    return places;
}

// For each of `fewer`, its partner among `more`. Edits keep the order and move whole blocks, so the
// best pairing is that in which the shift of the lines changes least.
std::vector<size_t> pair_in_order(const std::vector<SourcePlace>& fewer,
                                  const std::vector<SourcePlace>& more) {
    constexpr int64_t other_file = int64_t{1} << 40;
    constexpr size_t most_choices = 256;
    struct Step {
        int64_t cost = INT64_MAX;
        size_t skipped_before = 0;
    };
    const size_t choices = std::min(more.size() - fewer.size() + 1, most_choices);
    const auto shift = [&](size_t index, size_t skipped) {
        const SourcePlace& other = more[index + skipped];
        return other.line - fewer[index].line + (other.file == fewer[index].file ? 0 : other_file);
    };
    std::vector<std::vector<Step>> steps(fewer.size(), std::vector<Step>(choices));
    for (size_t skipped = 0; skipped < choices; ++skipped) {
        steps[0][skipped].cost = std::abs(shift(0, skipped));
    }
    for (size_t index = 1; index < fewer.size(); ++index) {
        for (size_t skipped = 0; skipped < choices; ++skipped) {
            for (size_t before = 0; before <= skipped; ++before) {
                const int64_t cost = steps[index - 1][before].cost +
                                     std::abs(shift(index, skipped) - shift(index - 1, before));
                Step& best = steps[index][skipped];
                best = cost < best.cost ? Step{cost, before} : best;
            }
        }
    }
    size_t skipped = std::ranges::min_element(steps.back(), {}, &Step::cost) - steps.back().begin();
    std::vector<size_t> partners(fewer.size());
    for (size_t index = fewer.size(); index-- > 0; skipped = steps[index][skipped].skipped_before) {
        partners[index] = index + skipped;
    }
    return partners;
}

}  // namespace

// One function stays one region, also on a call path that only a later build has.
trace::RegionId PathUnion::region_for(const Region& region, const Namesakes& siblings) {
    const auto [entry, is_new] = regions_.try_emplace(
        {region.name, std::string(SourcePlace(region).file)}, all_.regions.next_id());
    const bool is_taken = std::ranges::any_of(siblings, [&, id = entry->second](CallPathId path) {
        return all_.paths[path].region == id;
    });
    return is_new || is_taken ? all_.regions.add(region) : entry->second;
}

void PathUnion::match(const Profile& profile, Namesakes own, CallPathId parent, Namesakes& known,
                      IdVector<CallPathId, CallPathId>& ids) {
    const std::vector<SourcePlace> own_places = sort_by_place(profile, own);
    const std::vector<SourcePlace> known_places = sort_by_place(all_, known);
    if (own.size() <= known.size()) {
        const std::vector<size_t> partners = pair_in_order(own_places, known_places);
        for (size_t index = 0; index < own.size(); ++index) {
            ids[own[index]] = known[partners[index]];
        }
    } else if (!known.empty()) {
        const std::vector<size_t> partners = pair_in_order(known_places, own_places);
        for (size_t index = 0; index < known.size(); ++index) {
            ids[own[partners[index]]] = known[index];
        }
    }
    for (const CallPathId path : own) {
        if (ids[path] == none<CallPathId>) {
            ids[path] = all_.paths.add({parent, region_for(profile.region_of(path), known)});
            known.push_back(ids[path]);
        }
    }
}

IdVector<CallPathId, CallPathId> PathUnion::add(const Profile& profile) {
    std::map<std::pair<CallPathId, std::string>, Namesakes> own;
    for (const CallPathId path : profile.paths.ids()) {
        own[{profile.paths[path].parent, name_to_match(profile, path)}].push_back(path);
    }
    IdVector<CallPathId, CallPathId> ids(profile.paths.size(), none<CallPathId>);
    for (const CallPathId path : profile.paths.ids()) {
        if (ids[path] == none<CallPathId>) {
            const CallPathId caller = profile.paths[path].parent;
            const CallPathId parent = caller == none<CallPathId> ? caller : ids[caller];
            const std::string name = name_to_match(profile, path);
            match(profile, own.at({caller, name}), parent, callees_[{parent, name}], ids);
        }
    }
    return ids;
}

}  // namespace waitscope::profile
