#include <fcntl.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "codec/definition_records.h"
#include "codec/libotf2_peer.h"
#include "otf2/archive_reader.h"
#include "otf2/event_writer.h"
#include "support/scratch.h"

namespace waitscope::test {
namespace {

namespace fs = std::filesystem;
using trace::StringRef;
using trace::TypedValue;

class Logger {
public:
    void on_attributes(std::span<const trace::Attribute> attributes) {
        for (const trace::Attribute& attribute : attributes) {
            next_.attributes.insert(
                next_.attributes.end(),
                {raw(attribute.key), raw(attribute.value.type), attribute.value.bits});
        }
    }

    template <class Event>
    void on(uint64_t time, const Event& event) {
        next_.id = codec::record_id<Event>;
        next_.time = time;
        if (next_.id != 0) {
            codec::for_each_field(event, [&](const auto& field) { add(field); });
        }
        log.push_back(std::exchange(next_, {}));
    }

    Log log;

private:
    template <class Field>
    void add(const Field& field) {
        if constexpr (std::is_same_v<Field, TypedValue>) {
            add(field.type);
            add(field.bits);
        } else if constexpr (requires { field.size(); }) {
            add(field.size());
            for (const auto& element : field) {
                add(element);
            }
        } else {
            next_.fields.push_back(static_cast<uint64_t>(field));
        }
    }

    Logged next_;
};

// Fills an event's fields from a Logged one's.
class Filler {
public:
    explicit Filler(const std::vector<uint64_t>& words) : words_(words) {}

    template <class Field>
    void operator()(Field& field) {
        field = static_cast<Field>(words_.at(next_++));
    }
    void operator()(TypedValue& value) {
        (*this)(value.type);
        (*this)(value.bits);
    }
    void operator()(std::span<const TypedValue>& field) { field = array(values_); }
    void operator()(std::span<const StringRef>& field) { field = array(strings_); }

private:
    template <class T>
    std::span<const T> array(std::vector<T>& elements) {
        elements.resize(words_.at(next_++));
        for (T& element : elements) {
            (*this)(element);
        }
        return elements;
    }

