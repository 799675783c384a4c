#include "formats/replay/scene.h"

#include <fmt/core.h>

#include <algorithm>

namespace waitscope::formats {
namespace {

using analysis::Artificial;
using analysis::RegionKey;

constexpr Artificial own_regions[] = {Artificial::NoRegion, Artificial::CopyIn,
                                      Artificial::CopyOut};

// Some tools' global offset is not where their trace begins.
trace::Ticks zero_of(const analysis::Details& details) {
    const bool begins_at_offset =
        details.first_time >= 0 && details.first_time <= details.last_time - details.first_time;
    return begins_at_offset ? 0 : details.first_time;
}

void put(std::vector<ArrowId>& arrows, size_t index, ArrowId arrow) {
    arrows.resize(std::max(arrows.size(), index + 1), none<ArrowId>);
    arrows[index] = arrow;
}

}  // namespace

bool Cut::has(trace::ProcessId process) const {
    return ranks.empty() || std::any_of(ranks.begin(), ranks.end(), [&](const auto& range) {
               return range.first <= raw(process) && raw(process) <= range.second;
           });
}

Scene::Scene(const otf2::ArchiveReader& archive, const analysis::Result& result, Cut cut,
             bool leaves_room)
    : archive_(archive),
      result_(result),
      cut_(std::move(cut)),
      zero_(zero_of(result.details.value())),
      scale_(1e9 / static_cast<double>(definitions().ticks_per_second)),
      regions_(definitions().regions.begin(), definitions().regions.end()),
      ends_(definitions().locations.size()) {
    const analysis::RegionCatalog catalog(definitions());
    undefined_ = regions_.add({"(undefined region)"});
    for (const Artificial region : own_regions) {
        regions_.add(catalog.describe(RegionKey::of(region)));
    }
    list_arrows();
    order_arrows(leaves_room);
    mark_launches();
}

RegionNumber Scene::number_of(RegionKey region) const {
    if (region.origin == RegionKey::Origin::Defined) {
        return RegionNumber{region.id};
    }
    for (size_t index = 0; index < std::size(own_regions); ++index) {
        if (region == RegionKey::of(own_regions[index])) {
            return id_at<RegionNumber>(raw(undefined_) + 1 + index);
        }
    }
    return undefined_;
}

void Scene::list_arrows() {
    size_t count = 0;
    for (const analysis::LocationDetails& location : result_.details->locations) {
        count += location.received.size();
    }
    arrows_.reserve(count);
    for (const analysis::LocationDetails& location : result_.details->locations) {
        for (const analysis::Message& message : location.received) {
            const ArrowId arrow = arrows_.add({&message, -1, nanoseconds(message.receive.time)});
            put(ends_[message.send.location].sends, message.send.index, arrow);
            put(ends_[message.receive.location].receives, message.receive.index, arrow);
        }
    }
}

Arrow* Scene::next_arrow(const std::vector<ArrowId>& list, size_t& index) {
    while (index < list.size() && list[index] == none<ArrowId>) {
        ++index;
    }
    return index < list.size() ? &arrows_[list[index]] : nullptr;
}

// Viewers drop or reverse an arrow that does not move forward in time, so a receive may have to be
// later, and with it what follows. Messages that seem to cause themselves get no arrow.
void Scene::order_arrows(bool leaves_room) {
    struct Cursor {
        size_t send = 0;
        size_t receive = 0;
        Nanoseconds floor = 0;
    };
    IdVector<LocationId, Cursor> cursors(ends_.size());
    std::vector<LocationId> ready(ends_.ids().begin(), ends_.ids().end());
    const auto step = [&](LocationId location) {
        Cursor& cursor = cursors[location];
        Arrow* out = next_arrow(ends_[location].sends, cursor.send);
        Arrow* in = next_arrow(ends_[location].receives, cursor.receive);
        Nanoseconds time = 0;
        if (out != nullptr &&
            (in == nullptr || out->message->send.order < in->message->receive.order)) {
            time = out->sent = std::max(cursor.floor, nanoseconds(out->message->send.time));
            ready.push_back(out->message->receive.location);
            ++cursor.send;
        } else if (in != nullptr && in->sent >= 0) {
            time = in->received = std::max(in->received, in->sent + 1);
            ++cursor.receive;
        } else {
            return false;
        }
        cursor.floor = std::max(cursor.floor, time) + (leaves_room ? 1 : 0);
        return true;
    };
    for (auto stuck = ends_.ids().begin(); stuck != ends_.ids().end();) {
        while (!ready.empty()) {
            const LocationId location = ready.back();
            ready.pop_back();
            while (step(location)) {
            }
        }
        if (const Arrow* in = next_arrow(ends_[*stuck].receives, cursors[*stuck].receive)) {
            ends_[in->message->send.location].sends[in->message->send.index] = none<ArrowId>;
            ends_[*stuck].receives[in->message->receive.index] = none<ArrowId>;
            ready = {*stuck};
        } else {
            ++stuck;
        }
    }
}

bool Scene::shows(const Arrow& arrow) const {
    return cut_.has(arrow.sent) && cut_.has(arrow.received) &&
           shows(arrow.message->send.location) && shows(arrow.message->receive.location);
}

void Scene::mark_launches() {
    uint64_t arrow = arrows_.size();
    for (const analysis::LocationDetails& location : result_.details->locations) {
        for (const auto& [call, work, stack_id] : location.launches) {
            const bool is_drawn = call.time <= work.time && cut_.has(nanoseconds(call.time)) &&
                                  cut_.has(nanoseconds(work.time));
            ++arrow;
            for (const analysis::LaunchEnd& end : {call, work}) {
                ends_[end.location].launches.push_back(
                    {end.time, number_of(end.region), stack_id, is_drawn ? arrow : 0});
            }
        }
    }
    for (Ends& ends : ends_) {
        std::stable_sort(ends.launches.begin(), ends.launches.end(),
                         [](const auto& a, const auto& b) {
                             return std::tie(a.time, a.stack_id) < std::tie(b.time, b.stack_id);
                         });
    }
}

std::string Scene::name_of(LocationId id) const {
    const trace::Location& location = definitions().locations[id];
    const std::string rank = fmt::format("rank {}", raw(location.process));
    if (location.kind != trace::LocationKind::Thread) {
        return fmt::format("{} {}", rank, location.name);
    }
    return location.thread == 0 ? rank : fmt::format("{} thread {}", rank, location.thread);
}

std::optional<std::pair<LocationId, analysis::WaitSpan>> worst_wait(
    const analysis::Result& result, const analysis::Finding& finding) {
    std::optional<std::pair<LocationId, analysis::WaitSpan>> worst;
    for (const LocationId location : finding.waiters) {
        for (const analysis::WaitSpan& wait : result.details->locations[location].waits) {
            if (wait.metric == finding.metric && wait.path == finding.wait_path &&
                (!worst || wait.end - wait.start > worst->second.end - worst->second.start)) {
                worst = {location, wait};
            }
        }
    }
    return worst;
}

}  // namespace waitscope::formats
