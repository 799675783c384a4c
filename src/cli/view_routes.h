#pragma once

#include "query/source.h"
#include "report/server.h"

// What `view` answers besides the timeline. A mistake of the user's is an answer with an `error`.
namespace waitscope::cli {

// /whatif?path=N replays the run with that call path's function balanced, or with `factor`, scaled.
// The analysis must outlive the route.
report::Route what_if_route(const analysis::Analysis& analysis);

// /sql?text=SQL gives the first rows of each statement. A request stops the one before it. The
// source must outlive the route.
report::Route sql_route(const query::Source& source, const store::Budget& budget);

// /schema lists SQL's tables and their columns.
report::Route schema_route(const query::Source& source);

}  // namespace waitscope::cli
