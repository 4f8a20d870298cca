// Recursive descent, one line at a time.

#include "Program.h"

#include <charconv>
#include <iostream>
#include <map>
#include <string_view>

namespace {

class Parser {
public:
  explicit Parser(Program &into) : program(into) {}

  /// Returns the line's first error, or nothing.
  std::string parseLine(std::string_view text, unsigned line) {
    rest = text.substr(0, text.find('#'));
    const std::string first = word();
    if (first == "size")
      parseSize();
    else if (first == "print")
      parsePrint(line);
    else if (!first.empty())
      parseAssignment(first, line);
    if (skipBlanks(); !rest.empty())
      fail("unexpected '" + std::string(rest) + "'");
    return error;
  }

private:
  void parseSize() {
    if (!program.statements.empty())
      fail("'size' must come first");
    if (!number(program.size) || program.size < 1 || program.size > INT32_MAX)
      fail("expected a size from 1 to " + std::to_string(INT32_MAX));
  }

  void parsePrint(unsigned line) {
    program.statements.push_back({Statement::Print, line, terms()});
    if (program.statements.back().value.isArray)
      fail("only a number can be printed");
  }

  void parseAssignment(const std::string &name, unsigned line) {
    if (name == "i" || name == "n")
      fail("'" + name + "' cannot be assigned");
    if (!accept('='))
      fail("expected '='");
    const std::string_view start = rest;
    const std::string reducer = word();
    const Statement::Kind kind = reducer == "sum"   ? Statement::Sum
                                 : reducer == "min" ? Statement::Min
                                 : reducer == "max" ? Statement::Max
                                                    : Statement::Assign;
    if (kind == Statement::Assign)
      rest = start;
    const Expression value = terms();
    variables[name] = {.kind = Expression::Variable,
                       .isArray = kind == Statement::Assign && value.isArray,
                       .definition = program.statements.size()};
    program.statements.push_back({kind, line, value});
  }

  Expression terms() {
    Expression left = factors();
    for (bool isSum; (isSum = accept('+')) || accept('-');)
      left = binary(isSum ? Expression::Add : Expression::Subtract, left, factors());
    return left;
  }

  Expression factors() {
    Expression left = primary();
    for (bool isProduct; (isProduct = accept('*')) || accept('/');)
      left = binary(isProduct ? Expression::Multiply : Expression::Divide, left, primary());
    return left;
  }

  Expression primary() {
    Expression result;
    if (accept('(')) {
      result = terms();
      if (!accept(')'))
        fail("expected ')'");
    } else if (const std::string name = word(); name == "i") {
      result = {.kind = Expression::Index, .isArray = true};
    } else if (name == "n") {
      result.number = double(program.size);
    } else if (variables.contains(name)) {
      result = variables[name];
    } else if (!name.empty() || !number(result.number)) {
      fail(name.empty() ? "expected a value" : "'" + name + "' is not defined");
    }
    return result;
  }

  static Expression binary(Expression::Kind kind, const Expression &lhs, const Expression &rhs) {
    return {.kind = kind, .isArray = lhs.isArray || rhs.isArray, .operands = {lhs, rhs}};
  }

  std::string_view takeAll(std::string_view characters) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(taken.size());
    return taken;
  }

  void skipBlanks() { takeAll(" \t\r"); }

  std::string word() {
    skipBlanks();
    return std::string(takeAll("abcdefghijklmnopqrstuvwxyz_"));
  }

  bool accept(char symbol) {
    skipBlanks();
    const bool found = rest.starts_with(symbol);
    rest.remove_prefix(found ? 1 : 0);
    return found;
  }

  template <typename T> bool number(T &value) {
    skipBlanks();
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    rest.remove_prefix(end - rest.data());
    return fault == std::errc();
  }

  void fail(const std::string &message) {
    if (error.empty())
      error = message;
  }

  Program &program;
  std::map<std::string, Expression> variables;
  std::string_view rest;
  std::string error;
};

} // namespace

std::optional<Program> parse(std::istream &text, const std::string &file) {
  Program program{file};
  Parser parser(program);
  std::string source;
  for (unsigned line = 1; std::getline(text, source); ++line) {
    if (const std::string error = parser.parseLine(source, line); !error.empty()) {
      std::cerr << file << ':' << line << ": error: " << error << '\n';
      return std::nullopt;
    }
  }
  return program;
}
