#include "report/score.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using trace::Paradigm;

bool is_instrumented(const trace::Region& region) {
    return (region.paradigm == Paradigm::Compiler || region.paradigm == Paradigm::User) &&
           region.role != trace::RegionRole::Artificial;
}

const char* runtime_of(const trace::Region& region) {
    switch (region.paradigm) {
    case Paradigm::Mpi:
        return "MPI";
    case Paradigm::OpenMp:
        return "OMP";
    case Paradigm::Pthread:
        return "PTHREAD";
    default:
        return nullptr;
    }
}

// What a filter cannot spell is matched by a wildcard.
std::string as_pattern(const std::string& name) {
    std::string pattern = name == "EXCLUDE" || name == "INCLUDE" || name.ends_with("MANGLED") ||
                                  name.starts_with("SCOREP_")
                              ? "\\"
                              : "";
    for (const char letter : name) {
        if (static_cast<unsigned char>(letter) < ' ') {
            pattern += '?';
            continue;
        }
        pattern += std::string_view("\\*?[]# ").find(letter) == std::string_view::npos ? "" : "\\";
        pattern += letter;
    }
    return pattern;
}

}  // namespace

Score::Score(const analysis::Result& result)
    : run_(result.run), rows_(result.profile.regions.size()) {
    const profile::Profile& profile = result.profile;
    const auto row_of = [&](profile::CallPathId path) -> Row& {
        return rows_[raw(profile.paths[path].region)];
    };
    for (const profile::Cell& cell : profile.cells("visits"_metric)) {
        row_of(cell.path).visits += cell.value;
        row_of(cell.path).intervals += cell.value;
    }
    for (const profile::Cell& cell : profile.cells("collapsed_visits"_metric)) {
        row_of(cell.path).intervals -= cell.value;
    }
    for (const profile::Cell& cell : profile.cells("time"_metric)) {
        row_of(cell.path).seconds += cell.value;
    }
    std::vector<bool> leads_to_runtime(profile.paths.size());
    for (size_t index = profile.paths.size(); index-- > 0;) {
        const auto path = id_at<profile::CallPathId>(index);
        row_of(path).region = &profile.region_of(path);
        row_of(path).leads_to_runtime |= leads_to_runtime[index];
        const profile::CallPathId parent = profile.paths[path].parent;
        if (parent != none<profile::CallPathId> &&
            (leads_to_runtime[index] || runtime_of(profile.region_of(path)) != nullptr)) {
            leads_to_runtime[raw(parent)] = true;
        }
    }
    // A frame that was found on a stack has no events of its own.
    std::erase_if(rows_, [](const Row& row) {
        return row.visits == 0 || row.region->paradigm == Paradigm::Sampling;
    });
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const Row& a, const Row& b) { return a.intervals > b.intervals; });
    for (const Row& row : rows_) {
        intervals_ += row.intervals;
    }
}

double Score::share_of(const Row& row) const {
    return row.intervals / (intervals_ + static_cast<double>(run_.samples) / 2);
}

bool Score::is_worth_filtering(const Row& row) const {
    constexpr double short_call = 10e-6;
    constexpr double few_calls = 1000;
    return is_instrumented(*row.region) && !row.leads_to_runtime && row.visits >= few_calls &&
           share_of(row) >= 0.01 && row.seconds < short_call * row.visits;
}

bool Score::has_filter() const {
    return std::any_of(rows_.begin(), rows_.end(),
                       [&](const Row& row) { return is_worth_filtering(row); });
}

std::string Score::table() const {
    constexpr size_t most_rows = 20;
    const auto bytes = static_cast<double>(run_.bytes);
    std::string text = fmt::format("{} in {}, with {}.\n\n", size_phrase(bytes),
                                   counted(run_.events, "event"), counted(run_.samples, "sample"));
    text +=
        fmt::format("  {:>6} {:>14} {:>9}  {:<8}{}\n", "share", "calls", "each", "kind", "region");
    double saved = 0;
    for (size_t index = 0; index < rows_.size(); ++index) {
        const Row& row = rows_[index];
        const char* if_users = row.leads_to_runtime ? "COM" : "USR";
        const char* if_no_runtime = is_instrumented(*row.region) ? if_users : "other";
        saved += is_worth_filtering(row) ? share_of(row) : 0;
        if (index < most_rows) {
            text += fmt::format(
                "{} {:>6} {:>14} {:>9}  {:<8}{}\n", is_worth_filtering(row) ? '-' : ' ',
                percent_phrase(share_of(row)), with_separators(static_cast<uint64_t>(row.visits)),
                duration_phrase(row.seconds / row.visits),
                runtime_of(*row.region) != nullptr ? runtime_of(*row.region) : if_no_runtime,
                printable(short_name(row.region->name)));
        }
    }
    return text +
           (saved == 0
                ? "\nNo instrumented function is both short and frequent, so a filter saves "
                  "little.\n"
                : fmt::format("\nThe filter leaves out those marked -. About {} would remain.\n",
                              size_phrase(bytes * (1 - saved))));
}

std::string Score::filter() const {
    std::string text = "# For waitscope record --filter\nSCOREP_REGION_NAMES_BEGIN\n";
    for (const Row& row : rows_) {
        text += is_worth_filtering(row)
                    ? fmt::format("  EXCLUDE {}\n", as_pattern(row.region->name))
                    : "";
    }
    return text + "SCOREP_REGION_NAMES_END\n";
}

}  // namespace waitscope::report
