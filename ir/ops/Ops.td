// Every op that Davit knows.

include "Base.td"
include "Symbols.td"
include "Scalar.td"
include "OpenMPClauses.td"
include "OpenMP.td"
include "Target.td"
include "Mpi.td"
