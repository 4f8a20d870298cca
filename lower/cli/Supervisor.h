// Owns what must not outlive the command: child processes, the temporary folder and half-written
// output. It cleans up on exit, on a crash, and when a signal asks the command to stop.

#pragma once

#include <llvm/ADT/ArrayRef.h>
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
  /// For a tool, the descriptor that takes its standard output and error. The user's program has
  /// none, and keeps our streams and our terminal.
  int messages = -1;
};

class Supervisor {
public:
  /// The process's one supervisor. The first call must come before any thread starts.
  static Supervisor &get();

  /// A new, empty folder inside the temporary folder. Its path is absolute.
  llvm::Expected<std::string> createFolder();

  /// Writes `path` completely or not at all. "-" is standard output.
  llvm::Error writeOutput(llvm::StringRef path, llvm::function_ref<void(llvm::raw_ostream &)> write,
                          bool isExecutable = false);

  llvm::Expected<pid_t> start(const Launch &launch);

  /// Waits for a child and returns its status as waitpid() gives it.
  int wait(pid_t child);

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
  void stopChildren(int signal, bool isFromTerminal);
  llvm::Error replaceFile(llvm::StringRef path, llvm::function_ref<void(llvm::raw_ostream &)> write,
                          bool isExecutable);

  /// Guards the members below. The thread that handles a signal takes it for good.
  std::mutex mutex;
  std::vector<Child> children;
  std::string temporaryFolder;
  unsigned folderCount = 0;
};

} // namespace davit::cli
