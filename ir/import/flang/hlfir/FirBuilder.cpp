#include "ir/import/flang/hlfir/FirBuilder.h"

#include <llvm/Support/FormatVariadic.h>

namespace davit::hlfir {
namespace {

std::string join(llvm::ArrayRef<FirValue> values, StringRef FirValue::*part) {
  return llvm::join(llvm::map_range(values, [&](const FirValue &value) { return value.*part; }),
                    ", ");
}

std::string list(llvm::ArrayRef<FirValue> values, StringRef FirValue::*part) {
  return "(" + join(values, part) + ")";
}

/// The property that gives the sizes of an op's groups of operands.
std::string segments(llvm::ArrayRef<size_t> sizes) {
  return llvm::formatv("operandSegmentSizes = array<i32: {0}>", llvm::iterator_range(sizes));
}

/// Inserts an item into the list that starts after the first `(` of `text`.
void insertItem(Hlfir &hlfir, StringRef text, size_t index, const Twine &item) {
  text = text.split('(').second;
  if (index == 0)
    return hlfir.replace(text.take_front(0), item + (text.starts_with(")") ? "" : ", "));
  importer::Source source(text);
  importer::Cursor cursor(source, text);
  StringRef previous = cursor.item();
  while (--index > 0 && cursor.consume(','))
    previous = cursor.item();
  hlfir.replace(previous.take_back(0), ", " + item);
}

} // namespace

StringRef FirBuilder::freshName() {
  return hlfir.strings.save("%new" + Twine(hlfir.newValueCount++));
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
  write(join(results, &FirValue::name) + " = \"" + op.name + "\"(" + first.name +
        StringRef(rest, op.text.end() - rest));
  return results;
}

std::string FirBuilder::declareArguments(llvm::ArrayRef<FirValue> arguments) const {
  const auto declare = [&](FirValue argument) {
    return (argument.name + ": " + argument.type + " loc(" + location + ")").str();
  };
  return llvm::join(llvm::map_range(arguments, declare), ", ");
}

llvm::SmallVector<FirValue, 2> FirBuilder::openBlock(unsigned count, const Twine &type) {
  llvm::SmallVector<FirValue, 2> arguments;
  while (arguments.size() < count)
    arguments.push_back({freshName(), hlfir.strings.save(type)});
  write("^entry(" + declareArguments(arguments) + "):\n");
  return arguments;
}

FirValue FirBuilder::spill(FirValue value) {
  const FirValue slot = create("fir.alloca", {}, "!fir.ref<" + value.type + ">",
                               "in_type = " + value.type + ", " + segments({0, 0}));
  create("fir.store", {value, slot});
  return slot;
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
  return create("fir.embox", operands, type, segments({1, !extents.empty(), 0, length.size(), 0}));
}

FirValue FirBuilder::embox(FirValue address, llvm::ArrayRef<FirValue> length) {
  const FirType type(address.type);
  const auto extents = llvm::map_to_vector(type.extents, [&](StringRef n) { return integer(n); });
  return embox(address, extents, length, "!fir.box<" + type.data + ">");
}

FirValue FirBuilder::allocate(const Twine &type, llvm::ArrayRef<FirValue> sizes,
                              size_t lengthCount) {
  return create("fir.allocmem", sizes, "!fir.heap<" + type + ">",
                "in_type = " + type + ", " + segments({lengthCount, sizes.size() - lengthCount}));
}

FirValue FirBuilder::describe(FirValue variable) {
  const FirType type(variable.type);
  if (type.box.empty())
    variable = embox(variable);
  else if (type.isReference)
    variable = create("fir.load", variable, type.box);
  return convert(variable, "!fir.box<none>");
}

void FirBuilder::callRuntime(StringRef name, llvm::ArrayRef<FirValue> arguments) {
  create("fir.call", arguments, "", "callee = @" + name);
  if (!hlfir.symbols.try_emplace(name, nullptr).second)
    return;
  FirBuilder atEnd(hlfir, hlfir.moduleBody.end(), hlfir.ops.front());
  atEnd.write(R"("func.func"() <{sym_visibility = "private", sym_name = ")" + name +
              "\", function_type = " + list(arguments, &FirValue::type) +
              " -> ()}> ({}) {fir.runtime}");
  atEnd.finish({}, "");
}

