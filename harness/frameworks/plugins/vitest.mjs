// Loaded into every Node process of a command that uses Vitest, from version 3 on. In Vitest's own it makes itself the
// reporter, and then has one Vitest run a file once for each planned benchmark, in a new worker thread.
import { realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { isMainThread } from "node:worker_threads";
import { beside, isReported, purpose, readPlans, report, reportFailure, steadyRuntime } from "./common.mjs";

/**
 * As much of Vitest as is used here.
 * @typedef {{name: string, config: {setupFiles: string[]}, createSpecification: Function,
 *            vite: {config: {server: {fs: {allow: string[]}}}}}} Project
 * @typedef {{project: Project, moduleId: string, pool: string}} Specification
 * @typedef {{name: string, mode: string, tasks?: Node[], meta: {benchmark?: boolean}, filepath?: string,
 *            projectName?: string, result?: {state: string, errors?: Error[]},
 *            benchmarks?: {tasks: {name: string, fromStore?: boolean}[]}[]}} Node
 * @typedef {{projects: Project[], reporters: object[], config: {root: string, testNamePattern?: RegExp},
 *            state: {getFiles(): Node[], getUnhandledErrors(): Error[]}, setGlobalTestNamePattern(to: RegExp): void,
 *            runFiles(specifications: Specification[], all: boolean): Promise<unknown>}} Vitest
 *
 * @typedef {import("./common.mjs").Attempt & import("./common.mjs").Selector & {file: string, titles: string[]}} Plan
 */

/** @param {Node} node @returns {Error[]} */
const errorsOf = (node) => node.result?.errors ?? [];

/** @param {Node} node @param {string[]} titles @returns {[Node, string[]][]} Itself and all below it. */
const walk = (node, titles = []) => [
    [node, titles],
    ...(node.tasks ?? []).flatMap((child) => walk(child, [...titles, child.name])),
];

/** @param {Error} error */
const describe = (error) => stripVTControlCharacters(`${error.name ?? "Error"}: ${error.message}`);

class Session {
    /** @param {Vitest} vitest */
    constructor(vitest) {
        this.vitest = vitest;
        this.runFiles = vitest.runFiles.bind(vitest);
        this.tinybench = createRequire(realpathSync(process.argv[1]))
            .resolve("tinybench")
            .replace(/\.cjs$/, ".js");
    }

    /** @param {Specification} specification */
    fileOf = ({ project, moduleId }) => `${project.name} ${moduleId.replace(this.vitest.config.root, "")}`;

    /** @param {Specification[]} all @param {string} pool @param {import("./tasks.mjs").Policy} policy */
    async run(all, pool, policy) {
        writeFileSync(beside("policy"), JSON.stringify({ ...policy, tinybench: this.tinybench }));
        await this.runFiles(
            all.map(({ project, moduleId }) => project.createSpecification(moduleId, undefined, pool)),
            false,
        );
    }

    /** @param {Specification} specification */
    nodesOf({ project, moduleId }) {
        const isIts = (/** @type {Node} */ file) =>
            file.filepath === moduleId && (file.projectName ?? "") === project.name;
        return this.vitest.state
            .getFiles()
            .filter(isIts)
            .flatMap((file) => walk(file));
    }

    /** @param {Specification} specification @param {boolean} together */
    list(specification, together) {
        const nodes = this.nodesOf(specification);
        const filter = this.vitest.config.testNamePattern;
        /** @type {string[]} */
        const earlier = [];
        for (const [node, titles] of nodes) {
            const path = [nodes[0][0].name, ...titles].join(" > ");
            const [error] = errorsOf(node);
            if (error) {
                report({ name: path, status: "failed", message: describe(error) });
            } else if (!node.tasks && (node.mode === "skip" || node.mode === "todo" || node.result?.state === "skip")) {
                if (!filter || filter.test(titles.join(" ")))
                    report({ name: path, status: "skipped", message: "Vitest skips it" });
            } else if (!node.tasks) {
                // From version 5 on, a test holds benchmarks. Before, it is one.
                const held = node.benchmarks?.flatMap(({ tasks }) => tasks.filter(({ fromStore }) => !fromStore));
                for (const { name: task } of held ?? [node]) {
                    const name = held ? `${path} > ${task}` : path;
                    const namesakes = earlier.filter((other) => other === name).length;
                    const file = this.fileOf(specification);
                    earlier.push(name);
                    report({ name, selector: JSON.stringify({ file, titles, task, namesakes, together }) });
                }
            }
        }
    }

    /** @param {Specification[]} all */
    async discover(all) {
        if (all.some(({ pool }) => pool === "browser"))
            return report({ error: "Vitest's browser mode cannot be measured" });
        await this.run(all, "forks", { together: false });
        const failing = all.filter((file) => this.nodesOf(file).some(([node]) => errorsOf(node).length));
        if (failing.length) await this.run(failing, "forks", { together: true });
        for (const file of all) this.list(file, failing.includes(file));
        const [error] = this.vitest.state.getUnhandledErrors();
        report(error ? { error: describe(error) } : { listed: true });
    }

    /** @param {Specification[]} all @param {Plan} plan */
    async attempt(all, plan) {
        const files = all.filter((file) => this.fileOf(file) === plan.file);
        const titles = plan.titles.map((title) =>
            title.replace(/[^\w ]/g, (sign) => (sign < "\x7f" ? `\\${sign}` : sign)),
        );
        this.vitest.setGlobalTestNamePattern(new RegExp(`^ ?${titles.join("(?: | > )")}$`));
        for (const pool of ["threads", "forks"]) {
            if (!isReported(plan))
                await this.run(files, pool, {
                    plans: [plan],
                    together: plan.together,
                    isTentative: pool === "threads",
                });
        }
        const errors = files.flatMap((file) => this.nodesOf(file)).flatMap(([node]) => errorsOf(node));
        const [error] = [...errors, ...this.vitest.state.getUnhandledErrors()];
        if (error) reportFailure(plan, describe(error));
    }
}

export default class Reporter {
    /** @param {Vitest} vitest */
    onInit(vitest) {
        const session = new Session(vitest);
        // Others would print, or save, the times of empty functions.
        vitest.reporters = [this];
        for (const { config, vite } of vitest.projects) {
            vite.config.server.fs.allow.push(beside("."));
            Object.assign(config, { isolate: true, setupFiles: [...config.setupFiles, beside("vitest-worker.mjs")] });
        }
        vitest.runFiles = async (all) => {
            if (purpose === "discover") await session.discover(all);
            for (const plan of /** @type {Plan[]} */ (readPlans())) await session.attempt(all, plan);
            process.exitCode = 0;
            return { testModules: [], unhandledErrors: [] };
        };
    }
}

const reporter = `--reporter=${beside("vitest.mjs")}`;
if (isMainThread && !process.argv.includes(reporter)) {
    if (/^vitest(\.mjs)?$/.test(basename(process.argv[1] ?? ""))) {
        // Vitest refuses an option that is given twice.
        const own = process.argv.filter((word) => !/^--(no-)?(run|cache)(=|$)/.test(word));
        process.argv = [...own, reporter, "--run", "--no-cache"];
    }
    steadyRuntime();
}
