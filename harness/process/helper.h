/* Our end of one launcher process. */
#pragma once

#include "harness/process/mounts.h"
#include "parsers/model/error.h"

struct helper {
    pid_t id;
    int socket;
};

/* Returns once it is ready for requests. */
struct helper *helper_start(const struct mounts *mounts, GError **error);

/* Tells it to end its descendants and itself, without waiting. */
void helper_hang_up(struct helper *helper);

bool helper_has_ended(const struct helper *helper);

/* Hangs up and waits until they have all ended. Takes NULL too. */
void helper_free(struct helper *helper);
