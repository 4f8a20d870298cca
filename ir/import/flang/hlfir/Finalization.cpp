// flang finalizes a variable by way of its runtime, which no GPU has. This makes the same calls
// directly.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

struct FinalSubroutine {
  const FirOp *function;
  StringRef parameter;
};

/// The final subroutines of the type `_QMmTname` are in the table `_QMmE.s.name`. That also lists
/// its defined assignment, input and output, which have more than one parameter.
llvm::SmallVector<FinalSubroutine> finalSubroutinesOf(const Hlfir &hlfir, const FirType &type) {
  const auto [scope, name] = type.recordName().rsplit('T');
  const FirOp *table =
      hlfir.lookup((scope + "E.s." + llvm::join(llvm::split(name, 'K'), ".")).str());
  llvm::SmallVector<FinalSubroutine> found;
  for (const StringRef rest : llvm::split(table ? table->text : "", "symbol = @")) {
    const FirOp *function = hlfir.lookup(rest.split('}').first);
    StringRef parameter = function ? function->property("function_type") : "";
    if (parameter.consume_front("(") && parameter.consume_back(") -> ()") &&
        !parameter.contains(", !"))
      found.push_back({function, parameter});
  }
  return found;
}

void call(FirBuilder &builder, FinalSubroutine subroutine, FirValue argument) {
  builder.create("fir.call", builder.convert(argument, subroutine.parameter), "",
                 "callee = @" + subroutine.function->property("sym_name"));
}

/// Calls the type's subroutine for the variable's rank, or else an elemental one.
void callOwn(const Hlfir &hlfir, FirBuilder &builder, FirValue variable) {
  const FirType type(variable.type);
  std::optional<FinalSubroutine> elemental;
  for (const FinalSubroutine subroutine : finalSubroutinesOf(hlfir, type)) {
    const FirType parameter(subroutine.parameter);
    const bool takesAnyRank = parameter.element.starts_with("*");
    if (subroutine.function->attributes().contains("elemental")) {
      elemental = subroutine;
    } else if (takesAnyRank || parameter.extents.size() == type.extents.size()) {
      const FirValue descriptor = builder.describe(variable);
      return builder.ifAllocated(descriptor, [&](FirValue address) {
        call(builder, subroutine, parameter.box.empty() ? address : descriptor);
      });
    }
  }
  if (elemental)
    builder.forEachElement(variable, [&](FirValue element) { call(builder, *elemental, element); });
}

} // namespace

void callFinalSubroutines(const Hlfir &hlfir, FirBuilder &builder, FirValue variable) {
  const FirType type(variable.type);
  const FirOp *info = hlfir.infoOf(type);
  if (!info || info->has("no_final"))
    return;
  callOwn(hlfir, builder, variable);
  // The parent is the first component, and is finalized last.
  const llvm::SmallVector<StringRef> components = type.components();
  builder.forEachElement(variable, [&](FirValue element) {
    for (size_t number = components.size(); number-- > 0;)
      if (FirType(components[number]).box.empty())
        callFinalSubroutines(hlfir, builder,
                             builder.component(element, number, components[number]));
  });
}

} // namespace davit::hlfir
