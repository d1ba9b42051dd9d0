/* Ctrl-C, SIGTERM and SIGHUP as a flag, so that the program stops where nothing is half written. */
#pragma once

void interrupt_catch(void);

/* The signal that arrived, or 0. */
int interrupt_signal(void);
