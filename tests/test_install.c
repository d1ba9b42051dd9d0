/* An installed copy, and the examples built against it. */
#include "tests/support/install.h"

#define FLAGS " $(pkg-config --cflags --libs gputune) "
#define WITH_CUDA " -I$CUDA_INCLUDE -L$CUDA_LIB -Wl,-rpath,$CUDA_LIB -lcudart "
#define EXAMPLE "$TEST_ROOT/docs/examples/"

TEST(destdir_gets_every_part_and_no_mention) {
    HOST(0, MAKE
         "install PREFIX=/opt/g DESTDIR=\"$PWD/a stage\" && cd 'a stage/opt/g' && ls bin/gputune "
         "lib/libgputune.so lib/libgputune.a include/gputune/tuned.h share/man/man1/gputune.1 "
         "share/bash-completion/completions/gputune share/gputune/configs/quick.ini "
         "share/gputune/slurm-sweep.sh share/gputune/tables/h100.json && bin/gputune --version && "
         "cat lib/pkgconfig/gputune.pc");
    HAS(printed, "gputune " GT_VERSION "+");
    HAS(printed, "prefix=/opt/g\n");
    HAS(printed, "Version: " GT_VERSION);
    HOST(0, "ldd 'a stage/opt/g/bin/gputune' | grep 'libgputune.*a stage'");
}

ON_BOTH(the_c_example_runs_by_its_table) {
    install_once();
    EITHER(0, INSTALLED CC EXAMPLE "tuned.c" FLAGS WITH_CUDA "-o tuned && ./tuned");
    HAS(printed, "c ends with 144");
    EITHER(0,
           INSTALLED "gputune sweep gemm n=24 --variants '%s' --db %s.db >/dev/null && gputune "
                     "table --db %s.db -o t.json && ./tuned t.json 2>&1",
           on_gpu ? "tiled:tile=24" : "openblas:parallel=matrix", HOME, HOME);
    assert_string_equal(printed,
                        on_gpu ? "tiled:tile=24:threads=64, from gemm n=24: c ends with 144\n"
                               : "openblas:parallel=matrix, from gemm n=24: c ends with 144\n");
}

ON_BOTH(the_static_library_links_and_runs) {
    install_once();
    EITHER(0, INSTALLED CC EXAMPLE "tuned.c $(pkg-config --static --cflags --libs gputune | sed "
                                   "s/-lgputune/-l:libgputune.a/)" WITH_CUDA
                                   "-o static && ./static && ! ldd static | grep libgputune");
    HAS(printed, "c ends with 144");
}

ON_BOTH(a_new_plugins_winner_reaches_a_c_program) {
    install_once();
    EITHER(0,
           INSTALLED "rm -rf blend; gputune new blend && cd blend && grep -q \"$P\" Makefile && "
                     "make -s && gputune sweep blend.ini --plugin blend.so && gputune sweep "
                     "blend n=1e6 data=host --variants %s --plugin blend.so --db host.db "
                     "&& gputune table --db host.db -o t.json && " CC EXAMPLE "use_plugin.c" FLAGS
                     "-o use && ./use blend.so t.json 'blend n=900000'",
           on_gpu ? "kernel:block=512,kernel:block=1024" : "loop");
    char expected[64];
    snprintf(expected, sizeof expected, "\n%s gives 42\n",
             query("blend/host.db",
                   "SELECT rtrim(variant || ':' || params, ':') FROM results WHERE winner"));
    HAS(printed, expected);
    SELECTS(on_gpu ? "18" : "3", "blend/results/gputune.db",
            "SELECT count(*) FROM results WHERE status = 'ok'");
}

#define CMAKE                                                                                      \
    "MAKEFLAGS= CC='" CC                                                                           \
    "' cmake -DCUDAToolkit_ROOT=$CUDA_HOME \"-DCMAKE_PREFIX_PATH=$PWD/moved here\" "

TEST(cmake_finds_a_prefix_that_has_been_moved) {
    HOST(0, "command -v cmake || true");
    if (!printed[0]) {
        print_message("needs CMake:\n");
        skip();
    }
    HOST(0, MAKE "install PREFIX=$PWD/first && mv first 'moved here' && " CMAKE "-S " EXAMPLE
                 " -B consumer && MAKEFLAGS= cmake --build consumer && consumer/tuned && ldd "
                 "consumer/tuned");
    HAS(printed, "c ends with 144");
    HAS(printed, "moved here/lib/libgputune.so.1");
    static const char *const versions[] = {GT_VERSION " EXACT", "0.1...<9", "9", "0.0.1...0.0.2"};
    for (int i = 0; i < (int)COUNT(versions); i++)
        HOST(i >= 2,
             "rm -rf asks; mkdir asks && printf 'cmake_minimum_required(VERSION "
             "3.19)\\nproject(asks "
             "NONE)\\nfind_package(gputune %s REQUIRED)\\nadd_custom_target(v COMMAND "
             "gputune::program "
             "--version)' >asks/CMakeLists.txt && " CMAKE
             "-S asks -B asks && cmake --build asks -t v | grep '^gputune '",
             versions[i]);
}