void FirBuilder::initialize(StringRef function, llvm::ArrayRef<FirValue> variables) {
  auto arguments = llvm::map_to_vector(variables, [&](FirValue each) { return describe(each); });
  // A file and a line, for the runtime's messages.
  arguments.push_back(create("fir.zero_bits", {}, "!fir.ref<i8>"));
  arguments.push_back(integer("0", "i32"));
  ifAllocated(arguments[0], [&](FirValue) { callRuntime(function, arguments); });
}

FirBuilder::Dimension FirBuilder::dimensionOf(FirValue array, size_t dimension) {
  const FirValue number = integer(Twine(dimension)), dims{freshName(), "index, index, index"};
  write(dims.name + ":3 = \"fir.box_dims\"(" + array.name + ", " + number.name + ")");
  finish({array, number}, dims.type);
  return {{hlfir.strings.save(dims.name + "#0"), "index"},
          {hlfir.strings.save(dims.name + "#1"), "index"}};
}

void FirBuilder::allocateLike(FirValue original, FirValue own) {
  const FirType type(original.type);
  const FirValue mold = create("fir.load", original, type.box);
  create("fir.store", {mold, own});
  ifAllocated(convert(mold, "!fir.box<none>"), [&](FirValue) {
    const FirValue elementSize = create("fir.box_elesize", mold, "index");
    FirValue size = elementSize;
    llvm::SmallVector<FirValue> bounds;
    for (size_t dimension = 0; dimension < type.extents.size(); ++dimension) {
      const auto [lower, extent] = dimensionOf(mold, dimension);
      bounds.append({lower, extent});
      size = create("arith.muli", {size, extent}, "index");
    }
    const FirValue memory = allocate("!fir.array<?xi8>", size, 0);

    llvm::SmallVector<FirValue> operands = {convert(memory, "!fir.heap<" + type.data + ">")};
    if (!bounds.empty())
      operands.push_back(
          create("fir.shape_shift", bounds, "!fir.shapeshift<" + Twine(type.extents.size()) + ">"));
    if (type.hasVariableLength()) {
      const StringRef kind = type.element.split('<').second.split(',').first;
      operands.push_back(create("arith.divui", {elementSize, integer(kind)}, "index"));
    }
    if (type.isPolymorphic())
      operands.push_back(mold);
    const std::string sizes =
        segments({1, !bounds.empty(), 0, type.hasVariableLength(), type.isPolymorphic()});
    create("fir.store", {create("fir.embox", operands, type.box, sizes), own});
  });
}

void FirBuilder::assignToAllocated(FirValue original, FirValue own) {
  const FirType type(original.type);
  // Between allocatable scalars, flang would assign only the descriptor.
  const std::string plain = (type.box.split('<').first + "<" + type.data + ">").str();
  const auto load = [&](FirValue slot) {
    return convert(create("fir.load", slot, type.box), plain);
  };
  const FirValue from = load(original);
  ifAllocated(describe(from), [&](FirValue) { assignNew(from, load(own)); });
}

