#include <gmock/gmock.h>
#include <otf2/otf2.h>

#include "check/check.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace otf2;
using testing::HasSubstr;

// A valid tree of one process and one GPU, which each test spoils in one way.
struct Shape {
    std::string device_class = "AMD GPU";
    std::string device_name = "0";
    bool has_device_domain = true;
    bool has_twin_device = false;
    uint32_t process_creator = UINT32_MAX;
    uint32_t context_creator = 0;
    // The groups of a thread, of two streams, and of another thread.
    std::array<uint32_t, 4> groups{0, 1, 1, 0};
    std::array<std::string, 2> streams{"stream 0", "stream 1"};
};

void write_shape(const Path& directory, const Shape& shape) {
    ArchiveWriter writer(directory, 1);
    writer.set_clock({1, 0, 0});
    const NodeRef host = writer.add_node("n1", "./app", Domain::SharedMemory, none<NodeRef>);
    const Domain domain = shape.has_device_domain ? Domain::AcceleratorDevice : Domain{2};
    for (int count = shape.has_twin_device ? 2 : 1; count > 0; --count) {
        writer.add_node(shape.device_class, shape.device_name, domain, host);
    }
    const uint32_t name = raw(writer.string("group"));
    OTF2_GlobalDefWriter_WriteLocationGroup(writer.library_writer(), 0, name,
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            shape.process_creator);
    OTF2_GlobalDefWriter_WriteLocationGroup(writer.library_writer(), 1, name,
                                            OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 1,
                                            shape.context_creator);
    const trace::RegionRef region = writer.add_region({"work"}, "work");
    for (uint64_t index = 0; index < shape.groups.size(); ++index) {
        const bool is_stream = index == 1 || index == 2;
        const trace::LocationRef location{index};
        writer.add_location(location, is_stream ? shape.streams[index - 1] : "thread",
                            is_stream ? LocationType::AcceleratorStream : LocationType::CpuThread,
                            2, LocationGroupRef{shape.groups[index]});
        writer.write_translation(location, {});
        EventWriter<> events(writer.paths().events(location), ArchiveWriter::event_chunk_size);
        events.write(0, trace::Enter{region});
        events.write(1, trace::Leave{region});
        events.close();
    }
    writer.close();
}

std::string violations_in(const Path& directory) {
    std::string text;
    const check::Verdict verdict = check::check(ArchiveReader(directory));
    for (const check::Breach& breach : verdict.breaches()) {
        if (breach.severity == check::Severity::Violation) {
            text += breach.rule + ": " + breach.places.front() + "\n";
        }
    }
    return text;
}

std::string violations_of(const Shape& shape) {
    const Scratch scratch;
    write_shape(scratch / "trace", shape);
    return violations_in(scratch / "trace");
}

TEST(DeviceRules, EachIsCheckedAndAValidTreePasses) {
    EXPECT_EQ(violations_of({}), "");
    const std::pair<Shape, const char*> cases[] = {
        {{.groups = {0, 0, 1, 0}}, "(group) has a stream"},
        {{.groups = {1, 1, 1, 1}}, "(group) has no thread"},
        {{.groups = {0, 1, 1, 1}}, "(group) has a thread"},
        {{.groups = {0, 0, 0, 0}}, "an unused device gets no group"},
        {{.context_creator = UINT32_MAX}, "has no creator"},
        {{.context_creator = 1}, "ACCELERATOR group's creator must be a PROCESS"},
        {{.process_creator = 1}, "PROCESS group's creator must be another PROCESS"},
        {{.streams = {"CUDA[0:7]", "CUDA[1:7]"}}, "must be on one device"},
        {{.has_device_domain = false}, "must have the domain ACCELERATOR_DEVICE"},
        {{.device_name = "AMD GPU 0"}, "its name just its index"},
        {{.device_class = "0", .device_name = "AMD GPU"}, "its name just its index"},
        {{.has_twin_device = true}, "must have one node"}};
    for (const auto& [shape, expected] : cases) {
        EXPECT_THAT(violations_of(shape), HasSubstr(expected));
    }
}

TEST(DeviceRules, AmdsShapeIsNamedAndStillAnalysed) {
    const Scratch scratch;
    write_shape(scratch / "trace",
                {.has_device_domain = false,
                 .context_creator = UINT32_MAX,
                 .streams = {"Thread 7, Compute on GPU 0, Queue 1", "Thread 7, Copy to GPU 0"}});
    EXPECT_THAT(violations_in(scratch / "trace"), HasSubstr("as AMD's tools write it"));
    EXPECT_EQ(analyze(scratch / "trace").total("device_kernels"), 2);
    EXPECT_EQ(analyze(scratch / "trace").result.profile.locations.front().host, "n1");
}

TEST(DeviceRules, DoNotHoldForOtf2Version2) {
    const Scratch scratch;
    write_shape(scratch / "trace", {.groups = {0, 0, 0, 0}});
    std::string anchor = read_file(scratch / "trace/traces.otf2");
    const size_t version =
        anchor.find(std::string{OTF2_VERSION_MAJOR, OTF2_VERSION_MINOR, OTF2_VERSION_BUGFIX});
    anchor.at(version) = 2;
    write_file(scratch / "trace/traces.otf2", anchor);
    EXPECT_EQ(violations_in(scratch / "trace"), "");
}

}  // namespace
}  // namespace waitscope::test
