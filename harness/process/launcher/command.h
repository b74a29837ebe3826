#pragma once

#include "harness/process/protocol.h"

/* Runs the command to its end and fills in all of @reply but the readings. False if benchgrind hung up first. */
bool command_run(const struct request *request, struct reply *reply);
