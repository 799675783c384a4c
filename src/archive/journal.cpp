#include "archive/journal.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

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
    line.number<uint64_t>();
    journal.clock_name = fmt::format("{} {} {}", journal.host, boot_id, line.text());
}

void read_region(Line& line, Journal& journal) {
    trace::Region& region = journal.regions[line.number_below(most_regions)];
    region.role = trace::RegionRole{line.number<uint8_t>()};
    region.paradigm = trace::Paradigm{line.number<uint8_t>()};
    region.name = line.text();
    region.file = line.text();
}

void read_line(Line& line, Journal& journal) {
    const std::string word = line.text();
    if (word == layout::word::journal) {
        if (const auto version = line.number<uint32_t>(); version > layout::version) {
            throw Error(fmt::format("{} has format {}, which needs a newer waitscope",
                                    journal.path.string(), version));
        }
    } else if (word == layout::word::process) {
        read_process(line, journal);
    } else if (word == layout::word::command) {
        while (line.has_more()) {
            journal.command.push_back(line.text());
        }
    } else if (word == layout::word::clock) {
        journal.readings.push_back(
            {line.number<uint64_t>(), line.number<uint64_t>(), line.number<uint64_t>()});
    } else if (word == layout::word::thread) {
        journal.threads = std::max(journal.threads, line.number_below(most_threads) + 1);
    } else if (word == layout::word::region) {
        read_region(line, journal);
    } else if (word == layout::word::rank) {
        journal.rank = {line.text(), line.number<uint32_t>(), line.number_below(most_ranks)};
        if (journal.rank->rank >= journal.rank->size) {
            line.fail();
        }
    } else if (word == layout::word::comm) {
        journal.comms.push_back(
            {line.number<uint32_t>(), layout::CommOrigin{line.number<uint8_t>()},
             line.number<uint32_t>(), line.number<uint32_t>(), line.text(), line.text()});
    } else if (word == layout::word::loss) {
        journal.losses.push_back(line.text());
    } else {
        line.fail();
    }
}

// A last line without its newline was cut short, and nothing can refer to it.
Journal read_journal(const Path& path) {
    Journal journal;
    journal.path = path;
    const std::string content = File(path, O_RDONLY).read_all();
    size_t number = 1;
    for (size_t start = 0, end = 0; (end = content.find('\n', start)) != std::string::npos;
         start = end + 1) {
        Line line(std::string_view(content).substr(start, end - start), path, number++);
        read_line(line, journal);
    }
    return journal;
}

}  // namespace

Path Journal::thread_file(uint32_t thread, const char* suffix) const {
    return Path(path).replace_extension(fmt::format(".{}{}", thread, suffix));
}

std::vector<Journal> read_journals(const Path& folder) {
    std::vector<Journal> journals;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() == layout::journal_suffix) {
            Journal journal = read_journal(entry.path());
            if (journal.readings.size() >= 2 && journal.threads > 0) {
                journals.push_back(std::move(journal));
            }
        }
    }
    std::sort(journals.begin(), journals.end(), [](const Journal& a, const Journal& b) {
        return std::tie(a.readings.front().unix_nanoseconds, a.path) <
               std::tie(b.readings.front().unix_nanoseconds, b.path);
    });
    return journals;
}

}  // namespace waitscope::archive
