// The host's debug records and lifetime markers, in the functions where its code ends up.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/marks/Origins.h"

namespace davit::marks {

/// Emits the note, as far as the values that it names exist in this function.
void emitNote(FunctionLowering &fn, const Note &note);

/// If the value is the address of one of the host's variables, or of a copy of one, shows that to
/// the debugger in this function. An outlined function has no other record of it.
void declareVariable(FunctionLowering &fn, const Origins &origins, Value address);

/// Completes those records, once all regions have been outlined.
void finishVariables(ModuleLowering &module);

} // namespace davit::marks
