// Lets each part of the lowering keep state of its own with a module or a function, without the
// core knowing its type.

#pragma once

#include <llvm/ADT/SmallVector.h>

#include <memory>

namespace davit {

template <typename Owner> class HasParts {
public:
  /// The owner's one object of this type. The first call makes it, from the owner if it takes one.
  template <typename Part> Part &part() {
    static constexpr char key = 0; // its address stands for the type
    for (const auto &[known, made] : parts)
      if (known == &key)
        return *static_cast<Part *>(made.get());
    std::shared_ptr<Part> made;
    if constexpr (std::is_constructible_v<Part, Owner &>)
      made = std::make_shared<Part>(static_cast<Owner &>(*this));
    else
      made = std::make_shared<Part>();
    parts.emplace_back(&key, made);
    return *made;
  }

private:
  friend Owner;
  HasParts() = default;

  llvm::SmallVector<std::pair<const char *, std::shared_ptr<void>>, 4> parts;
};

} // namespace davit
