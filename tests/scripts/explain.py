"""`davit explain`: each kernel's mode and reason, as JSON, as a tree and as a picture."""

import json
import re

from harness import script, tools

HELPERS = """
func @elsewhere()
func @sin(f64) -> f64
func @forks() { omp.parallel { yield } }
func @ping() { call @pong() }
func @pong() { call @ping()  call @forks() }
func @writes(%p: ptr) { store i32 1, %p }
func @reads(%p: ptr) -> i32 { %x = load i32, %p  return %x }
func @hides() { call @elsewhere() }
func @repeats(%p: ptr) { omp.loop_nest %i : i32 = 0 to 9 step 1 { store %i, %p } call @forks() }
func @orphan(%p: ptr) { omp.loop bind(teams) { omp.loop_nest %i : i32 = 0 to 9 step 1 { yield } } }
func @shares(%p: ptr) { omp.wsloop { omp.loop_nest %i : i32 = 0 to 9 step 1 { store %i, %p } } }
omp.declare_reduction @add : i32 init(%a, %b) { yield 0 } combiner(%a, %b) { yield %a }
omp.declare_reduction @grows : i32 init(%a, %b) { yield %a } combiner(%a, %b) { yield %a }
omp.declare_reduction @by_ref : i32 by_ref init(%a, %b) { yield %b } combiner(%a, %b) { yield %a }
"""
REGION = "omp.parallel { yield }"
LOOP = "omp.loop_nest %%i : i32 = 0 to 9 step 1 { %s }"
STORE = "store i32 1, %p "
CYCLE = "br ^top ^top: %s cond_br %%c, ^top, ^end ^end: yield"
SIMD = "omp.distribute { omp.simd { %s } }"


def among_teams(wrappers, body=STORE, before=""):
    return "omp.teams { %s %s }" % (before, wrappers.replace("%s", LOOP % body))


def composite(trips, teams="", threads=""):
    return (f"omp.teams {{ omp.parallel {{ omp.distribute {teams} {{ omp.wsloop {threads} {{ "
            f"omp.loop_nest %i : i32 = 0 to {trips} step 1 {{ yield }} }} }} }} }}")


def distributed(body):
    return "omp.teams { omp.distribute { %s } }" % (LOOP % body)


# The body of a target region, its mode, and the end of its reason.
KERNELS = [
    ("omp.teams { omp.parallel { omp.distribute { omp.wsloop { %s } } } }" % (LOOP % "yield"),
     "spmd", "shared among all teams and their threads"),
    ("omp.teams { omp.parallel { call @elsewhere() } }", "spmd", "its one parallel region"),
    ("%own = alloca i32  %x = call @reads(%p)  store %x, %own  call @sin(1.0) " + REGION,
     "spmd", "its one parallel region"),
    ('intrinsic "llvm.masked.load"(%p, <4 x i1> zero, <4 x i32> zero) : <4 x i32> ' + REGION,
     "spmd", "its one parallel region"),
    (distributed(REGION + REGION), "generic-spmd",
     "its distributed loop has team-level code round the 'omp.parallel' at a.dvt:"),
    (distributed("call @ping()"), "generic-spmd", "round the 'omp.parallel' at a.dvt:4:17"),
    (distributed("call @writes(%p) " + REGION), "generic-spmd", "'omp.parallel'"),
    (distributed("call @hides() " + REGION), "generic",
     "a parallel region may lie behind the call of 'elsewhere' at a.dvt:9:17"),
    (distributed("call %p() signature(()) " + REGION), "generic", "the call through a pointer"),
    (distributed("omp.flush " + REGION), "generic", "other teams' stores by the 'omp.flush'"),
    (distributed("call @writes(%p)"), "generic", "it has no parallel region"),
    ("store i32 1, %p " + REGION, "generic-spmd", "beside its parallel region it runs the 'store'"),
    ("call @writes(%p) omp.teams { " + REGION + " }", "generic-spmd",
     "it runs the call of 'writes'"),
    (REGION + REGION, "generic-spmd", "it runs the 'omp.parallel'"),
    ("call @forks()", "generic-spmd",
     "call or construct leads to the 'omp.parallel' at a.dvt:4:17"),
    (LOOP % REGION, "generic-spmd", "a branch, loop, call or construct"),
    ("br ^top ^top: " + REGION + " cond_br %c, ^top, ^end ^end: yield",
     "generic-spmd", "a branch, loop"),
    ("cond_br %c, ^yes, ^no ^yes: " + REGION + " yield ^no: yield",
     "generic-spmd", "a branch, loop"),
    (LOOP % (STORE + REGION), "generic-spmd", "a branch, loop"),
    (LOOP % "call @reads(%p)" + REGION, "spmd", "its one parallel region"),
    (LOOP % STORE + REGION, "generic", "would need a guard for each run of the 'store'"),
    (REGION + CYCLE % STORE, "generic", "a serial loop of its team-level code"),
    ("call @repeats(%p)", "generic", "for each run of the 'store' at a.dvt:10:"),
    (among_teams("omp.loop { %s }"), "spmd", "shared among all teams and their threads"),
    (among_teams(SIMD), "spmd", "shared among all teams and their threads"),
    (among_teams(SIMD, "call @elsewhere()"), "spmd", "shared among all teams and their threads"),
    (among_teams(STORE + "omp.loop { %s }"), "generic-spmd", "it runs the 'store'"),
    (among_teams("omp.loop { %s }", REGION), "generic-spmd", "its distributed loop has team-level"),
    ("omp.teams { call @orphan(%p) }", "generic-spmd", "leads to the 'omp.loop' at a.dvt:11:"),
]

