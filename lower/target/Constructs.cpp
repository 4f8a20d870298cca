// Lowers the constructs that offload. Maps and their bounds only describe, and emit nothing.

#include "lower/FunctionLowering.h"

namespace davit {

#define DAVIT_REFUSE(Name)                                                                         \
  void lowerOp(FunctionLowering &fn, Name##Op op) {                                                \
    fn.error(op, "'" + op.mnemonic() + "' is not supported");                                      \
  }
DAVIT_REFUSE(MapBounds)
DAVIT_REFUSE(MapInfo)
DAVIT_REFUSE(DeclareMapperInfo)
DAVIT_REFUSE(Target)
DAVIT_REFUSE(TargetData)
DAVIT_REFUSE(TargetEnterData)
DAVIT_REFUSE(TargetExitData)
DAVIT_REFUSE(TargetUpdate)

} // namespace davit
