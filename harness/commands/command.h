/* What a command declares, and what it is given. */
#pragma once

#include "harness/definitions/config/group.h"
#include "harness/util/output.h"

#define DEFAULT_DATABASE "results/gputune.db"

enum { MOST_OPTIONS = 20 };

typedef struct option_spec {
    const char *name;
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;
    char letter; /* optional short form */
} option_spec;

typedef struct command command;

typedef struct invocation {
    const gt_registry *registry;
    const command *command;
    const char *line;                 /* the whole command, to record */
    const char *values[MOST_OPTIONS]; /* read with option() */
    strings plugins;                  /* the one option that may be repeated */
    strings passed_on;                /* the options that start with the command's `passes_on` */
    char **words;                     /* what is not an option */
    int word_count;
} invocation;

struct command {
    const char *name, *summary, *usage, *details, *example;
    option_spec options[MOST_OPTIONS]; /* ends with a NULL name */
    bool takes_config;                 /* as its first word */
    const char *passes_on; /* optional: the start of options that another library reads */
    /* GT_WRONG means that the results are bad, and gives exit status 1. Any other failure has
     * status 2. */
    gt_status (*run)(const invocation *call, gt_error *error);
};

/* NULL if it was not given; "" for a switch that was. */
const char *option(const invocation *call, const char *name);
const char *option_or(const invocation *call, const char *name, const char *otherwise);

/* --db, or its default. */
const char *database_option(const invocation *call);

/* --device as a GPU's index; -1 if it was not given. */
gt_status device_option(const invocation *call, int *out, gt_error *error);

/* Applies those of --variants, --timeout, --seed, --power and --search that were given. */
gt_status settings_options(const invocation *call, settings *out, gt_error *error);

/* Which of `formats` --format names, or else the extension of -o, or else the first. */
typedef struct output_format {
    const char *name, *extension;
    output_writer *write;
} output_format;
gt_status format_option(const invocation *call, const output_format *formats, output_writer **out,
                        gt_error *error); /* `formats` ends with a NULL name */

/* Refuses to let -o replace a file that the command reads. */
gt_status protect_input(const invocation *call, const char *input, gt_error *error);

#define DATABASE_OPTION                                                                            \
    { "db", "FILE", "the database (default: " DEFAULT_DATABASE ")", 0 }
#define DEVICE_OPTION                                                                              \
    { "device", "N", "which GPU, counting from 0 (default: the first)", 0 }
#define SEED_OPTION                                                                                \
    { "seed", "N", "for generated inputs (default: 1)", 0 }

#define BUDGET_OPTION                                                                              \
    { "budget", "TIME", "spread this much time, such as 90s, over the cases", 0 }
#define FRESH_OPTION                                                                               \
    { "fresh", NULL, "measure again what the database holds; nothing is deleted", 0 }
#define TIMEOUT_OPTION                                                                             \
    { "timeout", "TIME", "stop a candidate whose step takes longer (default: 30s)", 0 }
#define VARIANTS_OPTION                                                                            \
    {                                                                                              \
        "variants", "GLOB,...",                                                                    \
            "only these; NAME:tile=16 pins a parameter, and winner is the case's winner", 0        \
    }
#define PLUGIN_OPTION                                                                              \
    {                                                                                              \
        "plugin", "FILE",                                                                          \
            "a .so or a config that adds operations or variants; it may be given again", 0         \
    }

extern const command audit_command, new_command, list_command, sweep_command, table_command,
    report_command, run_command, merge_command, compare_command, profile_command, bench_command,
    tune_command;
