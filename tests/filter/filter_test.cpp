#include "filter/filter.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/scratch.h"
#include "symbols/demangle.h"

namespace waitscope::test {
namespace {

using filter::Call;

constexpr uint64_t unlimited = UINT64_MAX;

class Rules : public testing::Test {
protected:
    void load(const std::string& text) {
        write_file(scratch_ / "rules", text);
        rules = filter::read_filter(scratch_ / "rules");
    }

    uint64_t limit(const std::vector<Call>& path, int64_t rank = 0) const {
        return rules->judge(path, rank).most_calls;
    }
    uint64_t limit(const char* name, int64_t rank = 0) const {
        return limit({Call{name, name, ""}}, rank);
    }

    void expect_fault(const std::string& text, const std::string& message) {
        EXPECT_THAT([&] { load(text); },
                    testing::ThrowsMessage<Error>(testing::HasSubstr(message)));
    }

    std::unique_ptr<filter::Filter> rules;

private:
    const Scratch scratch_;
};

TEST_F(Rules, OfScorePLetTheLastMatchWinAndNoRegionBringBackItsFile) {
    load(R"(SCOREP_FILE_NAMES_BEGIN EXCLUDE */lib/* INCLUDE */solver.c SCOREP_FILE_NAMES_END
            SCOREP_REGION_NAMES_BEGIN EXCLUDE *  # all -- but:
              INCLUDE main step_? two\ words a\#b matvec_ MANGLED _ZN4mesh* INCLUDE Grid::fill
            SCOREP_REGION_NAMES_END)");
    for (const char* kept : {"main", "step_1", "two words", "a#b"}) {
        EXPECT_EQ(limit(kept), unlimited) << kept;
    }
    EXPECT_EQ(limit("step_10"), 0);
    EXPECT_EQ(limit({Call{"mesh::f()", "_ZN4mesh1fEv", ""}}), unlimited);
    EXPECT_EQ(limit({Call{"Grid::fill(int)", "_ZN4Grid4fillEi", ""}}), unlimited);
    EXPECT_EQ(limit({Call{"matvec", "matvec_", ""}}), unlimited);
    EXPECT_EQ(limit({Call{"main", "main", "/x/lib/a.c"}}), 0);
    EXPECT_EQ(limit({Call{"main", "main", "/x/lib/solver.c"}}), unlimited);
}

TEST_F(Rules, OfVampirTraceLetTheFirstMatchWin) {
    load(
        "add;sub* -- 10\nadd -- 0\ndeep -- -1 S:2-3\nmain;solve -- 0 C\n@ 4 - 6, 9\n* -- 3\n@ 7 -- "
        "OFF");
    const Call deep{"deep", "deep", ""};
    const Call main{"main", "main", ""};
    const Call solve{"solve", "solve", ""};
    EXPECT_EQ(limit("add"), 10);
    EXPECT_EQ(limit("subtract"), 10);
    EXPECT_EQ(limit("deep"), 0);
    EXPECT_EQ(limit({main, deep}), unlimited);
    EXPECT_EQ(limit({main, solve}), 0);
    EXPECT_EQ(limit({main, deep, solve}), unlimited);
    EXPECT_EQ(limit("other", 5), 3);
    EXPECT_EQ(limit("other", -1), unlimited);
    EXPECT_TRUE(rules->drops_rank(7));
    EXPECT_FALSE(rules->drops_rank(6));
}

TEST_F(Rules, AreReadAsWindowsSavesThem) {
    const std::string text =
        "SCOREP_REGION_NAMES_BEGIN\r\nEXCLUDE\tf\r\nSCOREP_REGION_NAMES_END\r\n";
    std::string utf16 = "\xff\xfe";
    for (const char letter : text) {
        utf16 += {letter, '\0'};
    }
    for (const std::string& saved :
         {text, "\xef\xbb\xbf" + text, utf16, std::string("f -- 0\r\n")}) {
        load(saved);
        EXPECT_EQ(limit("f"), 0);
    }
    load("");
    EXPECT_EQ(limit("f"), unlimited);
}

TEST_F(Rules, ThatAreWrongAreReportedWithTheirLine) {
    expect_fault("SCOREP_REGION_NAMES_BEGIN\n\n  exclude f\n",
                 "line 3: exclude must follow EXCLUDE");
    expect_fault("# a comment\nEXCLUDE f\n", "line 2: EXCLUDE is outside");
    expect_fault("SCOREP_FILE_NAMES_BEGIN\nSCOREP_REGION_NAMES_END", "line 2");
    expect_fault("SCOREP_REGION_NAMES_BEGIN EXCLUDE f\\\n", "line 1: a backslash");
    expect_fault("f -- 1\ng\n", "line 2: a rule reads like");
    expect_fault("f -- 1 X\n", "line 1: X is none of");
    expect_fault("@ 5 - 2\n", "line 1");
}

TEST(Demangling, GivesTheProgrammersNames) {
    using symbols::demangle;
    EXPECT_EQ(demangle("_ZN4mesh1fEi.isra.0", ""), "mesh::f(int)");
    EXPECT_EQ(demangle("_Z5solvev._omp_fn.2.cold", ""), "solve()._omp_fn.2");
    EXPECT_EQ(demangle("__physics_MOD_step", "a.f90"), "physics::step");
    EXPECT_EQ(demangle("dgemm_", ""), "dgemm");
    EXPECT_EQ(demangle("helper_", "a.c"), "helper_");
    EXPECT_EQ(demangle(".omp_outlined..3", ""), ".omp_outlined..3");
}

}  // namespace
}  // namespace waitscope::test
