#include "compare/history/bisection.h"

/* The middle of the longest stretch without failures, since those come in runs. 0 if no commit is left. */
static unsigned next_probe(const struct narrowing *narrowing, const bool *failed)
{
    unsigned best = 0, longest = 1;
    for (unsigned start = narrowing->from, end = start + 1; end <= narrowing->to; end++) {
        if (end < narrowing->to && !failed[end])
            continue;
        if (end - start > longest) {
            longest = end - start;
            best = start + longest / 2;
        }
        start = end;
    }
    return best;
}

bool narrowing_run(struct narrowing *narrowing, prober *probe, void *data, GError **error)
{
    g_autofree bool *failed = g_new0(bool, narrowing->to);
    int direction = narrowing->whole.verdict == VERDICT_REGRESSED ? 1 : -1;
    double remaining = direction * log1p(narrowing->whole.change);
    for (unsigned middle; (middle = next_probe(narrowing, failed));) {
        struct reading reading;
        if (!probe(narrowing, narrowing->from, middle, false, &reading, data, error))
            return false;
        double part = direction * log1p(reading.change);
        if (reading.verdict == VERDICT_FAILED) {
            failed[middle] = true;
        } else if (reading.verdict != VERDICT_UNCHANGED && part >= remaining / 2) {
            narrowing->to = middle;
            remaining = part;
        } else {
            narrowing->from = middle;
            remaining -= part;
        }
    }
    return probe(narrowing, narrowing->from, narrowing->to, true, &narrowing->last, data, error);
}

bool narrowing_succeeded(const struct narrowing *narrowing)
{
    return narrowing->last.verdict == narrowing->whole.verdict;
}
