#include "otf2/archive_reader.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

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

using trace::ProblemKind;

// As seen from the anchor, so that a result does not depend on where the archive is.
std::string short_name(const Path& file) {
    return file.parent_path().filename() / file.filename();
}

ProblemKind kind_of(codec::ChunkEnd damage) {
    return damage == codec::ChunkEnd::Truncated ? ProblemKind::TruncatedFile
                                                : ProblemKind::CorruptFile;
}

std::optional<uint64_t> location_of_event_file(std::string_view name) {
    uint64_t ref = 0;
    const auto number = std::from_chars(name.begin(), name.end(), ref);
    const bool fits =
        number.ec == std::errc() && std::string_view(number.ptr, name.end()) == ".evt";
    return fits ? std::optional(ref) : std::nullopt;
}

}  // namespace

ArchiveReader::ArchiveReader(const Path& trace)
    : paths_(find_archive(trace)),
      raw_(read_raw_definitions(paths_)),
      definitions_(resolve(raw_, problems_)) {
    if (definitions_.locations.empty()) {
        throw Error(fmt::format("{} defines no process or thread", paths_.anchor.string()));
    }
    list_event_files();
    note_recorded_losses();
}

ArchiveReader::ArchiveReader(const Path& trace, const std::vector<uint64_t>& event_bytes)
    : paths_(find_archive(trace)),
      raw_(read_raw_definitions(paths_)),
      definitions_(resolve(raw_, problems_)),
      event_bytes_(event_bytes) {
    if (definitions_.locations.size() != event_bytes.size()) {
        throw Error(fmt::format("{} is not the same trace on all hosts", paths_.anchor.string()));
    }
}

uint64_t ArchiveReader::fingerprint() const {
    return std::hash<std::string>()(fmt::format(
        "{} {} {}", File(paths_.anchor, O_RDONLY).read_all(),
        File(paths_.global_definitions(), O_RDONLY).size(), definitions_.global_offset));
}

codec::Translation ArchiveReader::read_translation(trace::LocationId location, ChunkBuffer& buffer,
                                                   trace::Problems& problems) const {
    codec::Translation translation;
    const std::string path = paths_.local_definitions(definitions_.locations[location].ref);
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
    const std::string path = paths_.events(definition.ref);
    const std::optional<File> file = File::open_if_present(path, O_RDONLY);
    if (!file) {
        problems.add(
            ProblemKind::MissingLocation,
            fmt::format("rank {} has no file {}", raw(definition.process), short_name(path)));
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

void ArchiveReader::list_event_files() {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(paths_.folder().c_str()),
                                                     ::closedir);
    if (!folder) {
        throw_file_error("read the trace's events in", paths_.folder(), errno);
    }
    FlatMap<uint64_t, trace::LocationId> defined;
    for (const trace::LocationId location : definitions_.locations.ids()) {
        defined[raw(definitions_.locations[location].ref)] = location;
    }
    event_bytes_.resize(definitions_.locations.size());
    std::vector<uint64_t> strays;
    while (const dirent* entry = ::readdir(folder.get())) {
        const std::optional<uint64_t> ref = location_of_event_file(entry->d_name);
        const trace::LocationId* location = ref ? defined.find(*ref) : nullptr;
        struct stat status {};
        if (location != nullptr &&
            ::fstatat(::dirfd(folder.get()), entry->d_name, &status, 0) == 0) {
            event_bytes_[raw(*location)] = status.st_size;
        } else if (ref && location == nullptr) {
            strays.push_back(*ref);
        }
    }
    if (!strays.empty()) {
        const trace::LocationRef first{*std::min_element(strays.begin(), strays.end())};
        problems_.add(ProblemKind::StrayFile, short_name(paths_.events(first)), strays.size());
    }
}

void ArchiveReader::note_recorded_losses() {
    const auto property = [&](const char* name) {
        const auto found = raw_.properties.find(name);
        return found == raw_.properties.end() ? "" : found->second;
    };
    for (const std::string& line : lines_of(property(trace::property::losses))) {
        problems_.add(ProblemKind::DataLoss, line);
    }
    for (const std::string& line : lines_of(property(trace::property::failure))) {
        problems_.add(ProblemKind::CommandFailed, line);
    }
    for (const std::string& line : lines_of(property(trace::property::import_problems))) {
        std::istringstream words(line);
        std::string name;
        uint64_t count = 0;
        std::string example;
        std::getline(words >> name >> count >> std::ws, example);
        problems_.add(trace::problem_named(name).value_or(ProblemKind::DataLoss), example, count);
    }
    const std::string children = property(trace::property::unrecorded_children);
    problems_.add(ProblemKind::UnrecordedChild, children.substr(children.find(' ') + 1),
                  std::strtoull(children.c_str(), nullptr, 10));
}

}  // namespace waitscope::otf2
