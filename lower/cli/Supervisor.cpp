// The signals that ask a process to stop are blocked in every thread, and one thread waits for
// them. So cleaning up is ordinary code under a mutex, whatever the other threads are doing.

#include "lower/cli/Supervisor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <linux/magic.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace davit::cli {
namespace {

namespace fs = llvm::sys::fs;

/// Sets up LLVM's crash handlers. Returns the signals that ask us to stop, except those that we
/// were started to ignore, as under nohup: those stay ignored, for our children too.
sigset_t takeOverSignals(llvm::sys::SignalHandlerCallback onCrash) {
  sigset_t signals;
  sigemptyset(&signals);
  std::vector<int> ignored;
  for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN)
      ignored.push_back(signal);
    else
      sigaddset(&signals, signal);
  }
  llvm::sys::PrintStackTraceOnErrorSignal("davit");
  llvm::sys::AddSignalHandler(onCrash, nullptr);
  for (int signal : ignored)
    std::signal(signal, SIG_IGN);
  return signals;
}

/// Blocks the given signals, and unblocks all others.
void blockOnly(std::initializer_list<int> signals) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (int signal : signals)
    sigaddset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

/// Whether a child has ended. It stays a zombie, so that its id cannot be reused yet.
bool peekAtEnd(pid_t child, int flags) {
  siginfo_t info{};
  int result =
      llvm::sys::RetryAfterSignal(-1, waitid, P_PID, child, &info, WEXITED | WNOWAIT | flags);
  return result != 0 || info.si_pid == child;
}

std::vector<const char *> environmentFor(const Launch &launch) {
  std::vector<const char *> settings;
  for (char **setting = environ; *setting; ++setting)
    settings.push_back(*setting);
  for (const std::string &setting : launch.defaultEnvironment)
    if (!getenv(setting.substr(0, setting.find('=')).c_str()))
      settings.push_back(setting.c_str());
  settings.push_back(nullptr);
  return settings;
}

/// Runs in the child of a fork, so it must not allocate. Sends errno to `failures` if it fails.
[[noreturn]] void becomeChild(const Launch &launch, const char **words, const char **environment,
                              int failures) {
  // Have the child terminated when we die, even by SIGKILL.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (launch.messages >= 0) {
    // Give the tool its own process group, so that we can also kill the processes that it starts.
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(launch.output, STDOUT_FILENO);
    dup2(launch.messages, STDERR_FILENO);
    blockOnly({SIGXFSZ});
  } else {
    blockOnly({});
  }
  if (launch.folder.empty() || chdir(launch.folder.c_str()) == 0)
    execve(words[0], const_cast<char **>(words), const_cast<char **>(environment));
  int code = errno;
  _exit(write(failures, &code, sizeof code) < 0 ? 126 : 127);
}

std::error_code writeAndCheck(llvm::raw_fd_ostream &stream,
                              llvm::function_ref<void(llvm::raw_ostream &)> write) {
  write(stream);
  stream.flush();
  std::error_code code = stream.error();
  stream.clear_error();
  return code;
}

/// The regular file that `path` leads to, which need not exist yet. Nothing if it leads to
/// something that must stay what it is: a device, a pipe, or an open descriptor such as
/// /dev/stdout.
std::optional<std::string> replaceableFile(llvm::StringRef path) {
  const fs::file_type type = fs::get_file_type(path);
  if (path == "-" || (type != fs::file_type::regular_file && type != fs::file_type::file_not_found))
    return std::nullopt;
  std::filesystem::path file = path.str();
  for (std::error_code notALink;;) {
    const std::filesystem::path target = std::filesystem::read_symlink(file, notALink);
    if (notALink)
      return file.string();
    struct statfs holder{};
    if (statfs((file.parent_path() / ".").c_str(), &holder) == 0 &&
        holder.f_type == PROC_SUPER_MAGIC)
      return std::nullopt;
    file = file.parent_path() / target;
  }
}

std::error_code writeInPlace(llvm::StringRef path,
                             llvm::function_ref<void(llvm::raw_ostream &)> write,
                             bool isExecutable) {
  std::error_code code;
  llvm::raw_fd_ostream stream(path, code);
  if (!code)
    code = writeAndCheck(stream, write);
  const llvm::StringRef file = path == "-" ? "/dev/stdout" : path;
  fs::file_status status;
  if (code || !isExecutable || fs::status(file, status) || !fs::is_regular_file(status))
    return code;
  return fs::setPermissions(file, status.permissions() | fs::perms(fs::all_exe & ~fs::getUmask()));
}

llvm::Error cannotWrite(llvm::StringRef path, std::error_code code) {
  if (!code)
    return llvm::Error::success();
  std::string name = path == "-" ? "standard output" : "'" + path.str() + "'";
  return llvm::createStringError(code, "cannot write " + name + ": " + code.message());
}

} // namespace

Supervisor &Supervisor::get() {
  // Never destroyed: its thread runs until the process ends.
  static Supervisor *supervisor = new Supervisor;
  return *supervisor;
}

Supervisor::Supervisor() {
  sigset_t signals = takeOverSignals([](void *) { get().cleanUp(); });
  // LLVM's fatal errors leave through exit().
  std::atexit([] { get().cleanUp(); });
  // A closed pipe or a limit on file sizes becomes a failed write, which is reported as usual.
  sigset_t blocked = signals;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::thread(&Supervisor::watchSignals, this, signals).detach();
}

