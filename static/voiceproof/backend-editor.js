const TOOL_KINDS = {
  insert: ["adds a row to", "create"], find: ["looks up rows in", "find"],
  update: ["changes a row in", "update"], delete: ["deletes a row from", "delete"],
};
const sourcesOf = (part) => [...(part.where ?? []), ...(part.values ?? []), ...(part.when ?? [])];
const partsOf = (tool) => [...tool.guards, ...tool.steps];

function placeInBackend(path, draft) {
  const [part, number] = path.split(".");
  if (part === "tables" || part === "tools") return draft[part][number]?.name || `The new ${part.slice(0, -1)}`;
  return { name: "Name", outside: "Your own system" }[part];
}

document.addEventListener("alpine:init", () => Alpine.data("backendEditor", () => combined(editor(placeInBackend), backendSchemas, backendSteps, {
  audiences: [],
  keys: {},
  startedWith: [],

  init() {
    const { draft } = this;
    draft.name ??= "";
    for (const table of (draft.tables ??= [])) {
      table.rows ??= [];
      for (const column of table.columns) column.type ??= "text";
    }
    draft.tools = (draft.tools ?? []).map((tool) => this.filledTool(tool));
    if (draft.outside) draft.outside.queries ??= {};
    this.startedWith = draft.tools.map((tool) => tool.name);
    this.start();
  },

  filledTool(tool) {
    tool.parameters = (tool.parameters ?? []).map((parameter) => ({ type: "text", required: true, choices: [], ...parameter }));
    tool.guards ??= [];
    for (const part of partsOf(tool)) this.fillDefaults(part);
    return tool;
  },

  fillDefaults(part) {
    if (part.table && part.do !== "insert") part.where ??= [];
    for (const condition of [...(part.where ?? []), ...(part.when ?? [])]) condition.compare ??= "is";
    for (const value of part.do === "update" ? part.values : []) value.how ??= "set";
    if (part.only_if === "argument") part.compare ??= "is";
    if (part.do === "forward") part.writes ??= true;
  },

  extra() { return { keys: this.keys }; },
  slug: (text) => text.trim().replace(/\s+/g, "_"),
  get tableNames() { return this.draft.tables.map((table) => table.name).filter(Boolean); },
  get parts() { return this.draft.tools.flatMap(partsOf); },
  argumentNames: (tool) => tool.parameters.map((parameter) => parameter.name),
  columnsOf(name) { return this.draft.tables.find((table) => table.name === name)?.columns.filter((column) => column.name) ?? []; },
  parameterFor: ({ name, type, schema }, required = true) => copyOf({ name, type, schema, required, choices: [] }),

  outlines(fields) { return fields.filter((field) => field.name).map((field) => this.outlined(field)); },
  strays(args, tool) { return Object.keys(args).filter((name) => !tool.parameters.some((each) => each.name === name && this.isNested(each))); },

  // A name that is empty or taken would lose track of what uses the old one, so the old one stays.
  newName(box, old, taken) {
    const name = this.slug(box.value), isRefused = old && name !== old && (!name || taken.includes(name));
    box.setCustomValidity(!isRefused ? "" : name ? `There is already one called ${name}.` : "This needs a name.");
    box.reportValidity();
    return (box.value = isRefused ? old : name);
  },

  // Renaming follows through to everything that used the old name.
  rename(item, box, siblings, users, key) {
    const old = item.name, name = this.newName(box, old, siblings.map((other) => other.name));
    item.name = name;
    for (const user of old ? users : []) if (user[key] === old) user[key] = name;
    return old && old !== name ? old : false;
  },

  renameTable(table, box) {
    const old = this.rename(table, box, this.draft.tables, this.parts, "table"), queries = this.draft.outside?.queries;
    if (old && queries?.[old]) this.moveKey(queries, old, table.name);
  },

  renameColumn(table, column, box) {
    const old = this.rename(column, box, table.columns, this.parts.filter((part) => part.table === table.name).flatMap(sourcesOf), "column");
    for (const row of old ? table.rows : []) if (old in row) this.moveKey(row, old, column.name);
  },

  renameTool(tool, box) { this.rename(tool, box, this.draft.tools, this.parts, "tool"); },

  renameParameter(tool, parameter, box) {
    const old = this.rename(parameter, box, tool.parameters, [...partsOf(tool), ...partsOf(tool).flatMap(sourcesOf)], "arg");
    if (old) this.renameInFormulas(tool, old, parameter.name);
  },

  moveKey(holder, from, to) {
    holder[to] = holder[from];
    delete holder[from];
  },

  addTable() {
    this.draft.tables.push({ name: "", columns: [{ name: "", type: "text" }], rows: [] });
  },

  removeColumn(table, position) {
    const { name } = table.columns[position];
    const holdsData = table.rows.some((row) => name in row) && table.columns.filter((each) => each.name === name).length === 1;
    if (holdsData && !confirm(`Remove ${name} and its values?`)) return;
    table.columns.splice(position, 1);
    for (const row of holdsData ? table.rows : []) delete row[name];
  },

  get toolKinds() {
    const onTables = this.tableNames.flatMap((table) => Object.entries(TOOL_KINDS).map(([kind, [label]]) => [`${kind} ${table}`, `${label} ${table}`]));
    return [...onTables, ["validate", "checks the form of a value"], ["reply", "gives a fixed reply"]];
  },

  sourceFor(group, part, name = "") {
    return { column: name, arg: name, ...(group === "where" ? { compare: "is" } : part.do === "update" && { how: "set" }) };
  },

  // A line that has no value yet takes the argument of the column's name, if there is one.
  chooseColumn(source, tool, name) {
    source.column = name;
    const isEmpty = !source.arg && !("formula" in source) && !("value" in source);
    if (isEmpty && tool.parameters.some((parameter) => parameter.name === name)) source.arg = name;
  },

  addTool(choice) {
    if (!choice) return;
    const [kind, table] = choice.split(" "), step = this.emptyStep(kind, table);
    const tool = { name: "", description: "", parameters: [], guards: [], steps: [step] };
    if (table) {
      const columns = this.columnsOf(table), key = columns.find((column) => column.numbered) ?? columns[0];
      const others = columns.filter((column) => column !== key);
      const where = { find: columns, update: [key], delete: [key] }[kind]?.filter(Boolean) ?? [];
      const values = { insert: columns.filter((column) => !column.numbered), update: others }[kind] ?? [];
      tool.name = `${TOOL_KINDS[kind][1]}_${kind === "find" ? table : table.replace(/s$/, "")}`;
      tool.description = `${this.STEPS[kind]} ${table}.`;
      tool.parameters = [...where.map((each) => this.parameterFor(each, kind !== "find")), ...values.map((each) => this.parameterFor(each, kind === "insert"))];
      for (const [group, chosen] of Object.entries({ where, values })) step[group]?.push(...chosen.map(({ name }) => this.sourceFor(group, step, name)));
    } else if (kind === "validate") {
      tool.parameters = [this.parameterFor({ name: (step.arg = "value"), type: "text" })];
    }
    this.startedWith = this.startedWith.filter((name) => name !== tool.name);
    this.draft.tools.push(tool);
  },

  async uploadRows(table, box) {
    if (!box.files.length) return null;
    const form = new FormData();
    form.append("file", box.files[0]);
    form.append("columns", JSON.stringify(table.columns.filter((column) => column.name)));
    box.value = "";
    const answer = await this.post("rows/", form);
    if (!answer?.rows) return answer && { lines: answer.errors };
    Object.assign(table, { columns: answer.columns, rows: answer.rows });
    this.changed();
    return { good: true, lines: [`Read ${answer.rows.length.toLocaleString()} rows. Check them and the columns' types, then save.`, ...answer.notes] };
  },

  async pasteTools(text) {
    this.busy = true;
    const answer = await this.post("definitions/", text);
    this.busy = false;
    if (!answer?.tools) return answer && { lines: answer.errors };
    const isNew = ({ name }) => !this.draft.tools.some((tool) => tool.name === name);
    const fresh = answer.tools.filter(isNew), names = fresh.map(({ name }) => name);
    const kept = answer.tools.filter((tool) => !isNew(tool)).map(({ name }) => `${name} is here already, and was left as it is.`);
    this.startedWith.push(...names);
    this.draft.tools.push(...fresh.map((tool) => this.filledTool(tool)));
    this.changed();
    const added = `Added ${names.join(", ")}. Each gives a fixed reply until you change its steps, and whether it writes is guessed from its name.`;
    return { good: fresh.length > 0, lines: [...(fresh.length ? [added] : []), ...kept, ...answer.notes] };
  },

  async tryTool(tool, plainArgs, nestedArgs, showProgress) {
    const given = tool.parameters.map((each) => [each.name, (this.isNested(each) ? nestedArgs : plainArgs)[each.name]]);
    const args = Object.fromEntries(given);
    this.busy = true;
    let answer = await this.send("try/", { ...this.extra(), tool: tool.name, args });
    this.busy = false;
    while (answer?.task) {
      showProgress({ waiting: true, lines: [answer.waiting] });
      await new Promise((resolve) => setTimeout(resolve, 1000));
      answer = await this.request("GET", `try/?task=${answer.task}`);
    }
    if (!answer?.tried) return answer && { lines: answer.problems.slice(0, 3).map((problem) => this.worded(problem)) };
    const { ok, result, changes } = answer.tried;
    return { good: ok, lines: [ok ? `The agent is told: ${JSON.stringify(result).slice(0, 600)}` : `Refused: ${result.error}`, ...changes] };
  },
})));