# The body of a target region, and the description of its launch.
LAUNCHES = [
    (STORE, "1 team of 1 thread"),
    (REGION, "1 team of 128 threads"),
    ("omp.parallel num_threads(i32 48) { yield }", "1 team of 48 threads"),
    ("omp.parallel num_threads(i32 48) { yield } " + REGION, "1 team of 128 threads"),
    ("omp.parallel num_threads(%n) { yield }", "1 team, of as many threads as 'num_threads' says"),
    ("%m = load i32, %p  omp.parallel num_threads(%m) { yield }",
     "1 team of 1024 threads, the most that a 'num_threads' in it may ask for"),
    ("omp.teams thread_limit(%n) { " + REGION + " }",
     "3200 teams, of as many threads as 'thread_limit' allows"),
    ("omp.teams { " + REGION + " }", "3200 teams of 128 threads"),
    ("omp.teams num_teams(i32 7) thread_limit(i32 64) { " + REGION + " }", "7 teams of 64 threads"),
    ("omp.teams num_teams(%n) { " + REGION + " }",
     "as many teams as 'num_teams' says, of 128 threads"),
    (distributed(REGION), "9 teams of 128 threads"),
    (composite(1000), "32 teams of 32 threads"),
    (composite(128000), "1000 teams of 128 threads"),
    (composite(128000, threads="schedule(static, i32 4)"), "1000 teams of 32 threads"),
    (composite(128000, teams="dist_schedule(static, i32 2000)"), "64 teams of 128 threads"),
    (composite(1 << 30), "32768 teams of 128 threads"),
    (composite(1 << 30, threads="reduction(@add %p -> %sum)"), "3200 teams of 128 threads"),
    (composite("%n"), "up to 32768 teams of up to 128 threads, by the length of its loop"),
]

IN_CHUNKS = "omp.distribute dist_schedule(static, i32 256) {} {{ omp.simd {{ %s }} }}"
SHIFT = "%next = gep i32, %p[1]  %v = load i32, %next  store %v, %p"

