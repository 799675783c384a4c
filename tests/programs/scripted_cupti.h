#pragma once

#include <cupti_activity.h>

#include <cstddef>

// Drives a stand-in for libcupti, which hands the recorder records of the real header's types.
namespace scripted_cupti {

uint64_t now();
void call(CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site, const char* name,
          uint32_t correlation, CUpti_CallbackId id = 0);
// It is delivered at the next flush, if its kind is enabled. As in the real one, a record that is
// not finished holds back its whole buffer, until a flush is forced.
void add(const void* record, size_t size, bool is_finished = true);
void drop(size_t records);
// What has not been delivered goes with its context.
void destroy_context();
void refuse_subscribers();

}  // namespace scripted_cupti
