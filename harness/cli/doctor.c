#include "harness/native/doctor.h"
#include "harness/cli/command.h"
#include "harness/simulate/engine.h"

static const char *const health_labels[] = {
    [HEALTH_GOOD] = "ok", [HEALTH_LIMITED] = "limited", [HEALTH_BROKEN] = "BROKEN"};

static void examine_valgrind(GPtrArray *findings)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(valgrind) valgrind = valgrind_find(&problem);
    if (!valgrind) {
        findings_add(findings, "valgrind", HEALTH_BROKEN, "sudo apt-get install valgrind", "%s", problem->message);
        return;
    }
    findings_add(findings, "valgrind", HEALTH_GOOD, NULL, "%s at %s", valgrind->version, valgrind->program);

    const struct engine *engine = engine_find(NULL, &problem);
    if (!engine || (engine->check && !engine->check(valgrind, &problem)))
        findings_add(findings, "engine", HEALTH_BROKEN, "./configure && make && sudo make install", "%s",
                     problem->message);
    else if (!engine->certifies)
        findings_add(findings, "engine", HEALTH_LIMITED, "install Valgrind's headers, then build benchgrind again",
                     "%s, as tally was not built: slower, and counts may vary", engine->name);
    else
        findings_add(findings, "engine", HEALTH_GOOD, NULL, "%s", engine->name);
}

static int doctor(struct options *options G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    examine_valgrind(findings);
    doctor_examine(findings);

    g_autoptr(GString) text = g_string_new(NULL);
    bool broken = false;
    array_foreach (const struct finding *finding, findings) {
        g_string_append_printf(text, "%-8s %-11s %s\n", health_labels[finding->health], finding->topic, finding->text);
        if (finding->remedy)
            g_string_append_printf(text, "%-20s to mend: %s\n", "", finding->remedy);
        broken |= finding->health == HEALTH_BROKEN;
    }
    output_write(NULL, text->str, error);
    return broken ? EXIT_NOT_MEASURED : EXIT_PASS;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show what this machine can measure, and how to mend what it cannot",
    .help = "It changes nothing itself. The exit status is 3 if counts or samples cannot be had at all.\n"
            "\n"
            "Examples:\n"
            "  benchgrind doctor\n",
    .run = doctor,
};
