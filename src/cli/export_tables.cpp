#include "cli/export_tables.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "cli/output_checks.h"
#include "launch/installation.h"
#include "query/frames.h"

namespace waitscope::cli {
namespace {

namespace fs = std::filesystem;

template <class Write>
void with_source(const std::vector<std::string>& inputs, analysis::Options options,
                 MemoryGuard& memory, Write&& write) {
    memory.start();
    options.keeps_timeline = true;
    AnalysedInput input(inputs, options, memory);
    const query::Source source(input.result(), input.analysis());
    write(source);
    warn_of_problems(input.result());
    warn_of_empty_tables(source, all_tables());
}

void copy(const Path& from, OutputFile& to) {
    const File file(from, O_RDONLY);
    std::vector<uint8_t> buffer(size_t{1} << 20);
    uint64_t offset = 0;
    while (const size_t size = file.read_at(offset, buffer)) {
        to.write({reinterpret_cast<const char*>(buffer.data()), size});
        offset += size;
    }
    to.commit();
}

}  // namespace

// SQLite needs a file in which it can seek and take locks, and the output may be a pipe.
void export_to_sqlite(const std::vector<std::string>& inputs, const std::string& output,
                      const analysis::Options& options, MemoryGuard& memory) {
    require_spared(inputs, output);
    OutputFile file(output);
    const TemporaryFolder scratch;
    const Path draft = scratch.path() / "tables.db";
    with_source(inputs, options, memory, [&](const query::Source& source) {
        query::write_sqlite(source, draft);
        copy(draft, file);
    });
}

void export_to_parquet(const std::vector<std::string>& inputs, const std::string& output,
                       const analysis::Options& options, MemoryGuard& memory) {
    const Path writer = launch::module_folder() / "waitscope-parquet";
    if (!fs::exists(writer)) {
        throw Error(
            "this waitscope was built without Apache Arrow, which Parquet needs; pandas and DuckDB "
            "also read --to sqlite");
    }
    const Path folder = (true_path(output) / "").parent_path();
    if (output == "-" || (fs::exists(folder) && !fs::is_directory(folder))) {
        throw Error(fmt::format(
            "cannot export to {}: Parquet needs a folder, for a file for each table", output));
    }
    const TemporaryFolder staging(fs::exists(folder) ? folder : folder.parent_path());
    memory.remove_on_stop(staging.path());
    with_source(inputs, options, memory, [&](const query::Source& source) {
        query::write_parquet(source, staging.path(), writer);
        fs::create_directory(folder);
        for (const Path& file : entries_of(staging.path())) {
            fs::rename(file, folder / file.filename());
        }
    });
}

}  // namespace waitscope::cli
