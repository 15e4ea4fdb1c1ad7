const piles = require("fs").readFileSync("/dev/stdin", "utf8").trim().split(/\s+/).map(Number);
const memo = new Map();

function wins(position) {
  const key = position.join();
  if (!memo.has(key)) {
    let result = false;
    position.forEach((coins, i) => {
      for (let left = 0; left < coins && !result; left++) {
        result = !wins(position.map((other, j) => (j === i ? left : other)));
      }
    });
    memo.set(key, result);
  }
  return memo.get(key);
}

console.log(wins(piles) ? "winning" : "losing");
