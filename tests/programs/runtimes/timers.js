// Timers, the thread pool, the compiler and the collector.
const crypto = require('crypto');
const zlib = require('zlib');

let ticks = 0;
const timer = setInterval(() => ++ticks > 5 && clearInterval(timer), 20);
zlib.gzip(crypto.randomBytes(200000), (error, packed) => console.log(packed.length));
crypto.pbkdf2('word', 'salt', 1000, 32, 'sha256', (error, key) => console.log(key.length));

let kept = [];
for (let i = 0; i < 500000; i++) {
    kept.push({i, name: 'k' + i});
    if (kept.length > 50000) kept = [];
}
