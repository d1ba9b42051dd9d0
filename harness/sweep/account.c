#include "harness/sweep/account.h"

#include "harness/util/clock.h"
#include "harness/util/units.h"

void account_add_race(account *book, const entrants *field, int other_processes,
                      const session *worker, double began, recorder *to) {
    size_t measured = 0, unfunded = 0;
    for (entrant *const *e = field->items; e < field->items + field->count; e++) {
        unfunded += (*e)->cause == CAUSE_BUDGET;
        measured += (*e)->cause != CAUSE_BUDGET;
        book->samples += (*e)->sample_count;
        book->throttled += (*e)->throttled;
    }
    book->raced += measured > 0;
    book->unfunded += unfunded > 0 || measured == 0;
    book->shared += other_processes > 0;
    if (book->shared)
        snprintf(to->warning, sizeof to->warning,
                 "another process was on the GPU during %zu case%s, which can spoil times, power "
                 "and peak memory",
                 book->shared, plural((double)book->shared));
    to->spent[ON_OVERHEAD] = clock_now() - began;
    for (int kind = 0; kind < ON_OVERHEAD; kind++) {
        to->spent[kind] = worker->spent[kind];
        to->spent[ON_OVERHEAD] -= worker->spent[kind];
    }
}

void account_write(FILE *file, const account *book, const recorder *from) {
    double total = 0;
    for (int kind = 0; kind < EXPENSES; kind++) total += from->spent[kind];
    fprintf(file, "Measured %zu case%s", book->raced, plural((double)book->raced));
    if (book->raced) fprintf(file, " in %s", say_time(total).text);
    if (book->reused)
        fprintf(file, "; %zu already in the database (--fresh measures again)", book->reused);
    if (book->unfunded)
        fprintf(file, "; %zu unfinished when the budget ran out (the same command goes on)",
                book->unfunded);
    for (int kind = 0; kind < EXPENSES && book->raced; kind++)
        fprintf(file, "%s %s %s", kind ? "," : "\nTime:", expense_name(kind),
                say_time(from->spent[kind]).text);
    fputc('\n', file);
    if (book->throttled)
        fprintf(file,
                "Throttled: %zu of %zu samples, which are set aside where enough others remain\n",
                book->throttled, book->samples);
    if (from->warning[0]) fprintf(file, "Warning: %s\n", from->warning);
}
