// Which of MPI's predefined datatypes an element type is, and which reductions MPI defines for it.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit::mpi {

struct Datatype {
  enum Group : uint8_t { Integer, Float, Complex, Logical, Byte, Pair, Invalid };
  /// Without its `MPI_`.
  std::string name;
  Group group;
};

/// Follows the op's field `type` and its clauses `unsigned` and `bytes`. If they name no datatype,
/// the group is `Invalid`.
Datatype datatypeOf(FunctionLowering &fn, Op op);

bool allows(const Datatype &datatype, MpiReduction reduction);

} // namespace davit::mpi
