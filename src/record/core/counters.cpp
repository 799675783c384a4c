#include "record/core/counters.h"

#include <dlfcn.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "record/core/process.h"
#include "record/layout.h"
#include "record/system/loader.h"

#ifdef WAITSCOPE_PAPI_LIBRARY
#include <papi.h>
#endif

namespace waitscope::record {
namespace {

struct Usage {
    std::string_view name;
    const char* unit;
    long long (*value)(const rusage&);
};

long long microseconds(const timeval& time) {
    return time.tv_sec * 1'000'000LL + time.tv_usec;
}

constexpr Usage usages[] = {
    {"ru_utime", "us", [](const rusage& usage) { return microseconds(usage.ru_utime); }},
    {"ru_stime", "us", [](const rusage& usage) { return microseconds(usage.ru_stime); }},
    {"ru_maxrss", "KiB", [](const rusage& usage) -> long long { return usage.ru_maxrss; }},
    {"ru_minflt", "#", [](const rusage& usage) -> long long { return usage.ru_minflt; }},
    {"ru_majflt", "#", [](const rusage& usage) -> long long { return usage.ru_majflt; }},
    {"ru_inblock", "#", [](const rusage& usage) -> long long { return usage.ru_inblock; }},
    {"ru_oublock", "#", [](const rusage& usage) -> long long { return usage.ru_oublock; }},
    {"ru_nvcsw", "#", [](const rusage& usage) -> long long { return usage.ru_nvcsw; }},
    {"ru_nivcsw", "#", [](const rusage& usage) -> long long { return usage.ru_nivcsw; }},
};

#ifdef WAITSCOPE_PAPI_LIBRARY

// PAPI is loaded privately, and only if one of its events is asked for.
class Papi {
public:
    // Returns why it cannot be counted, or null.
    const char* add(const char* name) {
        const LoaderCall loader_call;  // PAPI opens libraries too.
        if (library_ == nullptr && !load()) {
            return "PAPI cannot be loaded";
        }
        int error = call<decltype(PAPI_event_name_to_code)>("PAPI_event_name_to_code", name,
                                                            &codes_[count_]);
        if (error == PAPI_OK) {
            ++count_;
            int trial = PAPI_NULL;
            error = start(trial);
            stop(trial);
            count_ -= error == PAPI_OK ? 0 : 1;
        }
        return error == PAPI_OK ? nullptr : call<decltype(PAPI_strerror)>("PAPI_strerror", error);
    }

    int start(int& set) {
        int error = call<decltype(PAPI_create_eventset)>("PAPI_create_eventset", &set);
        if (error == PAPI_OK) {
            error = call<decltype(PAPI_add_events)>("PAPI_add_events", set, codes_,
                                                    static_cast<int>(count_));
        }
        return error == PAPI_OK ? call<decltype(PAPI_start)>("PAPI_start", set)
                                : std::min(error, -1);
    }

    void stop(int& set) {
        long long ignored[Counters::most];
        call<decltype(PAPI_stop)>("PAPI_stop", set, ignored);
        call<decltype(PAPI_cleanup_eventset)>("PAPI_cleanup_eventset", set);
        call<decltype(PAPI_destroy_eventset)>("PAPI_destroy_eventset", &set);
    }

    void read(int set, long long* values) const { read_(set, values); }
    size_t count() const { return count_; }

private:
    template <class Function, class... Arguments>
    std::invoke_result_t<Function, Arguments...> call(const char* name, Arguments... arguments) {
        return reinterpret_cast<Function*>(definition_in(library_, name))(arguments...);
    }

    bool load() {
        Text path;
        append_path_beside_recorder(WAITSCOPE_PAPI_LIBRARY, path);
        library_ = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (library_ == nullptr || call<decltype(PAPI_library_init)>(
                                       "PAPI_library_init", PAPI_VER_CURRENT) != PAPI_VER_CURRENT) {
            library_ = nullptr;
            return false;
        }
        call<decltype(PAPI_thread_init)>("PAPI_thread_init", ::pthread_self);
        read_ = reinterpret_cast<decltype(PAPI_read)*>(definition_in(library_, "PAPI_read"));
        return true;
    }

