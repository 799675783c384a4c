// A key is a guid and a row's id. The convenience views hide rows that lack a part, so the queries
// join the plain tables themselves. An event's `stack_id` links a launch to its work; its
// `correlation_id` does not.

#include "formats/rocpd/rocpd.h"

#include <fmt/core.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "formats/import/database.h"

namespace waitscope::formats {
namespace {

using Row = Database::Row;

constexpr const char* processes_query = R"(
    SELECT p.guid, p.id, p.command, n.hostname,
           CASE WHEN json_valid(p.environment) THEN coalesce(
               json_extract(p.environment, '$.OMPI_COMM_WORLD_RANK'),
               json_extract(p.environment, '$.PMI_RANK'), json_extract(p.environment, '$.RANK'),
               json_extract(p.environment, '$.SLURM_PROCID')) END
    FROM rocpd_info_process p
    LEFT JOIN rocpd_info_node n ON n.id = p.nid AND n.guid = p.guid)";

// The next three begin alike: guid, process, start, end, stack_id, name.
constexpr const char* calls_query = R"(
    SELECT r.guid, r.pid, r.start, r."end", e.stack_id,
           coalesce(nullif(CASE WHEN json_valid(e.extdata)
                                THEN json_extract(e.extdata, '$.message') END, ''), s.string),
           r.tid, t.tid, t.tid = p.pid, c.string
    FROM rocpd_region r
    LEFT JOIN rocpd_string s ON s.id = r.name_id AND s.guid = r.guid
    LEFT JOIN rocpd_event e ON e.id = r.event_id AND e.guid = r.guid
    LEFT JOIN rocpd_string c ON c.id = e.category_id AND c.guid = r.guid
    LEFT JOIN rocpd_info_thread t ON t.id = r.tid AND t.guid = r.guid
    LEFT JOIN rocpd_info_process p ON p.id = r.pid AND p.guid = r.guid)";

// And these two go on alike: GPU, stream, bytes.
constexpr const char* kernels_query = R"(
    SELECT k.guid, k.pid, k.start, k."end", e.stack_id,
           coalesce(nullif(s.display_name, ''), s.kernel_name, '(unknown kernel)'),
           a.type_index, k.stream_id, 0
    FROM rocpd_kernel_dispatch k
    LEFT JOIN rocpd_event e ON e.id = k.event_id AND e.guid = k.guid
    LEFT JOIN rocpd_info_kernel_symbol s ON s.id = k.kernel_id AND s.guid = k.guid
    LEFT JOIN rocpd_info_agent a ON a.id = k.agent_id AND a.guid = k.guid)";

constexpr const char* copies_query = R"(
    SELECT m.guid, m.pid, m.start, m."end", e.stack_id, coalesce(s.string, 'MEMORY_COPY'),
           CASE WHEN d.type = 'GPU' THEN d.type_index WHEN f.type = 'GPU' THEN f.type_index END,
           m.stream_id, m.size
    FROM rocpd_memory_copy m
    LEFT JOIN rocpd_event e ON e.id = m.event_id AND e.guid = m.guid
    LEFT JOIN rocpd_string s ON s.id = m.name_id AND s.guid = m.guid
    LEFT JOIN rocpd_info_agent d ON d.id = m.dst_agent_id AND d.guid = m.guid
    LEFT JOIN rocpd_info_agent f ON f.id = m.src_agent_id AND f.guid = m.guid)";

void require_schema(const Database& database, const Path& file) {
    std::string version = "(none)";
    database.for_each("SELECT value FROM rocpd_metadata WHERE tag = 'schema_version'",
                      [&](const Row& row) { version = row.text(0); });
    if (version != "3" && !version.starts_with("3.")) {
        throw Error(fmt::format("{} has rocpd schema version {}, and waitscope reads version 3",
                                file.string(), version));
    }
}

class Rocpd {
public:
    explicit Rocpd(Capture& capture) : capture_(capture) {}

