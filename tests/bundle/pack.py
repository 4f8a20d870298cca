#!/usr/bin/env python3
"""Writes an archive of kernel tests and benchmarks that needs only an NVIDIA driver to run."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "random")]

import archive  # noqa: E402
import cases  # noqa: E402
import libraries  # noqa: E402
from harness import programs, tools  # noqa: E402

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "davit")
SCRIPTS = "run.sh", "timings.awk"


def gpu_name(text):
    if not re.fullmatch(r"simt|sm_\w+", text):
        raise argparse.ArgumentTypeError(f"expected sm_NN or simt, not '{text}'")
    return text


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    parser.add_argument("gpu", nargs="?", default="sm_90", type=gpu_name,
                        help="sm_NN (default: %(default)s), or simt for the emulator")
    parser.add_argument("-o", dest="output", type=Path, metavar="FILE",
                        help="the archive (default: build/gpu-bundle-GPU.tar.xz)")
    parser.add_argument("--only", action="append", default=[], metavar="TEXT",
                        help="just the cases with this in their names, such as bench/")
    parser.add_argument("--set", action="append", default=[], metavar="'NAME: VALUE'",
                        help="override a directive of the program tests, such as 'OPT: 2'")
    parser.add_argument("--all-builds", action="store_true",
                        help="build each program test at each of its levels in each of its modes")
    parser.add_argument("--random", type=int, default=80, metavar="N",
                        help="random programs of each family (default: %(default)s)")
    parser.add_argument("--without-libraries", action="store_true",
                        help="for a machine that has this one's libomptarget")
    return parser.parse_args()


def choose(options):
    """The cases in the order in which they run. The probe of the device is always the first."""
    gpu = options.gpu
    chosen = [case for case in (*cases.benchmarks(gpu), *cases.kernel_modes(gpu),
                                *cases.random_programs(gpu, options.random),
                                *cases.program_tests(gpu, options.set, options.all_builds))
              if any(text in case.name for text in options.only or [""])]
    if not chosen:
        raise tools.Failure("no case has such a name")
    return [*cases.probe(gpu), *chosen]


def build(case, folder):
    """Returns the case's files. One that does not build stays in the bundle, as a failure."""
    (folder := folder / case.name).mkdir(parents=True)
    files = {}
    try:
        case.build(executable := folder / "program").expect_success()
        tools.run(tools.LLVM_TOOLS / "llvm-strip", executable).expect_success()
        files[f"{case.name}/program"] = executable
    except tools.Failure as failure:
        case.build_error = str(failure)
        print(f"FAIL {case.name}: {failure}", flush=True)
    (folder / "case.sh").write_text(case.script(), errors="surrogateescape")
    return files | {f"{case.name}/case.sh": folder / "case.sh"}


def pack(options, folder):
    if programs.is_hardware(options.gpu) and not shutil.which("ptxas"):
        raise tools.Failure(f"{options.gpu} needs CUDA's ptxas on the path")
    chosen = choose(options)
    print(f"building {len(chosen)} programs for {options.gpu}", flush=True)
    files = {name: HERE / name for name in SCRIPTS}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for built in pool.map(lambda case: build(case, folder), chosen):
            files |= built
    for name, lines in {"gpu.txt": [options.gpu],
                        "cases.txt": [case.name for case in chosen]}.items():
        files[name] = folder / name
        files[name].write_text("".join(f"{line}\n" for line in lines))

    executables = [path for path in files.values() if path.name == "program"]
    common, others = {}, {}
    if not options.without_libraries:
        common, others = libraries.gather(executables, folder)
    output = options.output or tools.ROOT / f"build/gpu-bundle-{options.gpu}.tar.xz"
    archive.write(output, files | others, common, CACHE)
    print(f"wrote {output}, {output.stat().st_size / 2**20:.1f} MiB; to run it:\n"
          f"    tar xf {output.name} && {archive.TOP}/run.sh")
    if broken := len(chosen) - len(executables):
        raise tools.Failure(f"{broken} of its programs did not build")


def main():
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory(prefix="davit-bundle-") as folder:
            pack(options, Path(folder))
    except tools.Failure as failure:
        return f"gpu-bundle: {failure}"
    return 0


if __name__ == "__main__":
    sys.exit(main())
