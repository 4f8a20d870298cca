// Inside a construct flang forgets that an argument is optional. Given to an intrinsic procedure,
// as in `max(a, b, c)` or `index(s, t, back=b)`, it is then read or written without a test.
//
// So those accesses get a test of presence, which changes no other valid code. The op that uses the
// value shows which intrinsic it is, and so which default replaces the absent argument.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// The op that takes a value in the end, past its conversions.
FirUse consumer(const Hlfir &hlfir, FirUse use) {
  while (use.user->name == "fir.convert" && hlfir.uses(*use.user).size() == 1)
    use = hlfir.uses(*use.user)[0];
  return use;
}

/// Whether the uses are the comparison and the choice that `max` and `min` become.
bool isExtremum(llvm::ArrayRef<FirUse> uses) {
  return uses.size() == 2 && uses[0].user->is({"arith.cmpi", "arith.cmpf"}) && uses[0].index == 1 &&
         uses[1].user->name == "arith.select" && uses[1].index == 2 &&
         uses[1].user->operands[1].name == uses[0].user->operands[0].name;
}

/// The number that an intrinsic takes if the value is absent; nothing if no intrinsic takes it.
std::optional<StringRef> defaultOf(const Hlfir &hlfir, FirValue value) {
  const llvm::ArrayRef<FirUse> uses = hlfir.uses(value);
  if (uses.empty())
    return std::nullopt;
  const auto [user, index] = consumer(hlfir, uses[0]);
  const bool isLast = index + 1 == user->operands.size();
  const bool isBack = value.type.starts_with("!fir.logical") &&
                      (user->is({"hlfir.index", "hlfir.maxloc", "hlfir.minloc"}) ||
                       user->callsRuntime({"Index", "Scan", "Verify", "Findloc"}));
  const bool isImaginary =
      user->name == "fir.insert_value" && user->property("coor") == "[1 : index]";
  if (isBack || isImaginary || isExtremum(uses))
    return "0";
  // `dim` follows the array and the shift.
  if (user->is({"hlfir.cshift", "hlfir.eoshift"}) && isLast && index > 1)
    return "1";
  // `ishftc` shifts right by its size and back again. By default that is the integer's width.
  const auto shifts = [&](StringRef name) {
    return llvm::any_of(uses, [&](FirUse use) { return use.user->name == name && use.index == 1; });
  };
  if (shifts("arith.shrui") && shifts("arith.shli"))
    return value.type.drop_front();
  return std::nullopt;
}

/// Makes a read give `number` if the variable is absent. `chain` is the load, after the op that
/// addresses the element if the variable is an array.
void guardRead(Hlfir &hlfir, FirValue variable, llvm::ArrayRef<const FirOp *> chain,
               StringRef number) {
  const FirValue read = chain.back()->results[0];
  FirBuilder builder = FirBuilder::before(hlfir, *chain.back());
  const FirValue isPresent = builder.isPresent(variable);
  const FirValue otherwise = builder.convert(builder.integer(number, "i32"), read.type);
  const auto readAgain = [&] {
    FirValue value = variable;
    for (const FirOp *op : chain) {
      value = builder.repeat(*op, value)[0];
      hlfir.erase(*op);
    }
    return value;
  };
  FirValue value = builder.ifElse(isPresent, readAgain, otherwise);
  const llvm::ArrayRef<FirUse> uses = hlfir.uses(read);
  if (isExtremum(uses))
    value = FirBuilder::before(hlfir, *uses[0].user)
                .select(isPresent, value, uses[0].user->operands[0]);
  for (const FirUse use : uses)
    hlfir.replace(use, value);
}

void guardReads(Hlfir &hlfir, FirUse use) {
  llvm::SmallVector<const FirOp *, 2> chain = {use.user};
  if (use.user->name == "hlfir.designate" && hlfir.uses(*use.user).size() == 1)
    chain.push_back(hlfir.uses(*use.user)[0].user);
  const FirOp &load = *chain.back();
  if (use.index != 0 || load.name != "fir.load")
    return;
  if (const std::optional<StringRef> number = defaultOf(hlfir, load.results[0]))
    guardRead(hlfir, use.value(), chain, *number);
  else if (chain.size() == 1 && !FirType(load.results[0].type).box.empty())
    // A private copy of an array is a descriptor in a slot.
    for (const FirUse ofArray : hlfir.uses(load))
      guardReads(hlfir, ofArray);
}

/// A string of any form as an address and a length. An expression gets memory until `user` has run.
FirValue asBoxchar(Hlfir &hlfir, FirBuilder &builder, FirValue string, const FirOp &user) {
  if (string.type.starts_with("!fir.boxchar"))
    return string;
  const StringRef parameters = string.type.split("!fir.char<").second.split('>').first;
  const auto [kind, count] = parameters.split(',');
  const std::string open = ("!fir.char<" + kind + ",?>").str();
  const bool isExpression = string.type.starts_with("!hlfir.expr");
  const FirValue length = isExpression ? builder.create("hlfir.get_length", string, "index")
                                       : builder.integer(count.empty() ? "1" : count);
  const FirValue memory = isExpression ? builder.allocate(open, length, 1) : string;
  const FirValue boxchar =
      builder.create("fir.emboxchar", {builder.convert(memory, "!fir.ref<" + open + ">"), length},
                     "!fir.boxchar<" + kind + ">");
  if (isExpression) {
    builder.create("hlfir.assign", {string, boxchar});
    FirBuilder::after(hlfir, user).create("fir.freemem", memory);
  }
  return boxchar;
}

/// In `max` and `min` of strings, the first argument takes the place of an absent one.
void guardString(Hlfir &hlfir, FirUse use, FirValue address) {
  const FirOp &extremum = *use.user;
  FirBuilder builder = FirBuilder::before(hlfir, extremum);
  const FirValue given = asBoxchar(hlfir, builder, use.value(), extremum);
  const FirValue first = asBoxchar(hlfir, builder, extremum.operands[0], extremum);
  const FirValue chosen = builder.select(builder.isPresent(address), given, first);
  hlfir.replace(use, chosen);
  hlfir.replace(use.value().type, chosen.type);
}

/// Whether the op stores a result of `system_clock`.
bool storesClock(const Hlfir &hlfir, const FirOp &op) {
  const FirOp *value = op.name == "fir.store" ? hlfir.definition(op.operands[0]) : nullptr;
  while (value && value->name == "fir.convert")
    value = hlfir.definition(value->operands[0]);
  return value && value->callsRuntime({"SystemClock"});
}

void guardWrite(Hlfir &hlfir, const FirOp &store) {
  FirBuilder builder = FirBuilder::before(hlfir, store);
  builder.ifThen(builder.isPresent(store.operands[1]),
                 [&] { builder.create(store.name, store.operands); });
  hlfir.erase(store);
}

} // namespace

void mendAbsentInIntrinsics(Hlfir &hlfir) {
  for (const FirVariable &variable : hlfir.variables()) {
    if (!variable.isOptional())
      continue;
    for (const FirOp *declaration : variable.declarations) {
      for (const FirUse use : hlfir.uses(*declaration)) {
        if (declaration == variable.declarations[0] && !use.user->isInDataEnvironment())
          continue;
        if (use.index == 0)
          guardReads(hlfir, use);
        else if (use.user->name == "hlfir.char_extremum" && use.index > 1)
          guardString(hlfir, use, declaration->results[1]);
        else if (storesClock(hlfir, *use.user))
          guardWrite(hlfir, *use.user);
      }
    }
  }
}

} // namespace davit::hlfir
