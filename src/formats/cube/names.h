#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "trace/enums.h"

// Cube's words for OTF2's numbers, as Score-P writes them.
namespace waitscope::formats::cube {

template <class Value>
using Word = std::pair<Value, std::string_view>;

// The first of each list stands for all that it lacks.
inline constexpr Word<trace::Paradigm> paradigm_words[] = {
    {trace::Paradigm::Unknown, "unknown"},
    {trace::Paradigm::User, "user"},
    {trace::Paradigm::Compiler, "compiler"},
    {trace::Paradigm::OpenMp, "openmp"},
    {trace::Paradigm::Mpi, "mpi"},
    {trace::Paradigm::Cuda, "cuda"},
    {trace::Paradigm::MeasurementSystem, "measurement"},
    {trace::Paradigm::Pthread, "pthread"},
    {trace::Paradigm::OpenAcc, "openacc"},
    {trace::Paradigm::OpenCl, "opencl"},
    {trace::Paradigm::Sampling, "sampling"},
    {trace::Paradigm::None, "none"},
    {trace::Paradigm::Hip, "hip"}};

inline constexpr Word<trace::RegionRole> role_words[] = {
    {trace::RegionRole::Function, "function"},
    {trace::RegionRole::Wrapper, "wrapper"},
    {trace::RegionRole::Loop, "loop"},
    {trace::RegionRole::Code, "code"},
    {trace::RegionRole::Parallel, "parallel"},
    {trace::RegionRole::Critical, "critical"},
    {trace::RegionRole::Atomic, "atomic"},
    {trace::RegionRole::Barrier, "barrier"},
    {trace::RegionRole::ImplicitBarrier, "implicit barrier"},
    {trace::RegionRole::Flush, "flush"},
    {trace::RegionRole::Ordered, "ordered"},
    {trace::RegionRole::Task, "task"},
    {trace::RegionRole::TaskWait, "taskwait"},
    {trace::RegionRole::OneToAll, "one2all"},
    {trace::RegionRole::AllToOne, "all2one"},
    {trace::RegionRole::AllToAll, "all2all"},
    {trace::RegionRole::OtherCollective, "other collective"},
    {trace::RegionRole::FileIo, "file_io"},
    {trace::RegionRole::PointToPoint, "point2point"},
    {trace::RegionRole::Rma, "rma"},
    {trace::RegionRole::DataTransfer, "data transfer"},
    {trace::RegionRole::Artificial, "artificial"},
    {trace::RegionRole::ThreadCreate, "thread create"},
    {trace::RegionRole::ThreadWait, "thread wait"},
    {trace::RegionRole::Allocate, "allocate"},
    {trace::RegionRole::Deallocate, "deallocate"},
    {trace::RegionRole::FileIoMetadata, "file_io metadata"}};

template <class Value, size_t Count>
std::string_view word_for(Value value, const Word<Value> (&words)[Count]) {
    const auto* found =
        std::find_if(words, words + Count, [&](const auto& word) { return word.first == value; });
    return (found == words + Count ? words : found)->second;
}

template <class Value, size_t Count>
Value meaning_of(std::string_view text, const Word<Value> (&words)[Count]) {
    const auto* found =
        std::find_if(words, words + Count, [&](const auto& word) { return word.second == text; });
    return (found == words + Count ? words : found)->first;
}

// The attributes that our own files have.
namespace key {
inline constexpr const char* format = "waitscope::format";
inline constexpr const char* format_version = "1";
inline constexpr const char* added_root = "waitscope::added_root";  // Over several real ones.
inline constexpr const char* summary = "waitscope::summary";
inline constexpr const char* difference = "waitscope::difference";
inline constexpr const char* patterns = "waitscope::patterns";
inline constexpr const char* problem = "waitscope::problem.";  // And its kind: a count, an example.
inline constexpr const char* seconds = "waitscope::seconds";
inline constexpr const char* paused_seconds = "waitscope::paused_seconds";
inline constexpr const char* efficiency = "waitscope::efficiency.";  // And the name in JSON.
inline constexpr const char* creator = "Creating location group";    // As Score-P has it.
}  // namespace key

}  // namespace waitscope::formats::cube
