#include "ir/import/flang/hlfir/Prescanned.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace davit::hlfir {
namespace {

constexpr StringRef sentinel = "!$omp", indent = "     ";

/// The offset of the first `wanted` outside brackets and strings, or else the size of the text.
size_t findOutside(StringRef text, char wanted) {
  int depth = 0;
  char quote = 0;
  for (const auto [offset, c] : llvm::enumerate(text)) {
    if (quote)
      quote = c == quote ? 0 : quote;
    else if (c == wanted && depth == 0)
      return offset;
    else if (c == '\'' || c == '"')
      quote = c;
    else
      depth += int(c == '(' || c == '[') - int(c == ')' || c == ']');
  }
  return text.size();
}

/// The preprocessor cannot read its own `#line` if the file's name has a `"`. That becomes `''`.
std::string withoutQuotesInNames(StringRef source) {
  std::string result;
  for (StringRef line : llvm::split(source, '\n')) {
    if (line.consume_front("#line \"")) {
      const auto [file, rest] = line.rsplit('"');
      result += ("#line \"" + llvm::join(llvm::split(file, '"'), "''") + "\"" + rest).str();
    } else {
      result += line;
    }
    result += '\n';
  }
  return result;
}

/// Follows `#line "file" 3` or `#line 3`.
void moveTo(StringRef operands, SourceLine &place) {
  if (operands.consume_front("\"")) {
    const auto [file, rest] = operands.rsplit('"');
    place = sourceLine(file, 0);
    operands = rest;
  }
  operands.trim().getAsInteger(10, place.second);
}

/// Writes a line as the preprocessor does, with the `&` that continues it in column 73. `start`
/// fills the first five columns. Each continuation line gets the number `line` too.
void appendLine(std::string &output, unsigned line, StringRef start, StringRef text) {
  constexpr size_t width = 66;
  const std::string opening = "#line " + std::to_string(line) + "\n" + start.str();
  output += opening + " ";
  for (; text.size() > width; text = text.drop_front(width))
    output += (text.take_front(width) + "&\n" + opening + "&").str();
  output += text.str() + "\n";
}

} // namespace

std::vector<std::string> splitStatements(StringRef source) {
  std::vector<std::string> statements(1);
  for (StringRef line : llvm::split(source, '\n')) {
    line = line.trim();
    line.consume_front("!$ ");
    char quote = 0;
    for (char c : line) {
      if (quote)
        quote = c == quote ? 0 : quote;
      else if (c == '\'' || c == '"')
        quote = c;
      else if (c == ';')
        statements.emplace_back();
      else if (c != '&' && !llvm::isSpace(c))
        statements.back() += llvm::toLower(c);
    }
    if (!line.ends_with("&"))
      statements.emplace_back();
  }
  return statements;
}

std::string normalized(StringRef text) {
  std::string result = text.lower();
  llvm::erase_if(result, llvm::isSpace);
  return result;
}

