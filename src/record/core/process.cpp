#include "record/core/process.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "record/core/thread_recorder.h"
#include "record/layout.h"

namespace waitscope::record {

constinit Process this_process;

namespace {

constexpr uint32_t most_arguments = 64;

[[gnu::constructor]] void on_load() {
    this_process.prepare();
}

struct HostName {
    HostName() { ::gethostname(text, HOST_NAME_MAX); }
    char text[HOST_NAME_MAX + 1] = {};
};

std::string_view before(std::string_view text, char separator) {
    const size_t end = text.find(separator);
    return {text.data(), end == std::string_view::npos ? text.size() : end};
}

}  // namespace

void Process::prepare() {
    const char* folder = std::getenv(layout::folder_variable);
    if (is_wanted() || folder == nullptr || std::strlen(folder) >= sizeof(folder_)) {
        return;
    }
    const Unnoticed unnoticed;
    std::memcpy(folder_, folder, std::strlen(folder));
    const char* mapping = std::getenv(layout::mmap_variable);
    may_map_files_ = mapping == nullptr || std::strcmp(mapping, "off") != 0;
    loaded_at_counter_ = read_counter();
    loaded_at_nanoseconds_ = nanoseconds_of(CLOCK_MONOTONIC_RAW);
    // Registered this early, it runs after the program's own handlers, which may still call MPI.
    ::on_exit(at_exit, nullptr);
}

bool Process::start() {
    if (!is_wanted() || started_.exchange(true)) {
        return is_recording();
    }
    const Unnoticed unnoticed;
    clock_.choose();
    choose_name();
    ::pthread_atfork(nullptr, nullptr, in_forked_child);
    recording_ = true;
    JournalLines lines;
    const uint32_t arguments = describe(lines);
    define(lines);
    tie_clock();

    // The journal's `command` line defines these strings.
    trace::StringRef strings[most_arguments];
    for (uint32_t index = 0; index < arguments; ++index) {
        strings[index] = trace::StringRef{index + 1};
    }
    this_thread.write(clock_.uses_counter() ? loaded_at_counter_ : loaded_at_nanoseconds_,
                      trace::ProgramBegin{trace::StringRef{0}, {strings, arguments}});
    tie_clock();
    return is_recording();
}

// Hosts share the folder, and a long run can use a process id twice.
void Process::choose_name() {
    std::snprintf(name_, sizeof(name_), "%s-%d-%lx", HostName().text, ::getpid(),
                  nanoseconds_of(CLOCK_REALTIME));
    for (char* slash = name_; (slash = std::strchr(slash, '/')) != nullptr;) {
        *slash = '_';
    }
}

uint32_t Process::describe(JournalLines& lines) const {
    char buffer[4096];
    const std::string_view boot_id =
        before(read_small_file("/proc/sys/kernel/random/boot_id", buffer, sizeof(buffer)), '\n');
    lines.add(layout::word::journal, layout::version);
    lines.add(layout::word::process, HostName().text, boot_id, ::getpid(),
              clock_.uses_counter() ? "counter" : "monotonic");

    lines.begin(layout::word::command);
    lines.field(program_invocation_name);
    std::string_view rest = read_small_file("/proc/self/cmdline", buffer, sizeof(buffer));
    uint32_t arguments = 0;
    for (; arguments < most_arguments; ++arguments) {
        const size_t skipped = before(rest, '\0').size() + 1;
        if (skipped >= rest.size()) {
            break;
        }
        rest.remove_prefix(skipped);
        lines.field(before(rest, '\0'));
    }
    lines.end();
    return arguments;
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
        this_thread.stop(error);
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
    constexpr uint64_t interval = 10'000'000'000;
    if (nanoseconds_of(CLOCK_MONOTONIC) > clock_tied_at_ + interval) {
        tie_clock();
    }
}

void Process::leave_note(std::string_view note) const {
    const Unnoticed unnoticed;
    Text path;
    path << folder_ << "/" << layout::notes_name;
    Text line;
    line << program_invocation_short_name << " " << note << "\n";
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

void Process::at_exit(int status, void* /*unused*/) {
    if (this_process.is_recording()) {
        this_thread.close(status);
        ThreadRecorder::save_unmapped();
        this_process.tie_clock();
    }
}

// The child does not inherit the mappings, and must not write to its parent's files.
void Process::in_forked_child() {
    this_process.recording_ = false;
    this_thread.forget();
}

}  // namespace waitscope::record
