/* Ctrl-C, SIGTERM and SIGHUP as a flag, so that the program stops where nothing is half written. */
#ifndef HARNESS_UTIL_INTERRUPT_H
#define HARNESS_UTIL_INTERRUPT_H

void interrupt_catch(void);

/* The signal that arrived, or 0. */
int interrupt_signal(void);

#endif
