"""The agent's side as the caller hears it. Audio plays from when it arrives, or from when its turn comes."""

from collections import defaultdict, deque
from collections.abc import Callable

from evaluations.audio.captions import Caption
from evaluations.audio.detection import SILENT, LiveDetector
from evaluations.audio.sound import from_pcm
from evaluations.net.outage import Outage

MOST_WAITING_MS = 600_000


class Playback:
    """`track` starts with the call and runs to the end of the queue, so a place in it is a time."""

    def __init__(self, rate: int, clock: Callable[[], float]) -> None:
        self.rate, self._clock = rate, clock
        self.track = bytearray()
        self.captions: dict[str, Caption] = defaultdict(Caption)
        self.detector = LiveDetector(rate)
        self._played = 0
        self._odd_byte = b""
        self._queued: deque[tuple[int, int, str]] = deque()
        self._callbacks: deque[tuple[int, Callable[[], object]]] = deque()

    def place_of(self, ms: float) -> int:
        return int(ms * self.rate / 1000) * 2

    def ms_at(self, place: int) -> int:
        return place * 500 // self.rate

    def play(self, pcm: bytes, reply: str) -> None:
        pcm, now = self._odd_byte + pcm, self._now()
        whole, start = len(pcm) // 2 * 2, len(self.track)
        if self.ms_at(start + whole - now) > MOST_WAITING_MS:
            raise Outage(f"The agent sent over {MOST_WAITING_MS // 60_000} minutes of audio at once.", "unreadable")
        self.track += pcm[:whole]
        self._odd_byte = pcm[whole:]
        self._queued.append((start, len(self.track), reply))
        caption = self.captions[reply]
        caption.start_ms = self.ms_at(start) if caption.start_ms is None else caption.start_ms
        caption.end_ms, caption.sent_ms = self.ms_at(len(self.track)), caption.sent_ms + whole * 500 / self.rate

    def clear(self, unfinished: str | None = None) -> dict[str, int]:
        now = self._now()
        dropped: dict[str, float] = {unfinished: 0} if unfinished in self.captions and unfinished is not None else {}
        for start, end, reply in self._queued:
            if end > now:
                dropped[reply] = dropped.get(reply, 0) + (end - max(start, now)) * 500 / self.rate
        had_sound = self.has_sound_waiting
        del self.track[now:]
        self._queued.clear()
        self._odd_byte = b""
        self._callbacks = deque((now, callback) for _, callback in self._callbacks)
        for reply in dropped:
            caption = self.captions[reply]
            caption.cut, caption.end_ms = caption.cut or had_sound or reply == unfinished, self.ms_at(now)
            if (caption.start_ms or 0) >= caption.end_ms:
                caption.start_ms = None
        return {reply: max(int(self.captions[reply].sent_ms - lost), 0) for reply, lost in dropped.items()}

    def when_played(self, callback: Callable[[], object]) -> None:
        self._callbacks.append((len(self.track), callback))

    def advance(self) -> bytes:
        """Returns what has played since the last time."""
        now = self._now()
        played = bytes(self.track[self._played : now])
        self.detector.feed(played)
        self._played = now
        while self._queued and self._queued[0][1] <= now:
            self._queued.popleft()
        while self._callbacks and self._callbacks[0][0] <= now:
            self._callbacks.popleft()[1]()
        return played

    @property
    def has_sound_waiting(self) -> bool:
        waiting = self.track[self.place_of(self._clock()) :]
        return bool(waiting) and bool(from_pcm(waiting).max() > SILENT * 20)

    @property
    def waiting_ms(self) -> int:
        return max(self.ms_at(len(self.track)) - int(self._clock()), 0)

    def _now(self) -> int:
        """Time in which nothing was queued was silence."""
        now = self.place_of(self._clock())
        self.track += bytes(max(now - len(self.track), 0))
        return now
