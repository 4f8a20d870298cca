// A program in a language of whole arrays, with one statement on each line:
//
//   size 1000        every array has so many elements; `n` is that number
//   x = i / n        an array, since it mentions an array or the index `i`
//   s = sum x * x    a number; also `min` and `max`
//   print s / n

#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <vector>

struct Expression {
  enum Kind { Number, Index, Variable, Add, Subtract, Multiply, Divide };
  Kind kind = Number;
  bool isArray = false;
  double number = 0;
  /// For a variable, the statement that defines it.
  size_t definition = 0;
  std::vector<Expression> operands{};
};

struct Statement {
  enum Kind { Assign, Sum, Min, Max, Print };
  Kind kind;
  unsigned line;
  Expression value;
};

struct Program {
  std::string file;
  int64_t size = 0;
  std::vector<Statement> statements{};
};

/// Prints the first error, if there is one.
std::optional<Program> parse(std::istream &text, const std::string &file);
