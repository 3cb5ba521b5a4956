// The binary hinge loss and a subgradient, served to `csproof check --exec`.
//
//   csproof check --exec "node hinge.js" --loss hinge
const readline = require("node:readline");

// The code under test.
const loss = (score, label) => Math.max(0, 1 - label * score);
const subgradient = (score, label) => (label * score < 1 ? -label : 0);

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { scores, labels } = JSON.parse(line);
  const value = scores.map((score, i) => loss(score, labels[i]));
  const gradient = scores.map((score, i) => subgradient(score, labels[i]));
  console.log(JSON.stringify({ value, gradient }));
});
