#pragma once

#include <vector>

#include "trace/definitions.h"

// Lists of cells are ordered by location, then by call path, and have no zeros.
namespace waitscope::profile {

enum class CallPathId : uint32_t {};

// Exclusive of callees, in the metric's unit.
struct Cell {
    CallPathId path;
    trace::LocationId location;
    double value;
};

// How several values make one.
enum class Fold : uint8_t { Sum, Least, Greatest };

double fold_values(Fold fold, double a, double b);

std::vector<Cell> sum(const std::vector<Cell>& left, const std::vector<Cell>& right);
// What rounding alone leaves of a difference counts as 0.
std::vector<Cell> difference(const std::vector<Cell>& left, std::vector<Cell> right);
// Makes a proper list of cells in any order, which may repeat.
std::vector<Cell> combined(std::vector<Cell> cells, Fold fold);

}  // namespace waitscope::profile
