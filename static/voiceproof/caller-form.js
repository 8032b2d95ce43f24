// The caller's side of a scenario: turns, the far end of an outgoing call, and the simulated caller.
const TURN_KINDS = ["say", "keys", "silence_seconds"];
const VOICEMAIL = "Sorry, I can't take your call. Please leave a message after the tone.";
const MENU = "Thank you for calling. For opening hours, press 1. To speak to someone, press 2.";
const PERSONA_BLANK = "{{persona}}";

// A file writes a turn or a criterion that is only words as those words. The forms need objects.
const inFull = (written, key) => (typeof written === "string" ? { [key]: written } : written);

const callerForm = {
  DISFLUENCIES: ["filler", "pause", "hesitation", "false_start", "self_correction"],

  openCaller(input) {
    if (!input.turns && input.reference_transcript) {
      input.turns = [input.reference_transcript];
      delete input.reference_transcript;
    }
    for (const key of ["turns", "answers", "disfluency", "interrupting_turns"]) input[key] ??= [];
    input.first_speaker ??= "caller";
    input.context ??= {};
    input.turns = input.turns.map((turn) => inFull(turn, "say"));
    for (const turn of input.turns) turn.expect = (turn.expect ?? []).map((entry) => this.openEntry(entry));
  },

  kindOf: (turn) => TURN_KINDS.find((kind) => kind in turn),

  addTurn(turn) {
    this.draft.input.turns.push({ ...turn, expect: [] });
  },

  removeTurn(index) {
    const { input } = this.draft;
    const moved = (turn) => turn - (turn > index + 1);
    input.turns.splice(index, 1);
    input.interrupting_turns = input.interrupting_turns.filter((turn) => turn !== index + 1).map(moved);
    input.recordings &&= input.recordings.filter(({ turn = 1 }) => turn !== index + 1).map((take) => ({ ...take, turn: moved(take.turn ?? 1) }));
  },

  removeEmptyTurns() {
    const { turns } = this.draft.input;
    for (let index = turns.length - 1; index >= 0; index--) {
      if (turns[index].say?.trim() === "" && !turns[index].expect.length) this.removeTurn(index);
    }
  },

  addTelephonePart(kind) {
    const { input, expected } = this.draft;
    if (kind !== "choice") this.removeEmptyTurns();
    if (kind === "keys") this.addTurn({ keys: "" });
    if (kind === "silence") this.addTurn({ silence_seconds: 8 });
    if (kind === "voicemail") {
      this.addTurn({ say: VOICEMAIL });
      expected.ended_by ||= "agent";
    }
    if (kind === "menu") {
      this.addTurn({ say: MENU });
      if (!expected.checks.some((check) => check.kind === "keys_pressed")) expected.checks.push({ kind: "keys_pressed" });
    }
    if (kind === "menu" || kind === "choice") input.answers.push({ if_pressed: "", say: "" });
  },

  expectOfAnswer(turn, kind) {
    turn.expect.push(kind === "criterion" ? { text: "" } : this.withHolders({ kind }));
  },

  simulateCaller() {
    this.draft.input.simulated_caller = { goal: "", facts: [] };
    this.removeEmptyTurns();
  },

  personaNamed(name) {
    return this.data.personas.find((persona) => persona.name === name);
  },

  // Each variation is played by each persona.
  playEveryPersona() {
    const { draft } = this;
    const others = draft.variations.map(({ persona, ...row }) => JSON.stringify(row));
    const rows = [...new Set(others.length ? others : ["{}"])].map(parseExactly);
    draft.variations = rows.flatMap((row) => this.data.personas.map(({ name }) => ({ ...row, persona: name })));
    draft.input.simulated_caller.persona = PERSONA_BLANK;
  },

  get variablesToFill() {
    return this.data.promptVariables.filter((name) => name !== "today" && !(name in this.draft.input.context));
  },
};
