#pragma once

#include "query/table.h"

// All tables, for other programs. One that the source cannot fill is written empty.
namespace waitscope::query {

// The file must not exist.
void write_sqlite(const Source& source, const Path& file);

// Writes NAME.parquet for each table, by running that program; see parquet/protocol.h.
void write_parquet(const Source& source, const Path& folder, const Path& writer_program);

}  // namespace waitscope::query
