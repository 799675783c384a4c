// The other end of include/waitscope/.

#include <bit>
#include <cstring>

#include "record/core/filter.h"
#include "record/system/handle_table.h"
#include "record/system/next.h"
#include "record/user/treatment.h"
#include "waitscope/waitscope.h"

namespace waitscope::record {
namespace {

struct Label {
    std::string_view name;
    std::string_view detail;  // A counter's unit.
};

// For the interfaces that define a name once, and then pass a number.
constinit HandleTable<uint64_t, uint32_t> label_numbers{true};
constinit HandleTable<uint32_t, Label> labels{true};
constinit HandleTable<uint64_t, uint32_t> counter_refs{true};

[[gnu::constructor]] void forget_counters_at_fork() {
    ::pthread_atfork(nullptr, nullptr, [] { counter_refs.abandon(); });
}

std::string_view copy_of(std::string_view text) {
    const char* copy = ::strndup(text.data(), text.size());
    return copy != nullptr ? copy : "";
}

int define_label(const Label& label) {
    static constinit uint32_t count = 0;
    const Unnoticed unnoticed;
    return static_cast<int>(
        label_numbers.find_or_put(hash_of(label.name) + 3 * hash_of(label.detail), [&] {
            labels.put(++count, {copy_of(label.name), copy_of(label.detail)});
            return count;
        }));
}

void begin_region(Location& location, const Registers& from, std::string_view name) {
    const uintptr_t key = hash_of(name);
    location.arrive(location.now(), from);
    if (!location.has_node_for(Region::Named, key)) {
        define_name(name);
    }
    const uintptr_t boundary = location.callers_boundary();
    Frame& frame = enter_treated(location, Region::Named, key);
    frame.boundary = frame.is(Frame::Silent) ? frame.boundary : boundary;
}

void end_region(Location& location, std::string_view name) {
    if (const uint32_t index = find_entered(location.path(), Region::Named, hash_of(name))) {
        leave_treated(location, index);
        return;
    }
    static constinit std::atomic<bool> is_reported = false;
    if (!is_reported.exchange(true)) {
        Text note;
        note << "the region \"" << name << "\" was ended where it was not open; regions must nest";
        this_process.define(JournalLines().add(layout::word::note, note.view()));
    }
}

void count(Location& location, const Label& label, double value) {
    const uint32_t ref = counter_refs.find_or_put(hash_of(label.name), [&] {
        const uint32_t fresh = this_process.new_counter_ref();
        this_process.define(JournalLines().add(layout::word::counter, fresh,
                                               static_cast<uint64_t>(layout::CounterKind::Level),
                                               label.name, label.detail));
        return fresh;
    });
    const trace::TypedValue reading{trace::ValueType::Double, std::bit_cast<uint64_t>(value)};
    location.write(location.now(), trace::Metric{trace::MetricRef{ref}, {&reading, 1}});
}

void mark(Location& location, std::string_view text, std::string_view category) {
    if (!location.is_paused()) {
        this_process.define(JournalLines().add(layout::word::marker, location.number(),
                                               location.now(), category, text));
    }
}

}  // namespace

// Without a name, `length` is the number of a label.
WAITSCOPE_EXPORTED int waitscope_annotate_v1(int action, const char* name, size_t length,
                                             const char* detail, double value) {
    const Registers from = caller();
    const std::string_view given_detail = detail != nullptr ? detail : "";
    const Label label = name != nullptr
                            ? Label{{name, length}, given_detail}
                            : labels.find(static_cast<uint32_t>(length)).value_or(Label{});
    if (action == WAITSCOPE_DEFINE_) {
        return define_label(label);
    }
    if (action == WAITSCOPE_RESUME_ || action == WAITSCOPE_PAUSE_) {
        this_process.set_paused(action == WAITSCOPE_PAUSE_);
    }
    const Access access(Access::If::Wanted, from.sp);
    if (!access) {
        return 0;
    }
    this_process.note_parallelism();
    if (action == WAITSCOPE_BEGIN_) {
        begin_region(*access, from, label.name);
    } else if (action == WAITSCOPE_END_) {
        end_region(*access, label.name);
    } else if (action == WAITSCOPE_COUNT_) {
        count(*access, label, value);
    } else if (action == WAITSCOPE_MARK_) {
        mark(*access, given_detail, label.name);
    }
    return access->is_paused() ? 0 : 1;
}

}  // namespace waitscope::record
