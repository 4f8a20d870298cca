// The command's options, each with the subcommands that accept it. Options.cpp reads their values.

include "llvm/Option/OptParser.td"

def Run : OptionVisibility;
def Build : OptionVisibility;
def Link : OptionVisibility;
def Lower : OptionVisibility;
def Print : OptionVisibility;
def Check : OptionVisibility;
def Explain : OptionVisibility;

defvar Linking = [Run, Build];
defvar Lowering = [Run, Build, Lower];
defvar Reading = [Run, Build, Lower, Print, Check, Explain];
defvar All = Reading # [Link];

class Help<list<OptionVisibility> commands, string text> : Visibility<commands>, HelpText<text>;

// An option with a one-letter name, whose value may follow at once or as the next word.
class Short<string name, string value, list<OptionVisibility> commands, string text>
    : JoinedOrSeparate<["-"], name>, MetaVarName<value>, Help<commands, text>;

// An option that is written `--name=value` or `--name value`.
multiclass Long<string name, string value, list<OptionVisibility> commands, string text> {
  def "" : Joined<["--"], name # "=">, MetaVarName<value>, Help<commands, text>;
  def Separate : Separate<["--"], name>, Alias<!cast<Option>(NAME)>, Visibility<commands>;
}

def help : Flag<["--"], "help">, Help<All, "Show this text">;
def : Flag<["-"], "h">, Alias<help>, Visibility<All>;

def output : Short<"o", "FILE", [Build, Link, Lower, Print, Explain], "Write the result to FILE">;
def compileOnly : Flag<["-"], "c">, Help<[Build], "Write object files and do not link">;
def arguments : Option<["--"], "", KIND_REMAINING_ARGS>, Help<[Run], "Pass the rest to the program">;

def optimize : Joined<["-"], "O">, MetaVarName<"LEVEL">,
               Help<Reading # [Link], "Optimize at level 0, 1, 2 or 3">;
def debug : Flag<["-"], "g">, Help<All, "Emit line tables (print: locations)">;
def runtimeSchedules : Flag<["--"], "runtime-schedules">,
                       Help<Lowering, "Leave every loop schedule to the OpenMP runtime">;

def includeFolder : Short<"I", "FOLDER", Reading, "Search FOLDER for Fortran modules and includes">;
def moduleFolder : Short<"J", "FOLDER", Reading, "Write Fortran module files to FOLDER">;
def define : Short<"D", "NAME[=VALUE]", Reading, "Define a macro in Fortran sources">;
def libraryFolder : Short<"L", "FOLDER", Linking, "Search FOLDER for libraries">;
def library : Short<"l", "NAME", Linking, "Link a library">;

defm offload : Long<"offload", "DEVICE", Reading, "Run target regions on none, cpu, simt or sm_NN">;
defm kernelMode : Long<"kernel-mode", "MODE", Lowering # [Explain],
                       "Give GPU kernels the best mode (auto), or generic">;
def json : Flag<["--"], "json">, Help<[Explain], "Write the kernels' modes as JSON">;
def dot : Flag<["--"], "dot">, Help<[Explain], "Write a Graphviz picture">;
def device : Flag<["--"], "device">, Help<[Lower], "Write the device's LLVM IR, not the host's">;
defvar DeviceLinking = Linking # [Link];
defm deviceLibrary : Long<"device-library", "FILE", DeviceLinking,
                          "Link device code with bitcode, or an archive of it">;
defm lld : Long<"lld", "PATH", DeviceLinking, "The ld.lld that links a cpu or simt image">;
defm ptxas : Long<"ptxas", "PATH", DeviceLinking, "The ptxas that assembles an sm_NN image">;
defm libdevice : Long<"libdevice", "PATH", DeviceLinking, "CUDA's libdevice.10.bc">;

defm mpi : Long<"mpi", "NAME", Lowering # [Print], "Use the MPI ABI mpich, openmpi or abi">;
defm mpiPrefix : Long<"mpi-prefix", "FOLDER", Linking, "Use the MPI that is installed in FOLDER">;
defm ranks : Long<"ranks", "N", [Run], "Run N MPI ranks on this machine">;

def threads : Short<"j", "N", All, "Compile on N threads (default: one for each core)">;
def time : Flag<["--"], "time">, Help<All, "Show on standard error how long each phase took">;
defm printAfter : Long<"print-after", "PASS", Lowering, 
                       "Show the IR on standard error after verify or finalize-maps">;
