/* Scalasca 1's macros, for waitscope. As there, they do nothing without -DEPIK. */
#ifndef WAITSCOPE_EPIK_USER_H
#define WAITSCOPE_EPIK_USER_H

/* clang-format off */
#ifdef EPIK
#include "../waitscope.h"

#define EPIK_USER_REG(variable, name) static const char* const variable = name;
#define EPIK_USER_START(variable) waitscope_begin(variable);
#define EPIK_USER_END(variable) waitscope_end(variable);
#define EPIK_FUNC_START() waitscope_begin(__func__);
#define EPIK_FUNC_END() waitscope_end(__func__);
#define EPIK_TRACER(name) WAITSCOPE_SCOPE(name);
#define EPIK_PAUSE_START() waitscope_pause();
#define EPIK_PAUSE_END() waitscope_resume();
#define EPIK_FLUSH_TRACE()

#else

#define EPIK_USER_REG(variable, name)
#define EPIK_USER_START(variable)
#define EPIK_USER_END(variable)
#define EPIK_FUNC_START()
#define EPIK_FUNC_END()
#define EPIK_TRACER(name)
#define EPIK_PAUSE_START()
#define EPIK_PAUSE_END()
#define EPIK_FLUSH_TRACE()

#endif
/* clang-format on */

#endif
