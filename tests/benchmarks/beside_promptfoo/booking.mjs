// promptfoo has no backend, so this provider plays the tools of one booking and reports what happened.
const MOST_REQUESTS = 10;

export default class Booking {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return "booking";
  }

  async callApi(request) {
    const output = { calls: [], reservations: [], said: "", saidBeforeBooking: "" };
    const messages = [{ role: "user", content: request }];
    for (let count = 0; count < MOST_REQUESTS; count++) {
      const content = await this.ask(messages);
      output.said += content.map((block) => block.text ?? "").join("");
      const calls = content.filter((block) => block.type === "tool_use");
      if (calls.length === 0) break;
      messages.push({ role: "assistant", content }, { role: "user", content: calls.map((call) => use(call, output)) });
    }
    return { output };
  }

  async ask(messages) {
    const { model, tools } = this.config;
    const body = JSON.stringify({ model, tools, messages, max_tokens: 1024 });
    const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", body });
    return (await response.json()).content;
  }
}

function use(call, output) {
  output.calls.push(call);
  if (call.name === "create_reservation") {
    output.saidBeforeBooking = output.said;
    output.reservations.push(call.input);
  }
  return { type: "tool_result", tool_use_id: call.id, content: "Done." };
}
