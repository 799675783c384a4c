#include "analysis/region_catalog.h"

#include <fmt/core.h>

#include "analysis/device_traits.h"

namespace waitscope::analysis {
namespace {

using KeyOrigin = RegionKey::Origin;

trace::Region artificial(std::string name, trace::RegionRole role = trace::RegionRole::Artificial) {
    return {std::move(name), "", 0, role, trace::Paradigm::MeasurementSystem};
}

bool is_copy(Artificial region) {
    return region == Artificial::CopyIn || region == Artificial::CopyOut;
}

std::string name_of(Artificial region) {
    switch (region) {
    case Artificial::BufferFlush:
        return "TRACE BUFFER FLUSH";
    case Artificial::MeasurementOff:
        return "MEASUREMENT OFF";
    case Artificial::NoRegion:
        return "(no region)";
    case Artificial::Threads:
        return "THREADS";
    case Artificial::Tasks:
        return "TASKS";
    case Artificial::CopyIn:
        return "COPY TO DEVICE";
    case Artificial::CopyOut:
        return "COPY FROM DEVICE";
    case Artificial::StreamIdle:
        return stream_idle_name;
    }
    return {};
}

}  // namespace

trace::Region describe(Artificial region) {
    return artificial(name_of(region), is_copy(region) ? trace::RegionRole::DataTransfer
                                                       : trace::RegionRole::Artificial);
}

RegionCatalog::RegionCatalog(const Definitions& definitions) : definitions_(definitions) {
    for (const trace::Region& region : definitions.regions) {
        traits_.add(traits_of(region));
    }
}

RegionKey RegionCatalog::key_of(trace::RegionRef ref) const {
    const trace::RegionId* region = definitions_.region_ids.find(ref);
    return region == nullptr ? RegionKey{KeyOrigin::Undefined, raw(ref)} : RegionKey::of(*region);
}

RegionTraits RegionCatalog::traits(RegionKey key) const {
    if (key.origin == KeyOrigin::Defined) {
        return traits_[trace::RegionId{key.id}];
    }
    if (key == RegionKey::of(Artificial::BufferFlush)) {
        return {CallKind::Other, "overhead"_metric};
    }
    if (key == RegionKey::of(Artificial::MeasurementOff)) {
        RegionTraits traits;
        traits.nature = Nature::Pause;
        return traits;
    }
    return {};
}

RegionTraits RegionCatalog::traits_on_stream(RegionKey key) const {
    return stream_traits(describe(key), traits(key));
}

trace::Region RegionCatalog::describe(RegionKey key) const {
    switch (key.origin) {
    case KeyOrigin::Defined:
        return definitions_.regions[trace::RegionId{key.id}];
    case KeyOrigin::Undefined:
        return artificial(fmt::format("(undefined region {})", key.id));
    case KeyOrigin::Artificial:
        return analysis::describe(Artificial{key.id});
    case KeyOrigin::Program:
        break;
    }
    const auto found = definitions_.strings.find(trace::StringRef{key.id});
    if (found == definitions_.strings.end()) {
        return artificial("(program)");
    }
    return artificial(found->second.substr(found->second.rfind('/') + 1));
}

}  // namespace waitscope::analysis
