#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/file.h"
#include "record/filter_module.h"

// Score-P's and VampirTrace's filter files, which say what instrumented functions to leave out.
namespace waitscope::filter {

using record::filter_module::Verdict;

inline constexpr Verdict always{UINT64_MAX, false};

struct Call {
    std::string name;
    std::string symbol;
    std::string file;
};

class Filter {
public:
    virtual ~Filter() = default;

    // About the last of a call path. A negative rank is not known yet.
    virtual Verdict judge(std::span<const Call> path, int64_t rank) const = 0;
    virtual bool drops_rank(int64_t /*rank*/) const { return false; }
};

// Tells the two kinds apart. Throws an Error that names the line that is wrong.
std::unique_ptr<Filter> read_filter(const Path& path);

// For the two readers.
std::string read_text(const Path& path);
// The same for bytes that have been read from there.
std::string as_plain_text(std::string text, const Path& path);
[[noreturn]] void fail_at(const Path& path, size_t line, std::string_view what);
bool matches(const std::string& pattern, const std::string& text);
std::unique_ptr<Filter> parse_score_p(const std::string& text, const Path& path);
std::unique_ptr<Filter> parse_vampir_trace(const std::string& text, const Path& path);

}  // namespace waitscope::filter
