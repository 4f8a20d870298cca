// Reads the pieces of `.dvt` text that the C API takes in place of many constructors.

#pragma once

#include "ir/text/TermParser.h"
#include "lower/api/c/Session.h"

namespace davit::c {

/// Has `read` take all of `text`. Otherwise the session fails, with the parser's message.
bool readTerm(Session &session, const char *text,
              llvm::function_ref<void(text::TermParser &)> read);

} // namespace davit::c
