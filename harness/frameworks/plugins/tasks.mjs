// Takes tinybench's tasks over, from version 2 on. tinybench itself is left with one turn of an empty function, so that
// each task still ends with a result.
import { isReported, reportFailure } from "./common.mjs";
import { callOnce, follow, measure } from "./measure.mjs";

/**
 * @typedef {import("./measure.mjs").Call} Call
 * @typedef {Partial<Record<"beforeAll" | "beforeEach" | "afterEach" | "afterAll" | "setup" | "teardown", Call>>} Hooks
 * @typedef {Hooks & {name?: string, opts?: Hooks, getTask(name: string): Task}} Bench
 * @typedef {{name: string, bench: Bench, fn: Call, opts: Hooks}} Task Only its name is public in every version.
 *
 * @typedef {object} Policy
 * @property {boolean} together Whether each task that is not measured is called once.
 * @property {(import("./common.mjs").Attempt & import("./common.mjs").Selector)[]} [plans]
 * @property {boolean} [isTentative] What fails early is not reported, since it gets another try in a process.
 * @property {(task: string, namesakes: number, bench?: string) => void} [onTask]
 */

const nothing = () => ({ overriddenDuration: 1e-6 });
/** @type {WeakMap<Task, Task>} */
const definitions = new WeakMap();
/** @type {WeakMap<Bench, Hooks>} */
const hooksOfBenches = new WeakMap();
/** @type {Map<string, number>} */
const timesRun = new Map();

/** @param {Bench} bench @returns {Hooks} Those that it had. */
function disarm(bench) {
    const options = bench.opts ?? bench;
    if (!hooksOfBenches.has(bench)) hooksOfBenches.set(bench, { setup: options.setup, teardown: options.teardown });
    Object.assign(options, { time: 0, iterations: 1, setup: () => {}, teardown: () => {} });
    return hooksOfBenches.get(bench) ?? {};
}

/** @param {Task} task @param {Policy} policy @returns {import("./measure.mjs").Steps<void>} */
function* perform(task, { plans, together, isTentative, onTask }) {
    // Vitest before version 5 makes tasks without add().
    if (!definitions.has(task)) {
        definitions.set(task, { ...task });
        Object.assign(task, { fn: nothing, opts: {} });
    }
    const { bench, fn, opts } = /** @type {Task} */ (definitions.get(task));
    const { setup, teardown } = disarm(bench);
    const namesakes = timesRun.get(task.name) ?? 0;
    timesRun.set(task.name, namesakes + 1);
    onTask?.(task.name, namesakes, bench.name);
    const chosen = plans?.find((plan) => plan.task === task.name && plan.namesakes === namesakes && !isReported(plan));
    if (!chosen && !together) return;

    let isFinal = !isTentative;
    try {
        const body = { task, fn, beforeEach: opts.beforeEach, afterEach: opts.afterEach };
        yield setup?.call(bench, task, "run");
        yield opts.beforeAll?.call(task, "run");
        yield* chosen ? measure(body, chosen, () => (isFinal = true)) : callOnce(body);
        yield opts.afterAll?.call(task, "run");
        yield teardown?.call(bench, task, "run");
    } catch (error) {
        if (chosen && isFinal) reportFailure(chosen, error);
    }
}

/** @param {any} prototype Of tinybench's Bench. */
export function takeOverBench(prototype) {
    const { add } = prototype;
    /** @this {Bench} @param {string} name @param {Call} fn @param {Hooks} opts */
    prototype.add = function (name, fn, opts = {}) {
        add.call(this, name, nothing);
        definitions.set(this.getTask(name), { name, bench: this, fn, opts });
        return this;
    };
}

/** @param {any} prototype Of tinybench's Task. @param {Policy} policy */
export function takeOverTask(prototype, policy) {
    const { run, runSync } = prototype;
    /** @type {Promise<unknown>} */
    let turn = Promise.resolve();
    prototype.warmup = async () => {};
    prototype.warmupSync = () => {};
    // One at a time, even in a concurrent Bench.
    prototype.run = function () {
        return (turn = turn.then(() => follow(perform(this, policy))).then(() => run.call(this)));
    };
    prototype.runSync = function () {
        Array.from(perform(this, policy));
        return runSync.call(this);
    };
}
