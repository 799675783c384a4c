#include "record/stack/python_code.h"

#include <algorithm>

#include "record/stack/python_interpreter.h"

namespace waitscope::record {
namespace {

constexpr uintptr_t length_offset = 16;  // In `str` and in `bytes`.

// Python keeps a byte of a file's name that is not UTF-8 as a surrogate.
void append_character(uint32_t character, Text& text) {
    const bool is_raw_byte = character >= 0xdc80 && character <= 0xdcff;
    const int followers = character < 0x80 || is_raw_byte ? 0
                          : character < 0x800             ? 1
                          : character < 0x10000           ? 2
                                                          : 3;
    constexpr uint32_t lead_marks[] = {0, 0xc0, 0xe0, 0xf0};
    char bytes[4] = {static_cast<char>(lead_marks[followers] | character >> 6 * followers)};
    for (int index = 1; index <= followers; ++index) {
        bytes[index] = static_cast<char>(0x80 | (character >> 6 * (followers - index) & 0x3f));
    }
    text << std::string_view(bytes, followers + 1);
}

// The bytes of a code object's line table, one after the other.
class LineTable {
public:
    LineTable(MemoryReader& memory, uintptr_t bytes) : memory_(memory), next_(bytes + 32) {
        constexpr uint64_t longest = uint64_t{1} << 20;
        end_ = next_ + std::min(memory.read<uint64_t>(bytes + length_offset), longest);
    }

    bool has_more() const { return next_ < end_; }
    uint8_t peek() { return has_more() ? memory_.read<uint8_t>(next_) : 0; }

    uint8_t take() {
        const uint8_t byte = peek();
        ++next_;
        return byte;
    }

    // Six bits in each byte, the lowest first, and the sign in the very lowest.
    int64_t take_signed() {
        uint8_t byte = take();
        int64_t value = byte & 63;
        for (int shift = 6; (byte & 64) != 0 && shift < 36; shift += 6) {
            byte = take();
            value |= int64_t{byte & 63} << shift;
        }
        return (value & 1) != 0 ? -(value >> 1) : value >> 1;
    }

private:
    MemoryReader& memory_;
    uintptr_t next_;
    uintptr_t end_;
};

// These three count from the function's first line. In 3.9, a pair of bytes says how far on the
// next line starts, and how many lines further that is.
int64_t lines_by_starts(LineTable table, int64_t offset) {
    int64_t lines = 0;
    for (int64_t start = 0; table.has_more() && (start += table.take()) <= offset;) {
        lines += static_cast<int8_t>(table.take());
    }
    return lines;
}

// In 3.10, a pair has the length of a stretch of bytecode, and the step to its line.
int64_t lines_by_lengths(LineTable table, int64_t offset) {
    constexpr int8_t no_line = -128;
    int64_t lines = 0;
    for (int64_t end = 0; table.has_more() && end <= offset;) {
        end += table.take();
        const auto step = static_cast<int8_t>(table.take());
        lines += step == no_line ? 0 : step;
    }
    return lines;
}

// From 3.11 on, only an entry's first byte has its highest bit set. It holds the entry's form and
// its number of instructions.
int64_t lines_by_locations(LineTable table, int64_t offset) {
    constexpr int first_with_fixed_step = 10;
    constexpr int without_columns = 13;
    constexpr int long_form = 14;
    int64_t lines = 0;
    for (int64_t end = 0; table.has_more() && end <= offset;) {
        const uint8_t head = table.take();
        const int form = head >> 3 & 15;
        end += 2 * int64_t{(head & 7) + 1};
        if (form == without_columns || form == long_form) {
            lines += table.take_signed();
        } else if (form >= first_with_fixed_step && form < without_columns) {
            lines += form - first_with_fixed_step;
        }
        while (table.has_more() && table.peek() < 128) {
            table.take();
        }
    }
    return lines;
}

}  // namespace

void append_python_string(MemoryReader& memory, uintptr_t string, Text& text) {
    constexpr uintptr_t state_offset = 32;
    constexpr uint32_t is_compact = 0x20;
    constexpr uint32_t is_ascii = 0x40;
    constexpr uint64_t longest = 1024;
    const auto state = memory.read<uint32_t>(string + state_offset);
    if ((state & is_compact) == 0) {
        text << "?";
        return;
    }
    const uint32_t width = state >> 2 & 7;
    const uintptr_t characters =
        string + ((state & is_ascii) != 0 ? python.layout->ascii_characters
                                          : python.layout->other_characters);
    const uint64_t length = std::min(memory.read<uint64_t>(string + length_offset), longest);
    for (uint64_t index = 0; index < length; ++index) {
        const uintptr_t address = characters + index * width;
        append_character(width == 1   ? memory.read<uint8_t>(address)
                         : width == 2 ? memory.read<uint16_t>(address)
                                      : memory.read<uint32_t>(address),
                         text);
    }
}

uint32_t python_line_at(MemoryReader& memory, uintptr_t code, int64_t offset) {
    const PythonLayout& layout = *python.layout;
    const LineTable table(memory, memory.read(code + layout.code_line_table));
    const auto lines_until = layout.minor_version == 9    ? lines_by_starts
                             : layout.minor_version == 10 ? lines_by_lengths
                                                          : lines_by_locations;
    const int64_t line =
        memory.read<int32_t>(code + layout.code_first_line) + lines_until(table, offset);
    return static_cast<uint32_t>(std::max<int64_t>(0, line));
}

}  // namespace waitscope::record
