#include "end_to_end/shell.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

namespace waitscope::test {

Outcome Shell::sh(const std::string& script) const {
    constexpr const char* preamble = R"(
        export PATH="{0}/bin:{0}/tests/programs:{0}/examples:$PATH" TMPDIR="{1}"
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
        export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
        export OMP_WAIT_POLICY=passive
        BUILD="{0}" PROGRAMS="{2}/tests/programs" SOURCE="{2}" MPIRUN="{3} --oversubscribe --bind-to none"
        cd "{4}" && exec </dev/null >"{1}/out" 2>"{1}/err"
    )";
    const std::string whole = fmt::format(preamble, BINARY_DIR, private_.path().string(),
                                          SOURCE_DIR, MPIRUN, folder.path().string()) +
                              script;
    const int status = std::system(whole.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read_file(private_ / "out"), read_file(private_ / "err")};
}

Analysed Shell::valid_archive(const std::string& directory) const {
    const Outcome print = sh("otf2-print -Werror --silent " + directory + "/traces.otf2");
    EXPECT_EQ(print.status, 0) << print.err;
    EXPECT_EQ(print.err, "");
    const Outcome check = sh("waitscope check " + directory);
    EXPECT_EQ(check.status, 0) << check.out;
    return analyze(folder / directory);
}

Analysed Shell::record(const std::string& script) const {
    const Outcome outcome = sh(script);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Analysed result = valid_archive();
    EXPECT_THAT(result.problems(), testing::IsEmpty());
    return result;
}

std::string first_cause(const Analysed& analysed) {
    const std::vector<analysis::Finding>& findings = analysed.result.findings;
    return findings.empty() || !findings.front().cause
               ? ""
               : analysed.path_name(findings.front().cause->path);
}

void Shell::expect_refusal(const std::string& script, int status, const std::string& cause) const {
    SCOPED_TRACE(script);
    const Outcome outcome = sh(script);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
}

}  // namespace waitscope::test
