#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// Some locations, as the subject or the object of a sentence.
struct Party {
    std::string name;  // "ranks 1-3", "thread 2 of rank 0", "rank 0's NVIDIA GPU 0"
    bool is_one = false;
    bool is_device = false;

    // "rank 0 spends", "ranks 1-3 spend"
    std::string does(std::string_view verb) const {
        return name + " " + std::string(verb) + (is_one ? "s" : "");
    }
    std::string either(const char* of_one, const char* of_many) const {
        return is_one ? of_one : of_many;
    }
};

// The two sides of a finding. Nobody is on both, unless they are the same and wait for each other.
struct Parties {
    Parties(const analysis::Result& result, const analysis::Finding& finding);

    Party waiters;
    Party causers;
    Party all;  // Both together.
    bool are_same = false;
};

// "solve <- step", "functions under solve", "libfftw3.so.3 (no symbols)"
std::string work_phrase(const profile::Profile& profile, const analysis::Contribution& work,
                        size_t columns);

// The same for the largest contribution, or else for the cause.
std::string cause_phrase(const profile::Profile& profile, const analysis::Finding& finding);

}  // namespace waitscope::report
