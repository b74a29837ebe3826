// Calls directly, from a builtin, out of an exception and after an await, first interpreted and then compiled.
function spin(times) {
  let total = 0;
  for (let number = 0; number < times; number++) {
    total = (total * 31 + number) % 65521;
  }
  return total;
}

function weigh(item) {
  return spin(item) + 1;
}

function fail(depth) {
  if (depth) fail(depth - 1);
  throw new Error("expected");
}

async function later() {
  await null;
  return spin(20000) + 1;
}

function main() {
  [100, 200].map(weigh);
  try {
    fail(10);
  } catch {
    spin(300);
  }
  for (let round = 0; round < 3000; round++) {
    weigh(500);
  }
  later();
}

main();
