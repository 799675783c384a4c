#pragma once

#include "formats/replay/scene.h"

namespace waitscope::formats {

enum class ArrowId : uint32_t {};

// A message whose receive comes strictly after its send.
struct Arrow {
    Nanoseconds sent;
    Nanoseconds received;
    uint64_t bytes;
    LocationId sender;
    LocationId receiver;
    uint32_t send_index;  // Among the sender's sends.
    trace::CommId comm;
    uint32_t tag;
};

// Where a launch's arrow starts or ends: at the Enter of a call.
struct LaunchMark {
    trace::Ticks time;
    RegionNumber region;
    uint64_t stack_id;  // Made up if the trace has none.
    uint64_t arrow;     // 0 if the cut or the clocks leave none.
};

// The arrows of an export. The scene must be of the whole trace.
class Arrows {
public:
    // With `leaves_room`, the ends of messages at one moment are a nanosecond apart.
    Arrows(const Scene& scene, bool leaves_room);

    size_t size() const { return arrows_.size(); }
    const Arrow& operator[](ArrowId id) const { return arrows_[id]; }
    bool is_shown(const Arrow& arrow) const;

    // These have a row for each send or receive: none for one without a partner.
    const store::Column<ArrowId>& sent(LocationId location) const { return sent_[location]; }
    const store::Column<ArrowId>& received(LocationId location) const {
        return received_[location];
    }

    // In order of time.
    const store::Column<LaunchMark>& launch_marks(LocationId location) const {
        return launch_marks_[location];
    }

private:
    // How far the ordering has got on one location.
    struct Progress {
        size_t send = 0;
        size_t receive = 0;
        Nanoseconds floor = 0;
    };

    void list_messages();
    void order_messages(bool leaves_room);
    // Gives the location's next send or receive its time, unless that has to wait for another
    // location.
    bool place_next(LocationId location, Progress& progress, std::vector<LocationId>& ready,
                    bool leaves_room);
    // Moves `index` past the messages that have none.
    Arrow* next_arrow(const store::Column<ArrowId>& list, size_t& index);
    void mark_launches();

    const Scene& scene_;
    store::Column<Arrow, ArrowId> arrows_;
    analysis::Table<ArrowId> sent_;
    analysis::Table<ArrowId> received_;
    analysis::Table<LaunchMark> launch_marks_;
};

}  // namespace waitscope::formats
