// The forms of a scenario's other checks, made from the settings that the server lists for each kind.
const checkForms = {
  formOf({ kind }) {
    return this.data.checks[kind] ?? { label: kind, about: "Its plug-in is not installed.", settings: [] };
  },

  addCheck(kind) {
    if (kind) this.draft.expected.checks.push(this.withHolders({ kind }));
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
    const lines = Array.isArray(value) ? value : Object.entries(value).map(([name, part]) => `${name} = ${JSON.stringify(part)}`);
    return lines.join("\n");
  },

  // The server reads pairs from their text.
  setLines(check, setting, text) {
    this.setSetting(check, setting, setting.control === "pairs" || !text ? text : text.split("\n"));
  },
};
