#include "record/core/process.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "record/core/cpu_watch.h"
#include "record/core/python_stack.h"
#include "record/core/regions.h"
#include "record/launchers.h"
#include "record/stack/python_interpreter.h"

namespace waitscope::record {

constinit Process this_process;

namespace {

struct HostName {
    HostName() { ::gethostname(text, HOST_NAME_MAX); }
    char text[HOST_NAME_MAX + 1] = {};
};

// The field after the state, which follows the name. The name may hold anything.
pid_t parent_of(pid_t process) {
    Text path;
    path << "/proc/" << static_cast<uint64_t>(process) << "/stat";
    char buffer[128];
    std::string_view status = read_small_file(path.c_str(), buffer, sizeof(buffer));
    status.remove_prefix(std::min(status.size(), status.rfind(')') + std::strlen(") S ")));
    pid_t parent = 0;
    std::from_chars(status.begin(), status.end(), parent);
    return parent;
}

Settings read_settings(const char* text) {
    SettingWords words{};
    for (uint64_t& word : words) {
        char* end = nullptr;
        word = text == nullptr ? 0 : std::strtoull(text, &end, 10);
        if (end == nullptr || *end != ',') {
            return {};
        }
        text = end + 1;
    }
    return std::bit_cast<Settings>(words);
}

void define_regions(JournalLines& lines) {
#define WAITSCOPE_DEFINE(enumerator, name, role, paradigm)                     \
    lines.add(layout::word::region, static_cast<uint64_t>(Region::enumerator), \
              static_cast<uint64_t>(trace::RegionRole::role),                  \
              static_cast<uint64_t>(trace::Paradigm::paradigm), name, "");
    WAITSCOPE_REGIONS(WAITSCOPE_DEFINE)
#undef WAITSCOPE_DEFINE
}

}  // namespace

void Process::prepare() {
    if (loaded_at_nanoseconds_ != 0 || environ == nullptr) {
        return;
    }
    const Unnoticed unnoticed;
    note_birth();
    const char* folder = std::getenv(folder_variable);
    if (folder != nullptr && std::strlen(folder) < sizeof(folder_) &&
        !is_part_of_a_launcher(program_invocation_short_name)) {
        settings_ = read_settings(std::getenv(settings_variable));
        std::memcpy(folder_, folder, std::strlen(folder));
        if (auto* mark = static_cast<uint8_t*>(PageMemory::allocate(1))) {
            PageMemory::wipe_on_fork(mark, 1);
            *mark = 1;
            fork_mark_ = mark;
        }
    }
}

void Process::note_birth() {
    loaded_at_counter_ = read_counter();
    loaded_at_nanoseconds_ = nanoseconds_of(CLOCK_MONOTONIC_RAW);
    id_ = ::getpid();
    parent_id_ = ::getppid();
}

bool Process::is_this_process() const {
    return id_ == ::getpid() && !is_unknown_child();
}

void Process::note_child() {
    define(JournalLines().add(layout::word::children, ++children_));
}

bool Process::start() {
    if (!is_wanted() || started_.exchange(true)) {
        return is_recording();
    }
    const Unnoticed unnoticed;
    // In a forked child, the loader's lock may be held by a thread that is gone.
    if (life_ == 0) {
        find_python(PythonLoaded::Later);
    }
    clock_.choose();
    started_at_ = nanoseconds_of(CLOCK_MONOTONIC);
    choose_name();
    next_comm_ = layout::threads_comm + 1;
    recording_ = true;
    JournalLines lines;
    describe(lines);
    define(lines);
    tie_clock();
    tie_clock();
    return is_recording();
}

void Process::note_parallelism() {
    if (!is_parallel_.load(std::memory_order_relaxed) && !is_parallel_.exchange(true)) {
        define(JournalLines().add(layout::word::parallel));
    }
}

void Process::note_work_for_parent() {
    if (life_ > 0 && !is_worker_.load(std::memory_order_relaxed) && !is_worker_.exchange(true)) {
        define(JournalLines().add(layout::word::worker));
    }
}

void Process::start_over() {
    ++life_;
    recording_ = started_ = is_parallel_ = is_worker_ = false;
    threads_ = next_file_ = next_counter_ = children_ = 0;
    journal_error_ = 0;
    written_ = unchecked_until_ = 0;
    note_birth();
    if (fork_mark_ != nullptr) {
        *fork_mark_ = 1;
    }
}

// Hosts share the folder, and a long run can use a process id twice.
void Process::choose_name() {
    std::snprintf(name_, sizeof(name_), "%s-%d-%lx", HostName().text, ::getpid(),
                  nanoseconds_of(CLOCK_REALTIME));
    for (char* slash = name_; (slash = std::strchr(slash, '/')) != nullptr;) {
        *slash = '_';
    }
}

void Process::describe(JournalLines& lines) {
    char buffer[64];
    const std::string_view boot_id =
        before(read_small_file("/proc/sys/kernel/random/boot_id", buffer, sizeof(buffer)), '\n');
    lines.add(layout::word::journal, layout::version);
    lines.add(layout::word::process, HostName().text, boot_id, ::getpid(),
              clock_.uses_counter() ? "counter" : "monotonic");
    const char* style = settings_.uses_contexts() ? "contexts" : "regions";
    lines.add(layout::word::style, settings_.is_summary != 0 ? "summary" : style,
              settings_.sample_rate);
    list_command(lines);
    describe_placement(lines);
    describe_python(lines);
    list_ancestors(lines);
    if (life_ > 0) {
        lines.add(layout::word::forked);
    }
    lines.add(layout::word::children, children_.load());
    define_regions(lines);
}

// With these, the archive tells which of a process's children are recorded, or lead to one that is.
void Process::list_ancestors(JournalLines& lines) const {
    constexpr int most_generations = 8;
    lines.begin(layout::word::ancestors);
    pid_t ancestor = parent_id_;
    for (int generation = 0; generation < most_generations && ancestor > 0; ++generation) {
        lines.field(ancestor);
        ancestor = parent_of(ancestor);
    }
    lines.end();
}

void Process::list_command(JournalLines& lines) {
    char buffer[4096];
    lines.begin(layout::word::command);
    lines.field(program_invocation_name);
    std::string_view rest = read_small_file("/proc/self/cmdline", buffer, sizeof(buffer));
    for (arguments_ = 0; arguments_ < most_arguments; ++arguments_) {
        const size_t skipped = before(rest, '\0').size() + 1;
        if (skipped >= rest.size()) {
            break;
        }
        rest.remove_prefix(skipped);
        lines.field(before(rest, '\0'));
    }
    lines.end();
}

void Process::define(const JournalLines& lines) {
    if (!is_recording()) {
        return;
    }
    const Unnoticed unnoticed;
    Text path;
    path << folder_ << "/" << name_ << layout::journal_suffix;
    const int error = lines.text().empty() ? ENOMEM : append_to_file(path.c_str(), lines.text());
    if (error != 0 && recording_.exchange(false)) {
        journal_error_ = error;
        ++epoch_;
        Text what;
        what << "goes on unrecorded, since it cannot write " << path.view();
        complain(what.view(), error);
    }
}

void Process::tie_clock() {
    const ClockReading reading = clock_.reading();
    clock_tied_at_ = reading.monotonic_nanoseconds;
    define(JournalLines().add(layout::word::clock, reading.ticks, reading.monotonic_nanoseconds,
                              reading.unix_nanoseconds));
}

void Process::tie_clock_if_due() {
    constexpr uint64_t shortest_interval = 10'000'000'000;
    const uint64_t tied_at = clock_tied_at_;
    // Ever more seldom, so that the journal of a long run stays short.
    const uint64_t interval = std::max(shortest_interval, (tied_at - started_at_) / 4);
    if (nanoseconds_of(CLOCK_MONOTONIC) > tied_at + interval) {
        tie_clock();
    }
}

void Process::report_loss(std::atomic<bool>& is_reported, std::string_view what) {
    if (!is_reported.load(std::memory_order_relaxed) && !is_reported.exchange(true)) {
        define(JournalLines().add(layout::word::loss, what));
    }
}

void Process::note_unrecorded_program(std::string_view name, std::string_view why) const {
    const Unnoticed unnoticed;
    Text path;
    path << folder_ << "/" << layout::notes_name;
    Text line;
    line << name << " " << why << "\n";
    append_to_file(path.c_str(), line.view());
}

uint32_t Process::add_thread() {
    const uint32_t thread = threads_++;
    define(JournalLines().add(layout::word::thread, thread));
    return thread;
}

void Process::append_path(Text& path, uint32_t thread, const char* suffix) const {
    path << folder_ << "/" << name_ << "." << thread << suffix;
}

// Ranks cannot ask each other, so each has an equal share of the limit. The disk keeps some room
// for the program's own files, and for the archive's definitions.
int Process::claim_space(uint64_t bytes) {
    constexpr uint64_t longest_step = uint64_t{16} << 20;
    constexpr uint64_t largest_reserve = uint64_t{256} << 20;
    const uint64_t written = written_ += bytes;
    if (settings_.max_size > 0 && written > settings_.max_size / ranks_) {
        return layout::reached_max_size;
    }
    // Asking a parallel file system is slow, so it is asked more often only as it fills up.
    struct statvfs disk {};
    if (written > unchecked_until_ && ::statvfs(folder_, &disk) == 0 && disk.f_blocks > 0) {
        const uint64_t reserve = std::min(disk.f_blocks * disk.f_frsize / 10, largest_reserve);
        const uint64_t free = disk.f_bavail * disk.f_frsize;
        if (free < reserve + bytes) {
            return layout::disk_nearly_full;
        }
        unchecked_until_ = written + std::min(longest_step, (free - reserve) / 4 / ranks_);
    }
    return 0;
}

void Process::set_rank(uint32_t rank, uint32_t size) {
    rank_ = rank;
    ranks_ = size;
    invalidate_code();  // A filter's rules may be for some ranks only.
}

void Process::set_paused(bool is_paused) {
    is_paused_ = is_paused;
    ++epoch_;
}

void Process::invalidate_code() {
    ++code_epoch_;
    ++epoch_;
}

}  // namespace waitscope::record
