// The forms of a scenario's other checks, made from the settings that the server lists for each kind.
const checkForms = {
  formOf({ kind }) {
    return this.data.checks[kind] ?? { label: kind, about: "Its plug-in is not installed.", settings: [] };
  },

  addCheck(kind, settings = {}) {
    this.expected.checks.push(this.withHolders({ kind, ...settings }));
  },

  // Some controls edit a list or an object in place, so it must be there.
  withHolders(check) {
    for (const { name, control } of this.formOf(check).settings) {
      if (control === "arguments") check[name] ??= {};
      if (control === "phrases") check[name] ??= [""];
    }
    return check;
  },

  shownSettings(check) {
    const { settings } = this.formOf(check);
    const holds = ([name, value]) => (check[name] ?? settings.find((each) => each.name === name).default) === value;
    return settings.filter((setting) => !setting.only_if || holds(setting.only_if));
  },

  isTypedInOneBox({ control }) {
    return ["text", "integer", "number"].includes(control) || (control === "tool" && !this.hasTools);
  },

  settingOf(check, { name }) {
    return name.split(".").reduce((holder, key) => holder?.[key], check);
  },

  setSetting(check, { name }, value) {
    const keys = name.split("."), last = keys.pop();
    this.put(keys.reduce((holder, key) => (holder[key] ??= {}), check), last, value);
  },

  choicesFor(check, setting) {
    return setting.control === "tool" ? ["", ...this.offered(this.toolNames, this.settingOf(check, setting))] : setting.choices;
  },

  // Arguments belong to the tool that they were typed for.
  choose(check, setting, position) {
    this.setSetting(check, setting, this.choicesFor(check, setting)[position]);
    if (setting.name !== "tool") return;
    for (const { name, control } of this.formOf(check).settings) if (control === "arguments") check[name] = {};
  },

  linesOf(check, setting) {
    const value = this.settingOf(check, setting) ?? "";
    if (typeof value === "string") return value;
    if (setting.control === "json") return JSON.stringify(value);
    if (Array.isArray(value)) return value.join("\n");
    const written = setting.control === "text_pairs" ? String : JSON.stringify;
    return Object.entries(value).map(([name, part]) => `${name} = ${written(part)}`).join("\n");
  },

  // The server reads pairs and JSON from their text.
  setLines(check, setting, text) {
    const isList = ["lines", "tools"].includes(setting.control);
    this.setSetting(check, setting, isList && text ? text.split("\n") : text);
  },
};
