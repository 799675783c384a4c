#include "filter/filter.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <iconv.h>

#include <sstream>

#include "base/error.h"

namespace waitscope::filter {
namespace {

// Windows editors call this "Unicode".
std::string from_utf16(std::string text, const Path& path) {
    std::string result(2 * text.size(), '\0');
    char* in = text.data();
    char* out = result.data();
    size_t in_left = text.size();
    size_t out_left = result.size();
    iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<intptr_t>(converter) != -1) {
        ::iconv(converter, &in, &in_left, &out, &out_left);
        ::iconv_close(converter);
    }
    if (in_left > 0) {
        throw Error(fmt::format("{} is not text; save it as UTF-8", path.string()));
    }
    result.resize(result.size() - out_left);
    return result;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    std::string result;
    size_t start = 0;
    for (size_t found = 0; (found = text.find(from, start)) != std::string::npos;
         start = found + from.size()) {
        result.append(text, start, found - start).append(to);
    }
    text = result.append(text, start);
}

bool is_score_p(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        line = line.substr(0, line.find('#'));
        if (line.find_first_not_of(" \t") != std::string::npos) {
            return line.find("--") == std::string::npos &&
                   line[line.find_first_not_of(" \t")] != '@' &&
                   (text.find("SCOREP_") != std::string::npos ||
                    text.find("--") == std::string::npos);
        }
    }
    return true;
}

}  // namespace

std::string read_text(const Path& path) {
    return as_plain_text(File(path, O_RDONLY).read_all(), path);
}

std::string as_plain_text(std::string text, const Path& path) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        text = from_utf16(text, path);
    }
    if (text.find('\0') != std::string::npos) {
        throw Error(fmt::format("{} is not text; save it as UTF-8", path.string()));
    }
    replace_all(text, "\xef\xbb\xbf", "");
    replace_all(text, "\xc2\xa0", " ");  // A space that was copied from a web page.
    replace_all(text, "\r\n", "\n");
    replace_all(text, "\r", "\n");
    return text;
}

void fail_at(const Path& path, size_t line, std::string_view what) {
    throw Error(fmt::format("{}, line {}: {}", path.string(), line, what));
}

bool matches(const std::string& pattern, const std::string& text) {
    return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::unique_ptr<Filter> read_filter(const Path& path) {
    const std::string text = read_text(path);
    return is_score_p(text) ? parse_score_p(text, path) : parse_vampir_trace(text, path);
}

}  // namespace waitscope::filter
