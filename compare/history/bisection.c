#include "compare/history/bisection.h"

/* The middle of the longest stretch without failures, since those come in runs. 0 if no commit is left. */
static unsigned next_probe(const struct hunt *hunt, const bool *failed)
{
    unsigned best = 0, longest = 1;
    for (unsigned start = hunt->from, end = start + 1; end <= hunt->to; end++) {
        if (end < hunt->to && !failed[end])
            continue;
        if (end - start > longest) {
            longest = end - start;
            best = start + longest / 2;
        }
        start = end;
    }
    return best;
}

bool hunt_run(struct hunt *hunt, prober *probe, void *data, GError **error)
{
    g_autofree bool *failed = g_new0(bool, hunt->to);
    int direction = hunt->whole.verdict == VERDICT_REGRESSED ? 1 : -1;
    double remaining = direction * log1p(hunt->whole.change);
    for (unsigned middle; (middle = next_probe(hunt, failed));) {
        struct reading reading;
        if (!probe(hunt, hunt->from, middle, false, &reading, data, error))
            return false;
        double part = direction * log1p(reading.change);
        if (reading.verdict == VERDICT_FAILED) {
            failed[middle] = true;
        } else if (reading.verdict != VERDICT_UNCHANGED && part >= remaining / 2) {
            hunt->to = middle;
            remaining = part;
        } else {
            hunt->from = middle;
            remaining -= part;
        }
    }
    return probe(hunt, hunt->from, hunt->to, true, &hunt->last, data, error);
}

bool hunt_succeeded(const struct hunt *hunt)
{
    return hunt->last.verdict == hunt->whole.verdict;
}
