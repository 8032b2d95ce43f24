// A scenario's {{blanks}}, and the rows that fill them.
const variationsForm = {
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
};
