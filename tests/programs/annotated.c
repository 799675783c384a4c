/* Compiles as C and as C++, with the other tools' switches and without. */
#include <epik_user.h>
#include <scorep/SCOREP_User.h>
#include <vt_user.h>
#include <waitscope/waitscope.h>

#include "work.h"

FUNCTION static void callee(void) {
    compute_ms(100);
}

static void as_for_vampir_trace(void) {
    const unsigned region = VT_USER_DEF("vt by id", "group", __FILE__, __LINE__);
    const unsigned counter = VT_COUNT_DEF("vt count", "m", VT_COUNT_TYPE_SIGNED, VT_COUNT_DEFGROUP);
    const unsigned marker = VT_MARKER_DEF("vt marker", VT_MARKER_TYPE_HINT);
    VT_USER_START("vt");
    VT_USER_START2(region);
    VT_COUNT_SIGNED_VAL(counter, -3);
    VT_MARKER(marker, "from vt");
    VT_USER_END2(region);
    VT_USER_END("vt");
    (void)(region + counter + marker);
}

static void as_for_score_p(void) {
    SCOREP_USER_REGION_DEFINE(handle)
    SCOREP_USER_FUNC_BEGIN()
    SCOREP_USER_REGION_BEGIN(handle, "scorep", SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_REGION_END(handle)
    SCOREP_USER_FUNC_END()
}

static void as_for_epik(void) {
    EPIK_USER_REG(region, "epik");
    EPIK_USER_START(region);
    EPIK_USER_END(region);
}

int main(void) {
    waitscope_begin("outer region");
    waitscope_counter("residual", 2.5);
    waitscope_marker("half way");
    callee();
    waitscope_pause();
    CHECK(!waitscope_is_recording());
    waitscope_begin("unseen");
    waitscope_end("unseen");
    waitscope_resume();
    waitscope_end("outer region");
#ifdef __cplusplus
    try {
        WAITSCOPE_SCOPE("scope");
        VT_TRACER("tracer");
        throw 1;
    } catch (int) {
    }
#endif
    as_for_vampir_trace();
    as_for_score_p();
    as_for_epik();
    printf("%d\n", waitscope_is_recording());
    return 0;
}
