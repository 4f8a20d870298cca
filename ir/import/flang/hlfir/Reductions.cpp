// flang names the recipe of a `declare reduction` by its identifier alone. So of all declarations
// of one identifier in a file, for whatever type and in whatever scope, only the first is kept, and
// every clause gets that one.
//
// In the source, each scope that declares the identifier gets a name of its own for it, and the
// clauses take the name of the nearest such scope. If that leaves several types to choose from,
// each is declared once more, as `name_0`, `name_1` and so on. The HLFIR then shows the type of
// each variable, and so which of these it needs.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/StringMap.h>

namespace davit::hlfir {
namespace {

/// A `declare reduction` for one type, as the text that follows the identifier.
struct Declaration {
  std::string type, rest;
};

/// The declarations of one identifier in one scope.
struct Scope {
  size_t position, end;
  std::string name;
  std::vector<Directive *> directives{};
  std::vector<Declaration> declarations{};
};

bool isDeclaration(const Directive &directive) { return directive.head() == "declarereduction"; }

/// Operators and intrinsic functions cannot be renamed, because they also name built-in reductions.
bool canRename(StringRef identifier) {
  return llvm::isAlpha(identifier.front()) &&
         !llvm::is_contained({"max", "min", "iand", "ior", "ieor"}, identifier);
}

Scope *innermost(llvm::MutableArrayRef<Scope> scopes, size_t position) {
  for (Scope &scope : llvm::reverse(scopes))
    if (scope.position <= position && position <= scope.end)
      return &scope;
  return nullptr;
}

/// By identifier, the scopes that declare it, with outer ones first.
llvm::StringMap<std::vector<Scope>> findScopes(Prescanned &source) {
  llvm::StringMap<std::vector<Scope>> found;
  for (const auto [index, directive] : llvm::enumerate(source.directives())) {
    if (!isDeclaration(directive) || directive.arguments("reduction").empty())
      continue;
    const auto parts = splitList(directive.arguments("reduction")[0], ':');
    if (parts.size() < 2 || parts[0].empty() || !canRename(parts[0].lower()))
      continue;
    std::vector<Scope> &scopes = found[parts[0].lower()];
    const size_t end = source.endOfScope(directive.position);
    // The identifier is cut short because a Fortran name has at most 63 characters.
    if (scopes.empty() || scopes.back().end != end)
      scopes.push_back(
          {directive.position, end, (parts[0].take_front(40) + "_davit" + Twine(index)).str()});
    scopes.back().directives.push_back(&directive);
    for (const StringRef type : splitList(parts[1]))
      scopes.back().declarations.push_back({normalized(type), (":" + type + parts[1].end()).str()});
  }
  return found;
}

/// Adds the declarations of the scope around it, except for the types that it declares itself.
void inherit(Scope &scope, const Scope &outer) {
  for (const Declaration &declaration : outer.declarations)
    if (llvm::none_of(scope.declarations,
                      [&](const Declaration &own) { return own.type == declaration.type; }))
      scope.declarations.push_back(declaration);
}

void redeclare(const Scope &scope) {
  for (Directive *directive : scope.directives)
    directive->text.clear();
  std::string &text = scope.directives.back()->text;
  for (const auto [index, declaration] : llvm::enumerate(scope.declarations)) {
    text += "declare reduction(" + scope.name + declaration.rest + "\n";
    if (scope.declarations.size() > 1)
      text +=
          ("declare reduction(" + scope.name + "_" + Twine(index) + declaration.rest).str() + "\n";
  }
}

bool isDeclared(const FirOp *recipe) {
  return recipe && recipe->name == "omp.declare_reduction" && recipe->text.contains("\"omp_out\"");
}

/// The recipe for a variable, among `recipe` and those that were declared beside it; or null.
const FirOp *choose(const Hlfir &hlfir, const FirOp &recipe, FirValue variable) {
  const FirType type(variable.type);
  const StringRef name = recipe.property("sym_name");
  const FirOp *next = &recipe;
  for (unsigned index = 0; next && type.box.empty(); ++index) {
    if (FirType(next->property("type")).data == type.data)
      return next;
    next = hlfir.lookup((name + "_" + Twine(index)).str());
  }
  return nullptr;
}

} // namespace

bool declaresReductions(const Hlfir &hlfir) {
  return llvm::any_of(llvm::make_pointer_range(hlfir.allOps()), isDeclared);
}

void renameReductions(Prescanned &source) {
  llvm::StringMap<std::vector<Scope>> renamed = findScopes(source);
  for (auto &[identifier, scopes] : renamed) {
    if (scopes.size() == 1 && scopes[0].declarations.size() == 1)
      scopes.clear();
    for (const auto [index, scope] : llvm::enumerate(scopes)) {
      if (const Scope *outer = innermost({scopes.data(), index}, scope.position))
        inherit(scope, *outer);
      redeclare(scope);
    }
  }
  for (Directive &directive : source.directives()) {
    if (isDeclaration(directive))
      continue;
    directive.rewrite("reduction", [&](StringRef clause) {
      // A modifier may stand before the identifier.
      const StringRef head = clause.split(':').first;
      const StringRef identifier = head.substr(head.find(',') + 1);
      const Scope *scope = innermost(renamed[identifier.trim().lower()], directive.position);
      if (!scope)
        return clause.str();
      return (head.drop_back(identifier.size()) + scope->name + clause.substr(head.size())).str();
    });
  }
}

void chooseReductions(Hlfir &hlfir, Diagnostics &diagnostics) {
  for (const FirOp &op : hlfir.allOps()) {
    for (const StringRef clause : {"in_reduction_syms", "reduction_syms", "task_reduction_syms"}) {
      const auto symbols = op.elements(clause);
      if (symbols.empty())
        continue;
      // The region's arguments for `in_reduction` come first, and those for the others last.
      const llvm::ArrayRef<FirValue> arguments = op.regions[0].arguments;
      for (const auto [symbol, variable] :
           llvm::zip(symbols,
                     clause.starts_with("in_") ? arguments : arguments.take_back(symbols.size()))) {
        const FirOp *recipe = hlfir.lookup(symbol.symbol());
        if (!isDeclared(recipe))
          continue;
        if (const FirOp *chosen = choose(hlfir, *recipe, variable); !chosen)
          diagnostics.error(
              hlfir.place(op),
              "flang 22 cannot apply a declared reduction to an array, an allocatable or a "
              "pointer; reduce a scalar, or combine private copies in 'critical'");
        else if (chosen != recipe)
          hlfir.replace(symbol.spelling(), "@" + chosen->property("sym_name"));
      }
    }
  }
}

} // namespace davit::hlfir
