#pragma once

#include "analysis/summary/scaling.h"
#include "report/json_writer.h"

namespace waitscope::report {

// The study's two tables as text, for the terminal and the page alike. The first row is the head.
using TextTable = std::vector<std::vector<std::string>>;

TextTable table_of_sizes(const analysis::ScalingStudy& study);
TextTable table_of_limits(const analysis::ScalingStudy& study);
std::string headline_of(const analysis::ScalingStudy& study);
std::string heading_of_limits(const analysis::ScalingStudy& study);

std::string describe(const analysis::ScalingStudy& study, bool coloured);
void write_json(const analysis::ScalingStudy& study, const Sink& sink);
// One page with plots, which needs nothing else.
void write_html(const analysis::ScalingStudy& study, const Sink& sink);

}  // namespace waitscope::report
