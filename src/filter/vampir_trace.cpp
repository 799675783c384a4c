#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "filter/filter.h"

namespace waitscope::filter {
namespace {

using Words = std::vector<std::string>;

struct Range {
    int64_t first = 0;
    int64_t last = INT64_MAX;

    bool has(int64_t number) const { return first <= number && number <= last; }
};

// Empty for all ranks, and for the time before MPI_Init.
using RankSet = std::vector<Range>;

bool has_rank(const RankSet& ranks, int64_t rank) {
    return ranks.empty() ||
           std::any_of(ranks.begin(), ranks.end(), [&](Range range) { return range.has(rank); });
}

struct Rule {
    enum class Subject : uint8_t { Functions, Groups, CallPath };

    Words names;
    RankSet ranks;
    Verdict verdict = always;
    Range depths{};
    Subject subject = Subject::Functions;
};

std::string trimmed(std::string_view text) {
    const size_t first = text.find_first_not_of(" \t");
    return first == std::string_view::npos
               ? ""
               : std::string(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

Words split(const std::string& text, char separator) {
    Words words;
    std::istringstream in(text);
    for (std::string word; std::getline(in, word, separator);) {
        if (word = trimmed(word); !word.empty()) {
            words.push_back(word);
        }
    }
    return words;
}

bool is_named(const Call& call, const std::string& pattern) {
    return matches(pattern, call.name) || matches(pattern, call.symbol) ||
           matches(pattern, call.name.substr(0, call.name.rfind('(')));
}

bool is_named_by_any(const Call& call, const Words& patterns) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const std::string& pattern) { return is_named(call, pattern); });
}

class VampirTraceFilter final : public Filter {
public:
    // The first rule that matches wins.
    Verdict judge(std::span<const Call> path, int64_t rank) const override {
        for (const Rule& rule : rules) {
            if (has_rank(rule.ranks, rank) && concerns(rule, path)) {
                return rule.depths.has(static_cast<int64_t>(path.size()))
                           ? rule.verdict
                           : Verdict{0, rule.verdict.takes_callees};
            }
        }
        return always;
    }

    bool drops_rank(int64_t rank) const override {
        return !dropped_ranks.empty() && has_rank(dropped_ranks, rank);
    }

    std::vector<Rule> rules;
    RankSet dropped_ranks;
    std::vector<std::pair<std::string, Words>> groups;

private:
    bool concerns(const Rule& rule, std::span<const Call> path) const {
        if (rule.subject == Rule::Subject::CallPath) {
            return std::equal(path.begin(), path.end(), rule.names.begin(), rule.names.end(),
                              is_named);
        }
        if (rule.subject == Rule::Subject::Functions) {
            return is_named_by_any(path.back(), rule.names);
        }
        const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& each) {
            return is_named_by_any(path.back(), each.second);
        });
        return is_named_by_any({group == groups.end() ? "Application" : group->first, "", ""},
                               rule.names);
    }
};

class VampirTraceParser {
public:
    explicit VampirTraceParser(const Path& path) : path_(path) {}

    std::unique_ptr<Filter> parse(const std::string& text) {
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line); ++line_) {
            line = trimmed(line.substr(0, line.find('#')));
            if (line.starts_with('@')) {
                take_ranks(line.substr(1));
            } else if (!line.empty()) {
                take_rule(line);
            }
        }
        read_groups();
        return std::move(filter_);
    }

private:
    [[noreturn]] void fail(std::string_view what) const { fail_at(path_, line_, what); }

    int64_t number(const std::string& text, int64_t least) const {
        int64_t value = 0;
        const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
        if (result.ec != std::errc() || result.ptr != text.data() + text.size() || value < least) {
            fail(fmt::format("\"{}\" should be a whole number from {} on", text, least));
        }
        return value;
    }

    Range range(const std::string& text, int64_t least) const {
        const size_t dash = text.find('-');
        const int64_t first = number(trimmed(text.substr(0, dash)), least);
        return {first,
                dash == std::string::npos ? first : number(trimmed(text.substr(dash + 1)), first)};
    }

    void take_ranks(const std::string& line) {
        const size_t dashes = line.find("--");
        RankSet ranks;
        for (const std::string& part : split(line.substr(0, dashes), ',')) {
            ranks.push_back(range(part, 0));
        }
        if (ranks.empty() ||
            (dashes != std::string::npos && trimmed(line.substr(dashes + 2)) != "OFF")) {
            fail("a line of ranks reads like \"@ 4 - 10, 34\" or \"@ 35 -- OFF\"");
        }
        if (dashes == std::string::npos) {
            ranks_ = ranks;
        } else {
            filter_->dropped_ranks.insert(filter_->dropped_ranks.end(), ranks.begin(), ranks.end());
        }
    }

    void take_option(const std::string& word, Rule& rule) const {
        if (word.starts_with("S:")) {
            rule.depths = range(word.substr(2), 1);
            rule.depths.first = word.find('-') == std::string::npos ? 1 : rule.depths.first;
        } else if (word == "R" || word == "C") {
            rule.verdict.takes_callees = true;
            rule.subject = word == "C" ? Rule::Subject::CallPath : rule.subject;
        } else if (word == "G") {
            rule.subject = Rule::Subject::Groups;
        } else {
            fail(fmt::format("{} is none of S:DEPTHS, R, G and C", word));
        }
    }

    void take_rule(const std::string& line) {
        const size_t dashes = line.rfind("--");
        Rule rule{split(line.substr(0, dashes), ';'), ranks_};
        std::istringstream options(dashes == std::string::npos ? "" : line.substr(dashes + 2));
        std::string word;
        if (rule.names.empty() || !(options >> word)) {
            fail("a rule reads like \"name;other* -- LIMIT\"");
        }
        rule.verdict.most_calls = static_cast<uint64_t>(number(word, -1));
        while (options >> word) {
            take_option(word, rule);
        }
        filter_->rules.push_back(rule);
    }

    void read_groups() {
        const char* file = std::getenv("VT_GROUPS_SPEC");
        std::istringstream lines(file == nullptr ? "" : read_text(file));
        size_t number = 1;
        for (std::string line; std::getline(lines, line); ++number) {
            line = trimmed(line.substr(0, line.find('#')));
            if (const size_t equals = line.find('='); equals != std::string::npos) {
                filter_->groups.emplace_back(trimmed(line.substr(0, equals)),
                                             split(line.substr(equals + 1), ';'));
            } else if (!line.empty()) {
                fail_at(file, number, "a group reads like \"NAME=name;other*\"");
            }
        }
    }

    const Path& path_;
    std::unique_ptr<VampirTraceFilter> filter_ = std::make_unique<VampirTraceFilter>();
    RankSet ranks_;
    size_t line_ = 1;
};

}  // namespace

std::unique_ptr<Filter> parse_vampir_trace(const std::string& text, const Path& path) {
    return VampirTraceParser(path).parse(text);
}

}  // namespace waitscope::filter
