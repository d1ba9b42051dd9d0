#include "harness/cli/cli.h"

int main(int argc, char **argv) {
    gt_registry *registry = NULL;
    gt_error error;
    if (gt_registry_create(&registry, &error) != GT_OK) {
        fprintf(stderr, "gputune: %s\n", error.message);
        return 2;
    }
    const int status = cli_main(registry, argc, argv);
    gt_registry_free(registry);
    return status;
}
