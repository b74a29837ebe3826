#pragma once

/*
 * Unmaps the pages of code that start-up touched, and resets our peak memory. No child's peak can read less than
 * ours, and this takes ours below that of any dynamically linked program.
 */
void footprint_shrink(void);
