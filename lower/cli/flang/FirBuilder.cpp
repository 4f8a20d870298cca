#include "lower/cli/flang/FirBuilder.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::cli {
namespace {

std::string list(llvm::ArrayRef<FirValue> values, StringRef FirValue::*part) {
  const auto parts = llvm::map_range(values, [&](const FirValue &value) { return value.*part; });
  return "(" + llvm::join(parts, ", ") + ")";
}

/// Inserts an item into the list, not empty, that starts after the first `(` of `text`.
void insertItem(Hlfir &hlfir, StringRef text, size_t index, const Twine &item) {
  text = text.split('(').second;
  if (index == 0)
    return hlfir.replace(text.take_front(0), item + ", ");
  importer::Source source(text);
  importer::Cursor cursor(source, text);
  StringRef previous = cursor.item();
  while (--index > 0 && cursor.consume(','))
    previous = cursor.item();
  hlfir.replace(previous.take_back(0), ", " + item);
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

FirValue FirBuilder::extentOf(FirValue array, size_t dimension) {
  const FirValue number = integer(Twine(dimension)), dims{freshName(), "index, index, index"};
  write(dims.name + ":3 = \"fir.box_dims\"(" + array.name + ", " + number.name + ")");
  finish({array, number}, dims.type);
  return {hlfir.strings.save(dims.name + "#1"), "index"};
}

void FirBuilder::countTo(FirValue count, llvm::function_ref<void(FirValue)> body) {
  const FirValue one = integer("1");
  const FirValue bounds[] = {integer("0"), create("arith.subi", {count, one}, "index"), one};
  write("\"fir.do_loop\"" + list(bounds, &FirValue::name) +
        " <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({\n");
  body(openBlock(1, "index")[0]);
  create("fir.result", {});
  write("})");
  finish(bounds, "");
}

void FirBuilder::forEachElement(FirValue variable, llvm::function_ref<void(FirValue)> body) {
  const FirType type(variable.type);
  const FirValue descriptor = describe(variable);
  ifAllocated(descriptor, [&](FirValue address) {
    FirValue count = integer("1");
    for (size_t dimension = 0; dimension < type.extents.size(); ++dimension) {
      const FirValue array = convert(descriptor, "!fir.box<" + type.data + ">");
      count = create("arith.muli", {count, extentOf(array, dimension)}, "index");
    }
    const FirValue elements = convert(address, "!fir.ref<!fir.array<?x" + type.element + ">>");
    countTo(count, [&](FirValue index) {
      body(create("fir.coordinate_of", {elements, index}, "!fir.ref<" + type.element + ">",
                  "baseType = " + elements.type));
    });
  });
}

void FirBuilder::copyElements(FirValue to, FirValue from) {
  const FirType type(to.type);
  const FirValue descriptor = describe(to);
  to = convert(descriptor, "!fir.box<" + type.data + ">");
  from = convert(describe(from), to.type);
  // The array, and then its indices.
  llvm::SmallVector<FirValue> operands(1 + type.extents.size());
  const auto elementOf = [&](FirValue array) {
    operands[0] = array;
    return create("fir.coordinate_of", operands, "!fir.ref<" + type.element + ">",
                  "baseType = " + array.type);
  };
  const auto copy = [&](const auto &self, size_t rank) -> void {
    if (rank == 0) {
      create("hlfir.assign", {elementOf(from), elementOf(to)});
      return;
    }
    countTo(extentOf(to, rank - 1), [&](FirValue index) {
      operands[rank] = index;
      self(self, rank - 1);
    });
  };
  ifAllocated(descriptor, [&](FirValue) { copy(copy, type.extents.size()); });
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

FirValue FirBuilder::component(FirValue record, size_t number, StringRef type) {
  return create("fir.coordinate_of", record, "!fir.ref<" + type + ">",
                "baseType = " + record.type + ", field_indices = array<i32: " + Twine(number) +
                    ">");
}

FirValue FirBuilder::map(FirValue variable, llvm::ArrayRef<FirValue> pointer,
                         llvm::ArrayRef<FirValue> members, StringRef type, const Twine &more) {
  llvm::SmallVector<FirValue> operands = {variable};
  llvm::append_range(operands, pointer);
  llvm::append_range(operands, members);
  return create("omp.map.info", operands, pointer.empty() ? variable.type : pointer[0].type,
                "map_capture_type = #omp<variable_capture_kind(ByRef)>, map_type = "
                "#omp<clause_map_flags to|from|implicit>, operandSegmentSizes = array<i32: 1, " +
                    Twine(pointer.size()) + ", " + Twine(members.size()) +
                    ", 0>, var_type = " + type + more);
}

void FirBuilder::declareMapper(StringRef symbol, StringRef record,
                               llvm::function_ref<void(FirValue)> body) {
  write(R"("omp.declare_mapper"() <{sym_name = ")" + symbol + "\", type = " + record + "}> ({\n");
  body(openBlock(1, "!fir.ref<" + record + ">")[0]);
  write("})");
  finish({}, "");
}

FirValue FirBuilder::passInto(Hlfir &hlfir, const FirOp &target, FirValue number) {
  FirBuilder outside = before(hlfir, target);
  const FirValue slot =
      outside.create("fir.alloca", {}, "!fir.ref<" + number.type + ">",
                     "in_type = " + number.type + ", operandSegmentSizes = array<i32: 0, 0>");
  outside.create("fir.store", {number, slot});
  const FirValue map = outside.create(
      "omp.map.info", slot, slot.type,
      "map_capture_type = #omp<variable_capture_kind(ByCopy)>, map_type = #omp<clause_map_flags "
      "implicit>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, var_type = " +
          number.type);

  // The map goes last among the maps, since `private_maps` counts them.
  const FirRegion &body = target.regions[0];
  const size_t place = target.segment(TargetSegment::Maps).end() - target.operands.begin();
  const FirValue argument{outside.freshName(), slot.type};
  insertItem(hlfir, target.text, place, map.name);
  insertItem(hlfir, target.text.substr(body.text.end() - target.text.begin()), place, map.type);
  insertItem(hlfir, body.text,
             body.arguments.size() - target.segment(TargetSegment::Privates).size(),
             argument.name + ": " + argument.type + " loc(" + target.location + ")");

  // An earlier call may have raised the count already.
  const StringRef original = target.properties.peek("operandSegmentSizes")
                                 .elements()[unsigned(TargetSegment::Maps)]
                                 .spelling();
  const std::pair slice(original.begin(), original.end());
  auto count = hlfir.edits.find(slice);
  if (count == hlfir.edits.end())
    count = hlfir.edits.emplace(slice, original);
  unsigned maps = 0;
  count->second.getAsInteger(10, maps);
  count->second = hlfir.strings.save(Twine(maps + 1));

  return before(hlfir, *body.ops.front()).create("fir.load", argument, number.type);
}

} // namespace davit::cli
