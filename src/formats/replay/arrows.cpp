#include "formats/replay/arrows.h"

#include <algorithm>

namespace waitscope::formats {
namespace {

constexpr Nanoseconds not_placed = -1;

}  // namespace

Arrows::Arrows(const Scene& scene, bool leaves_room)
    : scene_(scene),
      arrows_(scene.partition().store()),
      sent_(scene.partition()),
      received_(scene.partition()),
      launch_marks_(scene.partition()) {
    list_messages();
    order_messages(leaves_room);
    mark_launches();
}

bool Arrows::is_shown(const Arrow& arrow) const {
    return scene_.cut().has(arrow.sent) && scene_.cut().has(arrow.received) &&
           scene_.shows(arrow.sender) && scene_.shows(arrow.receiver);
}

void Arrows::list_messages() {
    const analysis::PointToPoint& records = scene_.scan().point_to_point;
    for (const LocationId location : scene_.partition().locations()) {
        sent_[location].grow_to(records.sends[location].size(), none<ArrowId>);
    }
    for (const LocationId location : scene_.partition().locations()) {
        auto receive = records.receives[location].begin();
        for (const analysis::SendRef send :
             scene_.analysis().tables().states.messages.sends_of_receives[location]) {
            received_[location].push_back(send.is_known() ? arrows_.next_index() : none<ArrowId>);
            if (send.is_known()) {
                sent_[send.sender][send.index] = arrows_.next_index();
                arrows_.push_back({not_placed, scene_.nanoseconds(receive->time),
                                   records.sends[send.sender][send.index].bytes, send.sender,
                                   location, send.index, receive->from.comm, receive->from.tag});
            }
            ++receive;
        }
    }
}

Arrow* Arrows::next_arrow(const store::Column<ArrowId>& list, size_t& index) {
    while (index < list.size() && list[index] == none<ArrowId>) {
        ++index;
    }
    return index < list.size() ? &arrows_[list[index]] : nullptr;
}

bool Arrows::place_next(LocationId location, Progress& progress, std::vector<LocationId>& ready,
                        bool leaves_room) {
    const auto& sends = scene_.scan().point_to_point.sends[location];
    const auto& receives = scene_.scan().point_to_point.receives[location];
    Arrow* out = next_arrow(sent_[location], progress.send);
    Arrow* in = next_arrow(received_[location], progress.receive);
    Nanoseconds time = 0;
    if (out != nullptr && (in == nullptr || sends[progress.send].start.order <
                                                receives[progress.receive].completion.order)) {
        time = out->sent = std::max(progress.floor, scene_.nanoseconds(sends[progress.send].time));
        if (ready.empty() || ready.back() != out->receiver) {
            ready.push_back(out->receiver);
        }
        ++progress.send;
    } else if (in != nullptr && in->sent != not_placed) {
        time = in->received = std::max(in->received, in->sent + 1);
        ++progress.receive;
    } else {
        return false;
    }
    progress.floor = std::max(progress.floor, time) + (leaves_room ? 1 : 0);
    return true;
}

// Viewers drop or reverse an arrow that does not move forward in time, so a receive may have to be
// later, and with it what follows. Messages that seem to cause themselves get no arrow.
void Arrows::order_messages(bool leaves_room) {
    const IdRange<LocationId> locations = scene_.partition().locations();
    IdVector<LocationId, Progress> progress(locations.size());
    std::vector<LocationId> ready(locations.begin(), locations.end());
    for (auto stuck = locations.begin(); stuck != locations.end();) {
        while (!ready.empty()) {
            const LocationId location = ready.back();
            ready.pop_back();
            while (place_next(location, progress[location], ready, leaves_room)) {
            }
        }
        if (const Arrow* in = next_arrow(received_[*stuck], progress[*stuck].receive)) {
            sent_[in->sender][in->send_index] = none<ArrowId>;
            received_[*stuck][progress[*stuck].receive] = none<ArrowId>;
            ready = {*stuck};
        } else {
            ++stuck;
        }
    }
}

void Arrows::mark_launches() {
    const analysis::Calls& calls = scene_.scan().calls;
    const auto is_in_cut = [&](const analysis::SyncPoint& point) {
        return scene_.cut().has(scene_.nanoseconds(calls.at(point).enter));
    };
    uint64_t arrow = arrows_.size();
    for (const LocationId stream : scene_.partition().locations()) {
        const auto& all_work = scene_.scan().devices.work[stream];
        for (analysis::WorkRef work = all_work.begin(); work != all_work.end(); ++work) {
            const analysis::CallRef call =
                scene_.analysis().tables().states.launches.of(work).launch;
            if (!call) {
                continue;
            }
            const uint64_t thread = scene_.definitions().locations[call->at.location].thread;
            const uint64_t stack_id =
                work->id != 0 ? work->id : thread << 32 | (raw(call->at.point.call) + 1);
            const bool is_drawn = calls.at(call->at).enter <= calls.at(work->at).enter &&
                                  is_in_cut(call->at) && is_in_cut(work->at);
            ++arrow;
            for (const analysis::SyncPoint& end : {call->at, work->at}) {
                launch_marks_[end.location].push_back(
                    {calls.at(end).enter, scene_.region_of(calls[end.location].path_of(end.point)),
                     stack_id, is_drawn ? arrow : 0});
            }
        }
    }
    scene_.partition().for_each_location([&](LocationId location) {
        store::sort(launch_marks_[location], [](const LaunchMark& a, const LaunchMark& b) {
            return std::tie(a.time, a.stack_id) < std::tie(b.time, b.stack_id);
        });
    });
}

}  // namespace waitscope::formats
