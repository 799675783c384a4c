#include "otf2/archive_reader.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "codec/definition_records.h"
#include "otf2/resolve.h"
#include "trace/properties.h"

namespace waitscope::otf2 {
namespace {

namespace fs = std::filesystem;
using trace::ProblemKind;

// As seen from the anchor, so that a result does not depend on where the archive is.
std::string short_name(const Path& file) {
    return file.parent_path().filename() / file.filename();
}

ProblemKind kind_of(codec::ChunkEnd damage) {
    return damage == codec::ChunkEnd::Truncated ? ProblemKind::TruncatedFile
                                                : ProblemKind::CorruptFile;
}

}  // namespace

ArchiveReader::ArchiveReader(const Path& trace)
    : paths_(find_archive(trace)),
      raw_(read_raw_definitions(paths_)),
      definitions_(resolve(raw_, problems_)) {
    if (definitions_.locations.empty()) {
        throw Error(fmt::format("{} defines no process or thread", paths_.anchor.string()));
    }
    for (const trace::Location& location : definitions_.locations) {
        std::error_code error;
        const uint64_t size = fs::file_size(paths_.events(location.ref), error);
        event_bytes_.push_back(error ? 0 : size);
    }
    note_stray_files();
    note_recorded_losses();
}

codec::Translation ArchiveReader::read_translation(trace::LocationId location, ChunkBuffer& buffer,
                                                   trace::Problems& problems) const {
    codec::Translation translation;
    const Path path = paths_.local_definitions(definitions_.locations[location].ref);
    const std::optional<File> file = File::open_if_present(path, O_RDONLY);
    if (!file) {
        problems.add(ProblemKind::MissingDefinitions, short_name(path));
        return translation;
    }
    const FileEnd end = read_chunks(*file, raw_.definition_chunk_size, buffer, [&](auto chunk) {
        return codec::decode_translation(chunk, translation);
    });
    if (end.state != codec::ChunkEnd::EndOfFile) {
        problems.add(kind_of(end.state),
                     short_name(path) + "; its location's names and times may be wrong");
    }
    return translation;
}

void ArchiveReader::read_event_chunks(
    trace::LocationId location, const codec::EventDecoder& decoder,
    const std::function<codec::ChunkEnd(std::span<const uint8_t>)>& decode, ChunkBuffer& buffer,
    trace::Problems& problems) const {
    const trace::Location& definition = definitions_.locations[location];
    const Path path = paths_.events(definition.ref);
    const std::optional<File> file = File::open_if_present(path, O_RDONLY);
    if (!file) {
        problems.add(ProblemKind::MissingLocation,
                     fmt::format("rank {} has no file {}", raw(definition.process),
                                 short_name(path)));
        return;
    }
    const FileEnd end = read_chunks(*file, raw_.event_chunk_size, buffer, decode);
    if (end.state != codec::ChunkEnd::EndOfFile) {
        problems.add(kind_of(end.state),
                     fmt::format("{} of rank {}, at byte {}, after {}", short_name(path),
                                 raw(definition.process), end.chunk_start + decoder.offset(),
                                 counted(decoder.events(), "event")));
    }
}

void ArchiveReader::note_stray_files() {
    FlatMap<uint64_t, bool> defined;
    for (const trace::Location& location : definitions_.locations) {
        defined[raw(location.ref)] = true;
    }
    std::error_code error;
    std::vector<uint64_t> strays;
    for (const auto& entry : fs::directory_iterator(paths_.folder(), error)) {
        const std::string& path = entry.path().native();
        const char* end = path.data() + path.size();
        uint64_t ref = 0;
        const auto number = std::from_chars(path.data() + path.rfind('/') + 1, end, ref);
        const bool is_event_file =
            number.ec == std::errc() && std::string_view(number.ptr, end) == ".evt";
        if (is_event_file && defined.find(ref) == nullptr) {
            strays.push_back(ref);
        }
    }
    if (error) {
        throw_file_error("read the trace's events in", paths_.folder(), error.value());
    }
    if (!strays.empty()) {
        const trace::LocationRef first{*std::min_element(strays.begin(), strays.end())};
        problems_.add(ProblemKind::StrayFile, short_name(paths_.events(first)), strays.size());
    }
}

void ArchiveReader::note_recorded_losses() {
    const auto losses = raw_.properties.find(trace::property::losses);
    if (losses != raw_.properties.end()) {
        std::istringstream lines(losses->second);
        for (std::string line; std::getline(lines, line);) {
            problems_.add(ProblemKind::DataLoss, line);
        }
    }
}

}  // namespace waitscope::otf2
