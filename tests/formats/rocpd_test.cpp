#include <fmt/core.h>

#include "formats/imported.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;

// Row ids differ from the system's numbers, and `correlation_id` would link the wrong calls.
constexpr const char* rocpd_run = R"(
    INSERT INTO rocpd_metadata_x VALUES (1, 'schema_version', '3');
    INSERT INTO rocpd_string_x VALUES (1, 'g', 'hipLaunchKernel'), (2, 'g', 'hipDeviceSynchronize'),
        (3, 'g', 'roctxRangePush'), (4, 'g', 'MARKER_CORE_API'), (5, 'g', 'HIP_RUNTIME_API'),
        (6, 'g', 'MEMORY_COPY_DEVICE_TO_HOST');
    INSERT INTO rocpd_info_node_x VALUES (1, 'g', 'n1');
    INSERT INTO rocpd_info_process_x VALUES (1, 'g', 1, 4000, './app -n 3', '{"PMI_RANK": "0"}');
    INSERT INTO rocpd_info_thread_x VALUES (8, 'g', 4000);
    INSERT INTO rocpd_info_agent_x VALUES (0, 'g', 'CPU', 0), (5, 'g', 'GPU', 1), (6, 'g', 'GPU', 2);
    INSERT INTO rocpd_info_kernel_symbol_x VALUES (1, 'g', '_Z4slowv', 'slow()');
    INSERT INTO rocpd_event_x VALUES (1, 'g', 5, 11, 12, '{}'), (2, 'g', 5, 12, 11, '{}'),
        (3, 'g', 5, 13, 0, 'not JSON'), (4, 'g', 4, 14, 0, '{"message": "hip hop"}'),
        (5, 'g', NULL, 11, 12, '{}'), (6, 'g', NULL, 12, 11, '{}');
    INSERT INTO rocpd_region_x VALUES (1, 'g', 1, 8, 1000, 1000, 1, 1), (2, 'g', 1, 8, 1000, 4000, 3, 4),
        (3, 'g', 1, 8, 4000, 4000, 1, 2), (4, 'g', 1, 8, 4001, 6000, 2, 3);
    INSERT INTO rocpd_kernel_dispatch_x VALUES (1, 'g', 1, 5, 1, 0, 1000, 2000, 5),
        (2, 'g', 1, 5, 1, 0, 4000, 5001, 6);
    INSERT INTO rocpd_memory_copy_x VALUES (1, 'g', 1, 7000, 7500, 6, 0, 5, 4096, NULL, NULL);
)";

class RocpdFile : public Importing {
protected:
    // Only the columns that are read, in tables with a suffix behind plain views.
    Path database(const std::string& changes, const std::string& name = "results.db") const {
        const std::pair<const char*, const char*> tables[] = {
            {"string", "string"},
            {"info_node", "hostname"},
            {"info_process", "nid, pid, command, environment"},
            {"info_thread", "tid"},
            {"info_agent", "type, type_index"},
            {"info_kernel_symbol", "kernel_name, display_name"},
            {"event", "category_id, stack_id, correlation_id, extdata"},
            {"region", "pid, tid, start, \"end\", name_id, event_id"},
            {"kernel_dispatch", "pid, agent_id, kernel_id, stream_id, start, \"end\", event_id"},
            {"memory_copy",
             "pid, start, \"end\", name_id, dst_agent_id, src_agent_id, size, stream_id, "
             "event_id"}};
        std::string script =
            "BEGIN; CREATE TABLE rocpd_metadata_x (id, tag, value);"
            "CREATE VIEW rocpd_metadata AS SELECT * FROM rocpd_metadata_x;";
        for (const auto& [table, columns] : tables) {
            script += fmt::format(
                "CREATE TABLE rocpd_{0}_x (id INTEGER PRIMARY KEY, guid, {1});"
                "CREATE VIEW rocpd_{0} AS SELECT * FROM rocpd_{0}_x;",
                table, columns);
        }
        return sqlite_file(name, script + rocpd_run + changes + "; COMMIT");
    }
};

TEST_F(RocpdFile, LinksByStackIdAndKeepsRowsThatTheViewsHide) {
    const Analysed a = imported({database("")});
    EXPECT_EQ(nanoseconds(a.value("device_kernels", 1, "slow()")), 2001);
    EXPECT_EQ(nanoseconds(a.total("device_late_launch")), 2000);
    EXPECT_EQ(nanoseconds(a.value("delay_device", 0, "app/hip hop")), 2000);
    EXPECT_EQ(nanoseconds(a.total("hip_kernel_wait")), 1000);
    EXPECT_EQ(a.total("bytes_device"), 4096);
    ASSERT_EQ(a.result.run.devices, 1);
    EXPECT_EQ(a.result.profile.devices.front().title(), "AMD GPU 1");
    EXPECT_EQ(a.result.profile.locations.front().name, "thread 4000");
}

TEST_F(RocpdFile, TwoRanksOnOneGpuShareItAndAnotherHostIsAligned) {
    const std::string rank =
        R"(UPDATE rocpd_info_process_x SET environment = '{"PMI_RANK": "1"}';)";
    EXPECT_EQ(imported({database("", "0.db"), database(rank, "1.db")}).result.run.devices, 1);
    const Analysed a = imported({database("", "0.db"), database(rank + R"(
        UPDATE rocpd_info_node_x SET hostname = 'n2'; DELETE FROM rocpd_memory_copy_x;
        UPDATE rocpd_region_x SET start = start + 1000000, "end" = "end" + 1000000;
        UPDATE rocpd_kernel_dispatch_x SET start = start + 1000000, "end" = "end" + 1000000)",
                                                                "1.db")});
    EXPECT_EQ(a.result.run.devices, 2);
    EXPECT_EQ(nanoseconds(a.result.run.seconds), 6500);
}

TEST_F(RocpdFile, AnotherSchemaOrABrokenFileGetsItsCause) {
    EXPECT_THAT(refusal(database("UPDATE rocpd_metadata_x SET value = '4.0.0'")),
                HasSubstr("schema version 4.0.0"));
    EXPECT_EQ(refusal(database("UPDATE rocpd_metadata_x SET value = '3.0.2'")), "accepted");
    EXPECT_THAT(refusal(database("DROP VIEW rocpd_metadata")), HasSubstr("but neither rocpd"));
    EXPECT_THAT(refusal(database("DROP VIEW rocpd_event")),
                HasSubstr("no such table: rocpd_event"));
    std::filesystem::resize_file(database(""), 5000);
    EXPECT_THAT(refusal(scratch / "results.db"), HasSubstr("malformed"));
    imported({database("DELETE FROM rocpd_kernel_dispatch_x; DELETE FROM rocpd_memory_copy_x")});
    EXPECT_THAT(summary.notes, testing::Contains(HasSubstr("results.db has no GPU activity")));
}

}  // namespace
}  // namespace waitscope::test
