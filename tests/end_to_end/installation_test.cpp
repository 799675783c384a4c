#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Installation : public Shell {
protected:
    // Leaves it in "moved", and nothing where it was installed.
    void install() const {
        const Outcome outcome =
            sh(CMAKE " --install $BUILD --prefix \"$PWD/first\" && mv first moved");
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    // `command` prints what the shell has to do, as both kinds of module system do.
    void expect_module_to_work(const std::string& command) const {
        install();
        ASSERT_EQ(sh("mkdir -p site/waitscope && "
                     "ln -s \"$PWD\"/moved/share/modulefiles/waitscope/* site/waitscope")
                      .status,
                  0);
        const std::string root = (folder / "moved").string();
        const std::string start =
            "module() { eval \"$(" + command + " sh \"$@\")\"; }; export MODULEPATH=\"$PWD/";
        const std::string expected =
            root + "/bin/waitscope\nwaitscope.1\n" + root + "\n" BINARY_DIR "/bin/waitscope\n";
        for (const char* modules : {"moved/share/modulefiles", "site"}) {
            const Outcome outcome = sh(start + modules + R"sh("
                   module load waitscope; command -v waitscope; ls "${MANPATH%%:*}/man1"
                   pkg-config --exists waitscope && echo "${CMAKE_PREFIX_PATH%%:*}"
                   module unload waitscope; command -v waitscope)sh");
            EXPECT_EQ(outcome.out, expected) << outcome.err;
        }
    }

    std::string completions(const std::string& line) const {
        return sh("bash -c '. $0/packaging/completion.bash; COMP_WORDS=(" + line +
                  "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _waitscope; echo ${COMPREPLY[*]}' "
                  "$SOURCE")
            .out;
    }
};

TEST_F(Installation, TheTarballDiagnosesItsExampleWhereverItIsMoved) {
    const Outcome unpacked = sh(CPACK R"( --config $BUILD/CPackConfig.cmake -G TGZ -B made &&
        tar xf made/*.tar.gz && rm -r made && mv waitscope-* 'any where' &&
        )" MPICC R"( -O2 -g any*/share/doc/waitscope/examples/heat.c -o heat -lm)");
    ASSERT_EQ(unpacked.status, 0) << unpacked.err;
    const std::string on_path = "PATH=\"$PWD/any where/bin:$PATH\"; ";
    const Outcome run = sh(on_path + "waitscope run -o out -- $MPIRUN -n 2 ./heat");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.err, HasSubstr(" in react <- main"));
    EXPECT_THAT(sh(on_path + "$MPIRUN -n 2 waitscope analyze out").out,
                HasSubstr(" in react <- main"));

    const std::string from_the_system =
        "ldd any*/bin/waitscope any*/lib/waitscope/*.so | grep '=>' | grep -v bundled | "
        "awk '{print $1}' | sort -u | grep -vE '^lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+])[.]so'";
    EXPECT_EQ(sh(from_the_system).out, "");
    if (is_portable) {
        EXPECT_THAT(sh("cat any*/share/doc/waitscope/bundled/tbb/*").out, HasSubstr("Apache"));
        EXPECT_EQ(sh("ldd any*/bin/* any*/lib/*/*.so | grep 'stdc++' | grep -v bundled").out, "");
        EXPECT_EQ(sh("grep -rlE '/conda/[a-z]*/lib/lib|/lib(64)?/libcupti' any*/bin any*/lib").out,
                  "");
    } else if (sh("dpkg-query --status libtbb12").status == 0) {
        EXPECT_THAT(sh("cat any*/share/doc/waitscope/bundled/libtbb12").out, HasSubstr("Apache"));
    }
    EXPECT_EQ(sh("grep -rlF \"$BUILD\" any*").out, "");
}

