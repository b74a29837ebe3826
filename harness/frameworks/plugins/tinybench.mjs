// Loaded into every Node process of a command that uses tinybench. A script with planned tasks is run once for each, in
// a new worker thread: that has a heap and compiled code of its own, and spares the start of a process.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { relative } from "node:path";
import threads from "node:worker_threads";
import { isReported, purpose, readPlans, report, reportFailure, steadyRuntime } from "./common.mjs";
import { takeOverBench, takeOverTask } from "./tasks.mjs";

/** @typedef {import("./common.mjs").Attempt & import("./common.mjs").Selector & {script: string}} Plan */

const script = JSON.stringify(process.argv.slice(1).map((word, i) => (i ? word : relative(".", word))));
/** @type {import("./tasks.mjs").Policy | undefined} */
const given = process.env.BENCHGRIND_POLICY ? JSON.parse(process.env.BENCHGRIND_POLICY) : undefined;
delete process.env.BENCHGRIND_POLICY;

/**
 * tinybench's two classes extend EventTarget. That finds them however they were loaded, even in a bundle.
 * @param {import("./tasks.mjs").Policy} policy
 */
function awaitTinybench(policy) {
    const seen = new WeakSet();
    globalThis.EventTarget = new Proxy(EventTarget, {
        construct(base, parameters, derived) {
            if (!seen.has(derived)) {
                seen.add(derived);
                const has = (/** @type {string[]} */ ...names) => names.every((name) => name in derived.prototype);
                if (has("add", "getTask", "table")) takeOverBench(derived.prototype);
                else if (has("run", "reset", "warmup")) takeOverTask(derived.prototype, policy);
            }
            return Reflect.construct(base, parameters, derived);
        },
    });
}

/** @param {import("./tasks.mjs").Policy} policy */
const environmentWith = (policy) => ({ ...process.env, BENCHGRIND_POLICY: JSON.stringify(policy) });

/** @param {import("./tasks.mjs").Policy} policy */
const runInProcess = (policy) =>
    spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
        env: environmentWith(policy),
        stdio: "inherit",
    });

/** @param {Plan} plan */
async function attempt(plan) {
    const policy = { plans: [plan], together: plan.together };
    const file = createRequire(import.meta.url).resolve(process.argv[1]);
    const env = environmentWith({ ...policy, isTentative: true });
    const worker = new threads.Worker(file, { argv: process.argv.slice(2), env });
    const [ending] = await once(worker, "exit").catch((error) => [error]);
    if (isReported(plan)) {
        if (ending) reportFailure(plan, typeof ending === "number" ? `it exited with status ${ending}` : ending);
        return;
    }
    const { status, signal } = runInProcess(policy);
    if (status !== 0) reportFailure(plan, signal ? `it was killed by ${signal}` : `it exited with status ${status}`);
}

/** @param {boolean} together */
function discover(together) {
    /** @type {object[]} */
    const found = [];
    awaitTinybench({
        together,
        onTask(task, namesakes, bench) {
            const selector = JSON.stringify({ script, task, namesakes, together });
            const line = { name: bench && bench !== task ? `${bench} > ${task}` : task, selector };
            // A worker may be ended without notice.
            if (threads.isMainThread) found.push(line);
            else report(line);
        },
    });
    process.on("exit", (status) => {
        if (status && found.length && !together) process.exitCode = runInProcess({ together: true }).status ?? 1;
        else [...found, { listed: true }].forEach(report);
    });
}

if (purpose === "discover") {
    discover(Boolean(given));
} else if (given) {
    if (threads.isMainThread) steadyRuntime();
    // A script may well ask, to tell itself from its own workers.
    Object.assign(threads, { isMainThread: true, parentPort: null });
    syncBuiltinESMExports();
    awaitTinybench(given);
} else {
    const plans = /** @type {Plan[]} */ (readPlans()).filter((plan) => plan.script === script);
    if (threads.isMainThread) steadyRuntime();
    if (threads.isMainThread && plans.length) {
        for (const plan of plans) await attempt(plan);
        process.exit(0);
    }
    // Tasks in the script's own workers are measured where they are.
    awaitTinybench({ plans, together: false });
}
