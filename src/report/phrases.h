#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

// How figures and names are put into words.
namespace waitscope::report {

// "3.0 s", "12 ms", "850 us", "2.5 h"
std::string duration_phrase(double seconds);

// "26%", "1.4%", "<0.1%"
std::string percent_phrase(double fraction);

// "1.04", "1.9", "12"
std::string ratio_phrase(double ratio);

// "8 bytes", "1.5 KiB", "12 MiB"
std::string bytes_phrase(double bytes);

// Drops a C++ function's arguments and template arguments, and the middle of what is still long.
// A lambda among the template arguments leaves the name of its function there.
std::string short_name(std::string_view name);

// What is left of a line beside its label.
inline constexpr size_t item_columns = 64;

// "MPI_Send <- reverse_comm <- run", as far up as fits `columns`. Functions without symbols are
// folded into their file.
std::string path_phrase(const profile::Profile& profile, profile::CallPathId path, size_t columns);

}  // namespace waitscope::report