void FirBuilder::freeAllocated(FirValue own) {
  ifAllocated(describe(own),
              [&](FirValue address) { create("fir.freemem", convert(address, "!fir.heap<i8>")); });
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
  if (type.box.empty() && type.extents.empty())
    return body(variable);
  const FirValue descriptor = describe(variable);
  ifAllocated(descriptor, [&](FirValue address) {
    FirValue count = integer("1");
    for (size_t dimension = 0; dimension < type.extents.size(); ++dimension) {
      const FirValue array = convert(descriptor, "!fir.box<" + type.data + ">");
      count = create("arith.muli", {count, dimensionOf(array, dimension).extent}, "index");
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
      const FirValue element = elementOf(from);
      assignNew(element, elementOf(to));
      return;
    }
    countTo(dimensionOf(to, rank - 1).extent, [&](FirValue index) {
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
  const FirValue address = addressIn(descriptor);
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
                         llvm::ArrayRef<FirValue> members, StringRef type, const Twine &more,
                         StringRef flags) {
  llvm::SmallVector<FirValue> operands = {variable};
  llvm::append_range(operands, pointer);
  llvm::append_range(operands, members);
  return create("omp.map.info", operands, pointer.empty() ? variable.type : pointer[0].type,
                "map_capture_type = #omp<variable_capture_kind(ByRef)>, map_type = "
                "#omp<clause_map_flags " +
                    flags + ">, " + segments({1, pointer.size(), members.size(), 0}) +
                    ", var_type = " + type + more);
}

FirValue FirBuilder::mapData(FirValue descriptor, const Twine &more, StringRef flags) {
  const FirType type(descriptor.type);
  const FirValue pointer = create("fir.box_offset", descriptor,
                                  "!fir.llvm_ptr<!fir.ref<" + type.data + ">>", "field = 0 : i32");
  return map(descriptor, pointer, {}, type.element, more, flags);
}

void FirBuilder::declareMapper(StringRef symbol, StringRef record,
                               llvm::function_ref<void(FirValue)> body) {
  write(R"("omp.declare_mapper"() <{sym_name = ")" + symbol + "\", type = " + record + "}> ({\n");
  body(openBlock(1, "!fir.ref<" + record + ">")[0]);
  write("})");
  finish({}, "");
}

void FirBuilder::fillRecipeRegion(unsigned argumentCount, StringRef type, RecipeRegion body) {
  const auto arguments = openBlock(argumentCount, "!fir.ref<" + type + ">");
  body(arguments);
  create("omp.yield", llvm::ArrayRef(arguments).drop_front());
}

void FirBuilder::declareFirstprivate(StringRef symbol, StringRef type, RecipeRegion init,
                                     RecipeRegion copy, RecipeRegion dealloc) {
  write(R"("omp.private"() <{data_sharing_type = #omp<data_sharing_type{type = firstprivate}>, )"
        R"(sym_name = ")" +
        symbol + "\", type = " + type + "}> ({\n");
  if (init)
    fillRecipeRegion(2, type, init);
  write("}, {\n");
  fillRecipeRegion(2, type, copy);
  write("}, {\n");
  if (dealloc)
    fillRecipeRegion(1, type, dealloc);
  write("})");
  finish({}, "");
}

llvm::SmallVector<FirValue> FirBuilder::addOperands(Hlfir &hlfir, const FirOp &construct,
                                                    unsigned segment,
                                                    llvm::ArrayRef<FirValue> operands,
                                                    size_t place) {
  const FirRegion &body = construct.regions[0];
  const size_t index = construct.segment(segment).end() - construct.operands.begin();
  const StringRef signature = construct.text.substr(body.text.end() - construct.text.begin());
  insertItem(hlfir, construct.text, index, join(operands, &FirValue::name));
  insertItem(hlfir, signature, index, join(operands, &FirValue::type));

  // An earlier call may have raised the count already.
  const StringRef original = construct.elements("operandSegmentSizes")[segment].spelling();
  const std::pair slice(original.begin(), original.end());
  auto count = hlfir.edits.find(slice);
  if (count == hlfir.edits.end())
    count = hlfir.edits.emplace(slice, original);
  size_t before = 0;
  count->second.getAsInteger(10, before);
  count->second = hlfir.strings.save(Twine(before + operands.size()));

  FirBuilder inside(hlfir, body.text.begin(), construct);
  llvm::SmallVector<FirValue> arguments(operands);
  for (FirValue &argument : arguments)
    argument.name = inside.freshName();
  if (body.arguments.empty())
    inside.write("^entry(" + inside.declareArguments(arguments) + "):\n");
  else
    insertItem(hlfir, body.text, place, inside.declareArguments(arguments));
  return arguments;
}

llvm::SmallVector<FirValue> FirBuilder::addMaps(Hlfir &hlfir, const FirOp &target,
                                                llvm::ArrayRef<FirValue> maps) {
  const size_t place = target.regions[0].arguments.size() - target.segment(TargetPrivates).size();
  return addOperands(hlfir, target, TargetMaps, maps, place);
}

FirValue FirBuilder::passInto(Hlfir &hlfir, const FirOp &target, FirValue number) {
  FirBuilder outside = before(hlfir, target);
  const FirValue slot = outside.spill(number);
  const FirValue map = outside.create(
      "omp.map.info", slot, slot.type,
      "map_capture_type = #omp<variable_capture_kind(ByCopy)>, map_type = #omp<clause_map_flags "
      "implicit>, operandSegmentSizes = array<i32: 1, 0, 0, 0>, var_type = " +
          number.type);
  const auto argument = addMaps(hlfir, target, map);
  return before(hlfir, *target.regions[0].ops.front()).create("fir.load", argument, number.type);
}

} // namespace davit::hlfir
