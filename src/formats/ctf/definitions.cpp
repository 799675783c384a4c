#include "formats/ctf/definitions.h"

#include <fmt/core.h>

#include <functional>
#include <map>
#include <set>

#include "base/text.h"
#include "formats/ctf/stream_file.h"

namespace waitscope::formats::ctf {
namespace {

using otf2::LocationGroupType;
using otf2::LocationType;
using trace::LocationKind;

constexpr uint32_t undefined = UINT32_MAX;

LocationType type_of(LocationKind kind) {
    if (kind == LocationKind::Thread) {
        return LocationType::CpuThread;
    }
    return kind == LocationKind::Stream ? LocationType::AcceleratorStream : LocationType::Metric;
}

// It runs twice: first to write the strings, which must come first, and then the rest.
class DefinitionWriter {
public:
    DefinitionWriter(const Scene& scene, const Communicators& comms,
                     const IdVector<LocationId, uint64_t>& event_counts, StreamFile& file)
        : scene_(scene),
          definitions_(scene.definitions()),
          comms_(comms),
          event_counts_(event_counts),
          file_(file) {}

    void write_all() {
        for (const bool has_strings : {false, true}) {
            has_strings_ = has_strings;
            write(Record::GlobalDef_ClockProperties, uint64_t{1'000'000'000}, uint64_t{0},
                  scene_.length());
            write_system_tree();
            write_regions();
            write_communicators();
            write_metrics();
        }
    }

private:
    template <class... Fields>
    void write(Record record, const Fields&... fields) {
        if (has_strings_) {
            file_.write(record, 0, fields...);
        }
    }

    uint32_t text(const std::string& value) {
        const auto [entry, is_new] = strings_.try_emplace(value, strings_.size());
        if (is_new) {
            file_.write(Record::GlobalDef_String, 0, entry->second,
                        valid_utf8(value.substr(0, StreamFile::longest_text / 3)));
        }
        return entry->second;
    }

    // The plug-in's tree has exactly four levels, so a device's group hangs on its host.
    void write_system_tree() {
        write(Record::GlobalDef_SystemTreeNode, 0U, text("Linux"), text("machine"), undefined);
        std::map<std::string, uint32_t> hosts;
        for (const trace::Process& process : definitions_.processes) {
            const auto [host, is_new] =
                hosts.try_emplace(valid_utf8(process.host), hosts.size() + 1);
            if (is_new) {
                write(Record::GlobalDef_SystemTreeNode, host->second, text(host->first),
                      text("node"), 0U);
            }
        }
        uint32_t groups = 0;
        for (const trace::Process& process : definitions_.processes) {
            write_process(process, hosts.at(valid_utf8(process.host)), groups);
        }
    }

    // Siblings of one name would share a row.
    void write_process(const trace::Process& process, uint32_t host, uint32_t& groups) {
        std::map<trace::DeviceId, uint32_t> own_groups;
        std::set<std::pair<uint32_t, std::string>> names;
        for (const LocationId id : process.locations) {
            const trace::Location& location = definitions_.locations[id];
            const auto [group, is_new] = own_groups.try_emplace(location.device, groups);
            if (is_new) {
                const bool is_device = location.device != none<trace::DeviceId>;
                const std::string name = fmt::format(
                    "rank {}{}", raw(location.process),
                    is_device ? " on " + definitions_.devices[location.device].title() : "");
                write(Record::GlobalDef_LocationGroup, groups++, text(name),
                      is_device ? LocationGroupType::Accelerator : LocationGroupType::Process,
                      host);
            }
            std::string name = valid_utf8(location.name);
            while (!names.emplace(group->second, name).second) {
                name += fmt::format(" ({})", location.thread);
            }
            write(Record::GlobalDef_Location, uint64_t{raw(id)}, text(name), type_of(location.kind),
                  event_counts_[id], group->second);
        }
    }

    void write_regions() {
        for (const RegionNumber number : scene_.regions().ids()) {
            const trace::Region& region = scene_.regions()[number];
            write(Record::GlobalDef_Region, number, text(region.name), text(region.name), text(""),
                  region.role, region.paradigm, 0U, text(region.file), region.line, 0U);
        }
    }

    void write_communicators() {
        for (uint32_t number = 0; number < comms_.count(); ++number) {
            const std::vector<LocationId> members = comms_.members(number);
            const trace::Paradigm paradigm =
                number < definitions_.comms.size()
                    ? definitions_.comms[trace::CommId{number}].paradigm
                    : trace::Paradigm::Mpi;
            if (members.empty() || paradigm == trace::Paradigm::OpenMp ||
                paradigm == trace::Paradigm::Pthread) {
                continue;
            }
            write(Record::GlobalDef_Group, number, text(""), otf2::GroupType::CommGroup, paradigm,
                  0U, static_cast<uint32_t>(members.size()));
            for (uint32_t rank = 0; rank < members.size(); ++rank) {
                write(Record::GlobalDef_GroupMember, number, rank, uint64_t{raw(members[rank])});
            }
            write(Record::GlobalDef_Comm, number, text(comms_.name(number)), number, undefined);
        }
    }

    // Values are scaled already, and increments are added up.
    void write_metrics() {
        constexpr uint8_t other = 0;
        constexpr uint8_t cumulative = 0;
        constexpr uint8_t absolute = 4;
        constexpr uint8_t decimal = 1;
        constexpr uint8_t asynchronous = 2;
        for (const trace::CounterId id : definitions_.counters.ids()) {
            const trace::Counter& counter = definitions_.counters[id];
            write(Record::GlobalDef_MetricMember, id, text(counter.name), text(""), other,
                  counter.mode == trace::Counter::Mode::Level ? absolute : cumulative,
                  trace::ValueType::Double, decimal, int64_t{0}, text(counter.unit));
        }
        number_metrics(definitions_).for_each([&](trace::MetricRef ref, uint32_t number) {
            std::vector<trace::CounterId> members = definitions_.metric_counters.at(ref);
            std::erase(members, none<trace::CounterId>);
            write(Record::GlobalDef_MetricClass, number, static_cast<uint8_t>(members.size()),
                  members, asynchronous, other);
        });
    }

    const Scene& scene_;
    const trace::Definitions& definitions_;
    const Communicators& comms_;
    const IdVector<LocationId, uint64_t>& event_counts_;
    StreamFile& file_;
    std::map<std::string, uint32_t> strings_;
    bool has_strings_ = false;
};

}  // namespace

FlatMap<trace::MetricRef, uint32_t> number_metrics(const trace::Definitions& definitions) {
    std::set<trace::MetricRef> refs;
    for (const auto& entry : definitions.metric_counters) {
        refs.insert(entry.first);
    }
    FlatMap<trace::MetricRef, uint32_t> numbers;
    for (const trace::MetricRef ref : refs) {
        numbers.insert(ref, static_cast<uint32_t>(numbers.size()));
    }
    return numbers;
}

void write_definitions(const Scene& scene, const Communicators& comms,
                       const IdVector<LocationId, uint64_t>& event_counts, const Path& file) {
    std::vector<char> buffer;
    StreamFile stream(file, buffer);
    DefinitionWriter(scene, comms, event_counts, stream).write_all();
    stream.close();
}

}  // namespace waitscope::formats::ctf