TEST(each_header_compiles_alone_as_c_and_as_cpp) {
    install_once();
    HOST(0, "for h in prefix/include/gputune/*.h; do cc -std=c99 -pedantic -Wall -Wextra -Werror "
            "-Iprefix/include -fsyntax-only $h && g++ -x c++ -std=c++11 -pedantic -Wall -Wextra "
            "-Werror -Iprefix/include -fsyntax-only $h || exit 1; done");
}

TEST(the_library_keeps_to_itself) {
    install_once();
    HOST(0, "nm -g --defined-only prefix/lib/libgputune.a | grep ' . ' >names && nm -D "
            "--defined-only prefix/lib/libgputune.so >>names && test $(grep -c ' gt_tuned_run' "
            "names) = 2 && ! grep -v ' gt_' names");
    HOST(0, "nm -Du prefix/lib/libgputune.so >needs && grep -q cudaMalloc needs && ! grep -wE "
            "'stdout|stderr|printf|puts|putchar|perror|_?exit|abort|__assert_fail|sqlite3_open_v2' "
            "needs");
    HOST(0, "ldd prefix/lib/libgputune.so >links && grep -q cublas links && ! grep -E "
            "'sqlite|benchmark' links");
#ifndef __SANITIZE_ADDRESS__
    /* The only variables are nvcc's, which register the kernels, and the compilers' own. */
    HOST(
        0,
        "objdump -t prefix/lib/libgputune.a | grep -E ' O "
        "\\.(t?bss|t?data(\\.rel(\\.local)?)?)\\s' >variables && grep -qE '__nv|__cuda' variables");
    HOST(
        1,
        "grep -vE '__nv|__cuda|_ZZ|_ZGV|[nN]vtx|cub|thrust|ioinit|DW\\.ref|__module_id' variables");
    assert_string_equal(printed, "");
#endif
}

TEST(the_library_exports_just_what_its_headers_declare) {
    install_once();
    HOST(0, "cc -Iprefix/include -fsyntax-only -aux-info declared -x c "
            "prefix/include/gputune/gputune.h && "
            "sed -n 's|^/.*/gputune/.*/ extern [^(]*[ *]\\(gt_[a-z0-9_]*\\) (.*|\\1|p' declared | "
            "sort >wanted && grep -x gt_plan_run wanted && "
            "nm -Dj --defined-only prefix/lib/libgputune.so | sort | diff wanted - && readelf -d "
            "prefix/lib/libgputune.so");
    HAS(printed, "soname: [libgputune.so.1]");
}

TEST(the_man_page_has_every_command_and_option) {
    HOST(0,
         "sed 's/\\\\//g' $TEST_ROOT/docs/gputune.1 >page; for c in $(gputune --help | sed -n "
         "'/^commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p'); do echo $c; grep -qx \".B $c\" page || "
         "exit 1; "
         "for o in $(gputune $c --help | grep -ow -- '--[a-z][a-z-]*'); do grep -qw -- $o page || "
         "exit 1; done; done");
    HAS(printed, "audit");
}

TEST(bash_completes_commands_options_axes_and_variants) {
    install_once();
    static const char *const lines[][2] = {{"sw", "sweep\n"},
                                           {"sweep --fr", "--fresh\n"},
                                           {"sweep --fresh exp", "expm expmv\n"},
                                           {"sweep gemm n = 8 ba", "batch=\n"},
                                           {"run solve --variant su", "superlu\n"},
                                           {"sweep --plugin $RIGGED ri", "rig\n"},
                                           {"sweep --db ge", "\n"}};
    for (size_t i = 0; i < COUNT(lines); i++) {
        HOST(0,
             "bash -c '. prefix/share/bash-completion/completions/gputune; COMP_WORDS=(gputune "
             "%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gputune gputune; echo ${COMPREPLY[@]}'",
             lines[i][0]);
        assert_string_equal(printed, lines[i][1]);
    }
}

TEST(the_tarball_holds_the_sources_and_nothing_made) {
    HOST(0, "MAKEFLAGS= make -s -C $TEST_ROOT dist BUILD=$PWD && tar -tzf gputune-" GT_VERSION
            ".tar.gz >listed && ! grep -E '\\.(db|o|so)$|/build/' listed && cat listed");
    HAS(printed, "gputune-" GT_VERSION "/results/h100.json\n");
    HAS(printed, "/reports/assets/page.html\n");
    HAS(printed, "/docs/examples/plugin/Makefile\n");
}

RUN_TESTS(CASE(destdir_gets_every_part_and_no_mention), BOTH(the_c_example_runs_by_its_table),
          BOTH(the_static_library_links_and_runs), BOTH(a_new_plugins_winner_reaches_a_c_program),
          CASE(cmake_finds_a_prefix_that_has_been_moved),
          CASE(each_header_compiles_alone_as_c_and_as_cpp), CASE(the_library_keeps_to_itself),
          CASE(the_library_exports_just_what_its_headers_declare),
          CASE(the_man_page_has_every_command_and_option),
          CASE(bash_completes_commands_options_axes_and_variants),
          CASE(the_tarball_holds_the_sources_and_nothing_made))
