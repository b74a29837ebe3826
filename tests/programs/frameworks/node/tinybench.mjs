import { Bench } from "tinybench";
import { note, throwing, TURNS, work } from "./work.mjs";

let sink = 0;
const bench = new Bench({ name: "work" })
    .add("planted", () => work(TURNS), { beforeAll: () => note("planted") })
    .add("tiny", () => void (sink = (sink + 1) & 255), { beforeAll: () => note("tiny") })
    .add("hooked", () => work(TURNS), { beforeEach: () => void work(5000) })
    .add("awaited", async () => work(await 1000))
    .add("throwing", throwing);
await bench.run();
console.table(bench.table());
