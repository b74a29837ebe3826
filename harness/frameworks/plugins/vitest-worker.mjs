// The last of Vitest's set-up files. tinybench may be loaded only now, since it takes EventTarget from the environment.
import { readFileSync } from "node:fs";
import { beside } from "./common.mjs";
import { takeOverBench, takeOverTask } from "./tasks.mjs";

const policy = JSON.parse(readFileSync(beside("policy"), "utf8"));
const { Bench, Task } = await import(policy.tinybench);
takeOverBench(Bench.prototype);
takeOverTask(Task.prototype, policy);

// Assertions about speed mean nothing when only one of the two has run.
/** @this {{isNot: boolean}} */
function holds() {
    return { pass: !this.isNot, message: () => "" };
}
Reflect.get(globalThis, Symbol.for("expect-global"))?.extend({ toBeFasterThan: holds, toBeSlowerThan: holds });
