#include "formats/nsight/export.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"

namespace waitscope::formats::nsight {
namespace {

// The number that follows `prefix`, after any quote.
std::optional<uint32_t> number_after(std::string_view text, std::string_view prefix) {
    if (!text.starts_with(prefix)) {
        return std::nullopt;
    }
    text.remove_prefix(prefix.size());
    text.remove_prefix(text.starts_with('"') ? 1 : 0);
    uint32_t number = 0;
    return std::from_chars(text.begin(), text.end(), number).ec == std::errc()
               ? std::optional(number)
               : std::nullopt;
}

}  // namespace

Export::Export(const Path& file, Capture& capture) : capture_(capture), database_(file) {
    for_each("TARGET_INFO_SYSTEM_ENV",
             "SELECT value FROM {} WHERE name = 'Hostname' AND value != ''",
             [&](const Row& row) { host_ = row.text(0); });
    for_each("ThreadNames", "SELECT globalTid, nameId FROM {}",
             [&](const Row& row) { thread_names_[global_id(row, 0)] = row.number(1); });
    read_clock();
}

// Times count from the session's start, unless they were exported with --ts-normalize.
void Export::read_clock() {
    for_each("TARGET_INFO_SESSION_START_TIME", "SELECT utcEpochNs FROM {}", [&](const Row& row) {
        shift_ = are_usable_times(0, row.number(0)) ? row.number(0) : 0;
    });
    for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
        for_each(table,
                 "SELECT 1 FROM {} WHERE name = 'EXPORT_PARAM_TIME_NORMALIZE' AND value = 'true'",
                 [&](const Row& /*row*/) { shift_ = 0; });
    }
}

std::string Export::column_or_null(std::string_view table, std::string_view column) const {
    return std::string(database_.has(table, column) ? column : "NULL");
}

void Export::for_each(std::string_view table, std::string_view query,
                      const std::function<void(const Row&)>& visit) const {
    if (database_.has(table)) {
        database_.for_each(fmt::format(fmt::runtime(query), table), visit);
    }
}

// Most strings of a file are of samples' symbols, so only those that are needed are looked up.
const std::string& Export::string(int64_t id) {
    const auto [entry, is_new] = strings_.try_emplace(id, "(unknown)");
    if (is_new) {
        std::string& text = entry->second;
        database_.for_each(fmt::format("SELECT value FROM StringIds WHERE id = {}", id),
                           [&](const Row& row) { text = row.text(0); });
    }
    return entry->second;
}

ProcessNumber Export::process(GlobalId id) {
    const auto [entry, is_new] =
        processes_.try_emplace(process_part(id), capture_.processes.next_id());
    if (is_new) {
        capture_.processes.add({.program = "(program)", .host = host_, .shift = shift_});
    }
    return entry->second;
}

std::string Export::thread_name(GlobalId id) {
    const auto name = thread_names_.find(id);
    return name != thread_names_.end() ? string(name->second)
                                       : fmt::format("thread {}", raw(id) & thread_mask);
}

ThreadNumber Export::thread(GlobalId id) {
    const auto [entry, is_new] = threads_.try_emplace(id, capture_.threads.next_id());
    if (is_new) {
        capture_.threads.add({process(id), thread_name(id), pid_of(id) == (raw(id) & thread_mask)});
    }
    return entry->second;
}

bool Export::has_times(const Row& row) {
    // A call may have begun shortly before the session.
    constexpr int64_t minute = 60'000'000'000;
    constexpr int64_t latest = int64_t{1} << 61;
    const int64_t start = row.number(0);
    const int64_t end = row.number(1);
    if (!row.is_null(0) && !row.is_null(1) && start > -minute && start <= end &&
        end < latest - shift_) {
        return true;
    }
    capture_.problems.note(trace::ProblemKind::UnusableRecord,
                           [&] { return "a row of " + name() + " has no usable time"; });
    return false;
}

// Without MPI's tables, a thread's name or the launcher's variables may tell the rank.
void Export::name_ranks() {
    for_each("NVTX_EVENTS", "SELECT globalTid, text FROM {} WHERE eventType = 39",
             [&](const Row& row) {
                 const std::optional<uint32_t> rank = number_after(row.text(1), "MPI Rank ");
                 if (rank && has_process(global_id(row, 0))) {
                     Capture::Process& entry = capture_.processes[process(global_id(row, 0))];
                     entry.rank = entry.rank ? entry.rank : rank;
                 }
             });
    if (processes_.size() != 1) {
        return;
    }
    std::optional<uint32_t>& rank = capture_.processes[processes_.begin()->second].rank;
    for (const char* variable : {"OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "RANK=", "SLURM_PROCID="}) {
        for_each("META_DATA_CAPTURE",
                 "SELECT value FROM {} WHERE name LIKE '%ENVIRONMENT_VARIABLE'",
                 [&](const Row& row) { rank = rank ? rank : number_after(row.text(0), variable); });
    }
}

void Export::finish() {
    for_each("PROCESSES", "SELECT globalPid, name FROM {} WHERE name != ''", [&](const Row& row) {
        if (has_process(global_id(row, 0))) {
            capture_.processes[process(global_id(row, 0))].program = row.text(1);
        }
    });
    name_ranks();
}

}  // namespace waitscope::formats::nsight
