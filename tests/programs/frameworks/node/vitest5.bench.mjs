import { describe, expect, test } from "vitest";
import { note, throwing, TURNS, work } from "./work.mjs";

let sink = 0;
test("work", async ({ bench }) => {
    const results = await bench.compare(
        bench("planted", { beforeAll: () => note("planted") }, () => void work(TURNS)),
        bench("tiny", { beforeAll: () => note("tiny") }, () => void (sink = (sink + 1) & 255)),
    );
    expect(results.get("tiny")).toBeFasterThan(results.get("planted"));
    await bench("throwing", throwing).run();
});
describe("work", () => test.skip("skipped", () => {}));
