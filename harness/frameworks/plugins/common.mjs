// What the plugins for Node share. plugin.h describes the plan and the report.
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";

/**
 * @typedef {object} Selector
 * @property {string} task The name of the task,
 * @property {number} namesakes and how many of that name run before it.
 * @property {boolean} together Its file cannot do without a call of each of the other tasks.
 *
 * @typedef {{attempt: number, seconds: number, wanted: number}} Attempt
 */

export const purpose = process.env.BENCHGRIND_PURPOSE;

/** @param {string} name */
export const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** @param {object} fields */
export const report = (fields) => appendFileSync(beside("report"), `${JSON.stringify(fields)}\n`);

/** @param {Attempt} plan @param {unknown} cause */
export const reportFailure = ({ attempt }, cause) => report({ attempt, status: "failed", message: String(cause) });

/** @param {Attempt} plan */
export const isReported = ({ attempt }) =>
    existsSync(beside("report")) && readFileSync(beside("report"), "utf8").includes(`{"attempt":${attempt},`);

/** @template Place @returns {(Attempt & Selector & Place)[]} */
export function readPlans() {
    const names = existsSync(beside("plan")) ? readdirSync(beside("plan")) : [];
    const plans = names.map((name) => JSON.parse(readFileSync(beside(`plan/${name}`), "utf8")));
    return plans.map((plan) => ({ ...plan, ...JSON.parse(plan.selector) })).sort((a, b) => a.attempt - b.attempt);
}

/** @param {string} flags */
export const setFlags = (flags) => flags.split(" ").forEach((flag) => setFlagsFromString(flag));

/**
 * Makes the workers that start from now on alike: each compiles and scavenges in its own thread, when its own work calls
 * for it, and all have the same seeds. Only a further draw has other ones.
 */
export function steadyRuntime() {
    if (purpose !== "count") return;
    const seed = 1 + Math.floor(Number(process.env.BENCHGRIND_PHASE ?? 0) * 2 ** 30);
    setFlags(`--hash-seed=${seed} --random-seed=${seed} --no-concurrent-recompilation --no-concurrent-osr`);
    setFlags("--no-parallel-scavenge --no-flush-bytecode --gc-memory-reducer-start-delay-ms=1000000000");
    setFlags("--min-semi-space-size=4 --max-semi-space-size=4");
}
