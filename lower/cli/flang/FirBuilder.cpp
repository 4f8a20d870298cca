#include "lower/cli/flang/FirBuilder.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::cli {
namespace {

std::string list(llvm::ArrayRef<FirValue> values, StringRef FirValue::*part) {
  const auto parts = llvm::map_range(values, [&](const FirValue &value) { return value.*part; });
  return "(" + llvm::join(parts, ", ") + ")";
}

} // namespace

// Each name comes with an edit, and each edit lengthens the text, so the names also differ from
// those of earlier rounds of editing.
StringRef FirBuilder::freshName() {
  write(" ");
  return hlfir.strings.save("%new" + Twine(hlfir.source.contents().size() + hlfir.edits.size()));
}

void FirBuilder::finish(llvm::ArrayRef<FirValue> operands, StringRef type) {
  write(" : " + list(operands, &FirValue::type) + " -> (" + type + ") loc(" + location + ")\n");
}

FirValue FirBuilder::create(StringRef name, llvm::ArrayRef<FirValue> operands, const Twine &type,
                            const Twine &properties) {
  const FirValue result{freshName(), hlfir.strings.save(type)};
  if (!result.type.empty())
    write(result.name + " = ");
  write("\"" + name + "\"" + list(operands, &FirValue::name) + " {" + properties + "}");
  finish(operands, result.type);
  return result;
}

llvm::SmallVector<FirValue, 2> FirBuilder::repeat(const FirOp &op, FirValue first) {
  llvm::SmallVector<FirValue, 2> results;
  for (const FirValue result : op.results)
    results.push_back({freshName(), result.type});
  const char *rest = op.operands[0].name.end();
  write(StringRef(list(results, &FirValue::name)).drop_front().drop_back() + " = \"" + op.name +
        "\"(" + first.name + StringRef(rest, op.text.end() - rest));
  return results;
}

llvm::SmallVector<FirValue, 2> FirBuilder::openBlock(unsigned count, const Twine &type) {
  llvm::SmallVector<FirValue, 2> arguments;
  write("^entry(");
  for (llvm::ListSeparator comma; arguments.size() < count;) {
    arguments.push_back({freshName(), hlfir.strings.save(type)});
    write(StringRef(comma) + arguments.back().name + ": " + type + " loc(" + location + ")");
  }
  write("):\n");
  return arguments;
}

FirValue FirBuilder::integer(const Twine &value, StringRef type) {
  return create("arith.constant", {}, type, "value = " + value + " : " + type);
}

FirValue FirBuilder::embox(FirValue address, llvm::ArrayRef<FirValue> extents,
                           llvm::ArrayRef<FirValue> length, const Twine &type) {
  llvm::SmallVector<FirValue> operands = {address};
  if (!extents.empty())
    operands.push_back(create("fir.shape", extents, "!fir.shape<" + Twine(extents.size()) + ">"));
  llvm::append_range(operands, length);
  return create("fir.embox", operands, type,
                "operandSegmentSizes = array<i32: 1, " + Twine(extents.empty() ? 0 : 1) + ", 0, " +
                    Twine(length.size()) + ", 0>");
}

FirValue FirBuilder::describe(FirValue variable) {
  const FirType type(variable.type);
  if (type.box.empty()) {
    llvm::SmallVector<FirValue> extents;
    for (const StringRef extent : type.extents)
      extents.push_back(integer(extent));
    variable = embox(variable, extents, {}, "!fir.box<" + type.data + ">");
  } else if (type.isReference) {
    variable = create("fir.load", variable, type.box);
  }
  return convert(variable, "!fir.box<none>");
}

void FirBuilder::callRuntime(StringRef name, llvm::ArrayRef<FirValue> arguments) {
  create("fir.call", arguments, "", "callee = @" + name);
  if (!hlfir.symbols.try_emplace(name, nullptr).second)
    return;
  FirBuilder atEnd = after(hlfir, *hlfir.topLevel.back());
  atEnd.write(R"("func.func"() <{sym_visibility = "private", sym_name = ")" + name +
              "\", function_type = " + list(arguments, &FirValue::type) +
              " -> ()}> ({}) {fir.runtime}");
  atEnd.finish({}, "");
}

void FirBuilder::initialize(StringRef function, llvm::ArrayRef<FirValue> variables) {
  llvm::SmallVector<FirValue> arguments;
  for (const FirValue variable : variables)
    arguments.push_back(describe(variable));
  // A file and a line, for the runtime's messages.
  arguments.push_back(create("fir.zero_bits", {}, "!fir.ref<i8>"));
  arguments.push_back(integer("0", "i32"));
  ifAllocated(arguments[0], [&](FirValue) { callRuntime(function, arguments); });
}

void FirBuilder::forEachElement(FirValue variable, llvm::function_ref<void(FirValue)> body) {
  const FirType type(variable.type);
  const FirValue descriptor = describe(variable);
  ifAllocated(descriptor, [&](FirValue address) {
    const FirValue one = integer("1");
    FirValue count = one;
    for (size_t dimension = 0; dimension < type.extents.size(); ++dimension) {
      const FirValue array = convert(descriptor, "!fir.box<" + type.data + ">");
      const FirValue number = integer(Twine(dimension)), dims{freshName(), "index, index, index"};
      write(dims.name + ":3 = \"fir.box_dims\"(" + array.name + ", " + number.name + ")");
      finish({array, number}, dims.type);
      count =
          create("arith.muli", {count, {hlfir.strings.save(dims.name + "#1"), "index"}}, "index");
    }
    const FirValue elements = convert(address, "!fir.ref<!fir.array<?x" + type.element + ">>");
    const FirValue bounds[] = {integer("0"), create("arith.subi", {count, one}, "index"), one};
    write("\"fir.do_loop\"" + list(bounds, &FirValue::name) +
          " <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({\n");
    const FirValue index = openBlock(1, "index")[0];
    body(create("fir.coordinate_of", {elements, index}, "!fir.ref<" + type.element + ">",
                "baseType = " + elements.type));
    create("fir.result", {});
    write("})");
    finish(bounds, "");
  });
}

FirValue FirBuilder::ifElse(FirValue condition, llvm::function_ref<FirValue()> body,
                            FirValue otherwise) {
  const FirValue result{freshName(), otherwise.type};
  write(result.name + " = \"fir.if\"(" + condition.name + ") ({\n");
  create("fir.result", body());
  write("}, {\n");
  create("fir.result", otherwise);
  write("})");
  finish(condition, result.type);
  return result;
}

void FirBuilder::ifAllocated(FirValue descriptor, llvm::function_ref<void(FirValue)> body) {
  const FirValue address = create("fir.box_addr", descriptor, "!fir.ref<none>");
  ifThen(isPresent(address), [&] { body(address); });
}

void FirBuilder::ifThen(FirValue condition, llvm::function_ref<void()> body) {
  write("\"fir.if\"(" + condition.name + ") ({\n");
  body();
  create("fir.result", {});
  write("}, {})");
  finish(condition, "");
}

} // namespace davit::cli
