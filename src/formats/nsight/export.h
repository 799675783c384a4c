#pragma once

#include <map>
#include <unordered_map>

#include "formats/import/capture.h"
#include "formats/import/database.h"

namespace waitscope::formats::nsight {

using Row = Database::Row;

// A host, a process and a thread in one number. A process's own has 0 for the thread.
enum class GlobalId : int64_t {};

inline GlobalId global_id(const Row& row, int column) {
    return GlobalId{row.number(column)};
}

// One file, with what the readers of its tables share.
class Export {
public:
    Export(const Path& file, Capture& capture);

    Capture& capture() const { return capture_; }
    const Database& database() const { return database_; }
    std::string name() const { return database_.file().filename(); }

    // The column's name if the table has it, or else "NULL".
    std::string column_or_null(std::string_view table, std::string_view column) const;
    // Runs `query` if the table is there. {} stands for the table.
    void for_each(std::string_view table, std::string_view query,
                  const std::function<void(const Row&)>& visit) const;

    const std::string& string(int64_t id);

    // These two make it when it is first asked for.
    ProcessNumber process(GlobalId id);
    ThreadNumber thread(GlobalId id);
    bool has_process(GlobalId id) const { return processes_.contains(process_part(id)); }
    bool has_thread(GlobalId id) const { return threads_.contains(id); }
    bool has_processes() const { return !processes_.empty(); }
    std::string thread_name(GlobalId id);

    static GlobalId process_part(GlobalId id) { return GlobalId{raw(id) & ~thread_mask}; }
    static int64_t pid_of(GlobalId id) { return (raw(id) >> 24) & thread_mask; }

    // Whether the row's first two columns are a start and an end. If not, that is counted.
    bool has_times(const Row& row);
    // From the file's times to the wall clock.
    int64_t shift() const { return shift_; }

    void finish();

private:
    static constexpr int64_t thread_mask = (1 << 24) - 1;

    void read_clock();
    void name_ranks();

    Capture& capture_;
    Database database_;
    std::string host_ = trace::unknown_host;
    int64_t shift_ = 0;
    std::unordered_map<int64_t, std::string> strings_;
    std::map<GlobalId, int64_t> thread_names_;
    std::map<GlobalId, ProcessNumber> processes_;
    std::unordered_map<GlobalId, ThreadNumber> threads_;
};

}  // namespace waitscope::formats::nsight
