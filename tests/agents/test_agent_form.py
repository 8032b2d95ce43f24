from evaluations.models import Agent


def test_gemini_lives_settings_are_saved_shown_and_cleared(member):
    client, sent = member("admin"), {"name": "Bot", "connector": "gemini_live", "model": "gemini-4-live"}
    client.post("/evaluations/agent/add/", {**sent, "thinking_level": "low", "tool_behavior": "blocking"})
    page = f"/evaluations/agent/{Agent.objects.get().pk}/change/"
    shown = client.get(page).text
    assert all(f'value="{choice}" selected' in shown for choice in ("low", "blocking"))
    client.post(page, {**sent, "thinking_level": "", "tool_behavior": "", "base": 1})
    spec = Agent.objects.get().current.spec.settings
    assert (spec.thinking_level, spec.tool_behavior) == (None, None)
