/* Score-P's macros, for waitscope. As there, they do nothing without -DSCOREP_USER_ENABLE. */
#ifndef WAITSCOPE_SCOREP_USER_H
#define WAITSCOPE_SCOREP_USER_H

/* clang-format off */
#ifdef SCOREP_USER_ENABLE
#include "../../waitscope.h"

#define SCOREP_USER_REGION_DEFINE(handle) static SCOREP_User_RegionHandle handle = 0;
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle) SCOREP_User_RegionHandle handle = 0;
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle) extern SCOREP_User_RegionHandle handle;
#define SCOREP_USER_REGION_INIT(handle, name, type) { if (!(handle)) { (handle) = (unsigned)waitscope_call_(WAITSCOPE_DEFINE_, name, 0, "", 0); } }
#define SCOREP_USER_REGION_ENTER(handle) (void)waitscope_call_(WAITSCOPE_BEGIN_, NULL, handle, "", 0);
#define SCOREP_USER_REGION_BEGIN(handle, name, type) { SCOREP_USER_REGION_INIT(handle, name, type) SCOREP_USER_REGION_ENTER(handle) }
#define SCOREP_USER_REGION_END(handle) (void)waitscope_call_(WAITSCOPE_END_, NULL, handle, "", 0);
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) waitscope_begin(name);
#define SCOREP_USER_REGION_BY_NAME_END(name) waitscope_end(name);
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN() waitscope_begin(__func__);
#define SCOREP_USER_FUNC_END() waitscope_end(__func__);
#define SCOREP_USER_REGION(name, type) WAITSCOPE_SCOPE(name);
#define SCOREP_USER_METRIC_LOCAL(handle) static unsigned handle = 0;
#define SCOREP_USER_METRIC_GLOBAL(handle) unsigned handle = 0;
#define SCOREP_USER_METRIC_EXTERNAL(handle) extern unsigned handle;
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context) { if (!(handle)) { (handle) = (unsigned)waitscope_call_(WAITSCOPE_DEFINE_, name, 0, unit, 0); } }
#define SCOREP_USER_METRIC_INT64(handle, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, handle, "", (double)(value));
#define SCOREP_USER_METRIC_UINT64(handle, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, handle, "", (double)(value));
#define SCOREP_USER_METRIC_DOUBLE(handle, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, handle, "", (double)(value));
#define SCOREP_RECORDING_ON() waitscope_resume();
#define SCOREP_RECORDING_OFF() waitscope_pause();
#define SCOREP_RECORDING_IS_ON() waitscope_is_recording()

#else

#define SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle)
#define SCOREP_USER_REGION_INIT(handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle)
#define SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_REGION_END(handle)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type)
#define SCOREP_USER_REGION_BY_NAME_END(name)
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN()
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REGION(name, type)
#define SCOREP_USER_METRIC_LOCAL(handle)
#define SCOREP_USER_METRIC_GLOBAL(handle)
#define SCOREP_USER_METRIC_EXTERNAL(handle)
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context)
#define SCOREP_USER_METRIC_INT64(handle, value)
#define SCOREP_USER_METRIC_UINT64(handle, value)
#define SCOREP_USER_METRIC_DOUBLE(handle, value)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON() 0

#endif

typedef unsigned SCOREP_User_RegionHandle;

#define SCOREP_USER_INVALID_REGION 0
#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8

/* waitscope has no use for these. */
#define SCOREP_USER_PARAMETER_INT64(name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value)
#define SCOREP_USER_REWIND_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name)
#define SCOREP_USER_REWIND_CHECK(handle, flag)
/* clang-format on */

#endif