    const std::vector<uint64_t>& words_;
    size_t next_ = 0;
    std::vector<TypedValue> values_;
    std::vector<StringRef> strings_;
};

template <class Event, class Writer>
void write_event(Writer& writer, const Logged& logged) {
    std::vector<trace::Attribute> attributes(logged.attributes.size() / 3);
    Filler fill_attribute(logged.attributes);
    for (trace::Attribute& attribute : attributes) {
        codec::for_each_field(attribute, fill_attribute);
    }
    Event event{};
    Filler fill(logged.fields);
    codec::for_each_field(event, fill);
    writer.write(logged.time, event, attributes);
}

// Replaces the events and local definitions of an archive that libotf2 wrote.
template <std::endian Order>
void write_with_ours(const otf2::ArchivePaths& paths, const Log& log,
                     const codec::Translation& translation) {
    otf2::EventWriter<Order> writer(paths.events({}), codec::smallest_chunk_size);
    for (const Logged& logged : log) {
        switch (logged.id) {
#define WRITE_EVENT(name, id)                     \
    case id:                                      \
        write_event<trace::name>(writer, logged); \
        break;
            WAITSCOPE_EVENT_RECORDS(WRITE_EVENT)
        default:
            FAIL();
        }
    }
    writer.close();
    File(paths.local_definitions({}), O_WRONLY | O_TRUNC)
        .write(codec::encode_translation<Order>(translation));
}

Log read_with_ours(const otf2::ArchiveReader& archive, trace::LocationId location = {}) {
    Logger logger;
    otf2::ChunkBuffer buffer;
    trace::Problems problems;
    archive.read_events(location, logger, buffer, problems);
    EXPECT_EQ(problems.count(trace::ProblemKind::TruncatedFile), 0);
    EXPECT_EQ(problems.count(trace::ProblemKind::CorruptFile), 0);
    return logger.log;
}

void expect_same(const Log& actual, const Log& expected) {
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t index = 0; index < actual.size(); ++index) {
        ASSERT_EQ(actual[index], expected[index]) << "event " << index;
    }
}

codec::Translation random_translation(Random& random, const Log& log) {
    codec::Translation translation;
    for (codec::MappingTable& table : translation.tables) {
        const uint64_t style = random() % 3;
        for (uint64_t local = 0; local < 6 && style != 0; ++local) {
            const uint64_t global = 1000 * (local + 1) + random() % 1000;
            if (style == 1) {
                table.dense.push_back(global);
            } else {
                table.sparse.emplace_back(3 * local, global);
            }
        }
    }
    const uint64_t offsets = random() % 6;
    for (uint64_t index = 1; index <= offsets; ++index) {
        translation.clock_offsets.push_back({log[index * log.size() / (offsets + 1)].time,
                                             static_cast<int64_t>(random() % 2000000) - 1000000});
    }
    return translation;
}

class Differential : public testing::TestWithParam<int> {
protected:
    const Scratch scratch;
    const otf2::ArchivePaths paths = otf2::archive_in(scratch / "a");
    Random random{static_cast<uint64_t>(GetParam())};
    const Log log = random_log(random, 30000);
};

TEST_P(Differential, WeReadWhatLibotf2Wrote) {
    write_with_libotf2(scratch / "a", log, {});
    ASSERT_GT(fs::file_size(paths.events({})), 2 * codec::smallest_chunk_size);
    expect_same(read_with_ours(otf2::ArchiveReader(paths.anchor)), log);

    std::set<uint8_t> kinds;
    for (const Logged& event : log) {
        kinds.insert(event.id);
    }
    EXPECT_EQ(kinds.size(), 79);
}

TEST_P(Differential, Libotf2ReadsWhatWeWroteInEitherByteOrder) {
    write_with_libotf2(scratch / "a", {}, {});
    for (const auto write :
         {write_with_ours<std::endian::little>, write_with_ours<std::endian::big>}) {
        write(paths, log, {});
        expect_same(read_with_libotf2(paths.anchor, 0), log);
        expect_same(read_with_ours(otf2::ArchiveReader(paths.anchor)), log);
    }
}

TEST_P(Differential, MappingTablesAndClockOffsetsApplyAlike) {
    const codec::Translation translation = random_translation(random, log);
    write_with_libotf2(scratch / "a", log, translation);
    const Log translated = read_with_libotf2(paths.anchor, 0);
    ASSERT_FALSE(translated == log);
    expect_same(read_with_ours(otf2::ArchiveReader(paths.anchor)), translated);
    for (const auto write :
         {write_with_ours<std::endian::little>, write_with_ours<std::endian::big>}) {
        write(paths, log, translation);
        expect_same(read_with_libotf2(paths.anchor, 0), translated);
        expect_same(read_with_ours(otf2::ArchiveReader(paths.anchor)), translated);
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Differential, testing::Range(1, 7));

TEST(Decoder, SkipsNewerRecordsAndFieldsByTheirLength) {
    const Scratch scratch;
    write_with_libotf2(scratch / "a", {}, {});
    const otf2::ArchivePaths paths = otf2::archive_in(scratch / "a");
    const std::vector<uint8_t> events{3,   0x42, 1, 0, 0, 0, 0, 0, 0,
                                      0,   3,    0, 0, 0, 0, 0, 0, 0,  // The chunk's header.
                                      5,   7,    0, 0, 0, 0, 0, 0, 0,  // The time 7.
                                      200, 3,    9, 9, 9,              // A record of the future.
                                      87,  4,    1, 5, 9, 9,  // CommCreate, with more fields.
                                      12,  1,    6, 2, 1};    // Enter, and the end.
    File(paths.events({}), O_WRONLY | O_TRUNC).write(events);
    const Log expected{{0, 7}, {87, 7, {5}}, {12, 7, {6}}};
    expect_same(read_with_libotf2(paths.anchor, 0), expected);
    expect_same(read_with_ours(otf2::ArchiveReader(paths.anchor)), expected);
}

// Returns how many archives there were.
size_t compare_archives_under(const Path& folder) {
    size_t archives = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && entry.path().extension() == ".otf2") {
            SCOPED_TRACE(entry.path());
            const otf2::ArchiveReader archive(entry.path());
            for (const trace::LocationId location : archive.definitions().locations.ids()) {
                const uint64_t ref = raw(archive.definitions().locations[location].ref);
                expect_same(read_with_ours(archive, location),
                            read_with_libotf2(entry.path(), ref));
            }
            ++archives;
        }
    }
    return archives;
}

TEST(RealArchives, SamplesDecodeAsInLibotf2) {
    EXPECT_GT(compare_archives_under(SOURCE_DIR "/tests/samples"), 0);
}

TEST(RealArchives, ACollectionDecodesAsInLibotf2) {
    const char* folder = std::getenv("TEST_ARCHIVES");
    if (folder == nullptr) {
        GTEST_SKIP() << "TEST_ARCHIVES names no folder of OTF2 archives";
    }
    EXPECT_GT(compare_archives_under(folder), 0);
}

}  // namespace
}  // namespace waitscope::test
