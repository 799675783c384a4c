#include "archive/journal.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <tuple>

#include "archive/parallel.h"
#include "base/error.h"

namespace waitscope::archive {
namespace {

namespace layout = record::layout;

// Far above real use; they keep a damaged number from allocating without end.
constexpr uint32_t most_threads = 1U << 22;
constexpr uint32_t most_ranks = 1U << 24;
constexpr uint32_t most_regions = 1U << 20;

class Line {
public:
    Line(std::string_view text, const Path& path, size_t number)
        : rest_(text), path_(path), number_(number) {}

    bool has_more() const { return !ended_; }

    std::string text() {
        const std::string_view field = next();
        std::string result;
        for (size_t i = 0; i < field.size(); ++i) {
            if (field[i] == '%') {
                result += static_cast<char>(parse<uint8_t>(field.substr(i + 1, 2), 16));
                i += 2;
            } else {
                result += field[i];
            }
        }
        return result;
    }

    template <class Number>
    Number number() {
        return parse<Number>(next(), 10);
    }

    uint32_t number_below(uint32_t limit) {
        const auto value = number<uint32_t>();
        if (value >= limit) {
            fail();
        }
        return value;
    }

    [[noreturn]] void fail() const {
        throw Error(fmt::format("{} is corrupt at line {}", path_.string(), number_));
    }

private:
    std::string_view next() {
        if (ended_) {
            fail();
        }
        const size_t space = rest_.find(' ');
        const std::string_view field = rest_.substr(0, space);
        ended_ = space == std::string_view::npos;
        rest_.remove_prefix(ended_ ? rest_.size() : space + 1);
        return field;
    }

    template <class Number>
    Number parse(std::string_view digits, int base) const {
        Number value{};
        const char* end = digits.data() + digits.size();
        const auto result = std::from_chars(digits.data(), end, value, base);
        if (result.ec != std::errc() || result.ptr != end) {
            fail();
        }
        return value;
    }

