// Runs a target on the files named, without libFuzzer.
#include "fuzz.h"

int main(int argc, char **argv) {
    const fuzz_target *target = fuzz_chosen_target();
    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        fflush(stdout);
        ln_bytes file;
        REQUIRE(ln_read_file(argv[i], &file, NULL));
        fuzz_run(target, file.data, file.size, true);
        free(file.data);
    }
    return 0;
}
