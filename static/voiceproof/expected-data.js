// The form of what the data must be afterwards, for the `expected` in scope, whose path is `place`.
const CHANGES = {
  added: ["An added row", "Add an added row"],
  changed: ["A changed row, as it is afterwards", "Add a changed row"],
  removed: ["A removed row", "Add a removed row"],
};
const STATE_MODES = [
  ["unchecked", "is not checked"], ["unchanged", "must be unchanged"],
  ["exactly", "must hold exactly these rows"], ["changes", "must have exactly these changes"],
];

const expectedData = {
  // By table and mode: the rows that were filled in for the author, and those typed under a mode since left.
  prefilled: {},
  setAside: {},

  get checkedTables() { return this.tablesWith(this.expected.final_state, this.expected.state_changes); },

  stateMode({ name }) {
    const { final_state, state_changes } = this.expected;
    if (final_state?.[name]) return "exactly";
    if (state_changes?.[name]) return "changes";
    return final_state || state_changes ? "unchanged" : "unchecked";
  },

  stateModes({ name }) {
    const { final_state, state_changes } = this.expected;
    const othersAreChecked = Object.keys({ ...final_state, ...state_changes }).some((other) => other !== name);
    return STATE_MODES.filter(([mode]) => mode !== "unchecked" || !othersAreChecked);
  },

  // Checking one table checks them all, so the others begin with what the required calls would do to them.
  chooseStateMode(table, mode) {
    const isFirst = this.stateMode(table) === "unchecked";
    this.setStateMode(table, mode);
    if (!isFirst) return;
    for (const other of this.checkedTables.filter(({ name }) => name !== table.name)) {
      const changes = changesByCalls(this.expected.tools_required, this.backend.tools, other.name);
      if (!isSame(changes, noChanges())) this.setStateMode(other, "changes");
    }
  },

  setStateMode(table, mode) {
    const { expected } = this;
    const key = (name) => `${this.keyOf(expected)}.${this.draft.backend}.${table.name}.${name}`;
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
    const calls = this.expected.tools_required, { tools } = this.backend;
    if (tools.some((tool) => tool.steps.length)) return changesByCalls(calls, tools, table.name);
    return { ...noChanges(), added: [this.typedSoFar(table.columns)].filter((row) => Object.keys(row).length) };
  },

  rowGroups({ name }) {
    const { final_state, state_changes } = this.expected;
    if (final_state?.[name]) return [{ rows: final_state[name], path: `${this.place}.final_state.${name}`, title: "A row", add: "Add a row" }];
    return Object.entries(state_changes?.[name] ? CHANGES : {}).map(([kind, [title, add]]) => (
      { rows: state_changes[name][kind], path: `${this.place}.state_changes.${name}.${kind}`, title, add }
    ));
  },
};
