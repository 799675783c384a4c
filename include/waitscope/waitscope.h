/* Annotations for C and C++. There is nothing to link, but for -ldl before glibc 2.34. Without
 * `waitscope record`, each call is a test and a branch. */
#ifndef WAITSCOPE_WAITSCOPE_H
#define WAITSCOPE_WAITSCOPE_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* Names that end in an underscore are not for users. */
#define WAITSCOPE_INLINE_ __inline__ __attribute__((always_inline, no_instrument_function))

enum {
    WAITSCOPE_BEGIN_ = 1,
    WAITSCOPE_END_ = 2,
    WAITSCOPE_COUNT_ = 3,
    WAITSCOPE_MARK_ = 4,
    WAITSCOPE_PAUSE_ = 5,
    WAITSCOPE_RESUME_ = 6,
    WAITSCOPE_ASK_ = 7,
    WAITSCOPE_DEFINE_ = 8
};

/* The subject is a name, or else a number that WAITSCOPE_DEFINE_ has returned. */
static WAITSCOPE_INLINE_ int waitscope_call_(int action, const char* name, unsigned number,
                                             const char* detail, double value) {
    static int is_known;
    static void* address;
    int (*entry)(int, const char*, size_t, const char*, double);
    void* found;
    if (!__atomic_load_n(&is_known, __ATOMIC_ACQUIRE)) {
        __atomic_store_n(&address, dlsym(dlopen("", RTLD_LAZY), "waitscope_annotate_v1"),
                         __ATOMIC_RELAXED);
        dlerror();
        __atomic_store_n(&is_known, 1, __ATOMIC_RELEASE);
    }
    found = __atomic_load_n(&address, __ATOMIC_RELAXED);
    if (!found) {
        return 0;
    }
    memcpy(&entry, &found, sizeof(entry));
    action = entry(action, name, name ? strlen(name) : number, detail, value);
    __asm__ __volatile__(""); /* A tail call would hide the caller from the stack. */
    return action;
}

/* Regions must nest, on each thread. */
static WAITSCOPE_INLINE_ void waitscope_begin(const char* region) {
    waitscope_call_(WAITSCOPE_BEGIN_, region, 0, "", 0);
}

static WAITSCOPE_INLINE_ void waitscope_end(const char* region) {
    waitscope_call_(WAITSCOPE_END_, region, 0, "", 0);
}

/* The counter has this value until the thread gives it another. */
static WAITSCOPE_INLINE_ void waitscope_counter(const char* name, double value) {
    waitscope_call_(WAITSCOPE_COUNT_, name, 0, "", value);
}

/* A note on the timeline. It costs a write to a file, so keep it for rare events. */
static WAITSCOPE_INLINE_ void waitscope_marker(const char* text) {
    waitscope_call_(WAITSCOPE_MARK_, "marker", 0, text, 0);
}

/* These two act on the whole process. Call them on all ranks, where no message is under way. */
static WAITSCOPE_INLINE_ void waitscope_pause(void) {
    waitscope_call_(WAITSCOPE_PAUSE_, "", 0, "", 0);
}

static WAITSCOPE_INLINE_ void waitscope_resume(void) {
    waitscope_call_(WAITSCOPE_RESUME_, "", 0, "", 0);
}

static WAITSCOPE_INLINE_ int waitscope_is_recording(void) {
    return waitscope_call_(WAITSCOPE_ASK_, "", 0, "", 0);
}

#define WAITSCOPE_PASTE_(a, b) a##b
#define WAITSCOPE_JOIN_(a, b) WAITSCOPE_PASTE_(a, b)

#ifdef __cplusplus
extern "C++" {
namespace waitscope {

// A region that lasts as long as this object.
class Scope {
public:
    WAITSCOPE_INLINE_ explicit Scope(const char* region)
        : number_(static_cast<unsigned>(waitscope_call_(WAITSCOPE_DEFINE_, region, 0, "", 0))) {
        waitscope_call_(WAITSCOPE_BEGIN_, NULL, number_, "", 0);  // NOLINT(modernize-use-nullptr)
    }
    WAITSCOPE_INLINE_ explicit Scope(unsigned defined) : number_(defined) {
        waitscope_call_(WAITSCOPE_BEGIN_, NULL, number_, "", 0);  // NOLINT(modernize-use-nullptr)
    }
    WAITSCOPE_INLINE_ ~Scope() {
        waitscope_call_(WAITSCOPE_END_, NULL, number_, "", 0);  // NOLINT(modernize-use-nullptr)
    }

private:
    Scope(const Scope&);
    Scope& operator=(const Scope&);

    unsigned number_;
};

}  // namespace waitscope
}

#define WAITSCOPE_SCOPE(region) \
    const ::waitscope::Scope WAITSCOPE_JOIN_(waitscope_scope_, __LINE__)(region)
#endif

#endif
