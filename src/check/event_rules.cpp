#include <fmt/core.h>

#include <map>
#include <set>
#include <tuple>

#include "check/rules.h"
#include "otf2/by_ref.h"

namespace waitscope::check {
namespace {

using namespace trace;

// The refs that events may use.
class Defined {
public:
    explicit Defined(const otf2::RawDefinitions& file) : strings_(file.strings) {
        add(file.regions);
        add(file.comms);
        add(file.groups);
        add(file.windows);
        add(file.contexts);
        add(file.io_handles);
        add(file.attributes);
        add(file.parameters);
        add(file.metric_classes);
        add(file.metric_instances);
    }

    // What the field should have been, or null if it is fine or is no ref.
    template <class Field>
    const char* lack_of(Field field) const {
        using codec::Mapping;
        constexpr Mapping mapping = codec::mapping_for<Field>;
        if constexpr (mapping == Mapping::String) {
            return field == none<StringRef> || strings_.contains(field) ? nullptr : "string";
        } else if constexpr (name_of(mapping) != nullptr) {
            const bool may_be_unset = mapping == Mapping::CallingContext && field == none<Field>;
            return may_be_unset || refs_.find(key_of(field)) != nullptr ? nullptr
                                                                        : name_of(mapping);
        } else {
            return nullptr;
        }
    }

private:
    static constexpr const char* name_of(codec::Mapping mapping) {
        constexpr const char* names[] = {nullptr,  "attribute",  nullptr,           "region",
                                         "group",  "metric",     "communicator",    "parameter",
                                         "window", nullptr,      "calling context", nullptr,
                                         nullptr,  "I/O handle", nullptr,           nullptr};
        return names[raw(mapping)];
    }

    template <class Ref>
    static uint64_t key_of(Ref ref) {
        return uint64_t{raw(codec::mapping_for<Ref>)} << 32 | raw(ref);
    }

    template <class Raw>
    void add(const std::vector<Raw>& definitions) {
        for (const Raw& definition : definitions) {
            refs_[key_of(definition.self)] = true;
        }
    }

    const std::unordered_map<StringRef, std::string>& strings_;
    FlatMap<uint64_t, bool> refs_;
};

// Where each way of recording calls was first seen.
struct Styles {
    std::string enter;
    std::string context;
};

class EventRules {
public:
    EventRules(const Definitions& definitions, const Defined& defined, LocationId location,
               Styles& styles, Verdict& verdict)
        : definitions_(definitions),
          defined_(defined),
          location_(definitions.locations[location]),
          styles_(styles),
          verdict_(verdict) {}

    void on_attributes(std::span<const Attribute> attributes) {
        for (const Attribute& attribute : attributes) {
            check_ref(attribute.key, events_ + 1);
        }
    }

    template <class Event>
    void on(uint64_t time, const Event& event) {
        ++events_;
        if (time < time_) {
            add(Severity::Violation, "a location's times must not decrease",
                [&] { return fmt::format("{} follows {}", time, time_); });
        }
        time_ = time;
        codec::for_each_field(event, [&](const auto& field) { check_ref(field, events_); });
        if constexpr (requires { event.receiver; }) {
            check_peer(event.comm, event.receiver);
        } else if constexpr (requires { event.sender; }) {
            check_peer(event.comm, event.sender);
        }
        if constexpr (requires { follow(event); }) {
            follow(event);
        }
    }

    // Returns whether the location's events are whole.
    bool finish() {
        if (definitions_.processes[location_.process].has_exited) {
            return !has_gap_;  // A thread may be anywhere when another calls exit.
        }
        if (!stack_.empty()) {
            add(Severity::Warning, "every region should be left; the run may have been killed",
                [&] { return fmt::format("{} is still open", name_of(stack_.back())); });
        } else if (in_program_) {
            add(Severity::Warning, "a program that begins should end; the run may have been killed",
                [] { return "there is no ProgramEnd"; });
        }
        return stack_.empty() && !in_program_ && !has_gap_;
    }

private:
    // A region, or a calling context.
    struct Frame {
        RegionRef region;
        CallingContextRef context;

        bool operator==(const Frame&) const = default;
    };

    std::string where(uint64_t event) const {
        return fmt::format("location {} (rank {}), event {}", raw(location_.ref),
                           raw(location_.process), event);
    }

    template <class Describe>
    void add(Severity severity, std::string_view rule, Describe&& describe) {
        verdict_.add(severity, rule,
                     [&] { return fmt::format("{}: {}", where(events_), describe()); });
    }

    template <class Field>
    void check_ref(const Field& field, uint64_t event) {
        if constexpr (std::is_enum_v<Field>) {
            if (const char* kind = defined_.lack_of(field)) {
                verdict_.add(Severity::Violation, "an event must refer only to what is defined",
                             [&] {
                                 return fmt::format("{}: {} {} is not defined", where(event), kind,
                                                    raw(field));
                             });
            }
        }
    }

    void check_peer(CommRef ref, uint32_t rank) {
        const CommId* comm = definitions_.comm_ids.find(ref);
        if (comm != nullptr &&
            definitions_.peer(*comm, location_.process, rank) == none<ProcessId>) {
            add(Severity::Violation, "a message's peer must be a rank of its communicator",
                [&] { return fmt::format("communicator {} has no rank {}", raw(ref), rank); });
        }
    }

    std::string name_of(Frame frame) const {
        if (frame.context != none<CallingContextRef>) {
            return fmt::format("calling context {}", raw(frame.context));
        }
        const RegionId* region = definitions_.region_ids.find(frame.region);
        return region != nullptr ? definitions_.regions[*region].name
                                 : fmt::format("region {}", raw(frame.region));
    }

