"""What OpenAI's two voice APIs have in common."""

from pydantic import Field

from evaluations.connectors.settings import ModelName, Prompt, Secret, SocketAddress, VoiceName, VoiceSettings
from evaluations.connectors.voice_model import ModelSession
from evaluations.net.outage import Withheld, code_in
from scenarios_app.spec.base import Row

# These refuse a request that had nothing left to act on, so nothing is lost.
HARMLESS_ERRORS = ("response_cancel_not_active", "input_audio_buffer_commit_empty")
FINAL_ERRORS = ("session_expired",)


class OpenAiVoiceSettings(VoiceSettings):
    key_variables = {"wss://api.openai.com:443": "OPENAI_API_KEY"}

    url: SocketAddress | None = Field(None, description="Leave it empty for OpenAI's own API.")
    key: Secret = None
    model: ModelName
    prompt: Prompt = ""
    voice: VoiceName = None


class OpenAiVoiceSession(ModelSession):
    hears_at = speaks_at = 24_000

    def bearer(self) -> dict[str, str]:
        key = self.connector.key
        return {"Authorization": f"Bearer {key}"} if key else {}

    def note_error(self, details: Row) -> None:
        """A session outlives most errors. One that refuses its settings, its key or its reply ends the call."""
        error, code = self.error(details), code_in(details)
        if code in HARMLESS_ERRORS:
            return
        if not self.is_set_up or error.kind == "setup" or code in FINAL_ERRORS or isinstance(error, Withheld):
            raise error
        self.setback = error
