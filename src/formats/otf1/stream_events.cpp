#include "formats/otf1/stream_events.h"

#include <charconv>

#include "base/text.h"

namespace waitscope::formats::otf1 {
namespace {

// Its name is like "CUDA[0:7] 1:2", with the device first, unless VampirTrace did not know it.
otf2::Stream stream_named(const std::string& name) {
    uint32_t device = 0;
    if (const size_t bracket = name.find('['); bracket != std::string::npos) {
        std::from_chars(&name[bracket + 1], name.data() + name.size(), device);
    }
    return {{"NVIDIA GPU", device}, "", name};
}

}  // namespace

StreamEvents::StreamEvents(Conversion& conversion, const Process& process)
    : conversion_(conversion), stream_(conversion.devices.add_stream(stream_named(process.name))) {
    conversion.ranks_of_streams.add(process.rank);
}

void StreamEvents::add(uint64_t time, const Record& event) {
    const std::string_view kind = event.kind();
    if (kind == "E") {
        const Catalog::Region& region = conversion_.catalog.region(event.subject());
        if (region.purpose == Purpose::Other) {
            kernel_ = {stream_, raw(region.ref), static_cast<int64_t>(time), 0};
        }
    } else if (kind == "L" && kernel_) {
        conversion_.totals.kernels += 1;
        conversion_.kernel_ticks +=
            std::max<int64_t>(0, static_cast<int64_t>(time) - kernel_->start);
        end(kernel_, time);
    } else if (is_any(kind, {"G", "T", "U"})) {
        begin_copy(time, event);
    } else if (kind == "M" && copy_) {
        conversion_.totals.copies += 1;
        end(copy_, time);
    }
}

// A stream gets from its partner, or puts to it.
void StreamEvents::begin_copy(uint64_t time, const Record& event) {
    const auto& processes = conversion_.definitions.processes;
    const auto partner = processes.find(event.number("P"));
    const bool is_of_devices =
        partner != processes.end() && partner->second.kind == Process::Kind::GpuStream;
    const char* name = is_of_devices         ? "Memcpy DtoD"
                       : event.kind() == "G" ? "Memcpy HtoD"
                                             : "Memcpy DtoH";
    copy_ = {stream_,
             raw(conversion_.catalog.copy_region(name)),
             static_cast<int64_t>(time),
             0,
             0,
             event.number("L")};
}

void StreamEvents::end(std::optional<otf2::Work>& work, uint64_t time) {
    work->end = std::max(work->start, static_cast<int64_t>(time));
    conversion_.times.include(work->start, work->end);
    conversion_.devices.add(*std::exchange(work, std::nullopt));
}

}  // namespace waitscope::formats::otf1
