#include "formats/import/known_formats.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>

#include "base/text.h"
#include "formats/import/database.h"

namespace waitscope::formats {
namespace {

using namespace std::string_view_literals;

// What a format is told by.
class Content {
public:
    explicit Content(const Path& file) : start_(4096, '\0') {
        const std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream(gzopen(file.c_str(), "rbe"),
                                                                   gzclose);
        if (!stream) {
            throw_file_error("read", file, errno);
        }
        start_.resize(
            std::max(0, gzread(stream.get(), start_.data(), static_cast<unsigned>(start_.size()))));
        is_gzipped_ = gzdirect(stream.get()) == 0;
        if (is_sqlite() && !is_gzipped_) {
            database_.emplace(file);
        }
    }

    bool is_gzipped() const { return is_gzipped_; }
    bool is_sqlite() const { return starts("SQLite format 3"); }
    bool starts(std::string_view magic) const { return start_.starts_with(magic); }
    bool has_near_start(std::string_view text) const { return contains(start_, text); }
    bool has_table(std::string_view name) const { return database_ && database_->has(name); }

    std::string_view first_line() const {
        return std::string_view(start_).substr(0, start_.find('\n'));
    }

    // UTF-16 and a broken gzip file count too, since the reader of JSON tells what is wrong with
    // them.
    bool is_json() const {
        const size_t first = start_.find_first_not_of(" \t\r\n\xef\xbb\xbf\xff\xfe\0"sv);
        return first == std::string::npos ? is_gzipped_ : contains("{[", start_.substr(first, 1));
    }

private:
    std::string start_;  // After any gzip.
    bool is_gzipped_ = false;
    std::optional<Database> database_;
};

// A line of OTF's master file is a stream and its processes, like "1:1,100001".
bool is_otf1(const Content& content) {
    const std::string_view line = content.first_line();
    return line.find_first_not_of("0123456789abcdef:,\r") == std::string_view::npos &&
           std::ranges::count(line, ':') == 1 && !line.starts_with(':');
}

struct KnownFormat {
    bool (*matches)(const Content& content);
    Format format;
    // Of one that is not read. {} stands for the file.
    const char* name = "";
    const char* advice = "";
};

constexpr const char* record_instead = "`waitscope run` records the program without that tool";
constexpr const char* unpack_it = "unpack it, and give its folder";

// The first that matches counts.
constexpr KnownFormat known_formats[] = {
    {[](const Content& c) { return c.starts("\x03\x42OTF2") || c.starts("\x03\x23OTF2"); },
     Format::Otf2},
    {is_otf1, Format::Otf1},
    {[](const Content& c) { return c.has_table("rocpd_metadata"); }, Format::Rocpd},
    {[](const Content& c) { return c.has_table("StringIds"); }, Format::Nsight},
    {[](const Content& c) { return c.is_json() && c.has_near_start("\"rocprofiler-sdk-tool\""); },
     Format::Rocprofv3},
    {[](const Content& c) { return c.starts("[") && !c.has_near_start("\"ph\""); },
     Format::OtherJsonList},
    {[](const Content& c) { return c.is_json(); }, Format::Chrome},

    {[](const Content& c) { return c.starts("NVIDIA Tegra Profiler Report"); }, Format::NotRead,
     "a report of Nsight Systems",
     "export it with `nsys export --type sqlite {}`, and give the .sqlite file"},
    {[](const Content& c) { return c.has_table("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL"); },
     Format::NotRead, "a database of nvprof",
     "record the program with Nsight Systems, or with `waitscope run`"},
    {[](const Content& c) { return c.is_sqlite() && c.is_gzipped(); }, Format::NotRead,
     "a gzipped SQLite database", "unpack it with `gunzip {}`"},
    {[](const Content& c) { return c.starts("NVR\0"sv); }, Format::NotRead,
     "a report of Nsight Compute", "it has no timeline, so record the program with Nsight Systems"},
    {[](const Content& c) { return c.starts("#Paraver"); }, Format::NotRead, "a trace of Paraver",
     record_instead},
    {[](const Content& c) { return c.starts("EPILOG"); }, Format::NotRead,
     "an EPILOG trace of Scalasca 1", "convert it with that version's elg2otf"},
    {[](const Content& c) { return c.starts("<?xml") && c.has_near_start("<cube version"); },
     Format::NotRead, "a profile of Cube 3", "convert it with `cube3to4 {}`"},
    {[](const Content& c) { return contains(c.first_line(), "templated_functions"); },
     Format::NotRead, "a profile of TAU",
     "have TAU write a trace, with TAU_TRACE=1 and TAU_TRACE_FORMAT=otf2"},
    {[](const Content& c) { return c.starts("HPCRUN-") || c.starts("HPCTOOLKIT"); },
     Format::NotRead, "a file of HPCToolkit", record_instead},
    {[](const Content& c) { return c.starts("PERFILE2"); }, Format::NotRead, "a recording of perf",
     record_instead},
    {[](const Content& c) { return c.starts("PK\x03\x04"); }, Format::NotRead, "a zip archive",
     unpack_it},
    {[](const Content& c) {
         return c.starts(
                    "\xfd"
                    "7zXZ") ||
                c.starts("\x28\xb5\x2f\xfd") || c.starts("BZh");
     },
     Format::NotRead, "compressed with xz, zstd or bzip2", "unpack it first"},
    {[](const Content& c) { return c.is_gzipped() && c.has_near_start("ustar"); }, Format::NotRead,
     "a gzipped tar archive", unpack_it},
    {[](const Content& c) { return c.starts("\xc1\x1f\xfc\xc1") || c.starts("/* CTF"); },
     Format::NotRead, "part of a CTF trace", "give the OTF2 archive that it was made from"},
    // Every packet begins with a newline's byte, and text has no bytes that are so small.
    {[](const Content& c) {
         return c.starts("\n") && (c.has_near_start("\x08") || c.has_near_start("\x01"));
     },
     Format::NotRead, "a trace in Perfetto's binary format",
     "have rocprofv3 write rocpd or JSON instead, or convert it with `traceconv json {} "
     "trace.json`"},
};

// So that the advice can be pasted into a shell.
std::string quoted_for_shell(const std::string& word) {
    const auto is_plain = [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
               contains("_./+-", {&letter, 1});
    };
    std::string quoted = word.starts_with('-') ? "./" : "";
    for (const char letter : word) {
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return std::ranges::all_of(word, is_plain) ? quoted : "'" + quoted + "'";
}

}  // namespace

Recognition recognise(const Path& file) {
    std::error_code ignored;
    if (std::filesystem::is_fifo(file, ignored)) {
        return {Format::Chrome};
    }
    if (!std::filesystem::is_regular_file(file, ignored)) {
        return {};
    }
    const Content content(file);
    for (const KnownFormat& known : known_formats) {
        if (!known.matches(content)) {
            continue;
        }
        const std::string advice =
            fmt::format(fmt::runtime(known.advice), quoted_for_shell(file.string()));
        return {known.format, known.format != Format::NotRead
                                  ? ""
                                  : fmt::format("{} is {}, which waitscope does not read; {}",
                                                file.string(), known.name, advice)};
    }
    return {Format::Unknown,
            content.is_sqlite()
                ? file.string() +
                      " is an SQLite database, but neither rocpd nor an export of Nsight Systems"
                : ""};
}

}  // namespace waitscope::formats
