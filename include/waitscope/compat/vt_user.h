/* VampirTrace's macros, for waitscope. As there, they do nothing without -DVTRACE. */
#ifndef WAITSCOPE_VT_USER_H
#define WAITSCOPE_VT_USER_H

/* clang-format off */
#ifdef VTRACE
#include "../waitscope.h"

#define VT_USER_START(name) waitscope_begin(name)
#define VT_USER_END(name) waitscope_end(name)
#define VT_USER_DEF(name, group, file, line) (unsigned)waitscope_call_(WAITSCOPE_DEFINE_, name, 0, "", 0)
#define VT_USER_START2(id) (void)waitscope_call_(WAITSCOPE_BEGIN_, NULL, id, "", 0)
#define VT_USER_END2(id) (void)waitscope_call_(WAITSCOPE_END_, NULL, id, "", 0)
#define VT_TRACER(region) WAITSCOPE_SCOPE(region)
#define VT_ON() waitscope_resume()
#define VT_OFF() waitscope_pause()
#define VT_IS_ON() waitscope_is_recording()
#define VT_COUNT_GROUP_DEF(name) 0
#define VT_COUNT_DEF(name, unit, type, group) (unsigned)waitscope_call_(WAITSCOPE_DEFINE_, name, 0, unit, 0)
#define VT_COUNT_SIGNED_VAL(id, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, id, "", (double)(value))
#define VT_COUNT_UNSIGNED_VAL(id, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, id, "", (double)(value))
#define VT_COUNT_FLOAT_VAL(id, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, id, "", (double)(value))
#define VT_COUNT_DOUBLE_VAL(id, value) (void)waitscope_call_(WAITSCOPE_COUNT_, NULL, id, "", (double)(value))
#define VT_MARKER_DEF(name, type) (unsigned)waitscope_call_(WAITSCOPE_DEFINE_, name, 0, "", 0)
#define VT_MARKER(id, text) (void)waitscope_call_(WAITSCOPE_MARK_, NULL, id, text, 0)
#define VT_COMMENT(text) waitscope_marker(text)
#define VT_COMMENT_DEF(text) waitscope_marker(text)

#else

#define VT_USER_START(name)
#define VT_USER_END(name)
#define VT_USER_DEF(name, group, file, line) 0
#define VT_USER_START2(id)
#define VT_USER_END2(id)
#define VT_TRACER(region)
#define VT_ON()
#define VT_OFF()
#define VT_IS_ON() 0
#define VT_COUNT_GROUP_DEF(name) 0
#define VT_COUNT_DEF(name, unit, type, group) 0
#define VT_COUNT_SIGNED_VAL(id, value)
#define VT_COUNT_UNSIGNED_VAL(id, value)
#define VT_COUNT_FLOAT_VAL(id, value)
#define VT_COUNT_DOUBLE_VAL(id, value)
#define VT_MARKER_DEF(name, type) 0
#define VT_MARKER(id, text)
#define VT_COMMENT(text)
#define VT_COMMENT_DEF(text)

#endif

#define VT_COUNT_DEFGROUP 0
#define VT_COUNT_TYPE_SIGNED 1
#define VT_COUNT_TYPE_UNSIGNED 2
#define VT_COUNT_TYPE_FLOAT 3
#define VT_COUNT_TYPE_DOUBLE 4
#define VT_MARKER_TYPE_ERROR 1
#define VT_MARKER_TYPE_WARNING 2
#define VT_MARKER_TYPE_HINT 3

/* waitscope has no use for these. */
#define VT_BUFFER_FLUSH()
#define VT_TIMESYNC()
#define VT_UPDATE_COUNTER()
#define VT_SET_REWIND_MARK()
#define VT_REWIND()
#define VT_MSG_DEFCOMM 0
#define VT_MSG_COMM_DEF(name) 0
#define VT_MSG_SEND(comm, tag, bytes)
#define VT_MSG_RECV(comm, tag, bytes)
/* clang-format on */

#endif
