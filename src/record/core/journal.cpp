#include "record/core/journal.h"

namespace waitscope::record {

void JournalLines::field(std::string_view value) {
    constexpr const char* hex = "0123456789abcdef";
    text_ << " ";
    for (const char& character : value) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte <= ' ' || byte == '%') {
            const char escaped[] = {'%', hex[byte / 16], hex[byte % 16]};
            text_ << std::string_view(escaped, sizeof(escaped));
        } else {
            text_ << std::string_view(&character, 1);
        }
    }
}

JournalLines& JournalLines::end() {
    text_ << "\n";
    return *this;
}

}  // namespace waitscope::record
