// Matches versions against ranges.
const satisfies = require('./semver/functions/satisfies');

let matches = 0;
for (let i = 0; i < 4000; i++)
  matches += satisfies(`${i % 3}.${i % 11}.${i % 7}`, `^1.${i % 5}.0 || ~2.${i % 4}.1`);
console.log(matches);
