// A Number would round a very long whole number, so it is held as a BigInt, and written back as the number that it was.
BigInt.prototype.toJSON = function () {
  return JSON.rawJSON(String(this));
};

const isTooLong = (number) => Math.abs(number) > Number.MAX_SAFE_INTEGER;
const numberFrom = (text) => (isTooLong(Number(text)) && /^-?\d+$/.test(text) ? BigInt(text) : Number(text));

function parseExactly(text) {
  return JSON.parse(text, (_, value, read) => (typeof value === "number" && isTooLong(value) ? numberFrom(read.source) : value));
}

const copyOf = (value) => parseExactly(JSON.stringify(value));
