"""Atomic constructs of Davit's and of clang's exclude each other, whatever the type."""

from harness import script, tools

ROUNDS = 100000
# Davit's type, C's, and the offset from an address that is aligned to 32 bytes. libatomic has an
# instruction for some sizes and offsets, and locks for the others.
CASES = [("f80", "long double", 0), ("i128", "__int128", 0),
         ("{f32, f32}", "float _Complex", 0), ("{f32, f32}", "float _Complex", 12),
         ("{f64, f64}", "double _Complex", 0), ("{f64, f64}", "double _Complex", 8),
         ("{f80, f80}", "long double _Complex", 0)]


def bump(number, kind):
    body = {"f": "%y = fadd %x, 1.0", "i": "%y = add %x, 1",
            "{": "%a = extractvalue %x[0] %b = fadd %a, 1.0 %y = insertvalue %x[0], %b"}[kind[0]]
    update = f"omp.atomic.update {kind}, %z -> %x {{ {body} yield %y }}"
    return f"func @bump{number}(%z: ptr) {{ {update} }}\n"


def race(number, kind, offset):
    return f"""{{
      void bump{number}(void *);
      _Alignas(32) char bytes[64] = {{0}};
      {kind} *z = (void *)(bytes + {offset});
      #pragma omp parallel num_threads(2)
      {{
        #pragma omp barrier
        for (int i = 0; i < {ROUNDS}; i++)
          if (omp_get_thread_num())
            bump{number}(z);
          else {{
            #pragma omp atomic
            *z += 1;
          }}
      }}
      printf("%d\\n", (int)*z);
    }}"""


class BesideClang(script.ScriptTest):
    def test_no_update_is_lost(self):
        self.write("bump.dvt", "".join(bump(n, case[0]) for n, case in enumerate(CASES)))
        self.write("main.c", "#include <omp.h>\n#include <stdio.h>\nint main(void) {" +
                   "".join(race(n, *case[1:]) for n, case in enumerate(CASES)) + "}")
        self.command(tools.LLVM_TOOLS / "clang", "-fopenmp", "-c", "main.c").expect_success()
        self.assertEqual(self.output("run", "main.o", "bump.dvt"), f"{2 * ROUNDS}\n" * len(CASES))


script.main()
