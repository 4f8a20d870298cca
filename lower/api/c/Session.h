// The objects behind the C API's context and module handles.
//
// The handle of a type, value, op or block is the address of an entry that its module keeps. It is
// looked up before it is dereferenced, so one of another module or kind is only an error.

#pragma once

#include "ir/text/TermParser.h"

#include <davit-c/Davit.h>
#include <davit/DeviceLink.h>
#include <davit/Lower.h>

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/Error.h>

#include <deque>

namespace davit::c {

/// Shared by a context and its modules, so that they may be disposed of in any order.
struct Settings {
  DavitHandler handler = nullptr;
  void *handlerData = nullptr;
  LowerOptions lower{};
  DeviceLinkOptions link{};
  bool linksDevices = true;
  /// Empty to leave the choice to the module.
  std::string mpi{};

  /// Sets one of the options that docs/c-api.md lists.
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);
  /// Gives a module the attributes that the options choose, just before it is lowered.
  void applyTo(Module &module) const;
  /// Lifts the marks of `host` into `module`, and lowers both.
  Diagnostics lowerMarks(llvm::Module &host, Module &module) const;
  /// Hands the diagnostics to the handler. True unless there is an error.
  bool show(const Diagnostics &diagnostics) const;
  /// Shows one error, and returns false.
  bool refuse(const llvm::Twine &message, Location location = {}) const;
};

/// The state behind a `DavitOpRef`: `fields` until `davitBuild`, and `op` afterwards.
struct Draft {
  std::unique_ptr<OpState> fields;
  uint32_t givenFields = 0;
  unsigned hostRegions = 0;
  Op op{};
};

template <typename Thing, typename Ref> class HandleTable {
public:
  Ref add(Thing thing) {
    Thing *entry = &entries.emplace_back(std::move(thing));
    addresses.insert(entry);
    return reinterpret_cast<Ref>(entry);
  }
  Thing *find(Ref handle) {
    return addresses.contains(handle) ? reinterpret_cast<Thing *>(handle) : nullptr;
  }

private:
  std::deque<Thing> entries;
  llvm::DenseSet<const void *> addresses;
};

/// A module, with the state of the calls that build and lower it.
class Session {
public:
  /// Where building goes on once a region is closed.
  struct Resumption {
    Block block;
    Location location;
  };

  explicit Session(std::shared_ptr<const Settings> shared);
  Session(std::shared_ptr<const Settings> shared, Fragment &inPlace);

  Module &ir() const { return builder.module(); }

  /// Reports misuse of the API. This fails the running callback's lowering, or else the module.
  void fail(const llvm::Twine &message);
  /// Whether an argument is not null. Here and below, "fails" means that it calls `fail`.
  bool has(const void *pointer, llvm::StringRef what);
  bool hasArray(const void *elements, size_t count, llvm::StringRef what) {
    return count == 0 || has(elements, what);
  }
  /// Like `has`, but in an incomplete module null comes from a failed call, and is not reported.
  bool hasResult(const void *pointer, llvm::StringRef what) {
    return pointer || (!isIncomplete && has(pointer, what));
  }
  /// Whether every region is closed; fails if not.
  bool isClosed();
  /// Whether the module may be verified or lowered as a whole now; reports it if not.
  bool isWhole();

  /// Each returns a new handle, or null for a null object.
  DavitTypeRef wrap(Type type) { return type ? types.add(type) : nullptr; }
  DavitValueRef wrap(Value value) { return value ? values.add(value) : nullptr; }
  DavitBlockRef wrap(Block block) { return block ? blocks.add(block) : nullptr; }
  DavitOpRef wrap(Draft draft) { return drafts.add(std::move(draft)); }
  /// Each fails, and gives null, unless the handle is one of this module's.
  Type get(DavitTypeRef handle);
  Value get(DavitValueRef handle);
  Block get(DavitBlockRef handle);
  Draft *get(DavitOpRef handle);

private:
  std::unique_ptr<Module> ownModule;
  std::optional<Builder> ownBuilder;

public:
  const std::shared_ptr<const Settings> settings;
  Builder &builder;
  Fragment *const fragment = nullptr;
  std::vector<Resumption> openRegions;
  bool isLowering = false;
  /// The innermost callback that is running.
  HostCall *call = nullptr;

private:
  template <typename Thing, typename Ref>
  Thing *find(HandleTable<Thing, Ref> &table, Ref handle, llvm::StringRef kind);

  bool isIncomplete = false;
  HandleTable<Type, DavitTypeRef> types;
  HandleTable<Value, DavitValueRef> values;
  HandleTable<Block, DavitBlockRef> blocks;
  HandleTable<Draft, DavitOpRef> drafts;
};

/// Whether the module is not null and may be changed. Fails while it is being lowered.
bool canBuild(Session *session);
/// The fields of an op that is started and not yet built; otherwise fails and gives null.
Draft *unbuilt(Session *session, DavitOpRef op);
/// The number of the op's field of that name; fails if there is none.
std::optional<unsigned> findField(Session &session, const OpInfo &op, const char *name);
/// Calls `read` with a parser for `.dvt` text. Fails on a syntax error or leftover text.
bool readTerm(Session &session, const char *text,
              llvm::function_ref<void(text::TermParser &)> read);

/// Lowers a module that `isWhole`.
bool lowerInto(Session &session, llvm::Module &host);
/// The same together with the marks of `host`.
bool lowerMarksOf(Session &session, llvm::Module &host);
/// Lowers into the host's bitcode, or else an empty module, and hands the result to `finish`.
bool lowerWithBitcode(Session *session, const char *bitcode, size_t size, DavitWriter write,
                      llvm::function_ref<bool(llvm::Module &)> finish);

} // namespace davit::c

struct DavitOpaqueContext {
  std::shared_ptr<davit::c::Settings> settings;
};

struct DavitOpaqueModule : davit::c::Session {
  using Session::Session;
};