TEST_F(Installation, AnnotatedProgramsFindTheHeadersOfAMovedTree) {
    install();
    write_file(folder / "CMakeLists.txt", R"(
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        find_package(waitscope 0.1 REQUIRED)
        add_executable(user user.c)
        target_link_libraries(user PRIVATE waitscope::compat))");
    write_file(folder / "user.c", R"(
        #include <waitscope/waitscope.h>
        int main(void) { waitscope_begin("phase"); waitscope_end("phase"); })");
    for (const char* build :
         {CMAKE " -B b -DCMAKE_PREFIX_PATH=$PWD/moved && " CMAKE " --build b && mv b/user .",
          "cc user.c -o user $(PKG_CONFIG_PATH=moved/share/pkgconfig pkg-config --cflags --libs "
          "waitscope)"}) {
        const Outcome built = sh(std::string("rm -f user; ") + build);
        ASSERT_EQ(built.status, 0) << built.err;
        EXPECT_GT(record("moved/bin/waitscope record --force -o out -- ./user")
                      .value("visits", 0, "phase"),
                  0);
    }
}

TEST_F(Installation, LmodLoadsTheModuleOfAMovedTree) {
    if (sh("test -x \"$LMOD_CMD\"").status != 0) {
        GTEST_SKIP() << "LMOD_CMD does not name Lmod";
    }
    expect_module_to_work("$LMOD_CMD");
}

TEST_F(Installation, EnvironmentModulesLoadsTheModuleOfAMovedTree) {
    if (!has("modulecmd")) {
        GTEST_SKIP() << "Environment Modules (modulecmd) is not installed";
    }
    expect_module_to_work("modulecmd");
}

// A program has its own C++ library, which may be older than any that waitscope was built with.
TEST_F(Installation, TheFilterModuleNeedsNoCxxLibrary) {
    const std::string libraries = sh("ldd $BUILD/lib/waitscope/libwaitscope-filter.so").out;
    EXPECT_THAT(libraries, HasSubstr("libdw"));
    EXPECT_THAT(libraries, Not(HasSubstr("libstdc++")));
}

TEST_F(Installation, TheManPageHasEveryCommandAndOption) {
    install();
    const std::string page = read_file(folder / "moved/share/man/man1/waitscope.1");
    EXPECT_THAT(page, HasSubstr(".SS doctor\n"));
    EXPECT_THAT(page, HasSubstr(".B \\&\\-\\-html FILE\n\\&Write the report, as one page\n"));
    EXPECT_THAT(page, HasSubstr(".B \\&\\-\\-memory\\-limit SIZE\n\\&Keep the rest"));
}

TEST_F(Installation, BashCompletesCommandsOptionsAndChoices) {
    if (!has("bash")) {
        GTEST_SKIP() << "bash was not found";
    }
    EXPECT_EQ(completions("waitscope me"), "merge mean\n");
    EXPECT_EQ(completions("waitscope run --o"), "--output\n");
    EXPECT_EQ(completions("waitscope export t --to p"), "perfetto parquet\n");
    EXPECT_EQ(completions("waitscope analyze t --mpi = m"), "mpich\n");
    EXPECT_EQ(completions("waitscope run -- ./app --o"), "\n");
}

TEST_F(Installation, DoctorSaysWhatIsMissingAndWhatToDo) {
    install();
    const Outcome whole = sh("moved/bin/waitscope doctor");
    EXPECT_EQ(whole.status, 0);
    EXPECT_THAT(whole.out, HasSubstr("  yes  Open MPI v"));
    EXPECT_THAT(whole.out, Not(HasSubstr("is missing")));
    EXPECT_THAT(whole.out, Not(HasSubstr("does not load")));
    const Outcome broken = sh(R"(cd moved/lib/waitscope; rm *-http.so
        truncate -s 0 *-record.so *-openmpi.so; ../../bin/waitscope doctor | tr -s ' \n' ' ')");
    for (const char* fault :
         {"record.so: file too short", "openmpi.so: file too short", "http.so: cannot open"}) {
        EXPECT_THAT(broken.out, HasSubstr(fault));
    }
    const Outcome lacking =
        sh(R"(rm moved/lib/waitscope/*; touch libmpi.so.20; ln -s libmpi.so.20 libmpi.so
        LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH moved/bin/waitscope doctor | tr -s ' \n' ' ')");
    EXPECT_THAT(lacking.out, HasSubstr("Recorder NO cannot record"));
    EXPECT_THAT(lacking.out, HasSubstr("libwaitscope-openmpi.so is missing"));
    EXPECT_THAT(lacking.out, HasSubstr("libmpi.so.20 may not be Open MPI"));
}

}  // namespace
}  // namespace waitscope::test
