// Warms one function up and measures it. The steps are generators that yield what is to be awaited, so that they serve
// tinybench's run() and runSync() alike.
import { existsSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { purpose, report, setFlags } from "./common.mjs";

/**
 * @typedef {(this: unknown, ...more: unknown[]) => unknown} Call
 * @typedef {{task: object, fn: Call, beforeEach?: Call, afterEach?: Call, isAsync?: boolean}} Body
 */
/** @template Result @typedef {Generator<unknown, Result, unknown>} Steps */

const SLOW_SECONDS = 0.25; // a call this long gets a warm-up of only two
const MOST_SEPARATE_CALLS = 1000; // with hooks, each has markers of its own
const HOOKS_ALLOWANCE = 8; // hooks may make a counted warm-up this many times longer

// Taken now, before a benchmark can fake them.
const { bigint: now } = process.hrtime;
const { cpuUsage } = process;
const counted = purpose === "count";

/** Sums the time between its ends. In a counted run it is a region instead. */
class Span {
    wall = 0n;
    cpu = 0;

    /** @param {string} region */
    constructor(region) {
        this.markers = [`/benchgrind/begin/${region}`, `/benchgrind/end/${region}`];
    }

    begin() {
        if (counted) return void existsSync(this.markers[0]);
        this.cpu -= cpuTime();
        this.wall -= now();
    }

    end() {
        if (counted) return void existsSync(this.markers[1]);
        this.wall += now();
        this.cpu += cpuTime();
    }
}

function cpuTime() {
    const { user, system } = cpuUsage();
    return (user + system) * 1000;
}

// V8 does not inline through call(), so it cannot drop a body whose result is unused.
/** @param {Body} body @param {number} count */
function spin({ fn, task }, count) {
    for (let i = 0; i < count; i++) fn.call(task);
}

/** @param {Body} body @param {number} count */
async function spinAsync({ fn, task }, count) {
    for (let i = 0; i < count; i++) await fn.call(task);
}

/** @param {Body} body */
const hasHooks = (body) => Boolean(body.beforeEach || body.afterEach);

/**
 * @param {Body} body @param {number} count @param {{begin(): void, end(): void}} [span]
 * @returns {Steps<number>} The seconds, hooks included.
 */
function* run(body, count, span) {
    const start = now();
    const size = hasHooks(body) ? 1 : count;
    for (let done = 0; done < count; done += size) {
        if (body.beforeEach) yield body.beforeEach.call(body.task, "run");
        span?.begin();
        try {
            if (body.isAsync) yield spinAsync(body, size);
            else spin(body, size);
        } finally {
            span?.end();
        }
        if (body.afterEach) yield body.afterEach.call(body.task, "run");
    }
    return Number(now() - start) / 1e9;
}

/** Also learns whether the body is asynchronous. @param {Body} body @returns {Steps<void>} */
export function* callOnce(body) {
    yield body.beforeEach?.call(body.task, "run");
    const result = /** @type {{then?: unknown} | undefined} */ (body.fn.call(body.task));
    body.isAsync = typeof result?.then === "function";
    yield result;
    yield body.afterEach?.call(body.task, "run");
}

/** Like @body, with no work in it. @param {Body} body @returns {Body} */
const idle = (body) => ({
    ...body,
    fn: body.isAsync ? async () => {} : () => {},
    beforeEach: undefined,
    afterEach: hasHooks(body) ? () => {} : undefined,
});

function collectGarbage() {
    setFlags("--expose-gc");
    runInNewContext("gc")();
    setFlags("--no-expose-gc");
}

/**
 * The seconds that a batch counts for in a warm-up. If hooks used it up, an edit to one would move the body to another
 * tier of the JIT.
 * @param {Body} body @param {number} count @returns {Steps<number>}
 */
function* warmBatch(body, count) {
    if (!counted || !hasHooks(body)) return yield* run(body, count);
    let own = 0n;
    const all = yield* run(body, count, { begin: () => void (own -= now()), end: () => void (own += now()) });
    return Math.max(Number(own) / 1e9, all / HOOKS_ALLOWANCE);
}

/**
 * Doubles a batch until it is long enough, so that the compiler's work depends on that size alone.
 * @param {Body} body @param {import("./common.mjs").Attempt} plan @returns {Steps<number>}
 */
function* warmUp(body, plan) {
    for (let count = 1, earlier = 0; ; count *= 2) {
        const seconds = yield* warmBatch(body, count);
        // A batch that is slow because it set the compiler off is followed by a faster one.
        const isLong = seconds >= plan.seconds && earlier >= plan.seconds / 3;
        if (plan.wanted && !hasHooks(body) ? count >= plan.wanted : isLong) return count;
        earlier = seconds;
    }
}

/**
 * @param {Body} body @param {import("./common.mjs").Attempt} plan @param {() => void} onTiming
 * @returns {Steps<void>}
 */
export function* measure(body, plan, onTiming) {
    const start = now();
    yield* callOnce(body);
    const isSlow = Number(now() - start) / 1e9 > SLOW_SECONDS;
    const nothing = idle(body);
    // With a middle tier, V8 reaches its best code only after more calls than a warm-up can simulate.
    if (counted && !isSlow && parseInt(process.versions.v8) >= 12) setFlags("--invocation-count-for-turbofan=600");
    if (counted) {
        // A later collection would also throw optimised code away.
        collectGarbage();
        for (let i = 0; i < (hasHooks(body) ? 1000 : 4000); i++) yield* run(nothing, 16);
    }
    if (isSlow && counted) yield* run(body, 1);
    const count = Math.min(isSlow ? 1 : yield* warmUp(body, plan), hasHooks(body) ? MOST_SEPARATE_CALLS : Infinity);
    const timed = new Span(`timed-${plan.attempt}`);
    try {
        if (counted) {
            // To compile one function can take more than all that is measured, unless a call is slow. Such a one may
            // yet have to enter its loops' compiled code.
            if (!isSlow) setFlags("--no-opt --no-sparkplug --maglev-filter=~");
            for (let i = 0; i < 100; i++) yield* run(nothing, 1, new Span("warm"));
            // Other threads come to rest, in no real time.
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
        }
        onTiming();
        yield* run(body, count, timed);
        if (counted) yield* run(nothing, count, new Span(`idle-${plan.attempt}`));
    } finally {
        if (counted) setFlags("--opt --sparkplug --maglev-filter=*");
    }
    report({
        attempt: plan.attempt,
        iterations: count,
        wall_ns: Number(timed.wall) / count,
        cpu_ns: timed.cpu / count,
    });
}

/** @param {Steps<void>} steps */
export async function follow(steps) {
    for (let step = steps.next(); !step.done;) {
        step = await Promise.resolve(step.value).then(
            () => steps.next(),
            (error) => steps.throw(error),
        );
    }
}
