// The scenario editor: its parts put together, and what they need to know of the chosen backend.
const PLACES = {
  id: "Name", "input.context": "What the agent is told", input: "What the caller says",
  "expected.tools_required": "What must happen", "expected.forbidden": "What must never happen",
  "expected.final_state": "The data", "expected.state_changes": "The data",
  "expected.spoken_confirmation": "What the agent must say", "expected.criteria": "Criteria", "expected.checks": "Other checks",
  setup: "Starting rows and tools", variations: "Variations", run: "Repeats",
};

function placeInScenario(path) {
  const [, outcome, within] = path.match(/^expected\.any_of\.(\d+)(.*)/) ?? [];
  if (outcome) return [`Outcome ${Number(outcome) + 1}`, placeInScenario(`expected${within}`)].filter(Boolean).join(", ");
  const [, turn] = path.match(/^input\.turns\.(\d+)\.expect/) ?? [];
  if (turn) return `The answer to turn ${Number(turn) + 1}`;
  return PLACES[Object.keys(PLACES).find((start) => isWithin(path, start))];
}

const scenarioForm = {
  selfTest: null,
  agent: "",

  init() {
    const { draft, data } = this;
    if (!draft.input) this.beginScenario();
    draft.backend ??= "";
    draft.expected ??= {};
    draft.expected.any_of ??= [];
    draft.variations ??= [];
    for (const key of ["setup", "run", "phrases", "timing_anchors"]) draft[key] ??= {};
    draft.setup.rows ??= {};
    draft.setup.tools ??= {};
    this.openCaller(draft.input);
    for (const expected of this.allExpectations) this.openExpectations(expected);
    this.agent = data.agents.some((each) => each.pk === data.agent) ? data.agent : "";
    this.$watch("draft.input.context.today", (day) => day === "" && delete draft.input.context.today);
    this.start();
  },

  beginScenario() {
    const { draft, data } = this, names = Object.keys(data.backends);
    draft.backend = data.chosenBackend || (names.length === 1 ? names[0] : "");
    draft.input = { turns: [""], context: { today: data.today } };
    draft.expected = { forbidden: [{ rule: EARLY_CONFIRMATION }] };
  },

  get allExpectations() { return [this.draft.expected, ...this.draft.expected.any_of]; },
  get backend() { return this.data.backends[this.draft.backend] ?? { tools: [], tables: [] }; },
  get hasTools() { return this.backend.tools.length > 0; },
  get writeTools() { return this.backend.tools.filter((tool) => tool.writes).map((tool) => tool.name); },
  get hasSetup() { return Object.values(this.draft.setup).some((part) => Object.keys(part).length); },

  // An agent that runs its own tools has those that the scenario requires.
  get toolNames() {
    const tools = this.hasTools ? this.backend.tools : this.allExpectations.flatMap((each) => each.tools_required);
    return tools.map((tool) => tool.name);
  },

  parametersOf(name) {
    return this.backend.tools.find((tool) => tool.name === name)?.parameters ?? [];
  },

  tablesWith(...holders) {
    return this.withStrays(this.backend.tables, ...holders).map((table) => ({ columns: [], rows: [], ...table }));
  },

  toggleRows(table) {
    const { rows } = this.draft.setup;
    if (table.name in rows) delete rows[table.name];
    else rows[table.name] = table.size === table.rows.length ? copyOf(table.rows) : [];
  },
};

document.addEventListener("alpine:init", () => Alpine.data("scenarioEditor", () => (
  combined(editor(placeInScenario), callerForm, expectationForms, expectedData, checkForms, variationsForm, scenarioForm)
)));
