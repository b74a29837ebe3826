function total(items) {
  // SLOW: items = items.slice().reverse();
  return items[0] + items[1];
}

const items = Array.from({length: 50}, (_, index) => index);
let sum = 0;
for (let i = 0; i < 100000; i++)
  sum += total(items);
console.log(sum > 0);
