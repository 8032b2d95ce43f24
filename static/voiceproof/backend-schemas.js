// Editing the JSON Schema of an argument or a column with forms. Rules that have no box are left as they are.
const SCHEMAS = {
  text: { type: "string" }, integer: { type: "integer" }, number: { type: "number" }, boolean: { type: "boolean" },
  date: { type: "string", format: "date" }, list: { type: "array", items: { type: "string" } },
  object: { type: "object", properties: {} }, any: {},
};
const BOUNDS = { integer: ["minimum", "maximum"], number: ["minimum", "maximum"], list: ["minItems", "maxItems"] };

// A schema that says "this or null", as just this.
function ownRules(schema) {
  const options = schema?.anyOf?.filter?.((option) => option.type !== "null");
  return options?.length === 1 && isObject(options[0]) ? options[0] : schema;
}

function typeOfSchema(schema) {
  const { type, format } = ownRules(schema), types = [type].flat().filter((each) => each !== "null");
  if (types[0] === "string" && format === "date") return "date";
  return Object.keys(SCHEMAS).find((name) => types.length === 1 && SCHEMAS[name].type === types[0]) ?? "any";
}

const propertiesOf = (schema) => Object.entries(ownRules(schema).properties ?? {}).filter(([, part]) => isObject(part));

const backendSchemas = {
  typeOfSchema, ownRules,
  boundsOf: (schema) => BOUNDS[typeOfSchema(schema)] ?? [],

  setType(field, type) {
    field.type = type;
    if (type === "list" || type === "object") field.schema = structuredClone(SCHEMAS[type]);
    else delete field.schema;
  },

  setPartType(schema, type) {
    for (const key of Object.keys(schema)) if (key !== "description") delete schema[key];
    Object.assign(schema, structuredClone(SCHEMAS[type]));
  },

  // What is inside a list or an object, as indented lines. A field's `owner` is the object that has it.
  schemaLines(schema, label, depth = 0) {
    const rules = ownRules(schema), type = typeOfSchema(schema);
    const withParts = (line) => [line, ...this.schemaLines(line.schema, line.label, depth + 1)];
    if (type === "list" && isObject(rules.items) && !Array.isArray(rules.items)) {
      return withParts({ key: this.keyOf(rules.items), schema: rules.items, label: `each of ${label}`, depth });
    }
    if (type !== "object") return [];
    const fields = propertiesOf(schema).map(([name, part]) => ({ key: this.keyOf(part), schema: part, name, label: name, owner: rules, depth }));
    return [...fields.flatMap(withParts), { key: `+${this.keyOf(rules)}`, owner: rules, label, depth }];
  },

  addProperty(owner) {
    const properties = (owner.properties ??= {});
    let number = 1;
    while (`field_${number}` in properties) number += 1;
    owner.properties[`field_${number}`] = { type: "string" };
    this.setRequired(owner, `field_${number}`, true);
  },

  renameProperty({ owner, name: old }, box) {
    const name = this.newName(box, old, Object.keys(owner.properties));
    if (name === old) return;
    owner.properties = Object.fromEntries(Object.entries(owner.properties).map(([key, part]) => [key === old ? name : key, part]));
    owner.required &&= owner.required.map((key) => (key === old ? name : key));
  },

  removeProperty({ owner, name }) {
    delete owner.properties[name];
    this.setRequired(owner, name, false);
  },

  setRequired(owner, name, isRequired) {
    owner.required = [...(owner.required ?? []).filter((key) => key !== name), ...(isRequired ? [name] : [])];
  },

  setAllowed(schema, text) {
    const field = { type: typeOfSchema(schema) === "text" ? "text" : "any" };
    const values = this.split(text).filter(Boolean).map((value) => typedAs(field, value));
    this.put(ownRules(schema), "enum", values.length ? values : "");
  },

  // Answers with what is wrong with the text, if anything is.
  setSchema(field, text) {
    if (!text.trim()) return void delete field.schema;
    try {
      const schema = parseExactly(text);
      if (!isObject(schema) || Array.isArray(schema)) return "A schema is an object, written {…}.";
      Object.assign(field, { schema, type: typeOfSchema(schema) });
    } catch (error) {
      return `This is not JSON, so it is not used yet. ${error.message}`;
    }
  },

  // A field as the forms for its values need it.
  outlined({ name, type, choices, schema }) {
    if (!isObject(schema)) return { name, type: type ?? "any", choices };
    const { items, enum: allowed } = ownRules(schema);
    const fields = propertiesOf(schema).map(([key, part]) => this.outlined({ name: key, schema: part }));
    const parts = { ...(items && { item: this.outlined({ schema: items }) }), ...(fields.length && { fields, others: null }) };
    return { name, type: typeOfSchema(schema), choices: choices?.length ? choices : allowed, ...parts };
  },
};
