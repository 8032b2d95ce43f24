// Editing one value: a plain value, a list, an object, or a matcher such as {"$one_of": […]}.
// A mode is offered to the kinds of field that it has a label for: `label` for what is expected,
// `spoken` for words, and `plain` for data, which has no matchers.
const SINGLE_TYPES = ["text", "integer", "number", "boolean", "date", "time", "any"];
const LONGEST_DECIMAL = 15, LONGEST_WHOLE = 100;
const MODES = {
  unset: { label: "is not checked", plain: "nothing", types: ["list", "object"] },
  is: { label: "is", spoken: "the words", plain: "a value", boxes: ["plain"], types: SINGLE_TYPES },
  $unordered: { label: "is a list, in any order", types: ["list", "any"] },
  list: { label: "is a list, in this order", plain: "a list", types: ["list", "any"] },
  fields: { label: "has these fields", plain: "fields", types: ["object", "any"] },
  $one_of: { label: "is one of", spoken: "any one of", boxes: ["list"] },
  $range: { label: "is between", boxes: ["min", "max"], empty: {}, types: ["integer", "number", "date", "time", "any"] },
  $pattern: { label: "fits the pattern", spoken: "the pattern", boxes: ["pattern"], empty: "", types: ["text", "any"] },
  $date: { label: "is the day", spoken: "the day", boxes: ["day"], empty: "", types: ["any"] },
  $any: { label: "is filled in", empty: true },
  nothing: { label: "is empty" },
};
// An item of a list that has not been filled in yet. The server asks for it.
const blankItem = () => ({ $blank: true });
const typeOf = (field) => field.type ?? "any";
const isObject = (value) => value !== null && typeof value === "object";
const hasParts = (value) => isObject(value) && !value.$date;

// The server cannot type a value whose field has no type, without also changing those that were never touched.
function typedAs(field, text) {
  if (field.spoken || typeOf(field) !== "any" || typeof field.example === "string") return text;
  if (text === "true" || text === "false") return text === "true";
  if (!/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) return text;
  return text.length <= (text.includes(".") ? LONGEST_DECIMAL : LONGEST_WHOLE) ? numberFrom(text) : text;
}

const matchers = {
  BOX_LABELS: { min: ", lowest", max: ", highest" },

  modeOf(value, field) {
    if (value === null) return "nothing";
    if (value === undefined && !SINGLE_TYPES.includes(typeOf(field))) return "unset";
    if (!isObject(value) || value.$blank) return "is";
    if (Array.isArray(value)) return "list";
    const [name = ""] = Object.keys(value);
    if (name === "$date" && typeOf(field) !== "any") return "is";
    return name.startsWith("$") && name in MODES ? name : "fields";
  },

  modesFor(field, value) {
    const wording = field.spoken ? "spoken" : field.plain ? "plain" : "label";
    const fits = (name, mode) => mode[wording] && (mode.types?.includes(typeOf(field)) ?? true) && !(name === "unset" && field.isItem);
    const offered = Object.entries(MODES).filter(([name, mode]) => fits(name, mode) || name === this.modeOf(value, field));
    return offered.map(([name, mode]) => [name, mode[wording] ?? mode.label]);
  },

  // What was typed is kept where the new mode has a place for it.
  setMode(holder, key, name, field) {
    const before = holder[key], mode = this.modeOf(before, field);
    const isTyped = ["is", "list", "$unordered", "fields"].includes(mode) && this.textOf(before) !== "";
    const items = () => (["list", "$unordered"].includes(mode) ? this.itemsOf(before, field) : [this.newValue(itemField(field, [], 0))]);
    if (name === "is" || name === "unset") this.setBox(holder, key, "plain", "", field);
    else if (name === "nothing") holder[key] = null;
    else if (name === "list") holder[key] = items();
    else if (name === "$unordered") holder[key] = { $unordered: items() };
    else if (name === "fields") holder[key] = namesOf(field.example);
    else if (name === "$one_of") holder[key] = { $one_of: isTyped ? [before] : [] };
    else holder[key] = { [name]: structuredClone(MODES[name].empty) };
  },

  boxesFor(value, field) {
    return this.itemsOf(value, field) ? [] : (MODES[this.modeOf(value, field)].boxes ?? []);
  },

  boxHint(box, field) {
    const hints = { list: "With commas between", min: "Lowest", max: "Highest", pattern: "Like R\\d{4}", day: "tomorrow" };
    if (box in hints) return hints[box];
    if (field.spoken) return "seven";
    if (field.plain || field.isItem) return this.hintFor(field);
    return this.hintFor(field) ? `Anything. Or type ${this.hintFor(field)}` : "Anything";
  },

  boxText(value, box) {
    if (box === "list") return (value?.$one_of ?? []).map(this.textOf).join(", ");
    if (box === "pattern") return value?.$pattern ?? "";
    return this.textOf(box === "min" || box === "max" ? value?.$range?.[box] : value);
  },

  setBox(holder, key, box, text, field) {
    if (box === "list") holder[key] = { $one_of: this.split(text).map((choice) => typedAs(field, choice)) };
    else if (box === "pattern") holder[key] = { $pattern: text };
    else if (box === "day") holder[key] = { $date: text };
    else if (box !== "plain") this.put(holder[key].$range, box, typedAs(field, text));
    else if (text || field.spoken) holder[key] = typedAs(field, text);
    else if (field.isItem) holder[key] = blankItem();
    else if (field.isExtra) holder[key] = undefined; // it keeps its line, and is not sent
    else delete holder[key];
  },
};