    void* library_ = nullptr;
    decltype(PAPI_read)* read_ = nullptr;
    int codes_[Counters::most] = {};
    size_t count_ = 0;
};

#else

struct Papi {
    const char* add(const char* /*name*/) { return "waitscope was built without PAPI"; }
    int start(int& /*set*/) { return -1; }
    void stop(int& /*set*/) {}
    void read(int /*set*/, long long* /*values*/) const {}
    size_t count() const { return 0; }
};

#endif

// A reading has PAPI's events first.
struct Chosen {
    Papi papi;
    const Usage* usages[Counters::most] = {};
    size_t usage_count = 0;
    uint32_t ref = 0;

    size_t count() const { return papi.count() + usage_count; }
};

constinit Chosen chosen;

void choose_one(std::string_view name, JournalLines& papi_lines) {
    const size_t usages_before = chosen.usage_count;
    for (const Usage& usage : usages) {
        if ((name == usage.name || name == "rusage") && chosen.count() < Counters::most) {
            chosen.usages[chosen.usage_count++] = &usage;
        }
    }
    if (chosen.usage_count > usages_before || name.empty()) {
        return;
    }
    Text text;
    text << name;
    if (const char* why = chosen.count() < Counters::most ? chosen.papi.add(text.c_str())
                                                          : "there are too many") {
        Text note;
        note << "the counter " << name << " is skipped: " << why;
        this_process.define(JournalLines().add(layout::word::note, note.view()));
    } else {
        papi_lines.add(layout::word::counter, chosen.ref,
                       static_cast<uint64_t>(layout::CounterKind::Increment), name, "#");
    }
}

}  // namespace

void Counters::choose() {
    const char* list = std::getenv(counters_variable);
    chosen = {};
    if (list == nullptr) {
        return;
    }
    chosen.ref = this_process.new_counter_ref();
    JournalLines lines;
    for (std::string_view rest = list; !rest.empty();) {
        const std::string_view name = before(rest, ',');
        rest.remove_prefix(std::min(rest.size(), name.size() + 1));
        choose_one(name, lines);
    }
    for (const Usage* usage : std::span(chosen.usages, chosen.usage_count)) {
        lines.add(layout::word::counter, chosen.ref,
                  static_cast<uint64_t>(layout::CounterKind::Increment), usage->name, usage->unit);
    }
    if (chosen.count() > 0) {
        this_process.define(lines);
    }
}

trace::MetricRef Counters::ref() {
    return trace::MetricRef{chosen.ref};
}

Counters* Counters::start() {
    Counters* counters = chosen.count() == 0 ? nullptr : PageMemory::make<Counters>();
    if (counters != nullptr) {
        if (chosen.papi.count() > 0 && chosen.papi.start(counters->event_set_) != 0) {
            static constinit std::atomic<bool> is_reported = false;
            this_process.report_loss(is_reported,
                                     "PAPI's counters could not be started on all threads");
            counters->event_set_ = -1;
        }
        counters->read();
    }
    return counters;
}

Counters::~Counters() {
    if (event_set_ >= 0) {
        chosen.papi.stop(event_set_);
    }
}

std::span<const trace::TypedValue> Counters::read() {
    const Unnoticed unnoticed;
    long long now[most];
    std::copy_n(last_, chosen.count(), now);
    if (event_set_ >= 0) {
        chosen.papi.read(event_set_, now);
    }
    rusage usage{};
    if (chosen.usage_count > 0 && ::getrusage(RUSAGE_THREAD, &usage) == 0) {
        for (size_t index = 0; index < chosen.usage_count; ++index) {
            now[chosen.papi.count() + index] = chosen.usages[index]->value(usage);
        }
    }
    for (size_t index = 0; index < chosen.count(); ++index) {
        const long long counted =
            std::max(0LL, now[index] - std::exchange(last_[index], now[index]));
        values_[index] = {trace::ValueType::Uint64, static_cast<uint64_t>(counted)};
    }
    return {values_, chosen.count()};
}

}  // namespace waitscope::record
