/* All that measuring does to the machine. The rest of this folder only decides, so tests can put a fake here. */
#pragma once

#include "harness/measure/count_run.h"

struct side;
struct trial;

struct executor {
    bool (*build)(struct side *side, char **log_tail, GError **error);

    /* Runs setup, and points the trial's last_run at what the calls below keep current. Close it even if this fails. */
    bool (*open)(struct trial *trial, GError **error);
    bool (*clean_up)(struct trial *trial, GError **error);
    void (*close)(struct trial *trial);

    /* Fails like simulation_run(). */
    struct count_run *(*simulate)(struct trial *trial, const struct request *request, GError **error);

    /* Runs natively, counting @events or the usual ones. */
    bool (*run)(struct trial *trial, char **events, GError **error);

    /* Adds the last native run to @whole, and to the rows of its @regions if that is not NULL. */
    bool (*add_samples)(struct trial *trial, struct result *whole, GPtrArray *regions, const struct batch *origin,
                        GError **error);
    char *(*output_digest)(const struct trial *trial);

    /* See programs_inspect(). */
    bool (*inspect)(struct trial *trial, GError **error);

    /* See inputs_key() and inputs_hold(). */
    char *(*key)(const struct trial *trial);
    bool (*holds)(struct trial *trial, const struct manifest *manifest);

    /* Fails the trial's row, with what is known of the last failure. */
    void (*report_failure)(struct trial *trial, const char *message);
};

extern const struct executor process_executor;
