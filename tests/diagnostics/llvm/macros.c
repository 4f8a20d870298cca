// Messages about <davit-c/Marks.h>'s marks point into the source.

int work(void);

void leaves(void) {
  DAVIT_REGION("omp.critical") { // note: the region begins here
    if (work())
      goto done; // error: control leaves the region here
  }
done:
  work();
}
// -----
void misspelt(void) {
  DAVIT_REGION("omp.parallel num_thread(4)") {} // error: has no clause 'num_thread'
}