    std::string_view rest_;
    const Path& path_;
    size_t number_;
    bool ended_ = false;
};

void read_process(Line& line, Journal& journal) {
    journal.host = line.text();
    const std::string boot_id = line.text();
    journal.process_id = line.number<uint64_t>();
    journal.clock_name = fmt::format("{} {} {}", journal.host, boot_id, line.text());
}

void read_region(Line& line, RegionTable& regions) {
    trace::Region& region = regions[line.number_below(most_regions)];
    region.role = trace::RegionRole{line.number<uint8_t>()};
    region.paradigm = trace::Paradigm{line.number<uint8_t>()};
    region.name = line.text();
    region.file = line.text();
}

void read_version(Line& line, Journal& journal) {
    if (const auto version = line.number<uint32_t>(); version > layout::version) {
        throw Error(fmt::format("{} has format {}, which needs a newer waitscope",
                                journal.path.string(), version));
    }
}

void read_style(Line& line, Journal& journal) {
    const std::string style = line.text();
    const Style with_events = style == "contexts" ? Style::Contexts : Style::Regions;
    journal.style = style == "summary" ? Style::Summary : with_events;
    journal.sample_rate = line.number<uint64_t>();
}

void read_command(Line& line, Journal& journal) {
    while (line.has_more()) {
        journal.command.push_back(line.text());
    }
}

WorldRank read_rank(Line& line) {
    WorldRank place{line.text(), line.number<uint32_t>(), line.number_below(most_ranks)};
    if (place.rank >= place.size) {
        line.fail();
    }
    return place;
}

void read_comm(Line& line, Journal& journal) {
    journal.comms.push_back({line.number<uint32_t>(), layout::CommOrigin{line.number<uint8_t>()},
                             line.number<uint32_t>(), line.number<uint32_t>(), line.text(),
                             line.text()});
}

void read_team(Line& line, Journal& journal) {
    std::vector<uint32_t>& members = journal.teams[line.number<uint32_t>()];
    while (line.has_more()) {
        members.push_back(line.number_below(journal.threads));
    }
}

void read_grid(Line& line, Journal& journal) {
    std::vector<trace::GridDimension>& grid = journal.grids[line.number<uint32_t>()];
    for (uint64_t cells = 1; line.has_more();) {
        grid.push_back({line.number<uint32_t>(), line.number<uint8_t>() != 0});
        if ((cells *= grid.back().size) == 0 || cells > most_ranks || grid.size() > UINT8_MAX) {
            line.fail();
        }
    }
}

void read_neighbours(Line& line, Journal& journal) {
    std::set<uint32_t>& ranks = journal.neighbours[line.number<uint32_t>()];
    while (line.has_more()) {
        ranks.insert(line.number_below(most_ranks));
    }
}

void read_ancestors(Line& line, Journal& journal) {
    while (line.has_more()) {
        journal.ancestors.push_back(line.number<uint64_t>());
    }
}

void read_counter(Line& line, Journal& journal) {
    using Mode = trace::Counter::Mode;
    std::vector<trace::Counter>& members = journal.counters[line.number<uint32_t>()];
    const Mode mode = layout::CounterKind{line.number<uint8_t>()} == layout::CounterKind::Level
                          ? Mode::Level
                          : Mode::Increment;
    members.push_back({line.text(), line.text(), mode, 1});
}

// A key, and then what read() takes of the line.
template <class Map, class Read>
void read_entry(Line& line, Map& map, Read&& read) {
    const auto key = line.number<typename Map::key_type>();
    map[key] = read();
}

using LineReader = void (*)(Line&, Journal&);

// clang-format off
constexpr std::pair<std::string_view, LineReader> line_readers[] = {
    {layout::word::journal, read_version},
    {layout::word::process, read_process},
    {layout::word::style, read_style},
    {layout::word::command, read_command},
    
    {layout::word::comm, read_comm},
    {layout::word::team, read_team},
    {layout::word::grid, read_grid},
    {layout::word::counter, read_counter},
    {layout::word::neighbours, read_neighbours},
    {layout::word::ancestors, read_ancestors},
    {layout::word::rank, [](Line& in, Journal& out) { out.rank = read_rank(in); }},
    {layout::word::trainer, [](Line& in, Journal& out) { out.trainer = read_rank(in); }},
    {layout::word::python, [](Line& /*in*/, Journal& out) { out.is_python = true; }},
    {layout::word::forked, [](Line& /*in*/, Journal& out) { out.is_forked = true; }},
    {layout::word::worker, [](Line& /*in*/, Journal& out) { out.is_worker = true; }},
    {layout::word::exec, [](Line& /*in*/, Journal& out) { out.is_worker = false; }},
    {layout::word::python_function, [](Line& in, Journal& out) {
        read_entry(in, out.python_functions, [&] {
            return PythonFunction{in.text(), in.text(), in.number<uint32_t>()};
        });
    }},
    {layout::word::exit, [](Line& /*in*/, Journal& out) { out.has_exited = true; }},
    {layout::word::children, [](Line& in, Journal& out) {
        out.children = std::max(out.children, in.number<uint64_t>());
    }},
    {layout::word::parallel, [](Line& /*in*/, Journal& out) { out.is_parallel = true; }},
    {layout::word::loss, [](Line& in, Journal& out) { out.losses.push_back(in.text()); }},
    {layout::word::note, [](Line& in, Journal& out) { out.notes.push_back(in.text()); }},
    {layout::word::clock, [](Line& in, Journal& out) {
        out.readings.push_back({in.number<uint64_t>(), in.number<uint64_t>(), in.number<uint64_t>()});
    }},
    {layout::word::sync, [](Line& in, Journal& out) {
        out.syncs.push_back({in.number<uint64_t>(), in.number<uint64_t>()});
    }},
    {layout::word::thread, [](Line& in, Journal& out) {
        out.threads = std::max(out.threads, in.number_below(most_threads) + 1);
    }},
    {layout::word::marker, [](Line& in, Journal& out) {
        out.markers.push_back({in.number_below(out.threads), in.number<uint64_t>(), in.text(), in.text()});
    }},
    {layout::word::throttled, [](Line& in, Journal& out) {
        out.throttled.push_back({in.number<uint32_t>(), in.number<uint32_t>(), in.number<uint32_t>()});
    }},
    {layout::word::module, [](Line& in, Journal& out) {
        read_entry(in, out.modules, [&] {
            return JournalModule{in.text(), in.number<uint64_t>(), in.number<uint64_t>()};
        });
    }},
    {layout::word::file, [](Line& in, Journal& out) {
        read_entry(in, out.files, [&] { return JournalFile{in.number<uint32_t>(), in.text()}; });
    }},
    {layout::word::name, [](Line& in, Journal& out) {
        read_entry(in, out.names, [&] { return in.text(); });
    }},
    {layout::word::placement, [](Line& in, Journal& out) {
        out.launcher = in.text();
        out.host_cores = in.number<uint32_t>();
    }},
    {layout::word::cores, [](Line& in, Journal& out) {
        read_entry(in, out.cores, [&] { return in.text(); });
    }},
    {layout::word::group, [](Line& in, Journal& out) {
        read_entry(in, out.groups, [&] { return in.text(); });
    }},
    {layout::word::device, [](Line& in, Journal& out) {
        read_entry(in, out.devices, [&] {
            return JournalDevice{in.number<uint64_t>(), {in.text(), in.number<uint32_t>(), in.text()}};
        });
    }},
    {layout::word::stream, [](Line& in, Journal& out) {
        read_entry(in, out.streams, [&] {
            return JournalStream{in.number<uint64_t>(), in.number<uint64_t>(), in.text(), in.text()};
        });
    }},
    {layout::word::window, [](Line& in, Journal& out) {
        read_entry(in, out.windows, [&] { return in.number<uint32_t>(); });
    }},
};
// clang-format on

void read_line(const std::string& word, Line& line, Journal& journal) {
    for (const auto& [its_word, read] : line_readers) {
        if (word == its_word) {
            read(line, journal);
            return;
        }
    }
    line.fail();
}

// Each distinct set of `region` lines is parsed once.
class RegionTables {
public:
    // `text` is all of `lines`, joined.
    std::shared_ptr<const RegionTable> of(const std::string& text, std::vector<Line>& lines) {
        const std::lock_guard guard(mutex_);
        std::shared_ptr<const RegionTable>& known = by_text_[text];
        if (!known) {
            RegionTable table;
            for (Line& line : lines) {
                read_region(line, table);
            }
            known = std::make_shared<const RegionTable>(std::move(table));
        }
        return known;
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const RegionTable>> by_text_;
};

// A last line without its newline was cut short, and nothing can refer to it.
Journal read_journal(const Path& path, RegionTables& tables) {
    Journal journal;
    journal.path = path;
    journal.thread_folder = path.parent_path();
    const std::string content = File(path, O_RDONLY).read_all();
    std::string region_text;
    std::vector<Line> region_lines;
    size_t number = 1;
    for (size_t start = 0, end = 0; (end = content.find('\n', start)) != std::string::npos;
         start = end + 1) {
        Line line(std::string_view(content).substr(start, end - start), path, number++);
        if (const std::string word = line.text(); word == layout::word::region) {
            region_text.append(content, start, end + 1 - start);
            region_lines.push_back(line);
        } else {
            read_line(word, line, journal);
        }
    }
    journal.regions = tables.of(region_text, region_lines);
    return journal;
}

}  // namespace

Path Journal::thread_file(uint32_t thread, const char* suffix) const {
    return thread_folder / fmt::format("{}.{}{}", path.stem().string(), thread, suffix);
}

std::vector<Journal> read_journals(const Path& folder) {
    std::vector<Path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() == layout::journal_suffix) {
            paths.push_back(entry.path());
        }
    }
    std::vector<Journal> journals(paths.size());
    RegionTables tables;
    for_each_index(paths.size(),
                   [&](size_t index) { journals[index] = read_journal(paths[index], tables); });
    std::erase_if(journals, [](const Journal& journal) {
        return journal.readings.size() < 2 || journal.threads == 0;
    });
    std::sort(journals.begin(), journals.end(), [](const Journal& a, const Journal& b) {
        return std::tie(a.readings.front().unix_nanoseconds, a.path) <
               std::tie(b.readings.front().unix_nanoseconds, b.path);
    });
    return journals;
}

}  // namespace waitscope::archive
