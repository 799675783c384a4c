#include <algorithm>
#include <bit>
#include <cmath>

#include "formats/cube/anchor_writer.h"
#include "formats/cube/cube.h"
#include "formats/cube/tar.h"

namespace waitscope::formats {
namespace {

using profile::Cell;

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

bool are_whole(const std::vector<Cell>& cells) {
    return std::all_of(cells.begin(), cells.end(), [](const Cell& cell) {
        return cell.value == std::round(cell.value) && std::abs(cell.value) < 0x1p62;
    });
}

// Some readers take only sparse indices, and only with a row.
void write_metric(cube::TarWriter& tar, const cube::Layout& layout, size_t number,
                  std::vector<Cell> cells) {
    const auto row_of = [&](const Cell& cell) { return layout.row_of_path[cell.path]; };
    std::sort(cells.begin(), cells.end(),
              [&](const Cell& a, const Cell& b) { return row_of(a) < row_of(b); });
    std::vector<uint32_t> rows;
    std::transform(cells.begin(), cells.end(), std::back_inserter(rows), row_of);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    rows.resize(std::max<size_t>(rows.size(), 1));

    std::string index = "CUBEX.INDEX";
    index.append(bytes_of(std::vector<uint32_t>{1})).append({'\0', '\0', '\1'});
    index.append(bytes_of(std::vector{static_cast<uint32_t>(rows.size())})).append(bytes_of(rows));
    tar.begin(std::to_string(number) + ".index", index.size());
    tar.write(index);

    constexpr std::string_view magic = "CUBEX.DATA";
    tar.begin(std::to_string(number) + ".data",
              magic.size() + rows.size() * layout.locations.size() * sizeof(double));
    tar.write(magic);
    auto cell = cells.begin();
    for (const uint32_t row : rows) {
        std::vector<int64_t> values(layout.locations.size());
        for (; cell != cells.end() && row_of(*cell) == row; ++cell) {
            values[layout.column_of_location[cell->location]] =
                layout.metrics[number].is_whole ? std::llround(cell->value)
                                                : std::bit_cast<int64_t>(cell->value);
        }
        tar.write(bytes_of(values));
    }
}

}  // namespace

void write_cube(const analysis::Result& result, OutputFile& file) {
    const profile::Profile& profile = result.profile;
    cube::Layout layout(profile);
    cube::TarWriter tar(file);
    for (size_t number = 0; number < layout.metrics.size(); ++number) {
        const profile::MetricId id = layout.metrics[number].id;
        const profile::Metric& metric = profile.metrics[id];
        std::vector<Cell> cells = profile.cells(id);
        if (id == "time"_metric) {
            cells = profile::sum(cells, profile.cells("omp_idle_threads"_metric));
        }
        layout.metrics[number].is_whole = (metric.unit == "count" || metric.unit == "bytes") &&
                                          metric.fold == profile::Fold::Sum && are_whole(cells);
        write_metric(tar, layout, number, std::move(cells));
    }
    std::string anchor = cube::anchor_of(result, layout);
    anchor += anchor.size() % cube::tar_block == 0 ? "\n" : "";
    tar.begin("anchor.xml", anchor.size());
    tar.write(anchor);
    tar.finish();
}

}  // namespace waitscope::formats
