// The tables that a result alone fills.

#include "query/row_table.h"
#include "report/json.h"
#include "report/words/finding_words.h"

namespace waitscope::query {
namespace {

using profile::CallPathId;
using profile::MetricId;
using std::string_view;

// One of the profile's lists.
template <auto List>
struct Listed {
    explicit Listed(const Source& source) : profile(source.profile()) {}

    size_t size() const { return (profile.*List).size(); }
    const auto& operator[](size_t index) const { return (profile.*List).data()[index]; }

    const profile::Profile& profile;
};

struct CellRow {
    profile::Cell cell;
    MetricId metric;
};

struct Cells : RowsOf<CellRow> {
    explicit Cells(const Source& from) : RowsOf(from) {
        for (const MetricId metric : from.profile().metrics.ids()) {
            for (const profile::Cell& cell : from.profile().cells(metric)) {
                rows.push_back({cell, metric});
            }
        }
    }
};

struct FindingRow {
    const analysis::Finding& finding;
    report::FindingWords words;
};

struct Findings : std::vector<FindingRow> {
    explicit Findings(const Source& source) : profile(source.profile()) {
        for (const analysis::Finding& finding : source.result().findings) {
            push_back({finding, report::words_for(source.result(), finding)});
        }
    }

    const profile::Profile& profile;
};

std::optional<string_view> unless_empty(string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

string_view name_of(const profile::Profile& profile, MetricId metric) {
    return metric == none<MetricId> ? string_view() : profile.metrics[metric].name;
}

std::optional<uint32_t> unless_zero(uint32_t number) {
    return number == 0 ? std::nullopt : std::optional(number);
}

TableSpec locations() {
    return TableBuilder<Listed<&profile::Profile::locations>>(
               "locations", "A thread, or a stream of a device.", Needs::Profile)
        .id()
        .column("rank", "The rank, or the number of the process", WAITSCOPE_GET(row.rank))
        .column("thread", "Counts the rank's threads, and then its streams",
                WAITSCOPE_GET(row.thread))
        .column("kind", "`thread`, `stream` or `metric`", WAITSCOPE_GET(report::name_of(row.kind)))
        .column("host", "The host's name", WAITSCOPE_GET(string_view(row.host)))
        .column("name", "Its name in the trace", WAITSCOPE_GET(string_view(row.name)))
        .done();
}

TableSpec call_paths() {
    return TableBuilder<Listed<&profile::Profile::paths>>(
               "callpaths", "A function with its callers.", Needs::Profile)
        .id()
        .column("parent", "The caller's call path, or NULL", WAITSCOPE_GET(row.parent))
        .column("function", "The function's name",
                WAITSCOPE_GET(string_view(data.profile.regions[row.region].name)))
        .column("file", "Where it is defined, or NULL",
                WAITSCOPE_GET(unless_empty(data.profile.regions[row.region].file)))
        .column("line", "The same",
                WAITSCOPE_GET(unless_zero(data.profile.regions[row.region].line)))
        .done();
}

TableSpec metrics() {
    return TableBuilder<Listed<&profile::Profile::metrics>>("metrics", "A [metric](metrics.md).",
                                                            Needs::Profile)
        .column("name", "As in the other tables", WAITSCOPE_GET(string_view(row.name)))
        .column("title", "In words", WAITSCOPE_GET(string_view(row.title)))
        .column("unit", "Such as `s`, `count` or `bytes`", WAITSCOPE_GET(string_view(row.unit)))
        .column("parent", "The name of the metric that includes it, or NULL",
                WAITSCOPE_GET(unless_empty(name_of(data.profile, row.parent))))
        .column("is_wait", "1 for a wait state", WAITSCOPE_GET(row.is_wait()))
        .column("known", "0 if the input says nothing of it", WAITSCOPE_GET(row.is_held))
        .done();
}

TableSpec cells() {
    return TableBuilder<Cells>("profile", "A value that is not 0, as in the [JSON](json.md).",
                               Needs::Profile)
        .column("metric", "Its name", WAITSCOPE_GET(name_of(data.source.profile(), row.metric)))
        .column("callpath", "Where", WAITSCOPE_GET(row.cell.path))
        .column("location", "On which location", WAITSCOPE_GET(row.cell.location))
        .column("value", "Without callees, and with sub-metrics", WAITSCOPE_GET(row.cell.value))
        .done();
}

TableSpec findings() {
    return TableBuilder<Findings>("findings", "A [finding](findings.md), the largest first.",
                                  Needs::Profile)
        .id()
        .column("kind", "As in the JSON", WAITSCOPE_GET(analysis::name_of(row.finding.kind)))
        .column("metric", "The pattern that has most of it",
                WAITSCOPE_GET(name_of(data.profile, row.finding.metric)))
        .column("seconds", "All the waiting that its cause is to blame for",
                WAITSCOPE_GET(row.finding.seconds))
        .column("gain_seconds", "What its cure would gain, or NULL",
                WAITSCOPE_GET(row.finding.gain))
        .column("wait_callpath", "Where most of it is waited", WAITSCOPE_GET(row.finding.wait_path))
        .column("cause_callpath", "The largest part of its cause, or NULL",
                WAITSCOPE_GET(row.finding.cause ? row.finding.cause->path : none<CallPathId>))
        .column("headline", "In words", WAITSCOPE_GET(string_view(row.words.headline)))
        .column("advice", "The same", WAITSCOPE_GET(string_view(row.words.advice)))
        .done();
}

}  // namespace

std::vector<TableSpec> profile_tables() {
    return {locations(), call_paths(), metrics(), cells(), findings()};
}

}  // namespace waitscope::query
