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

// The script comes before the large parts, so that the overview shows while they are still read.
void write_start(const PageSubject& subject, const MarkTable* marks, bool is_served,
                 const Sink& sink) {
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
                     page_start, page_format, is_served ? "self" : "none", waitscope_page_style));
    write_part(sink, "overview", [&](JsonWriter& json) {
        json.key("title").value(subject.title);
        json.key("whyNoTimeline").value(subject.why_no_timeline());
        write_overview(json, subject.result, marks);
    });
    sink(fmt::format("<script>{}</script>\n", waitscope_page_script));
    write_part(sink, "structure",
               [&](JsonWriter& json) { write_structure_part(json, subject.result.profile); });
    write_part(sink, "values",
               [&](JsonWriter& json) { write_values(json, subject.result.profile); });
}

void write_trace_parts(const formats::Scene& scene, const Digest* digest, const Sink& sink) {
    write_part(sink, "communication", [&](JsonWriter& json) { write_communication(json, scene); });
    write_part(sink, "timeline", [&](JsonWriter& json) {
        write_timeline_legend(json, scene);
        if (digest != nullptr) {
            digest->write(json.key("pieces"));
        }
    });
}

}  // namespace

std::string PageSubject::why_no_timeline() const {
    if (archive == nullptr) {
        return "This report was made from a profile, which has sums and no single events.";
    }
    if (result.run.is_summary) {
        return "This run was recorded with --summary, which keeps sums and no single events.";
    }
    return result.details ? ""
                          : "This trace was analysed on several ranks, none of which held all of "
                            "its waits and messages.";
}

void write_html(const PageSubject& subject, const Sink& sink) {
    if (!subject.why_no_timeline().empty()) {
        write_start(subject, nullptr, false, sink);
        return;
    }
    const formats::Scene scene(*subject.archive, subject.result, {});
    const Digest digest(scene);
    write_start(subject, &digest.marks(), false, sink);
    write_trace_parts(scene, &digest, sink);
}

void write_served_html(const PageSubject& subject, const formats::Scene& scene,
                       const TimelineIndex& index, const Sink& sink) {
    write_start(subject, &index.marks(), true, sink);
    write_trace_parts(scene, nullptr, sink);
}

bool is_report(const Path& file) {
    std::error_code ignored;
    std::string start(page_start.size(), '\0');
    return std::filesystem::is_regular_file(file, ignored) &&
           std::ifstream(file).read(start.data(), std::ssize(start)) && start == page_start;
}

}  // namespace waitscope::report
