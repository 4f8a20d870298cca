// A source after flang's preprocessor, whose OpenMP directives can be read and rewritten. What
// flang drops on its way to HLFIR can be mended only here.
//
// The preprocessor's output is valid in either source form, and its `#line` lines keep the files
// and lines of the original.

#pragma once

#include <davit/Types.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <string>
#include <vector>

namespace davit::hlfir {

using llvm::StringRef;

/// Splits a source into statements, dropping blanks and the contents of strings. The prescanner
/// has joined continued lines, except those behind OpenMP's conditional sentinel.
std::vector<std::string> splitStatements(StringRef source);

/// The text in lower case and without blanks, neither of which matters in a Fortran name.
std::string normalized(StringRef text);
bool startsWithAny(StringRef text, llvm::ArrayRef<StringRef> prefixes);

/// Splits at the separators that stand outside brackets, and trims the parts.
llvm::SmallVector<StringRef> splitList(StringRef list, char separator = ',');

/// The list in a clause's arguments, without the modifiers before the colon.
StringRef listOf(StringRef clause);
/// The name with which a list item starts.
StringRef variableOf(StringRef item);

struct Directive {
  /// What stands before the first bracket, in lower case and without blanks.
  std::string head() const;
  /// Whether it is `target`, alone or combined.
  bool isTargetRegion() const;
  /// The text in the brackets of each clause whose name ends in `name`. So "private" finds
  /// `firstprivate` too.
  llvm::SmallVector<StringRef> arguments(StringRef name) const;
  /// The items in the lists of such clauses.
  llvm::SmallVector<StringRef> items(llvm::ArrayRef<StringRef> names) const;
  /// Whether such a clause has `item` in its list.
  bool lists(StringRef name, StringRef item) const;
  /// Replaces what stands in the brackets of those clauses.
  void rewrite(StringRef name, llvm::function_ref<std::string(StringRef)> replacement);

  /// All that follows the sentinel. A rewrite may leave any number of directives, one on each line.
  std::string text;
  /// How many statements stand before it.
  size_t position;
  /// Statements that a rewrite adds.
  std::vector<std::string> before{}, after{};
};

/// A file and a line.
using SourceLine = std::pair<std::string, unsigned>;
SourceLine sourceLine(StringRef file, unsigned line);

class Prescanned {
public:
  explicit Prescanned(StringRef text);

  llvm::MutableArrayRef<Directive> directives() { return all; }
  const SourceLine &lineOf(const Directive &directive) const;
  /// The directives that start on an op's line. A file that is included twice has two.
  llvm::SmallVector<Directive *, 1> directivesAt(Location place);

  /// The statements in lower case, without labels, blanks and the contents of strings.
  llvm::ArrayRef<std::string> statements() const { return compact; }
  /// Where the scope ends that holds the statement at `position`, which must be a specification.
  size_t endOfScope(size_t position) const;

  bool isEdited() const { return edited() != source; }
  std::string edited() const;

private:
  struct Original {
    SourceLine place;
    std::string text;
    /// Its lines, as offsets into the source, and how many they are.
    size_t begin, end;
    unsigned lineCount;
  };

  std::string source;
  std::vector<Directive> all;
  std::vector<Original> originals;
  std::multimap<SourceLine, size_t> byLine;
  std::vector<std::string> compact;
};

} // namespace davit::hlfir