void Supervisor::watchSignals(sigset_t signals) {
  while (true) {
    siginfo_t info;
    int signal = llvm::sys::RetryAfterSignal(-1, sigwaitinfo, &signals, &info);
    std::lock_guard lock(mutex);
    auto program = llvm::find_if(children, [](Child child) { return !child.isTool; });
    if (program == children.end())
      endBy(signal);
    passedOn.insert(signal);
    // Do not repeat a signal from the terminal, such as Ctrl-C, which has reached the program too.
    // A hangup is the exception: the kernel sends it only to the session leader.
    if (info.si_code != SI_KERNEL || signal == SIGHUP)
      kill(program->id, signal);
  }
}

void Supervisor::endBy(int signal) {
  for (Child tool : children) {
    assert(tool.isTool && "the user's program has ended, or is left to handle the signal");
    kill(-tool.id, SIGKILL);
    waitpid(tool.id, nullptr, 0);
  }
  llvm::sys::RunInterruptHandlers();
  cleanUp();
  std::signal(signal, SIG_DFL);
  blockOnly({SIGPIPE, SIGXFSZ});
  raise(signal);
  _exit(128 + signal); // Reached as a container's first process, which the signal does not kill.
}

void Supervisor::cleanUp() {
  // LLVM's remove_directories would leave a named pipe.
  std::error_code ignored;
  if (!temporaryFolder.empty())
    std::filesystem::remove_all(temporaryFolder, ignored);
}

llvm::Expected<std::string> Supervisor::createFolder() {
  std::lock_guard lock(mutex);
  llvm::SmallString<128> path;
  if (temporaryFolder.empty()) {
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, path);
    (void)fs::make_absolute(path);
    std::string pattern = (path + "/davit-XXXXXX").str();
    if (!mkdtemp(pattern.data()))
      return cannotWrite(path, llvm::errnoAsErrorCode());
    temporaryFolder = pattern;
  }
  path = temporaryFolder + "/" + std::to_string(folderCount++);
  if (std::error_code code = fs::create_directory(path))
    return cannotWrite(path, code);
  return std::string(path);
}

llvm::Error Supervisor::writeOutput(llvm::StringRef path,
                                    llvm::function_ref<void(llvm::raw_ostream &)> write,
                                    bool isExecutable) {
  const std::optional<std::string> file = replaceableFile(path);
  return cannotWrite(path, file ? replaceFile(*file, write, isExecutable)
                                : writeInPlace(path, write, isExecutable));
}

std::error_code Supervisor::replaceFile(llvm::StringRef path,
                                        llvm::function_ref<void(llvm::raw_ostream &)> write,
                                        bool isExecutable) {
  // Not LLVM's TempFile, which would also replace each '%' in the name of the folder.
  llvm::SmallString<128> name, draft = llvm::sys::path::parent_path(path);
  fs::createUniquePath(".davit-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  llvm::sys::path::append(draft, name);
  unsigned mode = fs::all_read | fs::all_write | (isExecutable ? fs::all_exe : fs::no_perms);
  int file = -1;
  std::unique_lock lock(mutex);
  if (std::error_code code = fs::openFileForWrite(draft, file, fs::CD_CreateNew, fs::OF_None, mode))
    return code;
  llvm::sys::RemoveFileOnSignal(draft);
  lock.unlock();

  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  std::error_code code = writeAndCheck(stream, [&](llvm::raw_ostream &) {
    write(stream);
    stream.close();
  });
  lock.lock();
  if (!code)
    code = fs::rename(draft, path);
  if (code)
    (void)fs::remove(draft);
  llvm::sys::DontRemoveFileOnSignal(draft);
  return code;
}

llvm::Expected<pid_t> Supervisor::start(const Launch &launch) {
  assert(!launch.words.empty() && "the first word is the program's path");
  std::vector<const char *> words;
  for (const std::string &word : launch.words)
    words.push_back(word.c_str());
  words.push_back(nullptr);
  std::vector<const char *> environment = environmentFor(launch);

  std::lock_guard lock(mutex);
  int failures[2];
  if (pipe2(failures, O_CLOEXEC) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  pid_t child = fork();
  if (child == 0)
    becomeChild(launch, words.data(), environment.data(), failures[1]);
  int code = child < 0 ? errno : 0;
  close(failures[1]);
  if (read(failures[0], &code, sizeof code) > 0)
    waitpid(child, nullptr, 0);
  close(failures[0]);
  if (code)
    return llvm::createStringError("cannot start '" + launch.words[0] + "': " + strerror(code));
  children.push_back({child, launch.messages >= 0});
  return child;
}

void Supervisor::endIfSignalled() {
  std::lock_guard lock(mutex);
  if (!passedOn.empty())
    endBy(*passedOn.begin());
}

bool Supervisor::hasEnded(pid_t child) { return peekAtEnd(child, WNOHANG); }

int Supervisor::wait(pid_t child) {
  peekAtEnd(child, 0);
  std::lock_guard lock(mutex);
  int status = 0;
  waitpid(child, &status, 0);
  llvm::erase_if(children, [&](Child other) { return other.id == child; });
  // Re-raise the signal: a shell aborts its script only if the command itself was killed by it.
  if (WIFSIGNALED(status) && passedOn.contains(WTERMSIG(status)))
    endBy(WTERMSIG(status));
  return status;
}

} // namespace davit::cli