# The body of a target region, and the end of its only warning.
WARNINGS = [
    (composite(1000), None),
    (distributed(REGION), None),
    (among_teams(SIMD, "store i32 1, %own", "%own = alloca i32"), None),
    (among_teams(SIMD + " store i32 2, %own  load i32, %own", "store i32 1, %own",
                 "%own = alloca i32"), None),
    (distributed(STORE), "one thread of each team, because it has no 'parallel' or 'simd'"),
    (CYCLE % STORE, "runs on one thread, because it is in no parallel region"),
    ("omp.wsloop { " + LOOP % STORE + " }",
     "runs on one thread, because it is in no parallel region"),
    ("call @shares(%p)", "at a.dvt:12:25 runs on one thread, because it is in no parallel region"),
    ("omp.parallel { call @shares(%p) }", None),
    ("omp.parallel { omp.parallel { omp.wsloop { " + LOOP % STORE + " } } }",
     "because its parallel region is nested"),
    ("omp.parallel num_threads(i32 1) { omp.wsloop { " + LOOP % STORE + " } }",
     "because of 'num_threads(1)'"),
    (composite(1000, teams="dist_schedule(static, i32 1)"), "has chunks of one iteration"),
    (among_teams("omp.distribute { omp.simd safelen(8) { %s } }"),
     "'safelen' limits how many iterations may run at once"),
    (among_teams(IN_CHUNKS.format(""), SHIFT), "if none does, add 'order(concurrent)'"),
    (among_teams(IN_CHUNKS.format("order(concurrent)"), SHIFT), None),
    (among_teams(IN_CHUNKS.format(""), "%v = load i32, %p  store %v, %p"), None),
    (among_teams("omp.loop reduction(@grows %p -> %own) { %s }", "yield"),
     "its reduction starts from the original variable"),
    (among_teams("omp.loop reduction(@by_ref %p -> %own) { %s }", "yield"),
     "would take the device's lock for a reduction by reference"),
    (among_teams(SIMD + " call @reads(%own)", "%kept = alloca ptr  store %own, %kept  "
                 "%back = load ptr, %kept  call @reads(%back)", "%own = alloca i32"), None),
    (among_teams(SIMD + " call @reads(%own)", "%kept = alloca ptr  store %own, %kept  "
                 "%back = load ptr, %kept  call @writes(%back)", "%own = alloca i32"),
     "is used outside the loop"),
    (among_teams(SIMD, "omp.ordered simd { yield }"), "may have to keep their order"),
    (among_teams("omp.loop { %s }", "call @elsewhere()"), "which may have a parallel region"),
    (among_teams(SIMD + " call @reads(%own)", "store i32 1, %own", "%own = alloca i32"),
     "may write a variable of the team that is used outside the loop"),
]


def module(bodies):
    targets = "".join("omp.target values(%%q -> %%p, %%d -> %%c, %%k -> %%n) { %s }\n" % body
                      for body in bodies)
    return HELPERS + "func @f(%q: ptr, %d: i1, %k: i32) {\n" + targets + "}\n"


