// What a module holds besides its interned nodes.

#include "ir/Storage.h"

#include <llvm/ADT/STLExtras.h>

namespace davit {

Module::Module() : data(std::make_unique<detail::ModuleStorage>()) {
  data->looseConstants = std::make_unique<detail::Unit>(*this);
  data->i1 = integerType(1);
  data->i32 = integerType(32);
  data->i64 = integerType(64);
  data->pointer = pointerType();
}

Module::~Module() = default;

llvm::ArrayRef<Op> Module::ops() const { return data->topLevel; }

Op Module::lookup(Symbol symbol) const { return data->symbols.lookup(symbol.word()); }

Attributes Module::attributes() const { return data->attributes; }

void Module::setAttribute(llvm::StringRef key, llvm::StringRef text) {
  llvm::SmallVector<Attribute, 4> list = data->attributes.list();
  llvm::erase_if(list, [&](const Attribute &item) { return item.name.str() == key; });
  list.push_back({.name = name(key), .text = name(text)});
  data->attributes = attributes(list);
}

llvm::ArrayRef<std::pair<Name, Type>> Module::typeAliases() const { return data->typeAliases; }

void Module::addTypeAlias(Name alias, Type type) {
  if (detail::canHold(*this, Storage::String, alias.word()) &&
      detail::canHold(*this, Storage::Type, type.word())) {
    data->typeAliases.emplace_back(alias, type);
    return;
  }
  const std::scoped_lock lock(data->mutex);
  data->misuse.error({}, "a type alias was made of another module's name or type");
}

int64_t Module::addCallback(HostCallback callback) {
  data->callbacks.push_back(std::move(callback));
  return int64_t(data->callbacks.size());
}

const HostCallback *Module::callback(int64_t number) const {
  const auto index = uint64_t(number) - 1;
  return index < data->callbacks.size() && data->callbacks[index] ? &data->callbacks[index]
                                                                  : nullptr;
}

} // namespace davit
