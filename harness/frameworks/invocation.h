/* The life of an invocation, as measuring sees it. */
#pragma once

#include "harness/frameworks/framework.h"
#include "harness/process/stage.h"

/* Empties the folder of @stage. A counted run sees the private folder at another path than a native one. */
struct invocation *invocation_new(struct stage *stage, enum purpose purpose, const struct program *program);
void invocation_free(struct invocation *invocation);
DEFINE_AUTOPTR(invocation)

void invocation_attempt(struct invocation *invocation, const struct bench_case *bench_case, double seconds,
                        guint64 wanted);

/* Makes it the stage's command. */
void invocation_stage(const struct invocation *invocation);

/* Has @framework read what the stage's last run left. Afterwards each attempt has iterations or a message. */
void invocation_conclude(struct invocation *invocation, const struct framework *framework);
