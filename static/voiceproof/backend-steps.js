// Editing a tool's steps, and saying where each of their values comes from.
const STEP_SHAPES = {
  find: (table) => ({ table, where: [] }),
  get: (table) => ({ table, where: [], name: table.replace(/s$/, "").replaceAll("-", "_") }),
  insert: (table) => ({ table, values: [] }),
  update: (table) => ({ table, where: [], values: [] }),
  delete: (table) => ({ table, where: [] }),
  compute: () => ({ name: "total", formula: "" }),
  validate: () => ({ arg: "", pattern: "" }),
  reply: () => ({ result: {} }),
  refuse: () => ({ message: "", when: [{ arg: "", compare: "is" }] }),
  forward: () => ({ url: "", writes: true }),
};
const WRITING_STEPS = ["insert", "update", "delete", "forward"];
const RESERVED_WORDS = /^(from|in|is|if|else|for|and|or|not|as|class|return|with|pass|global|import)$/;
const isWord = (name) => /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !RESERVED_WORDS.test(name);
const keyIn = (owner, key) => (isWord(key) ? `${owner}.${key}` : `${owner}[${JSON.stringify(key)}]`);
const argumentIn = (name) => (isWord(name) ? name : keyIn("args", name));

const backendSteps = {
  STEPS: {
    find: "Look up rows in", get: "Take one row of", insert: "Add a row to", update: "Change rows in", delete: "Delete rows from",
    compute: "Work out", validate: "Check the form of", reply: "Give a fixed reply", refuse: "Refuse", forward: "Forward to",
  },

  emptyStep(kind, table = this.tableNames[0] ?? "") {
    return { do: kind, ...STEP_SHAPES[kind](table) };
  },

  canBeNamed: (step) => "table" in step || step.do === "compute",
  needsARow: (step) => ["get", "update", "delete"].includes(step.do),
  showsItsEffect: (tool) => tool.steps.some((step) => WRITING_STEPS.includes(step.do)),
  isFlat: (result) => isObject(result) && !Array.isArray(result) && !Object.values(result).some(isObject),

  moveUp(steps, position) {
    steps.splice(position - 1, 0, ...steps.splice(position, 1));
  },

  // The formulas that can be picked rather than typed, each with its wording and whether it stands for a list.
  earlierValues(tool, part) {
    const earlier = tool.steps.slice(0, Math.max(tool.steps.indexOf(part), 0)).filter((step) => step.name);
    return earlier.flatMap((step) => {
      const isList = step.do === "find" || !!step.for_each;
      if (isList || !step.table) return [{ formula: step.name, label: step.name, isList: isList || /^\s*(\[|zip\(|rows\()/.test(step.formula ?? ""), table: step.table }];
      return this.columnsOf(step.table).map((column) => this.valueIn(step.name, `${step.name}’s`, column));
    });
  },

  valueIn: (owner, whose, { name, type, schema }) => ({ formula: keyIn(owner, name), label: `${whose} ${name}`, isList: type === "list", schema }),

  listsFor(tool, part) {
    const given = tool.parameters.filter((each) => each.type === "list" && each.name);
    const lists = given.map(({ name, schema }) => ({ formula: argumentIn(name), label: `the ${name} given`, schema }));
    return [...lists, ...this.earlierValues(tool, part).filter((value) => value.isList)];
  },

  pickedValues(tool, part) {
    if (!part.for_each) return this.earlierValues(tool, part);
    const list = this.listsFor(tool, part).find(({ formula }) => formula === part.for_each);
    const fields = list?.table ? this.columnsOf(list.table) : (this.outlined(list ?? {}).item?.fields ?? []);
    const ofEntry = fields.map((field) => this.valueIn("each", "that entry’s", field));
    return [{ formula: "each", label: "that entry" }, ...ofEntry, ...this.earlierValues(tool, part)];
  },

  isTyped(source, tool, part) {
    return "formula" in source && !this.pickedValues(tool, part).some(({ formula }) => formula === source.formula);
  },

  // `origin` is "arg:NAME", "formula:FORMULA" or, for a fixed value, empty.
  setOrigin(source, origin) {
    const [, key, text] = origin.match(/^(\w+):(.*)$/) ?? [];
    delete source.arg;
    delete source.formula;
    if (source.column !== undefined) delete source.value;
    if (key) source[key] = text;
  },

  fixedText({ value }) {
    return Array.isArray(value) && !value.some(hasParts) ? value.map(this.textOf).join(", ") : this.textOf(value);
  },

  setFixed(source, text) {
    this.put(source, "value", source.compare === "is_in" && text ? this.split(text) : text);
  },

  renameInFormulas(tool, old, name) {
    if (!(isWord(old) && isWord(name))) return;
    // Text in quotes is matched only to be left alone, and a name before a single "=" is a column's.
    const uses = new RegExp(`"[^"]*"|'[^']*'|(?<![\\p{L}\\d_.])${old}(?![\\p{L}\\d_]|\\s*=[^=])`, "gu");
    for (const holder of partsOf(tool).flatMap((part) => [part, ...sourcesOf(part)])) {
      for (const key of ["formula", "for_each"].filter((each) => holder[each])) {
        holder[key] = holder[key].replace(uses, (found) => (found === old ? name : found));
      }
    }
  },

  renameStep(tool, step, box) {
    const old = step.name ?? "";
    box.value = step.name = this.slug(box.value);
    this.renameInFormulas(tool, old, step.name);
  },
};
