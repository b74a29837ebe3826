import { bench, describe } from "vitest";
import { note, throwing, TURNS, work } from "./work.mjs";

let sink = 0;
describe("work", () => {
    bench("planted", () => void work(TURNS), { setup: () => note("planted") });
    bench("tiny", () => void (sink = (sink + 1) & 255), { setup: () => note("tiny") });
    bench("throwing", throwing);
    bench.skip("skipped", () => {});
});
