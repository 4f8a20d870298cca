"""Huge and deep input under a cap on memory, stack and time: it is lowered, or refused clearly."""

import os
from pathlib import Path

from harness import tools
from harness.script import ScriptTest, main


def lines(count, pattern):
    return "".join(pattern.format(i=i, next=i + 1) + "\n" for i in range(count))


def function(body):
    return "func @f(%p: ptr, %c: i1) {\n" + body + "}\n"


def steps(count):
    return " " + lines(count, "%a{next} = gep i8, %a{i}[1]") + f"store 1, %a{count}"


def doublings(count):
    return "%v0 = ptrtoint @g to i64\n" + lines(count, "%v{next} = add %v{i}, %v{i}")


def maps(count, members):
    return "%m0 = omp.map.info %p : {i8, i8}\n" + lines(
        count, "%m{next} = omp.map.info %p : {{i8, i8}} members(" + members + ")"
    ) + f"omp.task {{ omp.target map(%m{count} -> %q) {{ }} }}\n"


class Limits(ScriptTest):
    def lower(self, text, device="simt"):
        # A sanitizer reserves terabytes of addresses, so there its own limit stands in. It also
        # makes stack frames several times as large.
        sanitized = b"__asan_init" in Path(tools.DAVIT).read_bytes()
        caps = ["--cpu=60"] + (["--stack=33554432"] if sanitized else
                               ["--stack=2097152", "--as=3000000000"])
        options = os.environ.get("ASAN_OPTIONS", "") + ":hard_rss_limit_mb=3000"
        return self.command("prlimit", *caps, tools.DAVIT, "lower", f"--offload={device}",
                            "-o", "a.ll", self.write("a.dvt", text), env={"ASAN_OPTIONS": options})

    def test_refusals(self):
        n = 100000
        doubling = "type !t0 = i8\n" + lines(200, "type !t{next} = {{!t{i}, !t{i}}}")
        recipes = "omp.private @r0 : i8\n" + lines(
            60, "omp.private @r{next} : i8 init(%a, %b) {{ "
                "omp.scope private(@r{i} %a -> %x, @r{i} %b -> %y) {{ }} }}")
        for text, message in [
                (function("omp.task {" * n + "}" * n), "regions nest at most 256 deep"),
                ("global @g : " + "[1 x " * n + "i8" + "]" * n, "nest at most 256 deep"),
                (function("store i8 " + "[" * n + "]" * n + ", %p"), "expected a constant"),
                (doubling + "global @g : !t200 = zero", "the type has more than 1048576 parts"),
                ("global @g : f128 = 1" + "0" * n, "this number is too long"),
                (function("omp.loop_nest " + lines(n // 10, "%i{i} = 0 to 2 step 1,") +
                          "%j = 0 to 2 step 1 { }"), "a nest has from 1 to 64 loops"),
                (function("omp.loop_nest %i = 0 to 2 step 1 tile(2) {" * 128 + "}" * 128),
                 "and each loop counts as one"),
                ("global @g : i64 {" + doublings(100) + "yield %v100 }", "does not fold"),
                (function(maps(2000, "%m{i} [0]")), "nest more than 64 deep"),
                ('alias_type @a0 ""\n' + lines(1000, 'alias_type @a{next} "" within @a{i}'),
                 "more than 256 deep"),
                (recipes + function("omp.parallel private(@r60 %p -> %q) { }"),
                 "cannot use a recipe"),
                ("global @g : [4000000000 x i8] { %a = insertvalue [4000000000 x i8] zero[1], 1 "
                 "yield %a }", "'insertvalue' cannot go into")]:
            with self.subTest(message):
                self.assertFails(self.lower(text), 1, message)

    def test_long_chains_and_the_deepest_nests(self):
        n = 10000
        doubling = "type !t0 = i8\n" + lines(18, "type !t{next} = {{!t{i}, !t{i}}}")
        for name, text in {
                "blocks": function("br ^b0\n" + lines(n, "^b{i}: cond_br %c, ^b{next}, ^b0") +
                                   f"^b{n}:"),
                "calls": (lines(n, "func @g{i}() {{ call @g{next}() }}") + f"func @g{n}() {{ }}" +
                          function("omp.target { call @g0() }")),
                "globals": lines(n, "global @g{i} : ptr = @g{next}") + f"global @g{n} : i8 = 0",
                "values": function("%v0 = add 1, 1\n" + lines(n, "%v{next} = add %v{i}, 1") +
                                   f"omp.target values(%v{n} -> %w0) {{\n" +
                                   lines(n, "%w{next} = add %w{i}, 1") +
                                   f"omp.teams num_teams(%w{n}) {{ }} }}"),
                "parallel": function("omp.parallel {" * 255 + "store 1, %p" + "}" * 255),
                "tasks": function("omp.task {" * 255 + "store 1, %p" + "}" * 255),
                "loops": function("omp.loop_nest %i = 0 to 2 step 1, %j = 0 to 2 step 1 {" * 127 +
                                  "}" * 127),
                "addresses": function("omp.simd { omp.loop_nest %i = 0 to 9 step 1 {" +
                                      "%a0 = alloca i8" + steps(10 * n) + "} }"),
                "constants": "global @g : i8 " + function("%a0 = gep i8, @g[1]" + steps(10 * n)),
                "doublings": "global @g : i8 " + function(doublings(100) + "store %v100, %p"),
                "members": function(maps(30, "%m{i} [0], %m{i} [1]")),
                "types": doubling + "global @g : !t18"}.items():
            with self.subTest(name):
                # A GPU's launch bounds must be simple, and the other devices' need not.
                self.lower(text, "cpu" if name == "values" else "simt").expect_success()

    def test_no_construct_doubles_the_code_inside_it(self):
        nest = "omp.loop_nest %i = 0 to 99 step 1 {} {{"
        recipe = "omp.declare_reduction @add : i8 init { yield 0 } combiner(%a, %b) { yield %a }"
        for opening in [
                "omp.parallel if(%c) {", "omp.task if(%c) final(%c) {",
                "%m = omp.map.info %p : i8 omp.target_data if(%c) use_device_addr(%m -> %q) {",
                "omp.simd if(%c) {" + nest.format(""), nest.format("tile(4) unroll(partial, 2)"),
                "omp.taskloop if(%c) {" + nest.format(""),
                "omp.parallel { omp.wsloop schedule(static, 2) {" + nest.format(""),
                "omp.parallel { omp.wsloop reduction(inscan: @add %p -> %q) {" + nest.format("") +
                "omp.scan inclusive(%q)"]:
            with self.subTest(opening):
                body = opening * 30 + "store 1, %p" + "}" * (30 * opening.count("{"))
                self.lower(recipe + function(body)).expect_success()


if __name__ == "__main__":
    main()
