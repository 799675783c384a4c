#pragma once

#include "formats/import/capture.h"
#include "otf2/event_writer.h"

namespace waitscope::formats {

// Defines a capture's communicators in its archive, and writes its MPI records with their refs.
class MpiWriter {
public:
    // `order` has the processes by their ranks in the archive.
    MpiWriter(Capture& capture, std::span<const ProcessNumber> order, otf2::ArchiveWriter& writer);

    // Records on a communicator that lacks members are left out, since their waits would be wrong.
    void write(MpiRecords::CallId call, bool at_end, uint64_t time,
               otf2::EventWriter<>& events) const {
        records_.for_each(call, at_end, [&]<class Event>(Event event) {
            if constexpr (requires { event.comm; }) {
                event.comm = refs_[raw(event.comm)];
                if (event.comm == none<trace::CommRef>) {
                    if constexpr (std::is_same_v<Event, trace::MpiIrecv>) {
                        events.write(time, trace::MpiRequestCancelled{event.request});
                    }
                    return;
                }
            }
            events.write(time, event);
        });
    }

private:
    const MpiRecords& records_;
    std::vector<trace::CommRef> refs_;  // None for those that lack members.
};

}  // namespace waitscope::formats
