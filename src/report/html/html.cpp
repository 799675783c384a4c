#include "report/html/html.h"

#include <fmt/core.h>

#include <fstream>

#include "report/html/packed.h"
#include "report/html/parts.h"
#include "report/timeline/digest.h"

// The build bundles web/ into these two files.
asm(R"(
    .pushsection .rodata
    waitscope_page_script: .incbin ")" PAGE_BUNDLE R"(.js"
    .byte 0
    waitscope_page_style: .incbin ")" PAGE_BUNDLE R"(.css"
    .byte 0
    .popsection)");
extern "C" [[gnu::visibility("hidden")]] const char waitscope_page_script[];
extern "C" [[gnu::visibility("hidden")]] const char waitscope_page_style[];

namespace waitscope::report {
namespace {

// A page brings its own script, so no later version has to read it.
constexpr std::string_view page_start = "<!doctype html>\n<!-- waitscope report, format ";
constexpr int page_format = 1;

void write_part(const Sink& sink, std::string_view name,
                const std::function<void(JsonWriter&)>& write_members) {
    sink(fmt::format("<script type=\"application/octet-stream\" id=\"part-{}\">", name));
    write_packed(sink, write_members);
    sink("</script>\n");
}

std::string why_no_timeline(const PageSubject& subject) {
    if (subject.trace == nullptr) {
        return "This report was made from a profile, which has sums and no single events.";
    }
    return subject.result.run.is_summary
               ? "This run was recorded with --summary, which keeps sums and no single events."
               : "";
}

void write_start(const PageSubject& subject, const TraceParts& trace, const Sink& sink) {
    sink(fmt::format(R"({}{} -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src '{}'">
<link rel="icon" href="data:,">
<title>waitscope</title>
<style>{}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
)",
                     page_start, page_format, subject.is_served ? "self" : "none",
                     waitscope_page_style));
    PageMetrics metrics(subject.result);
    write_part(sink, "overview", [&](JsonWriter& json) {
        json.key("isServed").value(subject.is_served);
        json.key("title").value(subject.title);
        json.key("whyNoTimeline").value(why_no_timeline(subject));
        write_overview(json, subject.result, trace, metrics);
    });
    sink(fmt::format("<script>{}</script>\n", waitscope_page_script));
    write_part(sink, "structure",
               [&](JsonWriter& json) { write_structure_part(json, subject.result); });
    write_part(sink, "values",
               [&](JsonWriter& json) { write_values(json, subject.result.profile, metrics); });
}

TraceParts trace_parts(const formats::Scene& scene, bool is_served) {
    TraceParts parts{find_worst_waits(scene), measure_steps(scene), ""};
    const Sink sink = [&](std::string_view text) { parts.html += text; };
    write_part(sink, "communication", [&](JsonWriter& json) { write_communication(json, scene); });
    write_part(sink, "timeline", [&](JsonWriter& json) {
        write_timeline_legend(json, scene);
        if (!is_served) {
            json.key("pieces").array(digest_timeline(scene, parts.worst_waits),
                                     [&](const std::string& piece) { json.written(piece); });
        }
    });
    return parts;
}

}  // namespace

TraceParts digest_trace(const analysis::Analysis& analysis) {
    return analysis.partition().is_summary() ? TraceParts()
                                             : trace_parts(formats::Scene(analysis), false);
}

TraceParts served_trace(const formats::Scene& scene) {
    return trace_parts(scene, true);
}

// The script comes before the large parts, so that the overview shows while they are still read.
void write_html(const PageSubject& subject, const Sink& sink) {
    const TraceParts of_a_profile;
    const TraceParts& trace = subject.trace != nullptr ? *subject.trace : of_a_profile;
    write_start(subject, trace, sink);
    sink(trace.html);
}

bool is_report(const Path& file) {
    std::error_code ignored;
    std::string start(page_start.size(), '\0');
    return std::filesystem::is_regular_file(file, ignored) &&
           std::ifstream(file).read(start.data(), std::ssize(start)) && start == page_start;
}

}  // namespace waitscope::report
