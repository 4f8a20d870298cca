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
"""
REGION = "omp.parallel { yield }"
LOOP = "omp.loop_nest %%i : i32 = 0 to 9 step 1 { %s }"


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
    ("store i32 1, %p " + REGION, "generic", "beside its parallel region it runs the 'store'"),
    ("call @writes(%p) omp.teams { " + REGION + " }", "generic", "it runs the call of 'writes'"),
    (REGION + REGION, "generic", "it runs the 'omp.parallel'"),
    ("call @forks()", "generic", "call or construct leads to the 'omp.parallel' at a.dvt:4:17"),
    (LOOP % REGION, "generic", "a branch, loop, call or construct"),
    ("br ^top ^top: " + REGION + " cond_br %c, ^top, ^end ^end: yield",
     "generic", "a branch, loop"),
    ("cond_br %c, ^yes, ^no ^yes: " + REGION + " yield ^no: yield",
     "generic", "a branch, loop"),
]


def module(bodies):
    targets = "".join("omp.target values(%%q -> %%p, %%d -> %%c) { %s }\n" % body
                      for body in bodies)
    return HELPERS + "func @f(%q: ptr, %d: i1) {\n" + targets + "}\n"


class Explain(script.ScriptTest):
    def kernels(self, text, *options):
        return json.loads(self.output("explain", "--json", self.write("a.dvt", text), *options))[
            "kernels"]

    def test_modes_and_reasons(self):
        text = module(body for body, _, _ in KERNELS)
        kernels = self.kernels(text)
        device = self.output("lower", "--offload=simt", "--device", "a.dvt")
        self.assertEqual(len(kernels), len(KERNELS))
        for line, (kernel, (body, mode, reason)) in enumerate(zip(kernels, KERNELS), 11):
            with self.subTest(body):
                self.assertEqual((kernel["mode"], kernel["location"]), (mode, f"a.dvt:{line}:1"))
                self.assertIn(reason, kernel["reason"])
                number = {"generic": 1, "spmd": 2, "generic-spmd": 3}[mode]
                self.assertRegex(device,
                                 rf"@{kernel['name']}_kernel_environment = .* i8 {number}, i32")
        forced = self.kernels(text, "--kernel-mode=generic")
        self.assertEqual({(kernel["mode"], kernel["reason"]) for kernel in forced},
                         {("generic", "that mode was asked for")})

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
        self.assertEqual(set(node), {"f", "forks", "ping", "pong", "hides", "elsewhere"})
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