    // Two calling contexts may stand for one call, entered and left on different lines.
    Frame frame_of(CallingContextRef ref) const {
        const ContextId* context = definitions_.context_ids.find(ref);
        return context != nullptr
                   ? Frame{definitions_.contexts[*context].region, none<CallingContextRef>}
                   : Frame{none<RegionRef>, ref};
    }

    void seen(std::string& style) const {
        if (style.empty()) {
            style = where(events_);
        }
    }

    // Enter and Leave need not balance across a gap in the recording.
    void leave(Frame frame) {
        if (!stack_.empty() && stack_.back() == frame) {
            stack_.pop_back();
            return;
        }
        add(has_gap_ ? Severity::Warning : Severity::Violation,
            "a Leave must end the region that was entered last", [&] {
                return fmt::format("{} is left, and {} is open", name_of(frame),
                                   stack_.empty() ? "nothing" : name_of(stack_.back()));
            });
        const auto deepest =
            stack_.rbegin() + static_cast<ptrdiff_t>(std::min<size_t>(stack_.size(), 256));
        if (const auto open = std::find(stack_.rbegin(), deepest, frame); open != deepest) {
            stack_.erase(open.base() - 1);
        }
    }

    void follow(const Enter& event) {
        seen(styles_.enter);
        stack_.push_back({event.region, none<CallingContextRef>});
    }

    void follow(const Leave& event) {
        seen(styles_.enter);
        leave({event.region, none<CallingContextRef>});
    }

    void follow(const CallingContextEnter& event) {
        seen(styles_.context);
        stack_.push_back(frame_of(event.context));
    }

    void follow(const CallingContextLeave& event) {
        seen(styles_.context);
        leave(frame_of(event.context));
    }

    void follow(const CallingContextSample& /*event*/) { seen(styles_.context); }
    void follow(const ProgramBegin& /*event*/) { in_program_ = true; }
    void follow(const ProgramEnd& /*event*/) { in_program_ = false; }
    void follow(const MeasurementOnOff& /*event*/) { has_gap_ = true; }

    // Each task nests on its own. An implicit one shares the stack of the task that began its team.
    void follow(const ThreadTaskSwitch& event) {
        switch_task(event.generation == 0
                        ? implicit_task()
                        : Task{raw(event.team), event.creating_thread, event.generation});
    }
    void follow(const OmpTaskSwitch& event) { switch_task({0, 0, event.task}); }
    void follow(const ThreadTaskComplete& /*event*/) { switch_task(implicit_task()); }
    void follow(const ThreadTeamBegin& /*event*/) { forking_tasks_.push_back(task_); }
    void follow(const ThreadTeamEnd& /*event*/) {
        switch_task(implicit_task());
        forking_tasks_.resize(std::max<size_t>(forking_tasks_.size(), 1) - 1);
    }

    using Task = std::tuple<uint32_t, uint32_t, uint64_t>;

    Task implicit_task() const { return forking_tasks_.empty() ? Task{} : forking_tasks_.back(); }

    void switch_task(const Task& task) {
        if (!stack_.empty()) {
            suspended_[task_] = std::move(stack_);
        }
        auto resumed = suspended_.extract(task_ = task);
        stack_ = resumed ? std::move(resumed.mapped()) : std::vector<Frame>();
    }

    const Definitions& definitions_;
    const Defined& defined_;
    const Location& location_;
    Styles& styles_;
    Verdict& verdict_;
    uint64_t events_ = 0;
    uint64_t time_ = 0;
    std::vector<Frame> stack_;
    Task task_{};
    std::vector<Task> forking_tasks_;
    std::map<Task, std::vector<Frame>> suspended_;
    bool in_program_ = false;
    bool has_gap_ = false;
};

// Returns whether the location's files could be read to their ends.
bool check_files(const Problems& problems, Verdict& verdict) {
    bool are_whole = true;
    for (const Problem& problem : problems.list()) {
        if (problem.kind == ProblemKind::MissingDefinitions) {
            verdict.add(Severity::Warning, "a location should have a local definition file",
                        [&] { return problem.example + " is missing"; });
        } else {
            verdict.add(Severity::Violation, "a location's files must be there, and whole",
                        [&] { return problem.message(); });
            are_whole = false;
        }
    }
    return are_whole;
}

}  // namespace

EventSummary check_events(const otf2::ArchiveReader& archive, Verdict& verdict) {
    const Definitions& definitions = archive.definitions();
    const Defined defined(archive.raw_definitions());
    const auto declared = otf2::by_ref(archive.raw_definitions().locations);
    EventSummary summary;
    Styles styles;
    otf2::ChunkBuffer buffer;
    for (const LocationId location : definitions.locations.ids()) {
        EventRules rules(definitions, defined, location, styles, verdict);
        Problems problems;
        const uint64_t events = archive.read_events(location, rules, buffer, problems);
        const bool is_readable = check_files(problems, verdict);
        summary = {summary.events + events, rules.finish() && is_readable && summary.is_complete};
        const otf2::RawLocation* definition =
            otf2::pointer_at(declared, definitions.locations[location].ref);
        if (is_readable && definition != nullptr && definition->declared_events != events) {
            verdict.add(Severity::Warning,
                        "a location should declare the number of events that it has", [&] {
                            return fmt::format("location {} declares {} and has {}",
                                               raw(definition->self), definition->declared_events,
                                               events);
                        });
        }
    }
    if (!styles.enter.empty() && !styles.context.empty()) {
        verdict.add(Severity::Violation,
                    "an archive must have either calling contexts or Enter and Leave, not both",
                    [&] {
                        return fmt::format("{} is an Enter or Leave, and {} a calling context",
                                           styles.enter, styles.context);
                    });
    }
    return summary;
}

}  // namespace waitscope::check
