// The calls of CUDA, of libraries and of the system, and NVTX's ranges.

#include <fmt/core.h>

#include "base/text.h"
#include "formats/import/unexplained_waits.h"
#include "formats/nsight/tables.h"

namespace waitscope::formats::nsight {
namespace {

using trace::Paradigm;
using trace::RegionRole;

// The regions of the names in one table.
class Regions {
public:
    Regions(Export& source, std::function<uint32_t(std::string_view)> define)
        : source_(source), define_(std::move(define)) {}

    uint32_t of(int64_t name) {
        const auto [entry, is_new] = regions_.try_emplace(name);
        if (is_new) {
            entry->second = define_(source_.string(name));
        }
        return entry->second;
    }

private:
    Export& source_;
    std::function<uint32_t(std::string_view)> define_;
    std::unordered_map<int64_t, uint32_t> regions_;
};

// "cudaMemcpy_v3020" is cudaMemcpy, while "cuMemAlloc_v2" is a function's own name.
std::string_view without_version(std::string_view name) {
    const size_t mark = name.rfind("_v");
    const bool is_version =
        mark != std::string_view::npos && name.size() - mark > 5 &&
        name.find_first_not_of("0123456789", mark + 2) == std::string_view::npos;
    return is_version ? name.substr(0, mark) : name;
}

// PyTorch numbers its ranges, as in "aten::add, seq = 7, op_id = 12". Each would be a function.
std::string_view without_numbering(std::string_view name) {
    return name.substr(0, std::min(name.find(", seq = "), name.find(", op_id = ")));
}

// The row begins with its start, its end and its thread.
void add_call(Export& source, const Row& row, uint32_t region, otf2::StackId id = 0) {
    source.capture().add(
        Capture::Call{source.thread(global_id(row, 2)), region, row.number(0), row.number(1), id});
}

// The analysis notices other calls without records itself, but a wait may rightly have none.
void note_lack_of_arguments(Capture& capture, std::string_view call) {
    capture.notes.insert(
        "this export has calls of MPI without their arguments; unless they are only those of "
        "further threads, export the report again with a newer Nsight Systems");
    if (call.starts_with("MPI_Wait")) {
        capture.problems.note(trace::ProblemKind::MissingRecords,
                              [&] { return fmt::format("{} without its requests", call); });
    }
}

// The program's own ranges may be its steps. A library's, which have a domain, are only its
// functions.
uint32_t range_region(Capture& capture, std::string_view name, bool has_domain) {
    if (has_domain && name.starts_with("MPI_")) {
        note_lack_of_arguments(capture, name);
        return capture.region(name, RegionRole::Function, Paradigm::Mpi);
    }
    return has_domain ? capture.call_region(name, false)
                      : capture.region(name, RegionRole::Code, Paradigm::User);
}

uint32_t system_region(Capture& capture, std::string_view name) {
    if (name.starts_with("pthread_") || waits_for_another_thread(name)) {
        return capture.region(name, RegionRole::Function, Paradigm::Pthread);
    }
    return capture.region(name, name.ends_with("sleep") ? RegionRole::Wrapper : RegionRole::FileIo,
                          Paradigm::None);
}

// The threads of MPI's, CUDA's and Nsight's own that only wait for something to do, and the
// launchers, would pass for much lost time. A thread is known by nothing else if it is not yet in
// the capture.
std::set<GlobalId> threads_that_matter(Export& source) {
    constexpr const char* query = R"(
        SELECT globalTid, max(end) - min(start),
               total(CASE WHEN value LIKE '%poll%' OR value LIKE '%select' OR value LIKE '%wait%'
                            OR value LIKE 'accept%' OR value LIKE '%sleep' OR value = 'futex' THEN end - start END)
        FROM {} JOIN StringIds ON StringIds.id = nameId GROUP BY globalTid HAVING max(end - start) > 0)";
    const bool has_other_calls = source.has_processes();
    std::set<GlobalId> threads;
    source.for_each("OSRT_API", query, [&](const Row& row) {
        const GlobalId thread = global_id(row, 0);
        const bool only_waits = 10 * row.number(2) >= 9 * row.number(1);
        const bool is_helper = source.thread_name(thread).starts_with("[NSys") ||
                               (has_other_calls && (only_waits || !source.has_process(thread)));
        if (source.has_thread(thread) || !is_helper) {
            threads.insert(thread);
        }
    });
    return threads;
}

}  // namespace

std::vector<CallKey> read_cuda_calls(Export& source) {
    Capture& capture = source.capture();
    Regions regions(source, [&](std::string_view name) {
        return capture.call_region(without_version(name), true);
    });
    std::vector<CallKey> queries;
    source.for_each("CUPTI_ACTIVITY_KIND_RUNTIME",
                    "SELECT start, end, globalTid, nameId, correlationId FROM {}",
                    [&](const Row& row) {
                        if (!source.has_times(row)) {
                            return;
                        }
                        const uint32_t region = regions.of(row.number(3));
                        add_call(source, row, region, row.number(4));
                        if (contains(capture.regions[region].name, "Query")) {
                            queries.emplace_back(source.process(global_id(row, 2)), row.number(4));
                        }
                    });
    std::sort(queries.begin(), queries.end());
    return queries;
}

// A range that another thread ends is no call. One that is still open lasts until the capture's
// end.
void read_ranges(Export& source) {
    Capture& capture = source.capture();
    const auto column = [&](const char* name) {
        return source.column_or_null("NVTX_EVENTS", name);
    };
    const std::string ranges = fmt::format(
        R"(SELECT start, coalesce(end, (SELECT max(coalesce(end, start)) FROM {{0}})), globalTid, text, {}, {}
           FROM {{0}} WHERE eventType IN (59, 60) AND coalesce({}, globalTid) = globalTid)",
        column("textId"), column("domainId"), column("endGlobalTid"));
    source.for_each("NVTX_EVENTS", ranges, [&](const Row& row) {
        if (source.has_times(row)) {
            const std::string_view name =
                row.is_null(3) ? source.string(row.number(4)) : row.text(3);
            add_call(source, row,
                     range_region(capture, without_numbering(name), row.number(5) != 0));
        }
    });
    Regions functions(source,
                      [&](std::string_view name) { return capture.call_region(name, false); });
    for (const char* table : {"CUBLAS_EVENTS", "CUDNN_EVENTS"}) {
        source.for_each(table, "SELECT start, end, globalTid, nameId FROM {}", [&](const Row& row) {
            if (source.has_times(row)) {
                add_call(source, row, functions.of(row.number(3)));
            }
        });
    }
}

void read_system_calls(Export& source) {
    Capture& capture = source.capture();
    const std::set<GlobalId> threads = threads_that_matter(source);
    Regions regions(source, [&](std::string_view name) { return system_region(capture, name); });
    source.for_each("OSRT_API", "SELECT start, end, globalTid, nameId FROM {}",
                    [&](const Row& row) {
                        if (threads.contains(global_id(row, 2)) && source.has_times(row)) {
                            add_call(source, row, regions.of(row.number(3)));
                        }
                    });
}

}  // namespace waitscope::formats::nsight
