#include "otf2/anchor.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/error.h"
#include "base/id.h"
#include "codec/wire.h"

namespace waitscope::otf2 {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

[[noreturn]] void refuse(const Path& path, std::string_view reason) {
    throw Error(fmt::format("{} {}", path.string(), reason));
}

Path only_anchor_in(const Path& folder) {
    std::error_code error;
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename();
        // macOS adds a "._" twin to each file that it packs.
        if (name.ends_with(".otf2") && !name.starts_with("._") && !entry.is_directory(error)) {
            names.push_back(name);
        }
    }
    if (names.empty() && error) {
        throw_file_error("read", folder, error.value());
    }
    if (names.empty()) {
        refuse(folder, "holds no trace: there is no .otf2 file in it");
    }
    if (names.size() > 1) {
        std::sort(names.begin(), names.end());
        refuse(folder,
               fmt::format("holds several traces; name one of: {}", fmt::join(names, ", ")));
    }
    return folder / names.front();
}

// Steps over an anchor's fields to see whether they are all there.
class AnchorFields {
public:
    AnchorFields(const Path& path, std::string_view bytes) : path_(path), rest_(bytes) {}

    std::string_view take(size_t size) {
        if (size > rest_.size()) {
            refuse(path_, "is truncated: the anchor file ends too early");
        }
        const std::string_view field = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return field;
    }

    uint64_t number(size_t size, bool big_endian) {
        const std::string_view field = take(size);
        uint64_t value = 0;
        for (size_t i = 0; i < size; ++i) {
            value = (value << 8) | static_cast<uint8_t>(field[big_endian ? i : size - 1 - i]);
        }
        return value;
    }

    void skip_strings(uint64_t count) {
        for (; count > 0; --count) {
            take(std::min(rest_.find('\0'), rest_.size()) + 1);
        }
    }

private:
    const Path& path_;
    std::string_view rest_;
};

void check_anchor_fields(const Path& anchor, std::string_view bytes) {
    constexpr uint64_t plain_files = 1;
    constexpr uint64_t uncompressed = 1;
    AnchorFields fields(anchor, bytes);
    const bool big = fields.take(7)[1] == codec::marker::big_endian;
    const uint64_t anchor_version = fields.number(1, big);
    fields.take(4);
    for (int i = 0; i < 2; ++i) {
        const uint64_t chunk_size = fields.number(8, big);
        if (chunk_size < codec::smallest_chunk_size || chunk_size > codec::largest_chunk_size) {
            refuse(anchor, fmt::format("is corrupt: {} is no valid chunk size", chunk_size));
        }
    }
    if (fields.number(1, big) != plain_files) {
        refuse(anchor, "keeps its events in SIONlib containers or nowhere; waitscope reads files");
    }
    if (fields.number(1, big) > uncompressed) {
        refuse(anchor, "is compressed with zlib, which OTF2 3 no longer reads");
    }
    fields.take(16);
    fields.skip_strings(3);
    if (anchor_version > 1) {
        fields.skip_strings(2 * fields.number(4, big));
        fields.take(8);
    }
    fields.take(anchor_version > 2 ? 9 : 1);
}

std::string location_file(const Path& anchor, trace::LocationRef location, const char* extension) {
    const std::string_view name = anchor.native();
    return fmt::format("{}/{}.{}", name.substr(0, name.rfind('.')), raw(location), extension);
}

}  // namespace

Path ArchivePaths::global_definitions() const {
    return Path(anchor).replace_extension(".def");
}

Path ArchivePaths::folder() const {
    return Path(anchor).replace_extension();
}

std::string ArchivePaths::events(trace::LocationRef location) const {
    return location_file(anchor, location, "evt");
}

std::string ArchivePaths::local_definitions(trace::LocationRef location) const {
    return location_file(anchor, location, "def");
}

ArchivePaths archive_in(const Path& directory) {
    return {directory / "traces.otf2"};
}

ArchivePaths find_archive(const Path& trace) {
    std::error_code error;
    const fs::file_status status = fs::status(trace, error);
    if (!fs::exists(status)) {
        throw_file_error("read", trace, error ? error.value() : ENOENT);
    }
    if (fs::is_directory(status)) {
        return {only_anchor_in(trace)};
    }
    // The other files lie beside the real anchor, unless they have been linked as well.
    const ArchivePaths as_named{trace};
    if (fs::is_symlink(trace, error) && !fs::exists(as_named.global_definitions(), error)) {
        return {fs::canonical(trace)};
    }
    return {trace};
}

void check_anchor(const Path& anchor) {
    std::error_code ignored;
    if (!fs::is_regular_file(anchor, ignored)) {
        refuse(anchor, "is not a regular file; name a trace's .otf2 file or its folder");
    }
    const File file(anchor, O_RDONLY);
    std::string start(7, '\0');
    start.resize(file.read_at(0, {reinterpret_cast<uint8_t*>(start.data()), start.size()}));
    if (start.empty()) {
        refuse(anchor, "is empty");
    }
    if (!"\x03\x42OTF2\0"sv.starts_with(start) && !"\x03\x23OTF2\0"sv.starts_with(start)) {
        refuse(anchor, "is not an OTF2 anchor file; name a trace's .otf2 file or its folder");
    }
    check_anchor_fields(anchor, file.read_all());
    if (anchor.extension() != ".otf2") {
        refuse(anchor, "is an OTF2 anchor file, but its name must end in .otf2");
    }
}

}  // namespace waitscope::otf2
