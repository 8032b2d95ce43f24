const EARLY_CONFIRMATION = "spoken_confirmation_before_tool_success";
const CHANGES = {
  added: ["An added row", "Add an added row"],
  changed: ["A changed row, as it is afterwards", "Add a changed row"],
  removed: ["A removed row", "Add a removed row"],
};
const PLACES = {
  id: "Name", input: "What the caller says", "expected.tools_required": "What must happen",
  "expected.forbidden": "What must never happen", "expected.final_state": "The data", "expected.state_changes": "The data",
  "expected.spoken_confirmation": "What the agent must say", setup: "Starting rows and tools", variations: "Variations",
  "expected.checks": "Other checks", run: "Repeats",
};

document.addEventListener("alpine:init", () => Alpine.data("scenarioEditor", () => combined(editor((path) => PLACES[Object.keys(PLACES).find((start) => `${path}.`.startsWith(`${start}.`))]), matchers, checkForms, {
  DISFLUENCIES: ["filler", "pause", "hesitation", "false_start", "self_correction"],
  STATE_MODES: [
    ["unchecked", "is not checked"], ["unchanged", "must be unchanged"],
    ["exactly", "must hold exactly these rows"], ["changes", "must have exactly these changes"],
  ],
  selfTest: null,
  agent: "",
  // By table and mode: the rows that were filled in for the author, and those typed under a mode since left.
  prefilled: {},
  setAside: {},

  init() {
    const { draft, data } = this;
    const names = Object.keys(data.backends);
    draft.backend ??= data.chosenBackend || (names.length === 1 ? names[0] : "");
    draft.input ??= { turns: [""], context: { today: data.today } };
    draft.expected ??= { forbidden: [{ rule: EARLY_CONFIRMATION }] };
    const { input, expected } = draft;
    if (!input.turns && input.reference_transcript) {
      input.turns = [input.reference_transcript];
      delete input.reference_transcript;
    }
    for (const key of ["turns", "answers", "disfluency", "interrupting_turns"]) input[key] ??= [];
    for (const key of ["tools_required", "forbidden", "spoken_confirmation", "checks"]) expected[key] ??= [];
    for (const check of expected.checks) this.withHolders(check);
    for (const key of ["setup", "run", "phrases", "timing_anchors"]) draft[key] ??= {};
    for (const call of expected.tools_required) call.args ??= {};
    for (const entry of expected.forbidden) if (entry.tool) entry.args_match ??= {};
    for (const changes of Object.values(expected.state_changes ?? {})) for (const kind in CHANGES) changes[kind] ??= [];
    input.context ??= {};
    draft.setup.rows ??= {};
    draft.setup.tools ??= {};
    draft.variations ??= [];
    this.agent = data.agents.some((each) => each.pk === data.agent) ? data.agent : "";
    this.$watch("draft.input.context.today", (day) => day === "" && delete input.context.today);
    this.start();
  },

  removeTurn(index) {
    const { input } = this.draft;
    const moved = (turn) => turn - (turn > index + 1);
    input.turns.splice(index, 1);
    input.interrupting_turns = input.interrupting_turns.filter((turn) => turn !== index + 1).map(moved);
    input.recordings &&= input.recordings.filter(({ turn = 1 }) => turn !== index + 1).map((take) => ({ ...take, turn: moved(take.turn ?? 1) }));
  },

  get backend() { return this.data.backends[this.draft.backend] ?? { tools: [], tables: [] }; },
  get toolNames() { return this.backend.tools.map((tool) => tool.name); },
  get writeTools() { return this.backend.tools.filter((tool) => tool.writes).map((tool) => tool.name); },
  get hasSetup() { return Object.values(this.draft.setup).some((part) => Object.keys(part).length); },

  // With any that the scenario names but the backend no longer has, so that they can be taken out.
  get tables() {
    const { final_state, state_changes } = this.draft.expected;
    const tables = this.withStrays(this.backend.tables, final_state, state_changes, this.draft.setup.rows);
    return tables.map((table) => ({ columns: [], rows: [], ...table }));
  },

  withStrays(fields, ...holders) {
    const names = new Set(holders.flatMap((holder) => Object.keys(holder ?? {})));
    for (const field of fields) names.delete(field.name);
    return [...fields, ...[...names].map((name) => ({ name }))];
  },

  parametersOf(name) {
    return this.backend.tools.find((tool) => tool.name === name)?.parameters ?? [];
  },

  // What was already typed for other calls, for the fields that have the same names.
  typedSoFar(fields) {
    const typed = Object.assign({}, ...this.draft.expected.tools_required.map((call) => call.args));
    return copyOf(Object.fromEntries(fields.filter(({ name }) => name in typed).map(({ name }) => [name, typed[name]])));
  },

  chooseRequired(call, name) {
    const again = this.draft.expected.tools_required.filter((other) => other !== call && other.name === name);
    const args = again.length ? {} : this.typedSoFar(this.parametersOf(name));
    Object.assign(call, { name, args, max_calls: this.writeTools.includes(name) && !again.length ? 1 : "" });
    for (const other of again) if (other.max_calls) other.max_calls = again.length + 1;
  },

  simulateCaller() {
    const { input } = this.draft;
    input.simulated_caller = { goal: "", facts: [] };
    input.turns = input.turns.filter((turn) => turn.trim());
  },

  addConfirmation() {
    const { tools_required, spoken_confirmation } = this.draft.expected;
    const write = tools_required.findLast((call) => this.writeTools.includes(call.name));
    spoken_confirmation.push({ must_mention: [""], after_event: write ? `${write.name}.success` : "" });
  },

  get rules() {
    const nounOf = (table) => table.replace(/ies$/, "y").replace(/(?<!s)s$/, "");
    const rules = [
      { rule: EARLY_CONFIRMATION, label: "The agent says it is done before the write has succeeded" },
      ...this.backend.tables.map(({ name }) => ({ rule: `more_than_one_${nounOf(name)}_created`, label: `More than one row is added to ${name}` })),
      ...(this.writeTools.length ? [{ rule: "unexpected_write", tools: this.writeTools, label: "Anything is written that is not required above" }] : []),
    ];
    const others = this.draft.expected.forbidden.filter(({ rule }) => rule && !rules.some((each) => each.rule === rule));
    return [...rules, ...others.map(({ rule }) => ({ rule, label: rule.replaceAll("_", " ") }))];
  },

  ruleAt({ rule }) {
    return this.draft.expected.forbidden.findIndex((entry) => entry.rule === rule);
  },

  toggleRule({ label, ...rule }) {
    const { forbidden } = this.draft.expected, position = this.ruleAt(rule);
    if (position < 0) forbidden.push(rule);
    else forbidden.splice(position, 1);
  },

  stateMode({ name }) {
    const { final_state, state_changes } = this.draft.expected;
    if (final_state?.[name]) return "exactly";
    if (state_changes?.[name]) return "changes";
    return final_state || state_changes ? "unchanged" : "unchecked";
  },

  stateModes({ name }) {
    const { final_state, state_changes } = this.draft.expected;
    const othersAreChecked = Object.keys({ ...final_state, ...state_changes }).some((other) => other !== name);
    return this.STATE_MODES.filter(([mode]) => mode !== "unchecked" || !othersAreChecked);
  },

  // Checking one table checks them all: the others must then be unchanged.
  setStateMode(table, mode) {
    const { expected } = this.draft;
    const key = (name) => `${this.draft.backend}.${table.name}.${name}`;
    const before = expected.final_state?.[table.name] ?? expected.state_changes?.[table.name];
    const left = key(this.stateMode(table));
    if (before && !isSame(before, this.prefilled[left])) this.setAside[left] = copyOf(before);
    else delete this.setAside[left];
    const rows = this.setAside[key(mode)] ?? this.rowsToBeginWith(table, mode, this.setAside[key("exactly")], this.setAside[key("changes")]);
    this.prefilled[key(mode)] = this.setAside[key(mode)] ? null : copyOf(rows);
    delete expected.final_state?.[table.name];
    delete expected.state_changes?.[table.name];
    if (mode === "changes") (expected.state_changes ??= {})[table.name] = copyOf(rows);
    else if (mode === "exactly") (expected.final_state ??= {})[table.name] = copyOf(rows);
    else if (mode === "unchanged" || Object.keys({ ...expected.final_state, ...expected.state_changes }).length) expected.final_state ??= {};
    else expected.final_state = expected.state_changes = null;
  },

  // From what was typed under the other mode, or else from the required calls.
  rowsToBeginWith(table, mode, typedRows, typedChanges) {
    const starting = this.draft.setup.rows[table.name] ?? (table.size === table.rows.length ? table.rows : []);
    const changes = typedChanges ?? (typedRows ? changesBetween(starting, typedRows) : this.likelyChanges(table));
    return mode === "exactly" ? rowsAfter(starting, changes) : changes;
  },

  // A tool that runs in the user's own system does not say what it writes, so its arguments are taken for a new row.
  likelyChanges(table) {
    const calls = this.draft.expected.tools_required, { tools } = this.backend;
    if (tools.some((tool) => tool.steps.length)) return changesByCalls(calls, tools, table.name);
    return { ...noChanges(), added: [this.typedSoFar(table.columns)].filter((row) => Object.keys(row).length) };
  },

  rowGroups({ name }) {
    const { final_state, state_changes } = this.draft.expected;
    if (final_state?.[name]) return [{ rows: final_state[name], path: `expected.final_state.${name}`, title: "A row", add: "Add a row" }];
    return Object.entries(state_changes?.[name] ? CHANGES : {}).map(([kind, [title, add]]) => (
      { rows: state_changes[name][kind], path: `expected.state_changes.${name}.${kind}`, title, add }
    ));
  },

  toggleRows(table) {
    const { rows } = this.draft.setup;
    if (table.name in rows) delete rows[table.name];
    else rows[table.name] = table.size === table.rows.length ? copyOf(table.rows) : [];
  },

  get blanks() {
    const { description, input, expected, setup } = this.draft;
    const found = JSON.stringify([description, input, expected, setup]).matchAll(/\{\{\s*([\p{L}\d_-]+)\s*\}\}/gu);
    return [...new Set([...found].map((match) => match[1]))].map((name) => ({ name }));
  },

  get variationColumns() { return this.withStrays(this.blanks, ...this.draft.variations); },

  // Rows that are already in the table stay, and are not added again.
  async addVariations(kind, content) {
    const names = this.variationColumns.map(({ name }) => name), form = new FormData();
    form.append(kind, content);
    form.append("blanks", JSON.stringify(names));
    const answer = await this.post("variations/", form);
    if (!answer?.rows) return answer && { lines: answer.errors };
    const cellsOf = (row) => JSON.stringify(names.map((name) => this.textOf(row[name])));
    const kept = this.draft.variations.filter((row) => Object.keys(row).length), known = new Set(kept.map(cellsOf));
    const added = answer.rows.filter((row) => !known.has(cellsOf(row))), again = answer.rows.length - added.length;
    this.draft.variations = [...kept, ...added];
    this.changed();
    const summary = `Added ${added.length} ${added.length === 1 ? "row" : "rows"}.${again ? ` The table already had ${again}.` : ""}`;
    return { good: true, lines: [summary, ...answer.notes] };
  },

  get contextText() {
    const { today, ...others } = this.draft.input.context;
    return this.pairsText(others, "note");
  },

  setContext(text) {
    const { today, ...others } = this.draft.input.context;
    this.draft.input.context = { ...this.pairsFrom(text, others, "note"), ...(today && { today }) };
  },
})));
