/* For tests that use an installed copy, as a user's program does. */
#pragma once

#include "tests/support/shell.h"

#ifdef __SANITIZE_ADDRESS__
#define CC "cc -fsanitize=address,undefined -Wall -Wextra -Werror "
#else
#define CC "cc -Wall -Wextra -Werror "
#endif

#define MAKE "MAKEFLAGS= make -s -C $TEST_ROOT PREBUILT=1 BUILD=$TEST_BUILD "

/* Installs under ./prefix. A command that starts with INSTALLED then uses that copy. */
void install_once(void);
#define INSTALLED "P=$PWD/prefix; export PATH=$P/bin:$PATH PKG_CONFIG_PATH=$P/lib/pkgconfig; "
