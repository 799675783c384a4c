// Stacks are taken without the loader's help, whichever way the C library has of finding an object.

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

class Loader : public Shell {
protected:
    // "bare" lacks the C library's start-up code, and so does not tell the recorder that it is
    // there.
    void SetUp() override {
        const Outcome built = sh(R"(plugin="cc -O1 -g -shared -fPIC $PROGRAMS/loader_user.c"
            $plugin -DPLUGIN=usual -o usual.so && $plugin -DPLUGIN=bare -nostartfiles -o bare.so)");
        ASSERT_EQ(built.status, 0) << built.err;
    }

    void run(const std::string& scenario) const {
        record("waitscope record --force -o out --timeout 60 --sample-rate 1000 -- loader_user " +
               scenario);
    }

    bool has_sampled(const std::string& function) const {
        return sh("otf2-print -G out/traces.otf2 | grep -q '^REGION.*\"" + function + "\"'")
                   .status == 0;
    }
};

TEST_F(Loader, AThreadIsSampledWhileAnotherHoldsTheLoadersLock) {
    run("lock_is_held");
    EXPECT_TRUE(has_sampled("work_while_locked"));
}

TEST_F(Loader, LibrariesMayComeAndGoWhileStacksAreTaken) {
    run("come_and_go");
    EXPECT_TRUE(has_sampled("call_plugin"));
}

TEST_F(Loader, TheFunctionsOfALibraryThatIsLoadedLateAreNamed) {
    for (const std::string library : {"usual", "bare"}) {
        run(library);
        EXPECT_TRUE(has_sampled(library)) << library;
    }
}

}  // namespace
}  // namespace waitscope::test
