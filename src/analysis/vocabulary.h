#pragma once

#include "base/id.h"
#include "profile/metric_table.h"
#include "profile/profile.h"
#include "store/column.h"
#include "trace/definitions.h"
#include "trace/problems.h"

// The names from the layers below that the whole analysis speaks in.
namespace waitscope::analysis {

using profile::CallPathId;
using profile::MetricId;
using store::Column;
using store::RowRef;
using store::Rows;
using trace::CommId;
using trace::Definitions;
using trace::GroupId;
using trace::LocationId;
using trace::ProblemKind;
using trace::ProcessId;
using trace::Ticks;

}  // namespace waitscope::analysis
