// Editing one expected value: a plain value, or a matcher such as {"$one_of": […]}.
const MODES = {
  is: { label: "is", spoken: "the words", boxes: ["plain"] },
  $one_of: { label: "is one of", spoken: "any one of", boxes: ["list"], empty: [] },
  $range: { label: "is between", boxes: ["min", "max"], empty: {}, types: ["integer", "number", "date", "time"] },
  $pattern: { label: "fits the pattern", spoken: "the pattern", boxes: ["pattern"], empty: "", types: ["text"] },
  $date: { spoken: "the day", boxes: ["day"], empty: "" },
  $any: { label: "is filled in", boxes: [], empty: true },
  nothing: { label: "is empty", boxes: [] },
};

const matchers = {
  BOX_LABELS: { min: ", lowest", max: ", highest" },

  modeOf(value) {
    if (value === null) return "nothing";
    const name = typeof value === "object" && Object.keys(value)[0];
    return name in MODES && !(name === "$date" && !this.field.spoken) ? name : "is";
  },

  modesFor(field, value) {
    const fits = (name, mode) => field.spoken || !mode.types || mode.types.includes(field.type) || name === this.modeOf(value);
    const modes = Object.entries(MODES).filter(([name, mode]) => fits(name, mode));
    return modes.map(([name, mode]) => [name, field.spoken ? mode.spoken : mode.label]).filter(([, label]) => label);
  },

  setMode(holder, key, name, field) {
    const typed = this.modeOf(holder[key]) === "is" ? this.textOf(holder[key]) : "";
    if (name === "is") this.setBox(holder, key, "plain", "", field);
    else if (name === "nothing") holder[key] = null;
    else holder[key] = { [name]: name === "$one_of" && typed ? [typed] : structuredClone(MODES[name].empty) };
  },

  boxesFor(value) {
    return MODES[this.modeOf(value)].boxes;
  },

  boxHint(box, field) {
    const hints = { list: "With commas between", min: "Lowest", max: "Highest", pattern: "Like R\\d{4}", day: "tomorrow" };
    return hints[box] ?? (field.spoken ? "seven" : `Anything${this.hintFor(field) && `. Or type ${this.hintFor(field)}`}`);
  },

  boxText(value, box) {
    if (box === "list") return (value?.$one_of ?? []).map(this.textOf).join(", ");
    if (box === "pattern") return value?.$pattern ?? "";
    return this.textOf(box === "min" || box === "max" ? value?.$range?.[box] : value);
  },

  setBox(holder, key, box, text, field) {
    if (box === "list") holder[key] = { $one_of: this.split(text) };
    else if (box === "pattern") holder[key] = { $pattern: text };
    else if (box === "day") holder[key] = { $date: text };
    else if (box !== "plain") this.put(holder[key].$range, box, text);
    else if (field.spoken) holder[key] = text;
    else this.put(holder, key, text);
  },
};
