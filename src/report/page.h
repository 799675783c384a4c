#pragma once

#include <string>
#include <string_view>

namespace waitscope::report {

enum class Style : uint8_t { Plain, Strong, Faint, Good, Bad };

// Whether the descriptor is a terminal that wants colour.
bool wants_colour(int descriptor);

// Text for a terminal of 80 columns. Whatever is passed in is shown as text, never obeyed.
class Page {
public:
    static constexpr size_t width = 80;

    explicit Page(bool coloured) : coloured_(coloured) {}

    // Wraps `text`; its later lines align with the end of `lead`.
    void paragraph(std::string_view text, Style style = Style::Plain, std::string_view lead = "",
                   Style lead_style = Style::Plain);
    // "     label      text"
    void item(std::string_view label, std::string_view text);
    void blank_line() { text_ += '\n'; }

    const std::string& text() const { return text_; }

private:
    void append(std::string_view text, Style style);

    bool coloured_;
    std::string text_;
};

}  // namespace waitscope::report
