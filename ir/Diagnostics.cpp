#include <davit/Diagnostics.h>

namespace davit {

std::string Diagnostic::str() const {
  static constexpr const char *labels[] = {"error: ", "warning: ", "note: "};
  std::string place = file;
  if (line)
    place += ":" + std::to_string(line) + (column ? ":" + std::to_string(column) : "");
  return place + (place.empty() ? "" : ": ") + labels[unsigned(severity)] + message;
}

void Diagnostics::report(Severity severity, Location location, const llvm::Twine &message) {
  add({severity, location.file.str().str(), location.line, location.column, message.str()});
}

void Diagnostics::add(Diagnostic diagnostic) {
  errors += diagnostic.severity == Severity::Error ? 1 : 0;
  list.push_back(std::move(diagnostic));
}

void Diagnostics::append(const Diagnostics &other) {
  for (const Diagnostic &diagnostic : other)
    add(diagnostic);
}

std::string Diagnostics::str() const {
  std::string text;
  for (const Diagnostic &diagnostic : list)
    text += diagnostic.str() + "\n";
  return text;
}

} // namespace davit
