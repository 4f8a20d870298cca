// Owns what must not outlive the command: child processes, the temporary folder and half-written
// output. It cleans up on exit, on a crash, and when a signal asks the command to stop. While the
// user's program runs, such a signal is forwarded to it, and the command waits for it to end.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/Support/Error.h>

#include <csignal>
#include <mutex>
#include <string>
#include <sys/types.h>
#include <vector>

namespace davit::cli {

/// A child process to start. No shell is involved.
struct Launch {
  /// The path of the program, then its arguments.
  std::vector<std::string> words;
  /// NAME=value settings, each used unless the environment sets NAME already.
  std::vector<std::string> defaultEnvironment = {};
  /// The working folder; empty for ours.
  std::string folder = {};
  /// For a tool, the descriptors that take its standard output and its standard error. The user's
  /// program has none, and keeps our streams and our terminal.
  int output = -1, messages = -1;
};

class Supervisor {
public:
  /// The process's one supervisor. The first call must come before any thread starts.
  static Supervisor &get();

  /// A new, empty folder inside the temporary folder. Its path is absolute.
  llvm::Expected<std::string> createFolder();

  /// Writes `path` completely or not at all. For a symbolic link, writes the file that it points
  /// to. "-" is standard output.
  llvm::Error writeOutput(llvm::StringRef path, llvm::function_ref<void(llvm::raw_ostream &)> write,
                          bool isExecutable = false);

  llvm::Expected<pid_t> start(const Launch &launch);

  /// Waits for a child and returns its status as waitpid() gives it. If a signal that we forwarded
  /// has killed the child, the command ends by the same signal.
  int wait(pid_t child);

  /// If a signal arrived while the user's program ran, ends the command by that signal.
  void endIfSignalled();

  /// Whether a child has ended, so that wait() would return at once.
  static bool hasEnded(pid_t child);

private:
  struct Child {
    pid_t id;
    bool isTool;
  };

  Supervisor();
  void cleanUp();
  void watchSignals(sigset_t signals);
  [[noreturn]] void endBy(int signal);
  std::error_code replaceFile(llvm::StringRef path,
                              llvm::function_ref<void(llvm::raw_ostream &)> write,
                              bool isExecutable);

  /// Guards the members below. The thread that ends the command locks it and never unlocks it.
  std::mutex mutex;
  std::vector<Child> children;
  /// The signals that arrived while the user's program ran, and were left to it to handle.
  llvm::SmallSet<int, 4> passedOn;
  std::string temporaryFolder;
  unsigned folderCount = 0;
};

} // namespace davit::cli
