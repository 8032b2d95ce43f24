// A set of expectations: the scenario's own, or one of its outcomes. The one in scope is `expected`.
const EARLY_CONFIRMATION = "spoken_confirmation_before_tool_success";

const expectationForms = {
  // The forms edit lists and objects in place, so those that a document leaves out must be there.
  openExpectations(expected) {
    for (const key of ["tools_required", "forbidden", "spoken_confirmation"]) expected[key] ??= [];
    for (const key of ["checks", "criteria"]) expected[key] = (expected[key] ?? []).map((entry) => this.openEntry(entry));
    for (const call of expected.tools_required) call.args ??= {};
    for (const entry of expected.forbidden) if (entry.tool) entry.args_match ??= {};
    for (const changes of Object.values(expected.state_changes ?? {})) for (const kind in CHANGES) changes[kind] ??= [];
    expected.ended_by ??= "";
    return expected;
  },

  openEntry(entry) {
    return entry.kind ? this.withHolders(entry) : inFull(entry, "text");
  },

  offerNewDocuments() {
    window.onfocus = async () => Object.assign(this.data, await this.post("documents/"));
  },

  get outcomes() {
    return this.draft.expected.any_of.map((expected, index) => [expected, `expected.any_of.${index}`, index]);
  },

  // One outcome alone would be no choice, so they begin as two.
  addOutcome() {
    const { any_of } = this.draft.expected;
    do any_of.push(this.openExpectations({}));
    while (any_of.length < 2);
  },

  // What was already typed for other calls, for the fields that have the same names.
  typedSoFar(fields) {
    const typed = Object.assign({}, ...this.expected.tools_required.map((call) => call.args));
    return copyOf(Object.fromEntries(fields.filter(({ name }) => name in typed).map(({ name }) => [name, typed[name]])));
  },

  chooseRequired(call, name) {
    const again = this.expected.tools_required.filter((other) => other !== call && other.name === name);
    const args = again.length ? {} : this.typedSoFar(this.parametersOf(name));
    Object.assign(call, { name, args, max_calls: this.writeTools.includes(name) && !again.length ? 1 : "" });
    for (const other of again) if (other.max_calls) other.max_calls = again.length + 1;
  },

  addConfirmation() {
    const { tools_required, spoken_confirmation } = this.expected;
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
    const others = this.expected.forbidden.filter(({ rule }) => rule && !rules.some((each) => each.rule === rule));
    return [...rules, ...others.map(({ rule }) => ({ rule, label: rule.replaceAll("_", " ") }))];
  },

  ruleAt({ rule }) {
    return this.expected.forbidden.findIndex((entry) => entry.rule === rule);
  },

  toggleRule({ label, ...rule }) {
    const { forbidden } = this.expected, position = this.ruleAt(rule);
    if (position < 0) forbidden.push(rule);
    else forbidden.splice(position, 1);
  },
};