class Explain(script.ScriptTest):
    def kernels(self, text, *options):
        return json.loads(self.output("explain", "--json", self.write("a.dvt", text), *options))[
            "kernels"]

    def test_modes_and_reasons(self):
        text = module(body for body, _, _ in KERNELS)
        kernels = self.kernels(text)
        device = self.output("lower", "--offload=simt", "--device", "a.dvt")
        self.assertEqual(len(kernels), len(KERNELS))
        for line, (kernel, (body, mode, reason)) in enumerate(zip(kernels, KERNELS), 17):
            with self.subTest(body):
                self.assertEqual((kernel["mode"], kernel["location"]), (mode, f"a.dvt:{line}:1"))
                self.assertIn(reason, kernel["reason"])
                number = {"generic": 1, "spmd": 2, "generic-spmd": 3}[mode]
                self.assertRegex(device,
                                 rf"@{kernel['name']}_kernel_environment = .* i8 {number}, i32")
        forced = self.kernels(text, "--kernel-mode=generic")
        self.assertEqual({(kernel["mode"], kernel["reason"]) for kernel in forced},
                         {("generic", "that mode was asked for")})

    def test_launches(self):
        kernels = self.kernels(module(body for body, _ in LAUNCHES))
        tree = self.output("explain", "a.dvt")
        for kernel, (body, description) in zip(kernels, LAUNCHES, strict=True):
            with self.subTest(body):
                teams = re.match(r"(\d+) team", description)
                threads = re.search(r"of (\d+) thread", description)
                self.assertEqual(kernel["launch"], {"description": description,
                                                    "teams": teams and int(teams[1]),
                                                    "threads": threads and int(threads[1])})
                self.assertIn(f"| launch: {description}\n", tree)

    def test_loops_on_one_thread(self):
        kernels = self.kernels(module(body for body, _ in WARNINGS))
        tree = self.output("explain", "a.dvt")
        for kernel, (body, end) in zip(kernels, WARNINGS, strict=True):
            with self.subTest(body):
                self.assertEqual(len(kernel["warnings"]), 1 if end else 0)
                for warning in kernel["warnings"]:
                    self.assertRegex(warning["location"], r"^a\.dvt:\d+:\d+$")
                    self.assertIn(f"the loop at {warning['location']} ", warning["message"])
                    self.assertTrue(warning["message"].endswith(end), warning["message"])
                    self.assertIn(f"| warning: {warning['message']}\n", tree)

    def test_a_weak_callee_may_be_replaced(self):
        text = module([distributed("call @weak() " + REGION)]) + "func @weak() "
        self.assertEqual(self.kernels(text + "linkage(weak_odr) { }")[0]["mode"], "generic-spmd")
        self.assertIn("may lie behind the call of 'weak'",
                      self.kernels(text + "linkage(weak) { }")[0]["reason"])

    def test_picture_shows_the_way_to_an_obstacle(self):
        self.write("a.dvt", module([distributed("call @hides() call @sin(1.0) " + REGION)]))
        picture = self.output("explain", "--dot", "a.dvt")
        node = {name: number
                for number, name in re.findall(r"(?m)^(\d+) \[label=<func @(\w+)", picture)}
        self.assertEqual(set(node), {"f", "forks", "ping", "pong", "hides", "elsewhere", "repeats",
                                     "orphan", "shares"})
        self.assertRegex(picture, rf"(?m)^{node['hides']}->{node['elsewhere']} .*penwidth=2")

    def test_long_chain_under_many_kernels(self):
        count = 5000
        chain = "".join(f"func @c{i}() {{ call @c{i + 1}() }}\n" for i in range(count))
        text = module([distributed("call @c0()")] * count) + chain
        kernels = self.kernels(text + f"func @c{count}() {{ call @forks() }}")
        self.assertEqual([kernel["mode"] for kernel in kernels], ["generic-spmd"] * count)

    def test_tree_marks_recursion_and_obstacles(self):
        self.write("a.dvt", module([distributed("call @ping() call @hides() call @sin(1.0)")]))
        tree = self.output("explain", "a.dvt")
        self.assertIn("func @ping  a.dvt:5:1  (recursive)\n  call @pong", tree)
        self.assertIn("func @hides  a.dvt:9:1\n  call @elsewhere", tree)
        self.assertNotIn("@sin", tree)
        self.assertEqual(self.output("explain", self.write("b.dvt", "func @f()")),
                         "no OpenMP constructs\n")

    def test_names_stay_text(self):
        name = self.write('a "b".dvt', 'func @"<b>&\\"é"() { omp.target { yield } }')
        self.assertIn("func @&lt;b&gt;&amp;&quot;é<br/>", self.output("explain", "--dot", name))
        kernel, = json.loads(self.output("explain", "--json", name))["kernels"]
        self.assertTrue(kernel["location"].startswith(name + ":1:"))

    def test_the_manual_is_current(self):
        self.write("kernel_modes.f90", (tools.ROOT / "docs/examples/kernel_modes.f90").read_text())
        manual = (tools.ROOT / "docs/kernel-modes.md").read_text()
        tree = self.output("explain", "kernel_modes.f90")
        for line in tree.splitlines():
            self.assertIn("    " + line + "\n", manual)

    def test_bad_options(self):
        self.write("a.dvt", "")
        self.assertFails(self.davit("explain", "--json", "--dot", "a.dvt"), 2, "exclude each other")
        self.assertFails(self.davit("run", "--kernel-mode=spmd", "a.dvt"), 2, "auto or generic")


script.main()
