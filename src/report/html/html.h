#pragma once

#include "report/json_writer.h"
#include "report/timeline/index.h"

namespace waitscope::report {

struct PageSubject {
    std::string title;
    const analysis::Result& result;
    const otf2::ArchiveReader* archive = nullptr;  // Null for a profile.

    // Or nothing, if it has one.
    std::string why_no_timeline() const;
};

// One file that needs nothing else. Its timeline is a digest.
void write_html(const PageSubject& subject, const Sink& sink);

// The same page, which asks its server for the timeline.
void write_served_html(const PageSubject& subject, const formats::Scene& scene,
                       const TimelineIndex& index, const Sink& sink);

// Whether the file is such a page.
bool is_report(const Path& file);

}  // namespace waitscope::report
