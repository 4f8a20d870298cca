// Parses the snippets of `.dvt` text by which the C API takes types, constants and the like.

#pragma once

#include "ir/text/TermParser.h"
#include "lower/api/c/Session.h"

namespace davit::c {

/// Calls `read` with a parser for `text`. Fails the session on a syntax error or leftover text.
bool readTerm(Session &session, const char *text,
              llvm::function_ref<void(text::TermParser &)> read);

} // namespace davit::c
