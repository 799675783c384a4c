#include "formats/otf1/record_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace waitscope::formats::otf1 {
namespace {

using namespace std::string_view_literals;
using trace::ProblemKind;

bool is_capital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

bool is_hex_digit(char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f');
}

std::string_view short_form(std::string_view keyword) {
    constexpr std::pair<std::string_view, std::string_view> forms[] = {
        {"ENTER", "E"},
        {"LEAVE", "L"},
        {"SEND", "S"},
        {"RECEIVE", "R"},
        {"COUNTER", "CNT"},
        {"COLLOP", "COP"},
        {"COLLOPBEGIN", "COPB"},
        {"COLLOPEND", "COPE"},
        {"PROCESSEND", "PE"},
        {"TRMAPUT", "T"},
        {"URMAPUTRE", "U"},
        {"GRMAGET", "G"},
        {"MRMAEND", "M"},
        {"LEN", "L"},
        {"TAG", "T"},
        {"COMM", "C"},
        {"VALUE", "V"},
        {"ROOT", "RT"},
        {"SENT", "S"},
        {"RECVD", "R"},
        {"PROCESS", "P"},
        {"DEFTIMERRESOLUTION", "DTR"},
        {"DEFPROCESS", "DP"},
        {"DEFPROCESSGROUP", "DPG"},
        {"DEFFUNCTION", "DF"},
        {"DEFFUNCTIONGROUP", "DFG"},
        {"DEFCOLLOP", "DCO"},
        {"DEFCOUNTER", "DCNT"},
        {"DEFSCL", "DS"},
        {"DEFSCLFILE", "DSF"},
        {"NAME", "NM"},
        {"PARENT", "PT"},
        {"MEMBERS", "M"},
        {"GROUP", "G"},
        {"SCL", "X"},
        {"FILE", "F"},
        {"LINE", "LN"},
        {"PROPERTIES", "P"},
        {"UNIT", "U"}};
    if (keyword.size() < 3) {
        return keyword;
    }
    const auto* found =
        std::ranges::find(forms, keyword, [](const auto& entry) { return entry.first; });
    return found != std::end(forms) ? found->second : keyword;
}

// Removes the start of `text` that `belongs`, with the blanks before it.
template <class Predicate>
std::string_view take_while(std::string_view& text, Predicate belongs) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    const std::string_view taken(text.begin(), std::ranges::find_if_not(text, belongs));
    text.remove_prefix(taken.size());
    return taken;
}

std::string_view take_value(std::string_view& text) {
    const std::string_view numbers =
        take_while(text, [](char letter) { return is_hex_digit(letter) || letter == ','; });
    if (!numbers.empty() || !text.starts_with('"')) {
        return numbers;
    }
    const std::string_view quoted = text.substr(1, text.find('"', 1) - 1);
    text.remove_prefix(std::min(text.size(), quoted.size() + 2));
    return quoted;
}

// Cuts the pieces of a file into lines.
class LineSplitter {
public:
    explicit LineSplitter(const std::function<void(std::string_view)>& visit) : visit_(visit) {}

    // Returns false if a line is longer than any record.
    bool add(std::string_view piece) {
        constexpr size_t longest_line = size_t{32} << 20;
        for (size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
            std::string_view line =
                begun_.empty() ? piece.substr(0, end) : begun_.append(piece, 0, end);
            line.remove_suffix(line.ends_with('\r') ? 1 : 0);
            visit_(line);
            begun_.clear();
            piece.remove_prefix(end + 1);
        }
        return begun_.append(piece).size() <= longest_line;
    }

    bool is_within_line() const { return !begun_.empty(); }

private:
    const std::function<void(std::string_view)>& visit_;
    std::string begun_;
};

class Inflater {
public:
    Inflater() {
        if (inflateInit(&stream_) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream_); }

    // Returns false at damage.
    bool add(std::span<uint8_t> bytes, LineSplitter& lines) {
        stream_.next_in = bytes.data();
        stream_.avail_in = static_cast<unsigned>(bytes.size());
        do {
            stream_.next_out = reinterpret_cast<uint8_t*>(text_.data());
            stream_.avail_out = static_cast<unsigned>(text_.size());
            status_ = inflate(&stream_, Z_SYNC_FLUSH);
            const bool is_sound =
                status_ == Z_OK || status_ == Z_STREAM_END || status_ == Z_BUF_ERROR;
            if (!lines.add({text_.data(), text_.size() - stream_.avail_out}) || !is_sound) {
                return false;
            }
        } while (stream_.avail_out == 0);
        return true;
    }

