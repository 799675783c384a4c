#pragma once

#include <cupti_activity.h>

#include <cstddef>

// Drives a stand-in for libcupti, which hands the recorder records of the real header's types.
namespace scripted_cupti {

uint64_t now();
void call(CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site, const char* name, uint32_t id);
// It is delivered at the next flush, if its kind is enabled.
void add(const void* record, size_t size);
void drop(size_t records);
void refuse_subscribers();

}  // namespace scripted_cupti
