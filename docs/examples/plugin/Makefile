# Where gputune's include/ and lib/ are.
GPUTUNE ?= /usr/local
CFLAGS ?= -O2 -Wall

axpy.so: axpy.c
	$(CC) $(CFLAGS) -fPIC -shared -I"$(GPUTUNE)/include" $< -L"$(GPUTUNE)/lib" -lgputune -lm -o $@