    bool has_ended() const { return status_ == Z_STREAM_END; }

private:
    z_stream stream_{};
    std::string text_ = std::string(size_t{1} << 16, '\0');
    int status_ = Z_OK;
};

// OTF never ends a zlib stream. It only flushes it, which leaves these bytes.
bool ends_with_flush(const File& file) {
    constexpr std::array<uint8_t, 4> flush = {0, 0, 0xff, 0xff};
    std::array<uint8_t, 4> last{};
    return file.size() >= last.size() &&
           file.read_at(file.size() - last.size(), last) == last.size() && last == flush;
}

}  // namespace

std::optional<uint64_t> hex_number(std::string_view text) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::vector<Token> hex_numbers(std::string_view list) {
    std::vector<Token> numbers;
    while (const std::optional<uint64_t> number = hex_number(take_while(list, is_hex_digit))) {
        numbers.push_back(*number);
        list.remove_prefix(list.starts_with(',') ? 1 : 0);
    }
    return numbers;
}

Record::Record(std::string_view line) {
    while (count_ < fields_.size()) {
        const std::string_view keyword = take_while(line, is_capital);
        if (keyword.empty()) {
            return;
        }
        fields_[count_++] = {short_form(keyword), take_value(line)};
    }
}

std::string_view Record::text(std::string_view keyword) const {
    for (size_t index = 1; index < count_; ++index) {
        if (fields_[index].keyword == keyword) {
            return fields_[index].value;
        }
    }
    return "";
}

std::optional<Path> file_of_stream(const Path& master, Token stream, std::string_view content) {
    for (const std::string_view ending : {""sv, ".z"sv}) {
        const Path file = master.parent_path() / fmt::format("{}.{:x}.{}{}", master.stem().string(),
                                                             stream, content, ending);
        if (std::error_code ignored; std::filesystem::exists(file, ignored)) {
            return file;
        }
    }
    return std::nullopt;
}

void for_each_line(const Path& file, trace::Problems& problems,
                   const std::function<void(std::string_view)>& visit) {
    const File input(file, O_RDONLY);
    const bool is_compressed = file.extension() == ".z";
    LineSplitter lines(visit);
    Inflater inflater;
    std::vector<uint8_t> bytes(size_t{1} << 16);
    for (uint64_t offset = 0; const size_t size = input.read_at(offset, bytes); offset += size) {
        const bool is_sound = is_compressed
                                  ? inflater.add(std::span(bytes).first(size), lines)
                                  : lines.add({reinterpret_cast<const char*>(bytes.data()), size});
        if (!is_sound) {
            problems.add(ProblemKind::CorruptFile, file.filename());
            return;
        }
    }
    if (lines.is_within_line() ||
        (is_compressed && !inflater.has_ended() && !ends_with_flush(input))) {
        problems.add(ProblemKind::TruncatedFile, file.filename());
    }
}

// A line with a time and one with a process come before the events that they hold for.
void for_each_event(const Path& file, trace::Problems& problems, const EventVisitor& visit) {
    constexpr uint64_t latest_time = uint64_t{1} << 62;
    uint64_t time = 0;
    Token process = 0;
    // for_each_line reports an empty compressed file, since that lacks its final flush.
    if (file.extension() != ".z" && std::filesystem::is_empty(file)) {
        problems.add(ProblemKind::TruncatedFile, file.filename());
    }
    for_each_line(file, problems, [&](std::string_view line) {
        const std::optional<uint64_t> number =
            hex_number(line.substr(line.starts_with('*') ? 1 : 0));
        if (!line.empty() && is_capital(line.front()) && process != 0) {
            visit(process, time, Record(line));
        } else if (number && *number < latest_time) {
            (line.starts_with('*') ? process : time) = *number;
        } else if (!line.empty() && !line.starts_with('#')) {
            problems.note(ProblemKind::UnusableRecord, [&] {
                return fmt::format("\"{}\" in {}", line.substr(0, 40), file.filename().string());
            });
        }
    });
}

}  // namespace waitscope::formats::otf1
