#include "base/memory.h"

#include <gmock/gmock.h>

#include "support/scratch.h"

namespace waitscope::test {
namespace {

class AvailableMemory : public testing::Test {
protected:
    void SetUp() override {
        write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    }

    void write(const Path& file, const std::string& text) const {
        std::filesystem::create_directories((root / file).parent_path());
        write_file(root / file, text);
    }

    const Scratch root;
};

TEST_F(AvailableMemory, IsTheMachinesWithoutALimit) {
    write("proc/self/cgroup", "0::/job\n");
    write("sys/fs/cgroup/job/memory.max", "max\n");
    EXPECT_EQ(available_memory(root.path()), 8000 * 1024);
}

TEST_F(AvailableMemory, IsThatOfTheTightestCgroupAboveWithItsCacheFreed) {
    write("proc/self/cgroup", "0::/job/step/task\n");
    write("sys/fs/cgroup/job/step/task/memory.max", "90000\n");
    write("sys/fs/cgroup/job/memory.max", "50000\n");
    write("sys/fs/cgroup/job/memory.current", "30000\n");
    write("sys/fs/cgroup/job/memory.stat", "anon 9000\ninactive_file 20000\nactive_file 1000\n");
    EXPECT_EQ(available_memory(root.path()), 41000);
}

TEST_F(AvailableMemory, IsFoundInVersion1AndInAContainer) {
    write("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n0::/\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "50000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "30000\n");
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 20000\n");
    EXPECT_EQ(available_memory(root.path()), 40000);
}

}  // namespace
}  // namespace waitscope::test
