#include "report/page.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.h"

namespace waitscope::report {
namespace {

std::string_view escape_for(Style style) {
    switch (style) {
    case Style::Strong:
        return "\033[1m";
    case Style::Faint:
        return "\033[2m";
    case Style::Good:
        return "\033[32m";
    case Style::Bad:
        return "\033[1;31m";
    default:
        return "";
    }
}

// How many bytes of valid UTF-8 go on a line: up to the last space that fits, if there is one.
size_t line_length(std::string_view text, size_t columns) {
    size_t end = 0;
    for (; columns > 0 && end < text.size(); --columns) {
        end += utf8_character_length(text.substr(end));
    }
    const size_t space = end == text.size() ? end : text.rfind(' ', end);
    return space == std::string_view::npos || space == 0 ? end : space;
}

}  // namespace

bool wants_colour(int descriptor) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    // Open MPI gives a rank a terminal, wherever the launcher's own output goes.
    const bool is_launched = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr;
    return ::isatty(descriptor) != 0 && !is_launched && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void Page::append(std::string_view text, Style style) {
    const bool styled = coloured_ && style != Style::Plain && !text.empty();
    text_ += styled ? fmt::format("{}{}\033[0m", escape_for(style), text) : std::string(text);
}

void Page::paragraph(std::string_view text, Style style, std::string_view lead, Style lead_style) {
    const std::string safe = printable(text);
    std::string_view rest = safe;
    append(lead, lead_style);
    while (true) {
        const size_t length = line_length(rest, width - lead.size());
        append(rest.substr(0, length), style);
        text_ += '\n';
        rest.remove_prefix(std::min(rest.find_first_not_of(' ', length), rest.size()));
        if (rest.empty()) {
            return;
        }
        text_.append(lead.size(), ' ');
    }
}

void Page::item(std::string_view label, std::string_view text) {
    paragraph(text, Style::Plain, fmt::format("     {:<11}", label), Style::Faint);
}

}  // namespace waitscope::report
