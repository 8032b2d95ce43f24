// Values that hold others, laid out as indented lines, since a template cannot include itself.
// A line is a field, as the server outlines it, with the `holder` and `key` of its value and the `path` of its problems.
const ANY_FIELD = { type: "any" };

// An `example` is a value beside this one. Where no schema says, it lends its type and the names of its fields.
function itemField(list, items, index) {
  const example = index ? items[0] : list.example?.[0];
  return { ...(list.item ?? ANY_FIELD), example };
}

const isRecord = (value) => isObject(value) && !Array.isArray(value) && !Object.keys(value)[0]?.startsWith("$");
const namesOf = (example) => (isRecord(example) ? Object.fromEntries(Object.keys(example).map((name) => [name, undefined])) : {});

const nestedValues = {
  // With any that a holder names though they are not among `fields`, so that they can be seen and taken out.
  withStrays(fields, ...holders) {
    const names = new Set(holders.flatMap((holder) => Object.keys(holder ?? {})));
    for (const field of fields) names.delete(field.name);
    return [...fields, ...[...names].map((name) => ({ name, isExtra: true }))];
  },

  // The items of a list, or the choices of "is one of" where one box cannot hold them.
  itemsOf(value, field) {
    if (Array.isArray(value)) return value;
    const choices = value?.$one_of;
    if (choices && (!SINGLE_TYPES.includes(typeOf(field)) || choices.some(hasParts))) return choices;
    return value?.$unordered;
  },

  newValue(field) {
    if (field.type === "list") return [];
    return field.type === "object" || isRecord(field.example) ? namesOf(field.example) : blankItem();
  },

  // `others` is what any further field of `object` is like, or null if it can have none.
  fieldLines(parent, object) {
    const { fields = [], others = ANY_FIELD, hidden = [] } = parent;
    const shown = this.withStrays(fields, object).filter(({ name }) => !hidden.includes(name));
    const lines = shown.flatMap((field) => this.valueLines({
      example: parent.example?.[field.name], ...(field.isExtra && others), ...field, ...lineBelow(parent, object, field.name, field.name),
    }));
    return others ? [...lines, { ...lineBelow(parent, object, "+", ""), adds: "field" }] : lines;
  },

  itemLines(parent, value, items) {
    const noun = value.$one_of ? "choice" : "item";
    const list = Array.isArray(value) ? parent : { ...parent, path: `${parent.path}.${Object.keys(value)[0]}` };
    const fieldAt = (index) => (value.$one_of ? { ...parent, isExtra: false } : itemField(parent, items, index));
    const lines = items.flatMap((_, index) => this.valueLines({
      ...fieldAt(index), ...lineBelow(list, items, index, `${noun} ${index + 1}`), isItem: true,
    }));
    return [...lines, { ...fieldAt(items.length), ...lineBelow(list, items, "+", ""), adds: noun }];
  },

  valueLines(line) {
    const value = line.holder[line.key], items = this.itemsOf(value, line);
    let below = [];
    if (items) below = this.itemLines(line, value, items);
    else if (this.modeOf(value, line) === "fields") below = this.fieldLines(line, value);
    return [{ ...line, pathsBelow: below.map(({ path }) => path) }, ...below];
  },

  addField({ holder }, name) {
    if (name.trim() && !Object.hasOwn(holder, name.trim())) holder[name.trim()] = undefined;
  },

  removeLine({ holder, key, isItem }) {
    if (isItem) holder.splice(key, 1);
    else delete holder[key];
  },

  isNested: (field, value) => ["list", "object", "any"].includes(field.type) || hasParts(value),

  summaryOf(value) {
    if (!hasParts(value)) return this.textOf(value) || "Fill in";
    const size = Object.keys(value).length;
    return `${size} ${Array.isArray(value) ? "item" : "field"}${size === 1 ? "" : "s"}`;
  },
};

function lineBelow(parent, holder, key, label) {
  const name = [parent.name, label].filter(Boolean).join(", ");
  return { holder, key, label, name, path: `${parent.path}.${key}`, depth: (parent.depth ?? -1) + 1, plain: parent.plain };
}
