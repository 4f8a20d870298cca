// Prints single ops, for text that stands apart from their module, such as that of a mark. Types
// are written in full, since such text knows no aliases.

#pragma once

#include <davit/IR.h>

namespace davit::text {

/// A value's name, with its sigil. For a constant it may be empty, which asks for the literal.
using NameOf = llvm::function_ref<std::string(Value)>;

/// The op's mnemonic, fields and clauses, without its result and its regions. It must be neither
/// a function nor a branch.
std::string printHeader(Op op, NameOf nameOf);

/// A top-level op with its regions.
std::string printAlone(Op topLevel);

} // namespace davit::text
