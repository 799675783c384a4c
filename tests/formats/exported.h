#pragma once

#include <gmock/gmock.h>

#include "analysis/analyze.h"
#include "formats/perfetto/perfetto.h"
#include "formats/perfetto_reader.h"
#include "formats/replay/scene.h"
#include "otf2/conventions.h"
#include "support/test_trace.h"

namespace waitscope::test {

inline const std::string hostile_name = "a\"b'<c>&d\x01\xff\n</e>";
inline constexpr int64_t one_second = 1'000'000'000;

struct Staged {
    explicit Staged(const Path& trace, const formats::Cut& cut = {})
        : archive(trace), analysis(archive, {.keeps_timeline = true}), scene(analysis, cut) {}

    otf2::ArchiveReader archive;
    analysis::Analysis analysis;
    const analysis::Result& result = analysis.result();
    formats::Scene scene;
};

inline PerfettoTrace perfetto_of(const Staged& staged) {
    const Scratch scratch;
    OutputFile file(scratch / "trace");
    formats::write_perfetto(staged.scene, file);
    file.commit();
    return PerfettoTrace(read_file(scratch / "trace"));
}

// Two ranks of two threads, and a GPU, with all that viewers stumble over.
inline const Path& write_awkward_trace(TestTrace& t) {
    using namespace trace;
    otf2::define_conventions(t.definitions());
    const CommRef reversed = t.comm({1, 0});
    const CommRef bridge = t.inter_comm({0}, {1});
    const Counter counter{hostile_name, "W", Counter::Mode::Level, 1};
    const TypedValue reading{ValueType::Double, std::bit_cast<uint64_t>(2.5)};
    const Attribute launch[] = {otf2::number_attribute(attribute_ref::stack_id, 77)};
    t[0].enter(0, "main").call(hostile_name, 0, 10).send(10, 11, 1);  // Late.
    t[1].enter(0, "main").recv(1, 12, 0);
    t[0].send(12, 12, 1, 5)
        .send(12, 12, 1, 5)
        .isend(12, 1, 9, 5);  // In flight together, and at once.
    t[1].recv(12, 12, 0, 5).recv(13, 14, 0, 5).call("MPI_Wait", 14, 15, arrival(0, 4, 5));
    t[0].call("MPI_Send", 16, 17, MpiSend{0, reversed, 1, 8})
        .call("MPI_Send", 17, 18, MpiSend{0, bridge, 1, 8});
    t[1].call("MPI_Recv", 16, 18, MpiRecv{1, reversed, 1, 8})
        .call("MPI_Recv", 18, 19, MpiRecv{0, bridge, 1, 8});
    t[0].collective("MPI_Bcast", 20, 21, {CollectiveOp::Bcast, bridge, root_is_self, 8, 0});
    t[1].collective("MPI_Bcast", 20, 21, {CollectiveOp::Bcast, bridge, 0, 0, 8});
    t[0].collective("MPI_Bcast", 22, 22, {CollectiveOp::Bcast, reversed, 1, 8, 8});
    t[1].collective("MPI_Bcast", 22, 23, {CollectiveOp::Bcast, reversed, 1, 0, 8});
    t.thread(0, 1).send(24, 25, 1, 2);
    t[1].recv(24, 26, 0, 2)
        .recv(26, 27, 0, 99)
        .at(27, Metric{t.definitions().add_counters({&counter, 1}), {&reading, 1}});
    t[0].at(28, Enter{t.region("cudaGraphLaunch")}, launch).leave(29, "cudaGraphLaunch");
    Lane& stream = t.stream(0, 0);
    stream.at(30, Enter{t.region("kernel")}, launch).leave(31, "kernel");
    stream.at(31, Enter{t.region("kernel")}, launch).leave(33, "kernel");
    t[0].enter(34, "outer")
        .enter(35, "never left")
        .leave(36, "outer")
        .leave(37, "never entered")
        .leave(40, "main");
    t[1].leave(38, "main").at(38, MpiSend{0, world, 3, 8});
    t[0].recv(41, 42, 1, 3).enter(43, "open at the end");
    return t.close().anchor;
}

// The samples, and with TEST_ARCHIVES a collection of other tools' traces.
inline std::vector<Path> real_archives(uint64_t most_bytes = UINT64_MAX) {
    std::vector<Path> anchors;
    for (const char* folder :
         {SOURCE_DIR "/tests/samples", static_cast<const char*>(std::getenv("TEST_ARCHIVES"))}) {
        std::error_code ignored;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(
                 folder != nullptr ? folder : "", ignored)) {
            uint64_t bytes = 0;
            for (const Path& file : entries_of(Path(entry.path()).replace_extension())) {
                bytes += entry.path().extension() == ".otf2" ? std::filesystem::file_size(file) : 0;
            }
            if (bytes > 0 && bytes <= most_bytes) {
                anchors.push_back(entry.path());
            }
        }
    }
    return anchors;
}

}  // namespace waitscope::test
