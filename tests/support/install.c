#include "tests/support/install.h"

void install_once(void) {
    static bool done;
    if (!done) HOST(0, MAKE "install PREFIX=$PWD/prefix");
    done = true;
}
