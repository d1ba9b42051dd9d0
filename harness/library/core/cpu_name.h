/* The CPU's name, by which results with no GPU are filed. */
#pragma once

enum { CPU_NAME_SIZE = 200 };

/* `cpuinfo` is the path of /proc/cpuinfo. */
void cpu_name_read(const char *cpuinfo, char name[CPU_NAME_SIZE]);