    uint64_t unusable_rows() const { return unusable_rows_; }

    void add_process(const Row& row) {
        Capture::Process& entry = capture_.processes[process(row)];
        const std::string_view command = row.text(2);
        entry.program = command.empty() ? entry.program : command.substr(0, command.find(' '));
        entry.host = row.text(3).empty() ? entry.host : row.text(3);
        entry.rank = row.is_null(4) ? entry.rank : static_cast<uint32_t>(row.number(4));
    }

    void add_call(const Row& row) {
        if (!has_times(row)) {
            return;
        }
        const ProcessNumber owner = process(row);
        const auto [thread, is_new] =
            threads_.try_emplace({owner, row.number(6)}, capture_.threads.next_id());
        if (is_new) {
            const int64_t tid = row.number(row.is_null(7) ? 6 : 7);
            capture_.threads.add({owner, fmt::format("thread {}", tid), row.number(8) != 0});
        }
        const bool is_users = contains(lower_case(row.text(9)), "marker");
        capture_.add(Capture::Call{thread->second, capture_.call_region(row.text(5), !is_users),
                                   row.number(2), row.number(3), stack_id(row)});
    }

    void add_work(const Row& row, bool is_copy) {
        if (!has_times(row)) {
            return;
        }
        const ProcessNumber owner = process(row);
        const auto device = static_cast<uint32_t>(row.number(6));
        const std::string name =
            row.is_null(7) ? "copies" : fmt::format("stream {}", row.number(7));
        const auto [stream, is_new] = streams_.try_emplace({owner, device, name});
        if (is_new) {
            stream->second = capture_.add_stream({{"AMD GPU", device}, "HIP context", name}, owner);
        }
        capture_.add(otf2::Work{stream->second, capture_.work_region(row.text(5), is_copy),
                                row.number(2), row.number(3), stack_id(row),
                                static_cast<uint64_t>(std::max<int64_t>(0, row.number(8)))});
    }

private:
    static otf2::StackId stack_id(const Row& row) { return static_cast<uint64_t>(row.number(4)); }

    bool has_times(const Row& row) {
        const bool is_usable = !row.is_null(2) && are_usable_times(row.number(2), row.number(3));
        unusable_rows_ += is_usable ? 0 : 1;
        return is_usable;
    }

    ProcessNumber process(const Row& row) {
        const auto [entry, is_new] = processes_.try_emplace(
            {std::string(row.text(0)), row.number(1)}, capture_.processes.next_id());
        if (is_new) {
            capture_.processes.add(
                {"(program)", trace::unknown_host, {}, Capture::Clock::SinceBoot});
        }
        return entry->second;
    }

    Capture& capture_;
    std::map<std::pair<std::string, int64_t>, ProcessNumber> processes_;
    std::map<std::pair<ProcessNumber, int64_t>, ThreadNumber> threads_;
    std::map<std::tuple<ProcessNumber, uint32_t, std::string>, otf2::StreamId> streams_;
    uint64_t unusable_rows_ = 0;
};

}  // namespace

void read_rocpd(const Path& file, Capture& capture) {
    const Database database(file);
    require_schema(database, file);
    capture.runtime = trace::Paradigm::Hip;
    Rocpd rocpd(capture);
    database.for_each(processes_query, [&](const Row& row) { rocpd.add_process(row); });
    database.for_each(calls_query, [&](const Row& row) { rocpd.add_call(row); });
    database.for_each(kernels_query, [&](const Row& row) { rocpd.add_work(row, false); });
    database.for_each(copies_query, [&](const Row& row) { rocpd.add_work(row, true); });
    if (rocpd.unusable_rows() > 0) {
        capture.notes.insert(fmt::format("{} has {} without a usable time, left out",
                                         file.filename().string(),
                                         counted(rocpd.unusable_rows(), "row")));
    }
}

}  // namespace waitscope::formats
