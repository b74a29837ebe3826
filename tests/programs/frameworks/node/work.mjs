import { appendFileSync } from "node:fs";

export const TURNS = Number(process.env.TURNS);
export const note = (event) => appendFileSync("events", `${event}\n`);

export function work(turns) {
    let total = 0;
    for (let i = 0; i < turns; i++) total = (total + (i ^ 5)) & 0xffff;
    return total;
}

export function throwing() {
    throw new Error("the answer is wrong");
}
