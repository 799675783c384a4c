#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "filter/filter.h"

namespace waitscope::filter {
namespace {

struct Pattern {
    std::string text;
    bool excludes;
    bool is_mangled;
};

class ScorePFilter final : public Filter {
public:
    Verdict judge(std::span<const Call> path, int64_t /*rank*/) const override {
        const Call& call = path.back();
        const bool by_file = !call.file.empty() && is_excluded(files, [&](const Pattern& pattern) {
            return matches(pattern.text, call.file);
        });
        // Score-P knows a Fortran procedure by its symbol, and a C++ function with or without its
        // parameters.
        const bool by_name = is_excluded(regions, [&](const Pattern& pattern) {
            if (pattern.is_mangled) {
                return matches(pattern.text, call.symbol);
            }
            return matches(pattern.text, call.name) ||
                   matches(pattern.text, call.symbol.starts_with("_Z")
                                             ? call.name.substr(0, call.name.rfind('('))
                                             : call.symbol);
        });
        return by_file || by_name ? Verdict{0, false} : always;
    }

    std::vector<Pattern> files;
    std::vector<Pattern> regions;

private:
    // The last pattern that matches wins.
    template <class Matches>
    static bool is_excluded(const std::vector<Pattern>& patterns, Matches&& is_match) {
        const auto last = std::find_if(patterns.rbegin(), patterns.rend(), is_match);
        return last != patterns.rend() && last->excludes;
    }
};

class ScorePParser {
public:
    explicit ScorePParser(const Path& path) : path_(path) {}

    // A backslash stays in the pattern, where fnmatch takes it to mean the same.
    std::unique_ptr<Filter> parse(const std::string& text) {
        std::string word;
        for (size_t at = 0; at <= text.size(); ++at) {
            at = at < text.size() && text[at] == '#' ? std::min(text.find('\n', at), text.size())
                                                     : at;
            const char letter = at < text.size() ? text[at] : '\n';
            if (letter == '\\') {
                if (++at == text.size() || text[at] == '\n') {
                    fail("a backslash cannot end a line");
                }
                word += {letter, text[at]};
            } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
                word += letter;
            } else if (!word.empty()) {
                take(std::exchange(word, ""));
            }
            line_ += letter == '\n' ? 1 : 0;
        }
        return std::move(filter_);
    }

private:
    [[noreturn]] void fail(std::string_view what) const { fail_at(path_, line_, what); }

    void take(const std::string& word) {
        if (word.starts_with("SCOREP_") && (word.ends_with("_BEGIN") || word.ends_with("_END"))) {
            take_block_word(word);
        } else if (block_ == nullptr) {
            fail(fmt::format("{} is outside SCOREP_REGION_NAMES_BEGIN and SCOREP_FILE_NAMES_BEGIN",
                             word));
        } else if (word == "EXCLUDE" || word == "INCLUDE") {
            excludes_ = word == "EXCLUDE";
            is_mangled_ = false;
        } else if (!excludes_) {
            fail(fmt::format("{} must follow EXCLUDE or INCLUDE", word));
        } else if (word == "MANGLED" || word == "DEMANGLED") {
            if (block_ == &filter_->files) {
                fail(word + " is for regions, not for files");
            }
            is_mangled_ = word == "MANGLED";
        } else {
            block_->push_back({word, *excludes_, is_mangled_});
        }
    }

    void take_block_word(const std::string& word) {
        const std::string_view kind = std::string_view(word).substr(0, word.rfind('_'));
        if (kind != "SCOREP_FILE_NAMES" && kind != "SCOREP_REGION_NAMES") {
            fail(word + " is no keyword");
        }
        std::vector<Pattern>* block =
            kind == "SCOREP_FILE_NAMES" ? &filter_->files : &filter_->regions;
        const bool begins = word.ends_with("_BEGIN");
        if (block_ != (begins ? nullptr : block)) {
            fail(word + (begins ? " is inside another block" : " ends a block that has not begun"));
        }
        block_ = begins ? block : nullptr;
        excludes_.reset();
    }

    const Path& path_;
    std::unique_ptr<ScorePFilter> filter_ = std::make_unique<ScorePFilter>();
    std::vector<Pattern>* block_ = nullptr;
    std::optional<bool> excludes_;
    bool is_mangled_ = false;
    size_t line_ = 1;
};

}  // namespace

std::unique_ptr<Filter> parse_score_p(const std::string& text, const Path& path) {
    return ScorePParser(path).parse(text);
}

}  // namespace waitscope::filter
