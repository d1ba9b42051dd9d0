/* Builds a file's text into the program. */
#pragma once

/* Defines `const char name[]` as a file's text. The path is from the top of the tree, or absolute.
 */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");       \
    extern __attribute__((visibility("hidden"))) const char(name)[]
