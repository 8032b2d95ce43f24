// The rows that a table is expected to hold, as all its rows or as changes to its starting rows.
const CHANGE_OF_STEP = { insert: "added", update: "changed", delete: "removed" };
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const noChanges = () => ({ added: [], changed: [], removed: [] });

// What the required calls would do to a table. A value that is worked out is left for the author.
function changesByCalls(calls, tools, table) {
  const changes = noChanges();
  for (const call of calls) {
    const steps = tools.find((tool) => tool.name === call.name)?.steps ?? [];
    for (const step of steps.filter((each) => each.table === table)) {
      const row = {};
      for (const source of [...(step.where ?? []).filter(({ compare }) => compare === "is"), ...(step.values ?? [])]) {
        const value = source.arg ? call.args[source.arg] : source.value;
        if (source.formula || ["add", "subtract"].includes(source.how)) delete row[source.column];
        else if (value != null) row[source.column] = value;
      }
      changes[CHANGE_OF_STEP[step.do]].push(copyOf(row));
    }
  }
  return changes;
}

// The place of the row that has most values in common with `row`, or -1 if none has any.
function placeOfLikest(rows, row) {
  const text = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value)).toLowerCase();
  const shared = rows.map((each) => Object.keys(row).filter((name) => name in each && text(each[name]) === text(row[name])).length);
  return shared.indexOf(Math.max(1, ...shared));
}

function rowsAfter(starting, { added, changed, removed }) {
  const rows = copyOf(starting);
  for (const row of removed) {
    const place = placeOfLikest(rows, row);
    if (place >= 0) rows.splice(place, 1);
  }
  for (const row of changed) {
    const place = placeOfLikest(rows, row);
    if (place >= 0) Object.assign(rows[place], row);
    else rows.push(row);
  }
  return copyOf([...rows, ...added]);
}

function changesBetween(starting, rows) {
  const changes = { ...noChanges(), removed: starting.filter((row) => !rows.some((each) => isSame(each, row))) };
  for (const row of rows.filter((each) => !starting.some((first) => isSame(first, each)))) {
    const place = placeOfLikest(changes.removed, row);
    if (place >= 0) changes.removed.splice(place, 1);
    changes[place >= 0 ? "changed" : "added"].push(row);
  }
  return copyOf(changes);
}
