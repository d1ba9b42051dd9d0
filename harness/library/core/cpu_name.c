#include "harness/library/core/cpu_name.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

/* On arm64, Linux gives only the codes of a core's designer and of its design. These are the cores
 * that are found beside NVIDIA's GPUs. */
static const char *const arm_cores[][2] = {
    {"0x41 0xd0c", "Neoverse N1"},   {"0x41 0xd40", "Neoverse V1"}, {"0x41 0xd49", "Neoverse N2"},
    {"0x41 0xd4f", "Neoverse V2"},   {"0x41 0xd84", "Neoverse V3"}, {"0x41 0xd42", "Cortex-A78AE"},
    {"0x41 0xd85", "Cortex-X925"},   {"0x41 0xd87", "Cortex-A725"}, {"0x41 0xd83", "Neoverse V3AE"},
    {"0x4e 0x004", "NVIDIA Carmel"}, {"0xc0 0xac3", "AmpereOne"},
};

static void name_arm_core(const char *designer, const char *design, char name[CPU_NAME_SIZE]) {
    char codes[32];
    snprintf(codes, sizeof codes, "%s %s", designer, design);
    snprintf(name, CPU_NAME_SIZE, "Arm CPU %s", codes);
    for (size_t i = 0; i < sizeof arm_cores / sizeof *arm_cores; i++)
        if (strcmp(arm_cores[i][0], codes) == 0)
            snprintf(name, CPU_NAME_SIZE, "%s", arm_cores[i][1]);
}

void cpu_name_read(const char *cpuinfo, char name[CPU_NAME_SIZE]) {
    FILE *file = fopen(cpuinfo, "re");
    char line[512], designer[16] = "", design[16] = "";
    struct utsname system;
    name[0] = '\0';
    /* A blank line ends the first core's entry. */
    while (file && fgets(line, sizeof line, file) && line[0] != '\n') {
        (void)sscanf(line, "model name : %199[^\n]", name);
        (void)sscanf(line, "CPU implementer : %15s", designer);
        (void)sscanf(line, "CPU part : %15s", design);
    }
    if (file) fclose(file);
    if (design[0])
        name_arm_core(designer, design, name);
    else if (!name[0] || strcmp(name, "unknown") == 0)
        snprintf(name, CPU_NAME_SIZE, "%s CPU", uname(&system) == 0 ? system.machine : "unknown");
}
