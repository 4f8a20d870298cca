// A module with a builder inside `func @f(i32, ptr)`, whose entry block is still open.

#pragma once

#include "tests/unit/text/Text.h"

#include <davit/Builder.h>
#include <davit/Verify.h>

struct Fixture {
  Fixture() {
    davit::FuncOperands operands;
    operands.name = m.symbol("f");
    operands.type = m.functionType({}, {i32, m.pointerType()});
    function = b.createFunc(operands);
    entry = b.appendBlock(function.body(), {i32, m.pointerType()});
    number = entry.arguments()[0];
    pointer = entry.arguments()[1];
    b.setInsertionPointToEnd(entry);
  }

  /// Ends the function and returns what the verifier says.
  std::string finish() {
    b.setInsertionPointToEnd(entry);
    b.createReturn();
    return davit::verify(m).str();
  }

  /// Checks that the verifier reports the fault, and that the IR can still be printed.
  void checkReported(const std::string &message) {
    const std::string found = finish();
    CHECK_MESSAGE(found.find("error: " + message) != std::string::npos, found);
    CHECK(printed(m).find("func @f") != std::string::npos);
  }

  davit::Module m;
  davit::Builder b{m};
  davit::Type i32 = m.integerType(32);
  davit::FuncOp function;
  davit::Block entry;
  davit::Value number, pointer;
};