bool startsWithAny(StringRef text, llvm::ArrayRef<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

llvm::SmallVector<StringRef> splitList(StringRef list, char separator) {
  llvm::SmallVector<StringRef> parts;
  while (!list.empty()) {
    const size_t length = findOutside(list, separator);
    parts.push_back(list.take_front(length).trim());
    list = list.substr(length + 1);
  }
  return parts;
}

StringRef listOf(StringRef clause) {
  const size_t colon = findOutside(clause, ':');
  return colon < clause.size() ? clause.drop_front(colon + 1) : clause;
}

StringRef variableOf(StringRef item) { return item.take_front(item.find_first_of("(%")).trim(); }

SourceLine sourceLine(StringRef file, unsigned line) {
  llvm::SmallString<128> path = file;
  (void)llvm::sys::fs::make_absolute(path);
  llvm::sys::path::remove_dots(path);
  return {llvm::join(llvm::split(path, "''"), "\""), line};
}

std::string Directive::head() const { return normalized(StringRef(text).split('(').first); }

bool Directive::isTargetRegion() const {
  return head().starts_with("target") && !startsWithAny(head(), {"targetdata", "targetenterdata",
                                                                 "targetexitdata", "targetupdate"});
}

llvm::SmallVector<StringRef> Directive::arguments(StringRef name) const {
  llvm::SmallVector<StringRef> found;
  for (StringRef rest = text; rest.contains('(');) {
    const auto [before, after] = rest.split('(');
    const StringRef inside = after.take_front(findOutside(after, ')'));
    if (before.rtrim().ends_with_insensitive(name))
      found.push_back(inside);
    rest = after.substr(inside.size() + 1);
  }
  return found;
}

llvm::SmallVector<StringRef> Directive::items(llvm::ArrayRef<StringRef> names) const {
  llvm::SmallVector<StringRef> found;
  for (const StringRef name : names)
    for (const StringRef clause : arguments(name))
      llvm::append_range(found, splitList(listOf(clause)));
  return found;
}

bool Directive::lists(StringRef name, StringRef item) const {
  return llvm::any_of(items(name), [&](StringRef each) { return each.equals_insensitive(item); });
}

void Directive::rewrite(StringRef name, llvm::function_ref<std::string(StringRef)> replacement) {
  std::string result;
  const char *copied = text.data();
  for (const StringRef inside : arguments(name)) {
    result.append(copied, inside.begin()).append(replacement(inside));
    copied = inside.end();
  }
  text = result + copied;
}

Prescanned::Prescanned(StringRef text) : source(withoutQuotesInNames(text)) {
  SourceLine place;
  std::string code;
  const auto takeStatements = [&] {
    for (const std::string &statement : splitStatements(std::exchange(code, "")))
      if (const StringRef rest = StringRef(statement).drop_while(llvm::isDigit);
          !rest.empty() && !rest.starts_with("!"))
        compact.push_back(rest.str());
  };
  for (StringRef line : llvm::split(source, '\n')) {
    const size_t begin = line.data() - source.data(), end = begin + line.size() + 1;
    if (line.consume_front("#line ")) {
      moveTo(line, place);
      continue;
    }
    if (!line.consume_front_insensitive(sentinel)) {
      code += line.str() + "\n";
    } else {
      if (!line.consume_front("&") || originals.empty()) {
        takeStatements();
        byLine.emplace(place, originals.size());
        originals.push_back({place, "", begin, end, 0});
        all.push_back({"", compact.size()});
      }
      line.consume_back("&");
      all.back().text = originals.back().text += line;
      originals.back().end = std::min(end, source.size());
      ++originals.back().lineCount;
    }
    ++place.second;
  }
  takeStatements();
}

const SourceLine &Prescanned::lineOf(const Directive &directive) const {
  assert(size_t(&directive - all.data()) < all.size() && "a directive of another source");
  return originals[&directive - all.data()].place;
}

llvm::SmallVector<Directive *, 1> Prescanned::directivesAt(Location place) {
  llvm::SmallVector<Directive *, 1> found;
  for (const auto &entry :
       llvm::make_range(byLine.equal_range(sourceLine(place.file.str(), place.line))))
    found.push_back(&all[entry.second]);
  return found;
}

// Without blanks, the statement that opens a subprogram is hard to tell from a declaration. But
// outside interface blocks it is whatever follows `contains` or the end of another subprogram.
size_t Prescanned::endOfScope(size_t position) const {
  const llvm::Regex opensInterface(
      R"(^(abstract)?interface([a-z0-9_$]*|(operator|assignment|read|write)\(.*\))$)");
  const llvm::Regex opensBlock("^([a-z0-9_$]+:)?block$");
  const llvm::Regex closes("^end((subroutine|function|procedure|program|(sub)?module|block)"
                           "[a-z0-9_$]*)?$");
  const llvm::Regex isBinding("^(procedure|generic|final|private|endtype)");
  unsigned depth = 0, interfaces = 0;
  bool expectsSubprogram = false;
  for (; position < compact.size(); ++position) {
    const StringRef statement = compact[position];
    if (statement.contains("interface") && opensInterface.match(statement)) {
      ++interfaces;
    } else if (interfaces != 0) {
      interfaces -= unsigned(statement.starts_with("endinterface"));
    } else if (statement.starts_with("end") && closes.match(statement)) {
      if (depth-- == 0)
        break;
      expectsSubprogram = !statement.starts_with("endblock");
    } else if (std::exchange(expectsSubprogram, statement == "contains")) {
      // A derived type has a `contains` too.
      depth += unsigned(!isBinding.match(statement));
    } else {
      depth += unsigned(statement.ends_with("block") && opensBlock.match(statement));
    }
  }
  return position;
}

std::string Prescanned::edited() const {
  std::string output;
  size_t copied = 0;
  for (const auto &[directive, original] : llvm::zip_equal(all, originals)) {
    if (directive.text == original.text && directive.before.empty() && directive.after.empty())
      continue;
    output.append(source, copied, original.begin - copied);
    const unsigned line = original.place.second;
    for (const StringRef statement : directive.before)
      appendLine(output, line, indent, statement);
    for (const StringRef text : splitList(directive.text, '\n'))
      appendLine(output, line, sentinel, text);
    for (const StringRef statement : directive.after)
      appendLine(output, line, indent, statement);
    output += "#line " + std::to_string(line + original.lineCount) + "\n";
    copied = original.end;
  }
  return output.append(source, copied);
}

} // namespace davit::hlfir
